"""The ways into a shared room: host one, resume one, or join by code or ticket."""

import time
from contextlib import ExitStack
from random import SystemRandom
from urllib.parse import urlsplit

from games.script import Script
from peer import codes
from peer.errors import Failure
from peer.net.handshake import Credential
from peer.protocol import commands, events
from peer.room import succession
from peer.room.member import Member
from peer.room.room import Room
from peer.session.channel import RemoteChannel, take_seat
from peer.session.context import Context, require
from peer.session.membership import Membership
from peer.session.saved import SavedSeat

# Someone who is back quickly after a crash gives the heir this long to take over.
TAKEOVER_SECONDS = 6


def host(context: Context, script: Script, name: str, *, public: bool) -> Membership:
    room = succession.open_room(script, name, public, SystemRandom(), time.monotonic())
    return _open(context, room, SavedSeat(context))


def resume(context: Context) -> Membership:
    saved = SavedSeat.last_hosted(context)
    if saved is None:
        raise Failure("nothing_to_resume", "There is no unfinished room to resume on this machine.")
    with ExitStack() as on_failure:
        on_failure.callback(saved.release)
        kept = saved.load_room()
        room = succession.take_over(kept.state, kept.state.host.id, None, SystemRandom(), time.monotonic())
        membership = _open(context.through(kept.directory), room, saved)
        on_failure.pop_all()
    return membership


async def join(context: Context, command: commands.Join, name: str, *, insisted: bool) -> Membership:
    """Someone who `insisted` on a name is not given a seat that was saved under another."""
    code, linked = codes.parse(command.code)
    at = parse_address(command.at) if command.at else None
    member, own_directory = Member(name, watch=command.watch), context.directory
    context = context.through(linked)
    context.emit(events.Status("finding", f"Looking for room {code.locator}."))
    membership = await _return_to_seat(context, code, member, at, insisted)
    if membership is None:
        channel = await find_seat(context, code.locator, Credential(None, code.secret), member, at)
        membership = take_up(context, member, channel, at=at)
    if context.directory and not own_directory:
        hint = f"To join by code alone next time: peer config directory {context.directory.url}"
        context.emit(events.Status("directory_hint", hint, done=True))
    return membership


async def find_seat(
    context: Context, locator: str, credential: Credential, member: Member, at: tuple[str, int] | None = None
) -> RemoteChannel:
    from peer.session.paths.search import search  # A host needs none, and so shows its code sooner.

    _check_relay(context)
    hosts = search(context.settings, context.directory, locator, credential, at=at, on_status=context.emit)
    return await take_seat(hosts, member.greeting)


def take_up(
    context: Context,
    member: Member,
    channel: RemoteChannel,
    saved: SavedSeat | None = None,
    at: tuple[str, int] | None = None,
) -> Membership:
    membership = Membership(context, member, saved or SavedSeat(context), at)
    membership.join(channel)
    return membership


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
    context: Context, code: codes.Code, member: Member, at: tuple[str, int] | None, insisted: bool
) -> Membership | None:
    """None when there is no saved seat that the room still knows."""
    if (found := SavedSeat.reclaim(context, code, member.name, insisted)) is None:
        return None
    saved, seat = found
    context, at = context if context.directory else context.through(seat.directory), at or seat.at
    deadline = time.monotonic() + TAKEOVER_SECONDS
    with ExitStack() as on_failure:
        on_failure.callback(saved.release)
        while True:
            try:
                channel = await find_seat(
                    context, code.locator, Credential(seat.seat, seat.token), member, at
                )
            except Failure as failure:
                if failure.code in ("unknown_seat", "kicked"):
                    saved.forget_room()
                    saved.forget()
                    return None
                if failure.code not in ("room_not_found", "host_unreachable"):
                    raise
                if time.monotonic() > deadline:
                    hint = (
                        " You were its host: `peer host --resume` brings it back." if saved.has_room else ""
                    )
                    raise Failure(failure.code, failure.message + hint) from None
            else:
                on_failure.pop_all()
                return take_up(context, member, channel, saved, at)


def _open(context: Context, room: Room, saved: SavedSeat) -> Membership:
    _check_relay(context)
    membership = Membership(context, Member(room.state.host.name, key=room.state.key), saved)
    membership.host(room)
    return membership


def _check_relay(context: Context) -> None:
    if context.settings.relay_only:
        require(context.directory, "--relay-only")
