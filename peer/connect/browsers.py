"""Paths with a browser at one end: the page that a host serves on its LAN, and the directory's relay."""

import asyncio
import socket
from collections.abc import Callable

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from matchmaker import contract
from peer.connect.lease import summarise
from peer.net import relay
from peer.net.addresses import subscriber
from peer.net.browser import BrowserStream, ByteSocket
from peer.net.connection import Connection
from peer.net.interfaces import path_to
from peer.net.noise import NoiseSocket, fingerprint_of
from peer.net.reception import Reception
from peer.net.tls import RELAYED_TLS_SECONDS
from peer.network import PageListing, RoomListing
from peer.page import PageServer, Site
from peer.protocol.claims import Claim


class BrowserEntrance:
    """Takes pages through Noise and then the handshake, on the LAN as by the relay."""

    def __init__(self, reception: Reception) -> None:
        self._reception = reception
        self._key = X25519PrivateKey.generate()
        self.public_key = self._key.public_key().public_bytes_raw().hex()

    def meet_at_relay(self, relay_pass: contract.RelayPass) -> None:
        self._reception.adopt(self._answer_at_relay(relay_pass), "relay")

    async def serve_lan_page(
        self, listening: socket.socket, listing: Callable[[], RoomListing], room_port: int | None
    ) -> None:
        """Serve the page to the host's own network, and take its WebSockets, until cancelled."""

        def look_up(locator: str) -> tuple[int, object]:
            room = listing()
            if room_port and room.locator == locator:
                return 200, PageListing(
                    room.public, room_port, summarise(room.summary) if room.summary else None
                )
            missing = f"There is no room {locator} here. Check the code, or ask the host for the link again."
            return 404, contract.Problem("room_not_found", missing)

        def on_socket(websocket: ByteSocket, address: str) -> None:
            self._reception.adopt(self._answer_on_lan(websocket), subscriber(address))

        site = Site(
            index="/j/.*",
            welcomes=lambda address: path_to(address) == "lan",
            on_socket=on_socket,
            look_up=look_up,
            # Before it follows a takeover, the page asks whether the heir's page answers, wherever that is.
            reaches=("http:", "https:"),
        )
        await PageServer(site).serve(listening)

    async def _answer_on_lan(self, websocket: ByteSocket) -> tuple[Connection, Claim]:
        secured = await NoiseSocket.as_host(websocket, self._key)
        stream = BrowserStream(secured, "lan", secured.fingerprint, from_browser=True)
        return await self._reception.answer(Connection(stream))

    async def _answer_at_relay(self, relay_pass: contract.RelayPass) -> tuple[Connection, Claim]:
        meeting = await relay.open_websocket(relay_pass)
        secured = await NoiseSocket.as_host(meeting, self._key)
        return await self._reception.answer(_relayed(meeting, secured, from_browser=True))


def is_in_browser(slot: contract.Slot) -> bool:
    """A host in a browser has no certificate, so its slot has the fingerprint of its Noise key."""
    return slot.noise_key is not None and fingerprint_of(bytes.fromhex(slot.noise_key)) == slot.fingerprint


async def meet_browser_host(relay_pass: contract.RelayPass) -> Connection:
    """Reach a host in a browser, as far as a secure stream. Raises `Failure` or `OSError`."""
    meeting = await relay.open_websocket(relay_pass)
    try:
        async with asyncio.timeout(RELAYED_TLS_SECONDS):
            return _relayed(meeting, await NoiseSocket.as_guest(meeting), from_browser=False)
    except OSError as error:
        raise meeting.failure or error from None


def _relayed(meeting: relay.RelaySocket, secured: NoiseSocket, *, from_browser: bool) -> Connection:
    stream = BrowserStream(
        secured, "relay", secured.fingerprint, from_browser=from_browser, failure=lambda: meeting.failure
    )
    connection = Connection(stream)
    meeting.on_warning = connection.stream_warned
    return connection
