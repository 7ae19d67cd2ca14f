"""The `Network` of a tab, which can open no port: it lists its room, and meets every guest at the relay."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Collection
from functools import partial
from typing import NoReturn
from urllib.parse import urlsplit

from pyodide.ffi import JsException, to_js

from matchmaker import contract
from peer.connect.lease import LeaseKeeper
from peer.directory import Directory, require_directory
from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.browser import BrowserStream
from peer.net.connection import Connection
from peer.net.reception import Reception
from peer.network import Emit, HeirPorts, HostChannel, Ports, RoomDoor, RoomFate, RoomListing, SearchTarget
from peer.protocol import events, messages
from peer.protocol.claims import Claim, Credential
from peer.tab.adapters import NobleExchange, StreamSocket
from peer.tab.browser import Browser
from peer.tasks import Tasks

CLOSE_SECONDS = 0.5
LOOPBACK_NAMES = "localhost", "127.0.0.1", "::1"


class TabNetwork:
    """`peer.network.Network` describes each method. A tab only hosts: to join, it opens the guests' page."""

    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    def open_host(
        self,
        directory: Directory | None,
        door: RoomDoor,
        listing: RoomListing,
        *,
        reserved: HeirPorts | None = None,
        preferred: Ports | None = None,
    ) -> "RelayedHost":
        return RelayedHost(self._browser, require_directory(directory, "A room in a browser"), door, listing)

    def find_host(
        self,
        target: SearchTarget,
        locator: str,
        credential: Credential,
        *,
        skip: Collection[str] = (),
        patient: bool = False,
        linked: bool = False,
        on_status: Emit = lambda status: None,
    ) -> AsyncGenerator[Connection, None]:
        raise Failure("host_unreachable", "This page only hosts. To join a room, open its link.")

    def reserve_heir_ports(self) -> None:
        return None

    async def leave_relay(
        self, target: SearchTarget, channel: HostChannel, seated: Callable[[], messages.Seated]
    ) -> bool:
        return False

    async def resolve_lan_link(self, site: str, locator: str) -> None:
        return None

    def serve_shares(self, ports: Collection[events.SharedPort], emit: Emit) -> NoReturn:
        raise _no_ports()

    def use_shares(self, target: SearchTarget, emit: Emit, *, same_ports: bool) -> NoReturn:
        raise _no_ports()


def _no_ports() -> Failure:
    return Failure("bad_share", "A browser has no ports to share. Use `peer host --share` for that.")


class RelayedHost:
    """`HostPaths` by the relay alone. Pages and peers both speak Noise there, since a tab has no TLS."""

    def __init__(self, browser: Browser, directory: Directory, door: RoomDoor, listing: RoomListing) -> None:
        self._browser, self._door = browser, door
        self._key = browser.new_host_key()
        self.fingerprint, self.ports = self._key.fingerprint, Ports()
        self._slot = contract.Slot(
            fingerprint=self.fingerprint,
            relay=True,
            browsers=True,
            noise_key=self._key.public.to_bytes().hex(),
        )
        self._reception = Reception(door, partial(NobleExchange, browser))
        self._lease = LeaseKeeper(directory, self._on_lease, self._on_knock, door.listing_changed)
        self._told_reach: events.Reach | None = None
        self._closing = Tasks()
        self._unlisting: asyncio.Task[None] | None = None
        self.update(listing)

    @property
    def page(self) -> Endpoint | None:
        url = urlsplit(self._browser.lan_url or "")
        return Endpoint(url.hostname, url.port) if url.hostname and url.port else None

    def update(self, listing: RoomListing) -> None:
        if not self._unlisting:
            self._lease.want(listing, self._slot)

    def announce_again(self) -> None:
        self._lease.announce_again()

    def answer_offer(self, offer: messages.IceOffer, guest: Connection) -> None:
        """A tab lists no address, so a peer never offers to punch."""

    async def close(self, fate: RoomFate) -> None:
        if not self._unlisting:
            self._unlisting = self._closing.start(self._lease.close(fate))
            await self._reception.close()
            await asyncio.wait([self._unlisting], timeout=CLOSE_SECONDS)

    def cancel_unlisting(self) -> None:
        if self._unlisting:
            self._unlisting.cancel()

    def _on_lease(self, outcome: contract.Lease | Failure) -> None:
        listed = isinstance(outcome, contract.Lease)
        relayed = isinstance(outcome, contract.Lease) and outcome.relay
        reach = events.Reach(False, listed, relayed, [], self._who_can_join(outcome))
        if reach != self._told_reach and not self._unlisting:
            self._told_reach = reach
            self._door.reach_changed(reach)

    def _who_can_join(self, outcome: contract.Lease | Failure) -> str:
        if isinstance(outcome, Failure):
            return f"Nobody can join for now. {outcome.message}"
        if not outcome.relay:
            return "Nobody can join, because the directory has turned its relay off."
        if urlsplit(self._browser.directory).hostname not in LOOPBACK_NAMES:
            return "Anyone with the code can join, for as long as this tab is open."
        near = "network" if self.page else "computer"
        return f"The directory runs on this computer, so only friends on this {near} can join."

    def _on_knock(self, knock: contract.Knock) -> None:
        if isinstance(knock, contract.RelayKnock) and not self._unlisting:
            self._reception.adopt(self._meet(knock), "relay")

    async def _meet(self, knock: contract.RelayKnock) -> tuple[Connection, Claim]:
        connection: Connection | None = None

        def on_warning(_message: str, code: str) -> None:
            if connection and code in contract.RELAY_WARNINGS:
                connection.stream_warned(Failure(code, contract.RELAY_WARNINGS[code]))

        meeting = self._browser.open_relay(knock.relay.url, knock.relay.token, to_js(on_warning))
        try:
            socket = StreamSocket(self._browser, await self._key.secure(meeting))
        except BaseException as error:
            meeting.close()
            if isinstance(error, JsException):
                raise ConnectionResetError from error
            raise
        stream = BrowserStream(
            socket, "relay", self.fingerprint, from_browser=knock.browser, failure=lambda: socket.failure
        )
        connection = Connection(stream)
        return await self._reception.answer(connection)
