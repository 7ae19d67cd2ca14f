"""Every way in to a hosted room: opens each path's entrance, keeps the listing, and says who can join."""

import asyncio
from typing import Literal, Protocol

from msgspec.structs import replace

from matchmaker import contract
from peer.directory import Directory
from peer.errors import Failure
from peer.net import handshake
from peer.net.addresses import Endpoint, own_addresses
from peer.net.connection import Connection
from peer.net.listener import Listener
from peer.protocol import events, messages
from peer.session.paths.audience import Reachability
from peer.session.paths.base import HostSide, Listing
from peer.session.paths.lease import Claim, LeaseKeeper
from peer.session.paths.moves import MovesDoor, SeatedDoor
from peer.session.paths.registry import PATHS
from peer.session.paths.standby import Ports, ReservedPorts, Standby
from peer.settings import Settings
from peer.tasks import Tasks

CLOSE_SECONDS = 0.5
FIRST_REPORT_SECONDS = 0.4
"""How long the first report waits for answers, so that quick ones do not each make a report."""
ADDRESS_CHECK_SECONDS = 5.0
MAX_OPEN_KNOCKS = 64


class RoomDoor(SeatedDoor, Protocol):
    """Hears whose the listing is whenever that changes, after an outage, and after `announce_again`."""

    def listing_held(self, slot: Literal["host", "heir"]) -> None: ...

    def locator_taken(self) -> None:
        """Another key holds the locator at the directory. Unless the listing changes, we keep asking."""

    def reach_changed(self, event: events.Reach) -> None: ...


class HostPaths:
    def __init__(
        self,
        settings: Settings,
        directory: Directory | None,
        door: RoomDoor,
        *,
        standby: Standby | None = None,
        preferred: Ports | None = None,
    ) -> None:
        """Takes over the ports of `standby`, or else reserves its own: the `preferred`, if they are free."""
        settings = replace(settings, directory=directory.url if directory else None)
        reserved, listener = standby or ReservedPorts(settings, preferred), Listener(MovesDoor(door))
        self.fingerprint = listener.fingerprint
        self.ports = reserved.numbers
        self.reachability = Reachability(settings=settings, local=[])
        self._door = door
        self._host = HostSide(settings, door, listener, reserved, self.reachability, self._publish)
        self._entrances = [path.entrance(self._host) for path in PATHS]
        self._lease = LeaseKeeper(directory, self._on_lease, self._on_knock) if directory else None
        self._listing: Listing
        self._told: events.Reach | None = None
        self._told_standing: Literal["host", "heir", "taken"] | None = None
        self._first_report_due = self._closed = False
        self._closing = Tasks()
        self._parting: asyncio.Task[None] | None = None

    @property
    def page(self) -> Endpoint | None:
        """Where a browser on this network gets the page."""
        if not self.ports.page:
            return None
        return Endpoint(own_addresses(self._host.settings.interface)[0], self.ports.page)

    def open(self, listing: Listing) -> None:
        """Start listening. All else goes on in the background."""
        self._listing = listing
        for entrance in self._entrances:
            entrance.open()
        self._host.tasks.start(self._watch_addresses())
        self._host.tasks.start(handshake.prepare())

    def update(self, listing: Listing) -> None:
        if listing != self._listing:
            if listing.locator != self._listing.locator:
                self.reachability.directory = None
            if (listing.locator, listing.key) != (self._listing.locator, self._listing.key):
                self._told_standing = None
            self._listing = listing
            self._publish()

    def announce_again(self) -> None:
        """Ask the directory now, and tell the door the answer even if it is the same as before."""
        self._told_standing = None
        if self._lease:
            self._lease.announce_again()

    def on_offer(self, offer: messages.IceOffer, guest: Connection) -> None:
        if not self._closed:
            for entrance in self._entrances:
                entrance.on_offer(offer, guest)

    async def close(self, last: bool) -> None:
        """Stop being found. The `last` to leave takes the listing along; any other, only its own slot.

        Connections that were admitted stay open. A directory that is out of reach is not waited for: it is
        tried for a while longer in the background.
        """
        if self._closed:
            return
        self._closed = True
        host = self._host
        host.ports.close()
        steps = [host.tasks.close(), host.knocks.close(), host.listener.close()]
        steps += [entrance.close() for entrance in self._entrances]
        closing = [*map(self._closing.start, steps)]
        if self._lease:
            self._parting = self._closing.start(self._lease.close(last))
            closing.append(self._parting)
        await asyncio.wait(closing, timeout=CLOSE_SECONDS)

    def stop_parting(self) -> None:
        """Call off what `close` left in the background, because the same key is about to host again."""
        if self._parting:
            self._parting.cancel()

    async def _watch_addresses(self) -> None:
        """A laptop changes networks, and its room goes along."""
        self._publish()
        await asyncio.sleep(FIRST_REPORT_SECONDS)
        self._first_report_due = True
        while True:
            self._publish()
            await asyncio.sleep(ADDRESS_CHECK_SECONDS)

    def _on_lease(self, outcome: contract.Lease | Failure) -> None:
        if self._closed:
            return
        self.reachability.directory = outcome
        told = self._told_standing
        if isinstance(outcome, contract.Lease):
            self._told_standing = outcome.slot
            if outcome.slot != told:
                self._door.listing_held(outcome.slot)
        elif outcome.code == "locator_taken":
            self._told_standing = "taken"
            if told != "taken":
                self._door.locator_taken()
        else:
            self._told_standing = None
        self._publish()

    def _on_knock(self, knock: contract.Knock) -> None:
        if len(self._host.knocks) < MAX_OPEN_KNOCKS and not self._closed:
            for entrance in self._entrances:
                entrance.on_knock(knock)

    def _publish(self) -> None:
        if self._closed:
            return
        listing, reachability = self._listing, self.reachability
        if port := self.ports.room:
            reachability.local = [Endpoint(own, port) for own in own_addresses(self._host.settings.interface)]
        slot = contract.Announcement(
            fingerprint=self.fingerprint,
            provisional=listing.provisional,
            heir=listing.heir,
            summary=listing.public_summary,
        )
        for entrance in self._entrances:
            entrance.publish(listing)
            slot = entrance.describe(slot)
        if self._lease:
            self._lease.want(Claim(listing.locator, listing.key), slot)
        event = reachability.as_event()
        if event != self._told and (self._first_report_due or not reachability.pending()):
            self._told = event
            self._door.reach_changed(event)
