"""Opening every way in to a hosted room, keeping it listed, and saying who can join.

These are the other ends of the paths that `guest.py` describes. Each brings its callers to one `Listener`.
"""

import asyncio
import socket
import time
from collections import deque
from contextlib import suppress

from msgspec.structs import asdict, replace

from matchmaker import contract
from peer.connect.browsers import BrowserEntrance
from peer.connect.explain import Reachability
from peer.connect.lease import LeaseKeeper, summarise
from peer.connect.ports import ReservedPorts
from peer.connect.punch import PunchAnswerer
from peer.directory import Directory
from peer.errors import Failure
from peer.net import relay, sockets
from peer.net.addresses import Endpoint, is_global
from peer.net.connection import Connection
from peer.net.interfaces import is_on_link, own_addresses
from peer.net.listener import Listener
from peer.net.mdns import Announcer
from peer.net.routers.mapping import Mapping
from peer.network import Ports, RoomDoor, RoomFate, RoomListing
from peer.protocol import events, messages
from peer.protocol.claims import Claim, MoveClaim, SeatClaim
from peer.settings import Settings
from peer.tasks import Tasks

CLOSE_SECONDS = 0.5
FIRST_REPORT_SECONDS = 0.4
"""The first report waits this long for the router and the directory, so that quick answers make only one."""
ADDRESS_CHECK_SECONDS = 5.0
MAX_OPEN_KNOCKS = 64
MAX_DIALS_A_MINUTE = 64


def open_host(
    settings: Settings,
    directory: Directory | None,
    door: RoomDoor,
    listing: RoomListing,
    *,
    reserved: ReservedPorts | None = None,
    preferred: Ports | None = None,
) -> "ListeningHost":
    """See `Network.open_host`. It listens at once, and all else goes on in the background."""
    ports = reserved or ReservedPorts(settings, preferred, insist=True)
    ports.keep_only_for(settings)
    numbers = ports.numbers
    for_peers, for_browsers = ports.listen()
    settings = replace(settings, directory=directory.url if directory else None)
    host = ListeningHost(settings, door, listing, numbers)
    if for_peers:
        host.take_calls(for_peers)
        host.announce_on_lan(sockets.port_of(for_peers))
        if settings.upnp:
            host.open_port_at_router(sockets.port_of(for_peers))
    if for_browsers:
        host.serve_page(for_browsers)
    if directory:
        # A guest who cannot dial us knocks there, for a call back or for a meeting at the relay.
        host.list_at(directory)
    host.start_publishing()
    return host


class MovesDoor:
    """Stands before the room's door, and takes each guest's move. The room sees the same connection go on."""

    def __init__(self, door: RoomDoor) -> None:
        self._door = door

    def password_for(self, claim: Claim) -> str:
        return self._door.password_for(SeatClaim(claim.seat) if isinstance(claim, MoveClaim) else claim)

    def wrong_password(self, claim: Claim) -> None:
        self._door.wrong_password(SeatClaim(claim.seat) if isinstance(claim, MoveClaim) else claim)

    def admit(self, connection: Connection, claim: Claim) -> None:
        if not isinstance(claim, MoveClaim):
            self._door.admit(connection, claim)
        elif present := self._door.connection_of(claim.seat):
            present.allow_move_to(connection)
        else:
            connection.close()


