"""A seated guest's further connections to its host, by paths that avoid the relay."""

import logging
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from matchmaker import contract
from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.connection import Connection
from peer.net.handshake import Credential
from peer.net.race import Race
from peer.session.channel import RemoteChannel
from peer.session.paths.base import GuestSide
from peer.session.paths.punch import punch
from peer.session.paths.registry import PATHS
from peer.session.paths.verdict import Findings
from peer.session.timing import at_most
from peer.session.venue import Venue

LOOK_UP_SECONDS = 5.0
DIAL_FIRST_SECONDS = 0.3
"""TCP is faster in bulk and needs no library, so punching gives way to it."""

log = logging.getLogger(__name__)


class DirectPaths:
    """Each attempt gives a connection that has passed the handshake, or raises `no_direct_path`."""

    def __init__(self, venue: Venue, locator: str, channel: RemoteChannel) -> None:
        self._venue, self._locator, self._channel = venue, locator, channel
        self._fingerprint = channel.connection.fingerprint

    async def punch(self, credential: Credential) -> Connection:
        race = self._race(credential)
        listing = await self._look_up() if self._channel.path != "lan" else None
        race.enter(partial(self._punch, listing), None)
        return await _first(race)

    async def dial(self, credential: Credential) -> Connection:
        """By TCP, whichever side calls."""
        race = self._race(credential)
        if called := self._channel.connection.stream.called:
            race.dial([called], self._fingerprint)
        if self._channel.path != "lan" or not called:
            race.pursue(partial(self._dial_listed, race), self._fingerprint)
        return await _first(race)

    async def any(self, credential: Credential) -> Connection:
        """For a seat to move to. A host that does not say that it can move one is left alone."""
        race = self._race(credential)
        listing = await self._look_up()
        if (slot := self._slot_in(listing)) and slot.moves:
            self._dial_slot(race, slot)

            async def punch_after_the_others() -> None:
                await race.give_way(slot.fingerprint, DIAL_FIRST_SECONDS)
                race.enter(partial(self._punch, listing), slot.fingerprint)

            race.pursue(punch_after_the_others, slot.fingerprint)
        return await _first(race)

    def _race(self, credential: Credential) -> Race:
        if self._venue.settings.relay_only:
            raise Failure("no_direct_path", "--relay-only allows no direct path.")
        return Race(credential, self._venue.settings.interface)

    async def _look_up(self) -> contract.Listing | None:
        if directory := self._venue.directory:
            with suppress(Failure):
                return await at_most(LOOK_UP_SECONDS, directory.look_up(self._locator))
        return None

    def _slot_in(self, listing: contract.Listing | None) -> contract.Slot | None:
        """One who has yielded to a rival does not know its fingerprint, and takes the listed host's."""
        slots = listing.slots if listing else []
        return next((slot for slot in slots if self._fingerprint in (slot.fingerprint, "")), None)

    async def _dial_listed(self, race: Race) -> None:
        if slot := self._slot_in(await self._look_up()):
            self._dial_slot(race, slot)

    def _dial_slot(self, race: Race, slot: contract.Slot) -> None:
        venue, settings = self._venue, replace(self._venue.settings, relay=False)
        if venue.at:
            race.dial([Endpoint(*venue.at)], slot.fingerprint)
        findings = Findings(settings, self._locator)
        guest = GuestSide(settings, venue.directory, self._locator, race, findings, True, True, set())
        for path in PATHS:
            if path.try_slot:
                path.try_slot(guest, slot)

    async def _punch(self, listing: contract.Listing | None) -> Connection:
        stun = Endpoint(listing.stun.host, listing.stun.port) if listing and listing.stun else None
        return await punch(self._venue.settings, stun, self._channel.exchange)


async def _first(race: Race) -> Connection:
    if connection := await race.first():
        return connection
    log.debug("No direct path: %s", [each.code for each in (*race.refusals, *race.obstacles)])
    raise Failure("no_direct_path", "There is no direct path to the host.")
