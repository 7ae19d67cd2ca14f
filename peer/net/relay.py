"""Meeting another peer at a relay. What travels there is encrypted inside, so the relay reads nothing."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.protocol import State
from websockets.typing import Subprotocol

from matchmaker.contract import (
    RELAY_ENDINGS,
    RELAY_PROTOCOL,
    RELAY_REFUSED,
    RELAY_WARNINGS,
    QuotaWarning,
    RelayPass,
)
from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.proxies import proxy_for
from peer.net.sockets import DIAL_SECONDS, PlainSocket
from peer.net.trust import trusting_context
from peer.tasks import Tasks
from peer.threads import in_thread

CHUNK_BYTES = 16 * 1024
MAX_FRAME_BYTES = 256 * 1024
STALL_SECONDS = 30.0
CLOSE_SECONDS = 5.0
DEFAULT_PORTS = {"ws": 80, "wss": 443}

_context = cache(trusting_context)


class RelaySocket:
    """Our end of a meeting. The relay does not keep the boundaries between messages."""

    def __init__(self, websocket: ClientConnection) -> None:
        self.on_warning: Callable[[Failure], None] = lambda warning: None
        self._websocket = websocket

    @property
    def failure(self) -> Failure | None:
        """This says why the relay ended the meeting, if it did."""
        reason = self._websocket.close_reason
        if self._websocket.close_code == RELAY_REFUSED and reason in RELAY_ENDINGS:
            return Failure(reason, RELAY_ENDINGS[reason])
        return None

    async def receive(self) -> bytes:
        """Return the next bytes, which are empty at the end."""
        with suppress(ConnectionClosed):
            while True:
                message = await self._websocket.recv()
                if isinstance(message, str):
                    self._read_notice(message)
                elif message:
                    return message
        return b""

    async def send(self, data: bytes) -> None:
        """Raises `OSError` once the meeting is over, or has stalled."""
        try:
            async with asyncio.timeout(STALL_SECONDS):
                await self._websocket.send(data)
        except ConnectionClosed:
            raise ConnectionResetError from None

    async def close(self) -> None:
        await self._websocket.close()

    def abort(self) -> None:
        transport = self._websocket.transport
        # asyncio raises on aborting a transport that was closed, and has since sent its last bytes.
        if not transport.is_closing() or self._websocket.state is not State.CLOSED:
            transport.abort()

    def _read_notice(self, text: str) -> None:
        with suppress(ValueError, RecursionError):  # A newer relay may have other notices.
            code = msgspec.json.decode(text, type=QuotaWarning).code
            if code in RELAY_WARNINGS:
                self.on_warning(Failure(code, RELAY_WARNINGS[code]))


async def open_websocket(relay: RelayPass) -> RelaySocket:
    try:
        async with asyncio.timeout(DIAL_SECONDS):
            websocket = await connect(
                relay.url,
                additional_headers={"Authorization": f"Bearer {relay.token}"},
                subprotocols=[Subprotocol(RELAY_PROTOCOL)],
                compression=None,
                max_size=MAX_FRAME_BYTES,
                max_queue=4,
                ping_interval=None,  # The connection inside has its own pings.
                close_timeout=CLOSE_SECONDS,
                **await in_thread(_connect_options, relay.url),
            )
    except (OSError, ValueError, WebSocketException):
        raise Failure("relay_unreachable", "The relay did not accept a WebSocket.") from None
    return RelaySocket(websocket)


def _connect_options(url: str) -> dict[str, Any]:
    """Tell `connect` which proxy to use and which authorities to trust. It blocks."""
    parts, proxy = urlsplit(url), proxy_for(url)
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise ValueError("not a WebSocket's URL")
    options: dict[str, Any] = {"proxy": None, "ssl": _context() if parts.scheme == "wss" else None}
    if proxy and proxy.is_socks:
        relay = Endpoint(parts.hostname, parts.port or DEFAULT_PORTS[parts.scheme])
        options["sock"] = proxy.open_socks(relay, DIAL_SECONDS)
    elif proxy:
        options["proxy"] = proxy.url
        if proxy.scheme == "https":
            options["proxy_ssl"] = _context()
    return options


async def meet(relay: RelayPass) -> PlainSocket:
    """Return a socket whose bytes travel through the relay, for TLS to run on."""
    meeting = await open_websocket(relay)
    try:
        inner, outer = socket.socketpair()
    except OSError:
        meeting.abort()
        raise
    return PlainSocket(inner, "relay", Pump(meeting, outer))


class Pump:
    """Copies a chunk at a time each way, so a slow reader backs up into the connection, which has a limit."""

    def __init__(self, meeting: RelaySocket, sock: socket.socket) -> None:
        sock.setblocking(False)
        self._meeting = meeting
        self._sock = sock
        self._loop = asyncio.get_running_loop()
        self._tasks = Tasks()
        self._task = self._tasks.start(self._run())

    @property
    def failure(self) -> Failure | None:
        return self._meeting.failure

    def send_warnings_to(self, on_warning: Callable[[Failure], None]) -> None:
        self._meeting.on_warning = on_warning

    def release(self) -> asyncio.Task[None]:
        return self._task  # It ends by itself, once the closed socket's last bytes are sent.

    async def _run(self) -> None:
        self._tasks.start(self._send())
        try:
            while chunk := await self._meeting.receive():
                with suppress(OSError):
                    await self._loop.sock_sendall(self._sock, chunk)
        finally:
            self._meeting.abort()
            with self._sock:
                await self._tasks.close()

    async def _send(self) -> None:
        with suppress(OSError):
            while chunk := await self._loop.sock_recv(self._sock, CHUNK_BYTES):
                await self._meeting.send(chunk)
        await self._meeting.close()
