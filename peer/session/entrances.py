"""The ways into a shared room: host one, resume one, or join by code or ticket."""

import time
from contextlib import ExitStack
from dataclasses import replace
from random import SystemRandom
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from games.script import Script
from peer import codes
from peer.errors import Failure
from peer.net import lan_link
from peer.net.handshake import Credential
from peer.protocol import commands, events, messages
from peer.room.member import Member
from peer.session.channel import RemoteChannel, take_seat
from peer.session.context import Context, require
from peer.session.membership import Membership
from peer.session.saved import SavedSeat
from peer.session.venue import Venue

if TYPE_CHECKING:
    from peer.room.room import HostedRoom

# Someone who is back quickly after a crash gives the heir this long to take over.
TAKEOVER_SECONDS = 6


def host(context: Context, script: Script, name: str, command: commands.Host) -> Membership:
    from peer.room import succession  # The host's rules take 8 ms, and a guest joins sooner without.

    room = succession.open_room(
        script,
        name,
        command.public,
        SystemRandom(),
        time.monotonic(),
        watch=command.watch,
        no_heir=command.no_heir,
        options=command.options,
        source=command.chosen_game,
        shares=command.share,
    )
    return _open(context, room, SavedSeat(context), _venue(context, None))


def resume(context: Context) -> Membership:
    from peer.room import succession

    saved = SavedSeat.last_hosted(context)
    if saved is None:
        raise Failure("nothing_to_resume", "There is no unfinished room to resume on this machine.")
    with ExitStack() as on_failure:
        on_failure.callback(saved.release)
        kept = saved.load_room()
        room = succession.take_over(kept.state, kept.state.host.id, None, SystemRandom(), time.monotonic())
        room.setup.source, room.setup.ports, room.setup.shares = kept.source, kept.ports, kept.shares
        membership = _open(context, room, saved, _venue(context, kept.directory))
        on_failure.pop_all()
    return membership


async def join(context: Context, command: commands.Join, name: str, *, insisted: bool) -> Membership:
    """Someone who `insisted` on a name is not given a seat that was saved under another."""
    code, linked = codes.parse(command.code)
    address = command.at or codes.address_in(command.code)
    at = parse_address(address) if address else None
    elsewhere = linked if linked != context.settings.directory else None
    if elsewhere and (host := await lan_link.find_host(elsewhere, code.locator, context.settings.interface)):
        linked, at = None, at or host  # The link is to the host's own page, and not to a directory.
    venue = _venue(context, linked, at)
    member, named = Member(name, watch=command.watch), venue.directory_url
    context.emit(events.Status("finding", f"Looking for room {code.locator}."))
    membership = await _return_to_seat(context, venue, code, member, insisted, command.same_ports)
    if membership is None:
        credential = Credential(None, code.secret)
        channel = await _find(context, venue, code.locator, credential, member, linked=linked is not None)
        membership = _take_up(context, venue, member, channel, SavedSeat(context), command.same_ports)
    if named and not context.directory:
        hint = f"To join by code alone next time: peer config directory {named}"
        context.emit(events.Status("directory_hint", hint, done=True))
    return membership


async def find_seat(
    context: Context, locator: str, credential: Credential, member: Member, *, directory: str | None = None
) -> RemoteChannel:
    """`directory` is where the room is listed, if that is not the player's own."""
    return await _find(context, _venue(context, directory), locator, credential, member)


def take_up(
    context: Context, member: Member, channel: RemoteChannel, *, directory: str | None = None
) -> Membership:
    """The seat that `find_seat` found."""
    return _take_up(context, _venue(context, directory), member, channel, SavedSeat(context))


def parse_address(text: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{text.strip()}")
        if parts.hostname and parts.port and not parts.path:
            parts.hostname.encode("idna")
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise Failure("bad_address", f"{text!r} is not HOST:PORT, like 192.168.1.20:4000 or [2001:db8::1]:4000.")


async def _return_to_seat(
    context: Context, venue: Venue, code: codes.Code, member: Member, insisted: bool, same_ports: bool
) -> Membership | None:
    """None when there is no saved seat that the room still knows."""
    if (found := SavedSeat.reclaim(context, code, member.name, insisted)) is None:
        return None
    saved, seat = found
    credential, deadline = Credential(seat.seat, seat.token), time.monotonic() + TAKEOVER_SECONDS
    with ExitStack() as on_failure:
        on_failure.callback(saved.release)
        own = venue.directory is context.directory
        directory = context.directory_at(seat.directory) if own else venue.directory
        venue = replace(venue, directory=directory, at=venue.at or seat.at)
        while True:
            try:
                channel = await _find(context, venue, code.locator, credential, member)
            except Failure as failure:
                if failure.code in ("unknown_seat", "kicked"):
                    saved.forget_room()
                    saved.forget()
                    return None
                if failure.code not in ("room_not_found", "host_unreachable"):
                    raise
                if time.monotonic() > deadline:
                    hint = " You were its host: `peer host --resume` brings it back." * saved.has_room
                    raise Failure(failure.code, failure.message + hint) from None
            else:
                on_failure.pop_all()
                return _take_up(context, venue, member, channel, saved, same_ports)


def _venue(context: Context, directory: str | None, at: tuple[str, int] | None = None) -> Venue:
    return Venue(context.settings, context.directory_at(directory), at)


async def _find(
    context: Context,
    venue: Venue,
    locator: str,
    credential: Credential,
    member: Member,
    *,
    linked: bool = False,
) -> RemoteChannel:
    _check_relay(venue)
    greeting = b"".join(map(messages.encode, member.greeting()))
    credential = Credential(credential.seat, credential.password, first_lines=greeting)
    return await take_seat(venue.search(locator, credential, linked=linked, on_status=context.emit))


def _take_up(
    context: Context,
    venue: Venue,
    member: Member,
    channel: RemoteChannel,
    saved: SavedSeat,
    same_ports: bool = False,
) -> Membership:
    membership = Membership(context, member, saved, venue, same_ports=same_ports)
    membership.join(channel)
    return membership


def _open(context: Context, room: "HostedRoom", saved: SavedSeat, venue: Venue) -> Membership:
    _check_relay(venue)
    membership = Membership(context, Member(room.state.host.name, key=room.state.key), saved, venue)
    membership.host(room)
    return membership


def _check_relay(venue: Venue) -> None:
    if venue.settings.relay_only:
        require(venue.directory, "--relay-only")
