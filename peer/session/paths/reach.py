"""Every way in to a hosted room: its port, mDNS, the router, the directory and the relay."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct
from msgspec.structs import asdict, replace

from matchmaker import contract
from peer.directory import Directory
from peer.errors import Failure
from peer.net import handshake
from peer.net.addresses import Endpoint, is_global, is_on_link, own_addresses
from peer.net.listener import Listener
from peer.net.upnp import Mapping
from peer.net.wire import connect
from peer.protocol import events
from peer.session.paths.audience import Ways
from peer.session.paths.lease import Claim, Lease
from peer.settings import Settings
from peer.tasks import Tasks

if TYPE_CHECKING:
    from peer.net.lan import Announcer

CLOSE_SECONDS = 0.5
HUSH_SECONDS = 0.4
"""How long the first report waits for answers, so that quick ones do not each make a report."""
ADDRESS_CHECK_SECONDS = 15.0
MAX_OPEN_KNOCKS = 64
MAX_DIALS_A_MINUTE = 64


class Listing(Struct, frozen=True):
    locator: str
    key: str
    heir: str | None = None
    """The hash of the heir's key."""
    provisional: bool = False
    summary: events.OpenRoom | None = None
    """For a public room."""


class Door(handshake.Door, Protocol):
    def locator_taken(self) -> None:
        """Another room holds the locator at the directory. Unless the listing changes, we keep asking."""

    def reach_changed(self, event: events.Reach) -> None: ...


class Reach:
    def __init__(self, settings: Settings, directory: Directory | None, door: Door) -> None:
        self._settings = settings
        self._door = door
        self._listener = Listener(door)
        self.fingerprint = self._listener.fingerprint
        self._listing: Listing
        self._port: int | None = None
        self.ways = Ways(settings=replace(settings, directory=directory.url if directory else None), local=[])
        self._told: events.Reach | None = None
        self._lease = Lease(directory, self._on_lease, self._on_knock) if directory else None
        self._mapping: Mapping | None = None
        self._announcer: Announcer | None = None
        self._dialled_at: deque[float] = deque(maxlen=MAX_DIALS_A_MINUTE)
        self._knocks = Tasks()
        self._tasks = Tasks()
        self._hushed = True
        self._closed = False

    def open(self, listing: Listing) -> None:
        """Bind the port. All else goes on in the background."""
        settings = self._settings
        self._listing = listing
        if not settings.relay_only:
            forwarded = settings.address[1] if settings.address else 0
            self._port = self._listener.listen(settings.interface, settings.port or forwarded)
            self._tasks.start(self._announce_nearby(self._port))
            if self.ways.asks_router:
                self._mapping = Mapping(settings.interface, self._port, self._on_router)
        self._tasks.start(self._watch_addresses())

    def update(self, listing: Listing) -> None:
        if listing != self._listing:
            if listing.locator != self._listing.locator:
                self.ways.directory = None
            self._listing = listing
            self._publish()

    async def close(self, last: bool) -> None:
        """Stop being found. The `last` to leave takes the listing along; any other, only its own slot.

        Connections that were admitted stay open.
        """
        if self._closed:
            return
        self._closed = True
        steps = [self._tasks.close(), self._knocks.close(), self._listener.close()]
        if self._announcer:
            steps.append(self._announcer.close())
        if self._lease:
            steps.append(self._lease.close(last))
        closing = [*map(asyncio.create_task, steps), *([self._mapping.release()] if self._mapping else [])]
        _, late = await asyncio.wait(closing, timeout=CLOSE_SECONDS)
        for step in late:
            step.cancel()

    async def _announce_nearby(self, port: int) -> None:
        from peer.net.lan import Announcer  # Slow to import, so it comes after the code is shown.

        self._announcer = Announcer("room", self._settings.interface, port, self.fingerprint)
        self._publish()

    async def _watch_addresses(self) -> None:
        """A laptop changes networks, and its room goes along."""
        self._publish()
        await asyncio.sleep(HUSH_SECONDS)
        self._hushed = False
        while True:
            self._publish()
            await asyncio.sleep(ADDRESS_CHECK_SECONDS)

    def _on_router(self, outcome: Endpoint | Failure) -> None:
        self.ways.router = outcome
        self._publish()

    def _on_lease(self, outcome: contract.Lease | Failure) -> None:
        before, self.ways.directory = self.ways.directory, outcome
        if _is_taken(outcome) and not _is_taken(before) and not self._closed:
            self._door.locator_taken()
        self._publish()

    def _publish(self) -> None:
        if self._closed:
            return
        if self._port:
            self.ways.local = [Endpoint(own, self._port) for own in own_addresses(self._settings.interface)]
        listing, summary = self._listing, _summary(self._listing.summary)
        if self._announcer:
            properties = asdict(summary) if summary else {}
            self._announcer.announce(listing.locator, {key: str(value) for key, value in properties.items()})
        if self._lease:
            announcement = contract.Announcement(
                fingerprint=self.fingerprint,
                endpoints=tuple(contract.Endpoint(*each) for each in self.ways.endpoints),
                relay=self._settings.relay,
                reverse=not self._settings.relay_only,
                provisional=listing.provisional,
                heir=listing.heir,
                summary=summary,
            )
            self._lease.want(Claim(listing.locator, listing.key), announcement)
        event = self.ways.as_event()
        if event != self._told and not (self._hushed and self.ways.pending()):
            self._told = event
            self._door.reach_changed(event)

    def _on_knock(self, knock: contract.Knock) -> None:
        if len(self._knocks) >= MAX_OPEN_KNOCKS or self._closed:
            return
        if isinstance(knock, contract.RelayKnock):
            if self._settings.relay:
                self._knocks.start(self._meet(knock.relay))
        elif self._may_dial(knock.address):
            self._dialled_at.append(time.monotonic())
            self._knocks.start(self._dial(Endpoint(knock.address, knock.port)))

    def _may_dial(self, address: str) -> bool:
        """Not even the directory can send us into our own network, or have us flood another."""
        spent = len(self._dialled_at) == MAX_DIALS_A_MINUTE and time.monotonic() - self._dialled_at[0] < 60
        return is_global(address) and not is_on_link(address) and not spent and not self._settings.relay_only

    async def _dial(self, guest: Endpoint) -> None:
        with suppress(OSError):
            self._listener.adopt(await connect(guest, self._settings.interface), guest.host)

    async def _meet(self, relay: contract.RelayPass) -> None:
        from peer.net.relay import meet

        with suppress(Failure):  # The guest is at the other end, and is told.
            self._listener.adopt(await meet(relay), "relay")


def _is_taken(outcome: object) -> bool:
    return isinstance(outcome, Failure) and outcome.code == "locator_taken"


def _summary(room: events.OpenRoom | None) -> contract.Summary | None:
    if room is None:
        return None
    playing = room.phase == "playing"
    return contract.Summary(
        room.game[: contract.MAX_GAME_LABEL],
        room.host,
        room.players,
        room.seats,
        "playing" if playing else "waiting",
    )
