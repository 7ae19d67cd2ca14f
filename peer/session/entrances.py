"""The ways into a shared room: host one, resume one, or join by code or ticket."""

import time
from collections.abc import AsyncGenerator, Collection
from contextlib import ExitStack, suppress
from dataclasses import replace
from random import SystemRandom
from urllib.parse import urlsplit

from games.script import Script
from peer import codes
from peer.directory import require_directory
from peer.errors import Failure
from peer.net.connection import Connection
from peer.network import SearchTarget
from peer.protocol import commands, events
from peer.protocol.claims import CodeClaim, Credential, SeatClaim
from peer.room import failover, rules
from peer.room.guest import Member, fresh_look_seconds
from peer.room.model import HostedRoom, HostSetup
from peer.session.channels import RemoteChannel
from peer.session.context import Context
from peer.session.membership import Membership
from peer.session.saved import SavedSeat
from peer.session.seat_search import SeatSearch

# Someone who is back quickly after a crash gives the heir this long to take over.
TAKEOVER_SECONDS = 6


def host(context: Context, script: Script, name: str, command: commands.Host) -> Membership:
    setup = HostSetup(context.platform.cipher, source=command.chosen_game)
    room = rules.open_room(script, name, command, setup, SystemRandom(), time.monotonic())
    state = room.state
    state.browsers, state.lan_only = context.settings.browsers, context.settings.lan_only
    return _open(context, room, SavedSeat(context), _target(context, None))


def resume(context: Context) -> Membership:
    saved = SavedSeat.last_hosted(context)
    if saved is None:
        raise Failure("nothing_to_resume", "There is no unfinished room to resume on this machine.")
    with ExitStack() as on_failure:
        on_failure.callback(saved.release)
        kept = saved.load_room()
        if kept.settings:
            context = context.under(context.settings.resuming(kept.settings))
        setup = HostSetup(context.platform.cipher, source=kept.source, ports=kept.ports, shares=kept.shares)
        room = failover.resume(kept.state, setup, SystemRandom(), time.monotonic())
        membership = _open(context, room, saved, _target(context, kept.directory))
        on_failure.pop_all()
    return membership


async def join(context: Context, command: commands.Join, name: str, *, insisted: bool) -> Membership:
    """Someone who `insisted` on a name is not given a seat that was saved under another."""
    code, linked = codes.parse(command.code)
    address = command.at or codes.address_in(command.code)
    at = parse_address(address) if address else None
    elsewhere = linked if linked != context.settings.directory else None
    if elsewhere and (host := await context.network.resolve_lan_link(elsewhere, code.locator)):
        linked, at = None, at or host  # The link is to the host's own page, and not to a directory.
    target = _target(context, linked, at)
    member = Member(name, watch=command.watch)
    linked_directory = target.directory_url  # The room's host may name another once we are seated.
    context.emit(events.Status("finding", f"Looking for room {code.locator}."))
    membership = await _return_to_seat(context, target, code, member, insisted, command.same_ports)
    if membership is None:
        credential = Credential(CodeClaim(), code.secret)
        channel = await _find(context, target, code.locator, credential, member, linked=linked is not None)
        membership = _begin_stay(context, target, member, channel, SavedSeat(context), command.same_ports)
    if linked_directory and not context.directory:
        hint = f"To join by code alone next time: peer config directory {linked_directory}"
        context.emit(events.Status("directory_hint", hint, done=True))
    return membership


async def find_seat(
    context: Context, locator: str, credential: Credential, member: Member, *, directory: str | None = None
) -> RemoteChannel:
    """`directory` is where the room is listed, if that is not the player's own."""
    return await _find(context, _target(context, directory), locator, credential, member)


def begin_stay(
    context: Context, member: Member, channel: RemoteChannel, *, directory: str | None = None
) -> Membership:
    """Begin a stay in the seat that `find_seat` found."""
    return _begin_stay(context, _target(context, directory), member, channel, SavedSeat(context))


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
    context: Context, target: SearchTarget, code: codes.Code, member: Member, insisted: bool, same_ports: bool
) -> Membership | None:
    """Return None if there is no saved seat that the room still knows."""
    if (found := SavedSeat.reclaim(context, code, member.name, insisted)) is None:
        return None
    saved, seat = found
    credential, deadline = Credential(SeatClaim(seat.seat), seat.token), time.monotonic() + TAKEOVER_SECONDS
    with ExitStack() as on_failure:
        on_failure.callback(saved.release)
        directory = target.directory
        if directory is context.directory:  # No link has named another, so the saved seat may.
            directory = context.directory_at(seat.directory)
        target = replace(target, directory=directory, at=target.at or seat.at)
        while True:
            try:
                channel = await _find(context, target, code.locator, credential, member)
            except Failure as failure:
                if failure.code in ("unknown_seat", "kicked"):
                    return None  # Nothing is deleted, since anyone can answer that a seat is unknown.
                if failure.code not in ("room_not_found", "host_unreachable"):
                    raise
                if time.monotonic() > deadline:
                    if not saved.has_room:
                        raise
                    hint = "You were its host: `peer host --resume` brings it back."
                    raise Failure(failure.code, f"{failure.message} {hint}") from None
            else:
                on_failure.pop_all()
                return _begin_stay(context, target, member, channel, saved, same_ports)


def _target(context: Context, directory: str | None, at: tuple[str, int] | None = None) -> SearchTarget:
    return SearchTarget(context.directory_at(directory), at)


async def _find(
    context: Context,
    target: SearchTarget,
    locator: str,
    credential: Credential,
    member: Member,
    *,
    linked: bool = False,
) -> RemoteChannel:
    _check_relay(context, target)
    member.device = _device(context, locator)

    def find_hosts(skip: Collection[str]) -> AsyncGenerator[Connection, None]:
        return context.network.find_host(
            target, locator, credential, skip=skip, patient=True, linked=linked, on_status=context.emit
        )

    # How the host was last reached is not known here, so the look for it allows for the relay.
    seconds = fresh_look_seconds(None, relayed=target.directory is not None)
    return await SeatSearch(find_hosts, credential.password, member.greeting, seconds).take_seat()


def _device(context: Context, locator: str) -> str | None:
    with suppress(Failure):  # A home that cannot be written is no reason not to play.
        return context.home.device_in(locator)
    return None


def _begin_stay(
    context: Context,
    target: SearchTarget,
    member: Member,
    channel: RemoteChannel,
    saved: SavedSeat,
    same_ports: bool = False,
) -> Membership:
    membership = Membership(context, member, saved, target, same_ports=same_ports)
    membership.join(channel)
    return membership


def _open(context: Context, room: HostedRoom, saved: SavedSeat, target: SearchTarget) -> Membership:
    _check_relay(context, target)
    state = room.state
    member = Member(state.host.name, key=state.key, device=_device(context, state.code.locator))
    membership = Membership(context, member, saved, target)
    membership.host(room)
    return membership


def _check_relay(context: Context, target: SearchTarget) -> None:
    if context.settings.relay_only:
        require_directory(target.directory, "--relay-only")
