"""A socket whose bytes travel through a relay's WebSocket. TLS runs inside, so the relay reads nothing."""

import asyncio
import socket
import ssl
from contextlib import suppress

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from matchmaker.contract import RELAY_ENDINGS, RELAY_REFUSED, RelayPass
from peer.errors import Failure
from peer.net.wire import DIAL_SECONDS, Wire

CHUNK_BYTES = 16 * 1024
MAX_FRAME_BYTES = 256 * 1024
STALL_SECONDS = 30.0


async def meet(relay: RelayPass) -> Wire:
    try:
        websocket = await connect(
            relay.url,
            additional_headers={"Authorization": f"Bearer {relay.token}"},
            ssl=_authorities() if relay.url.startswith("wss:") else None,
            compression=None,
            max_size=MAX_FRAME_BYTES,
            max_queue=4,
            ping_interval=None,  # The connection inside has its own.
            open_timeout=DIAL_SECONDS,
            close_timeout=1,
        )
    except (OSError, ValueError, WebSocketException):
        raise Failure("relay_unreachable", "The relay did not accept a WebSocket.") from None
    inner, outer = socket.socketpair()
    return Wire(inner, "relay", Pump(websocket, outer))


def _authorities() -> ssl.SSLContext:
    """Those of the system, and those that requests trusts: Python on macOS may come with none."""
    from requests.utils import DEFAULT_CA_BUNDLE_PATH

    context = ssl.create_default_context()
    context.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)
    return context


class Pump:
    """Copies a chunk at a time each way, so a slow reader backs up into the connection, which has a limit."""

    def __init__(self, websocket: ClientConnection, sock: socket.socket) -> None:
        sock.setblocking(False)
        self._websocket = websocket
        self._sock = sock
        self._loop = asyncio.get_running_loop()
        self._task = asyncio.create_task(self._run())

    @property
    def failure(self) -> Failure | None:
        reason = self._websocket.close_reason
        if self._websocket.close_code == RELAY_REFUSED and reason in RELAY_ENDINGS:
            return Failure(reason, RELAY_ENDINGS[reason])
        return None

    def release(self) -> asyncio.Task[None]:
        return self._task  # It ends by itself, once the closed socket's last bytes are sent.

    async def _run(self) -> None:
        sending = asyncio.create_task(self._send())
        try:
            with suppress(ConnectionClosed):
                while True:
                    chunk = await self._websocket.recv(decode=False)
                    with suppress(OSError):
                        await self._loop.sock_sendall(self._sock, chunk)
        finally:
            sending.cancel()
            self._websocket.transport.abort()
            with self._sock:
                await asyncio.wait([sending])

    async def _send(self) -> None:
        with suppress(OSError, ConnectionClosed):
            while chunk := await self._loop.sock_recv(self._sock, CHUNK_BYTES):
                async with asyncio.timeout(STALL_SECONDS):
                    await self._websocket.send(chunk)
        await self._websocket.close()