class ListeningHost:
    """`HostPaths` on this machine's sockets. `open_host` makes one."""

    def __init__(self, settings: Settings, door: RoomDoor, listing: RoomListing, ports: Ports) -> None:
        self._settings, self._door, self._listing = settings, door, listing
        self._listener = Listener(MovesDoor(door))
        self.fingerprint, self.ports = self._listener.fingerprint, ports
        self.reachability = Reachability(settings=settings, local=[])

        self._announcer: Announcer | None = None
        self._mapping: Mapping | None = None
        self._lease: LeaseKeeper | None = None
        self._browsers = BrowserEntrance(self._listener)
        self._puncher = PunchAnswerer(self._listener, self.reachability, self._publish)

        self._seen_from: str | None = None
        self._dialled_at: deque[float] = deque(maxlen=MAX_DIALS_A_MINUTE)
        self._told_reach: events.Reach | None = None
        self._first_report_due = self._closed = False
        self._tasks, self._knocks, self._closing = Tasks(), Tasks(), Tasks()
        self._unlisting: asyncio.Task[None] | None = None

    # `open_host` calls these.

    def take_calls(self, listening: socket.socket) -> None:
        self._listener.take_calls(listening)

    def announce_on_lan(self, port: int) -> None:
        self._announcer = Announcer("room", self._settings.interface, port, self.fingerprint, self._on_mdns)

    def open_port_at_router(self, port: int) -> None:
        outside = self._settings.address[1] if self._settings.address else None
        self._mapping = Mapping(self._settings.interface, port, self._on_router, outside=outside)

    def serve_page(self, listening: socket.socket) -> None:
        serving = self._browsers.serve_lan_page(listening, lambda: self._listing, self.ports.room)
        self._tasks.start(serving).add_done_callback(lambda _: listening.close())

    def list_at(self, directory: Directory) -> None:
        self._lease = LeaseKeeper(directory, self._on_lease, self._on_knock, self._door.listing_changed)

    def start_publishing(self) -> None:
        self._tasks.start(self._keep_publishing())

    # The session calls these, and `HostPaths` describes them.

    @property
    def page(self) -> Endpoint | None:
        if not self.ports.page:
            return None
        return Endpoint(own_addresses(self._settings.interface)[0], self.ports.page)

    def update(self, listing: RoomListing) -> None:
        if listing != self._listing:
            if listing.locator != self._listing.locator:
                self.reachability.directory = None
            self._listing = listing
            self._publish()

    def announce_again(self) -> None:
        if self._lease:
            self._lease.announce_again()

    def answer_offer(self, offer: messages.IceOffer, guest: Connection) -> None:
        if not self._closed:
            self._puncher.answer(offer, guest)

    async def close(self, fate: RoomFate) -> None:
        if self._closed:
            return
        self._closed = True
        parts = self._tasks, self._knocks, self._listener, self._puncher, self._announcer
        closing = [self._closing.start(part.close()) for part in parts if part is not None]
        if self._mapping:
            closing.append(self._mapping.release())
        if self._lease:
            self._unlisting = self._closing.start(self._lease.close(fate))
            closing.append(self._unlisting)
        await asyncio.wait(closing, timeout=CLOSE_SECONDS)

    def cancel_unlisting(self) -> None:
        if self._unlisting:
            self._unlisting.cancel()

    # These answer guests who knock at the directory.

    def _on_knock(self, knock: contract.Knock) -> None:
        if self._closed or len(self._knocks) >= MAX_OPEN_KNOCKS:
            return
        match knock:
            case contract.DialKnock(address, port) if self._may_dial(address):
                self._dialled_at.append(time.monotonic())
                self._knocks.start(self._call_back(Endpoint(address, port)))
            case contract.RelayKnock(browser=False) if self._settings.relay:
                self._knocks.start(self._meet_at_relay(knock.relay))
            case contract.RelayKnock(browser=True) if self._settings.relay and self._settings.browsers:
                self._browsers.meet_at_relay(knock.relay)

    def _may_dial(self, address: str) -> bool:
        """Not even the directory can send us into our own network, or have us flood another."""
        spent = len(self._dialled_at) == MAX_DIALS_A_MINUTE and time.monotonic() - self._dialled_at[0] < 60
        return is_global(address) and not (is_on_link(address) or spent or self._settings.relay_only)

    async def _call_back(self, guest: Endpoint) -> None:
        with suppress(OSError):
            plain = await sockets.connect(guest, self._settings.interface)
            self._listener.adopt(self._listener.answer_peer(plain), guest.host)

    async def _meet_at_relay(self, relay_pass: contract.RelayPass) -> None:
        with suppress(Failure, OSError):  # The guest is at the other end, and is told.
            plain = await relay.meet(relay_pass)
            self._listener.adopt(self._listener.answer_peer(plain), "relay")

    # These hear how the host can be reached, and pass it on.

    def _on_mdns(self, failure: Failure | None) -> None:
        self.reachability.no_mdns = failure
        self._publish()

    def _on_router(self, outcome: Endpoint | Failure) -> None:
        self.reachability.router = outcome
        self._publish()

    def _on_lease(self, outcome: contract.Lease | Failure) -> None:
        if self._closed:
            return
        self.reachability.directory = outcome
        # The directory notices a new public address long before the router's next renewal would.
        if seen := self.reachability.seen_from:
            if self._mapping and self._seen_from not in (None, seen):
                self._mapping.renew_now()
            self._seen_from = seen
        self._publish()

    async def _keep_publishing(self) -> None:
        """When a laptop changes networks, its room goes along."""
        self._publish()
        await asyncio.sleep(FIRST_REPORT_SECONDS)
        self._first_report_due = True
        while True:
            self._publish()
            await asyncio.sleep(ADDRESS_CHECK_SECONDS)

    def _publish(self) -> None:
        """Tell the LAN, the directory and the host's own player whatever has changed."""
        if self._closed:
            return
        listing, reachability = self._listing, self.reachability
        if port := self.ports.room:
            reachability.local = [Endpoint(own, port) for own in own_addresses(self._settings.interface)]
        if self._announcer:
            properties = asdict(summarise(listing.summary)) if listing.summary else {}
            self._announcer.announce(listing.locator, {key: str(value) for key, value in properties.items()})
        if self._lease:
            self._lease.want(listing, self._slot())
        event = reachability.as_event()
        if event != self._told_reach and (self._first_report_due or not reachability.pending()):
            self._told_reach = event
            self._door.reach_changed(event)

    def _slot(self) -> contract.Slot:
        settings, page = self._settings, self.ports.page
        pages = [Endpoint(own.host, page) for own in self.reachability.local] if page else []
        return contract.Slot(
            fingerprint=self.fingerprint,
            endpoints=tuple(contract.Endpoint(*each) for each in self.reachability.endpoints),
            reverse=not settings.relay_only,
            relay=settings.relay,
            browsers=settings.browsers,
            lan_pages=tuple(f"http://{each}" for each in pages),
            noise_key=self._browsers.public_key if settings.browsers and settings.relay else None,
        )
