"""A seated guest's further connections to its host: one to leave the relay by, and a share's tunnels."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from matchmaker import contract
from peer.connect.guest import TCP_BEFORE_PUNCHING_SECONDS, Search, meet_at_relay
from peer.connect.punch import punch
from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.connection import Connection
from peer.net.race import Race
from peer.network import HostChannel, SearchTarget
from peer.protocol import messages
from peer.protocol.claims import Credential, MoveClaim
from peer.settings import Settings
from peer.share.pool import TunnelKind
from peer.tasks import at_most

LOOK_UP_SECONDS = 5.0
RETRY_SECONDS = 10, 60
"""A guest tries again after each of these, since a host's router may open its port only after it has come."""
RELAPSE_SECONDS = 0, 30, 120, 300
"""A direct path that dies stalls the guest. So each time that one has, the next is tried later."""

log = logging.getLogger(__name__)


async def leave_relay(
    settings: Settings,
    target: SearchTarget,
    channel: HostChannel,
    seated: Callable[[], messages.Seated],
    moves: Counter[str],
) -> bool:
    """See `Network.leave_relay`. `moves` counts how often we have left the relay, by host."""
    if settings.relay_only:
        return False
    host = channel.connection.fingerprint
    for delay in RELAPSE_SECONDS[min(moves[host], len(RELAPSE_SECONDS) - 1)], *RETRY_SECONDS:
        await asyncio.sleep(delay)
        seat = seated()
        credential = Credential(MoveClaim(seat.seat), seat.token or "")
        with suppress(Failure):
            successor = await SecondConnection(
                settings, target, seat.code.locator, channel, credential
            ).direct()
            moves[host] += 1
            return await channel.connection.move_to(successor)
    return False


async def open_tunnel(
    settings: Settings,
    target: SearchTarget,
    kind: TunnelKind,
    locator: str,
    channel: HostChannel,
    credential: Credential,
) -> Connection:
    attempt = SecondConnection(settings, target, locator, channel, credential)
    if kind == "relay":
        return await attempt.by_share_relay()
    if settings.relay_only:
        raise Failure("no_direct_path", "--relay-only allows no direct path.")
    return await (attempt.by_tcp() if kind == "tcp" else attempt.by_punching())


class SecondConnection:
    """One attempt at another connection to the host. It passes the handshake, or raises `Failure`."""

    def __init__(
        self,
        settings: Settings,
        target: SearchTarget,
        locator: str,
        channel: HostChannel,
        credential: Credential,
    ) -> None:
        self._settings, self._directory, self._locator = settings, target.directory, locator
        self._channel, self._fingerprint = channel, channel.connection.fingerprint
        self._race = Race(credential, settings.interface)
        self._search = Search(settings, target, locator, self._race)

    async def direct(self) -> Connection:
        """Try TCP, and then punching. A host that hides its addresses is left alone."""
        race, listing = self._race, await self._look_up()
        if (slot := self._slot_in(listing)) and (slot.endpoints or slot.reverse):
            self._dial(slot)

            async def punch_after_tcp() -> None:
                await race.wait_for_others(slot.fingerprint, TCP_BEFORE_PUNCHING_SECONDS)
                race.try_path(partial(self._punch, listing), slot.fingerprint)

            race.start_for_host(punch_after_tcp, slot.fingerprint)
        return await self._first_direct()

    async def by_tcp(self) -> Connection:
        """Either side may make the call."""
        connection = self._channel.connection
        if called := connection.stream.called:
            self._race.dial([called], self._fingerprint)
        if connection.path != "lan" or not called:
            self._race.start_for_host(self._dial_listed, self._fingerprint)
        return await self._first_direct()

    async def by_punching(self) -> Connection:
        listing = await self._look_up() if self._channel.connection.path != "lan" else None
        self._race.try_path(partial(self._punch, listing), None)
        return await self._first_direct()

    async def by_share_relay(self) -> Connection:
        """The relay keeps a budget for shares, apart from the room's."""
        if not (self._directory and self._settings.relay):
            raise Failure("relay_off", "You use no relay.")
        race, ask = self._race, partial(self._directory.ask_to_relay_share, self._locator, self._fingerprint)
        race.try_path(partial(meet_at_relay, ask), self._fingerprint)
        if connection := await race.first():
            return connection
        unanswered = Failure("host_unreachable", "The host did not answer at the relay.")
        raise next(iter(race.refusals + race.obstacles), unanswered)

    async def _look_up(self) -> contract.Listing | None:
        if self._directory:
            with suppress(Failure):
                return await at_most(LOOK_UP_SECONDS, self._directory.look_up(self._locator))
        return None

    def _slot_in(self, listing: contract.Listing | None) -> contract.Slot | None:
        """One who has yielded to a rival does not know its fingerprint, and takes the listed host's."""
        slots = listing.slots if listing else []
        return next((slot for slot in slots if self._fingerprint in (slot.fingerprint, "")), None)

    async def _dial_listed(self) -> None:
        if slot := self._slot_in(await self._look_up()):
            self._dial(slot)

    def _dial(self, slot: contract.Slot) -> None:
        assert self._directory
        self._search.dial_given_address(slot.fingerprint)
        self._search.try_direct_paths(self._directory, slot)

    async def _punch(self, listing: contract.Listing | None) -> Connection:
        stun = Endpoint(listing.stun.host, listing.stun.port) if listing and listing.stun else None
        return await punch(self._settings, stun, self._channel)

    async def _first_direct(self) -> Connection:
        race = self._race
        if connection := await race.first():
            return connection
        log.debug("No direct path: %s", [each.code for each in (*race.refusals, *race.obstacles)])
        raise Failure("no_direct_path", "There is no direct path to the host.")
