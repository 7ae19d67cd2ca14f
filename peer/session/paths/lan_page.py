"""The host serves the page to browsers on its own network, and they connect to it by WebSocket."""

import socket
from typing import TYPE_CHECKING

from msgspec.structs import replace

from matchmaker import contract
from peer.net import browser
from peer.net.addresses import Endpoint, path_to, subscriber
from peer.net.connection import Connection
from peer.net.lan_link import PageListing
from peer.session.paths.base import Entrance, Listing, NetworkPath

if TYPE_CHECKING:
    from peer.page.websocket import PageSocket


class LanPageEntrance(Entrance):
    _listening: socket.socket | None = None
    _listing: Listing | None = None

    def open(self) -> None:
        self._listening = self.host.ports.listen_for_page()
        if self._listening:
            self.host.tasks.start(self._serve(self._listening))

    def publish(self, listing: Listing) -> None:
        self._listing = listing

    def describe(self, slot: contract.Announcement) -> contract.Announcement:
        if not (port := self.host.ports.numbers.page):
            return slot
        return replace(slot, lan_pages=tuple(f"http://{Endpoint(own.host, port)}" for own in self.host.local))

    async def close(self) -> None:
        await self.host.tasks.close()
        if self._listening:
            self._listening.close()

    async def _serve(self, listening: socket.socket) -> None:
        from peer.page.server import PageServer, Site  # It takes 2 ms, which guests save.

        site = Site(
            index="/j/.*",
            welcomes=lambda address: path_to(address) == "lan",
            on_socket=self._adopt,
            look_up=self._look_up,
            # Before it follows a takeover, the page asks whether the heir's page answers, wherever that is.
            reaches=("http:", "https:"),
        )
        await PageServer(site).serve(listening)

    def _look_up(self, locator: str) -> tuple[int, object]:
        listing, port = self._listing, self.host.ports.numbers.room
        if listing and port and listing.locator == locator:
            return 200, PageListing(public=listing.summary is not None, port=port)
        missing = f"There is no room {locator} here. Check the code, or ask the host for the link again."
        return 404, contract.Problem("room_not_found", missing)

    def _adopt(self, websocket: "PageSocket", address: str) -> None:
        self.host.listener.adopt(self._answer(websocket), subscriber(address))

    async def _answer(self, websocket: "PageSocket") -> tuple[Connection, str | None]:
        return await browser.answer(Connection(browser.BrowserStream(websocket, "lan")), self.host.door)


PATH = NetworkPath(LanPageEntrance)
