"""Serves the page and its WebSocket: to a host's guests on the LAN, and to this machine's own player.

The `websockets` server reads each request. One that is not for the socket gets a plain HTTP response, after
which its connection is closed.
"""

import asyncio
import re
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from ipaddress import IPv6Address, ip_address
from typing import Any

import msgspec
from websockets import ConnectionClosed, Frame, Headers, Opcode, Request, Response
from websockets.asyncio.server import ServerConnection, serve
from websockets.protocol import Event, State

from matchmaker import static
from matchmaker.contract import API
from peer.tasks import Callers

SOCKET_PATH = "/socket"
MAX_CALLS = 128
"""How many connections may be open at once, apart from WebSockets. A browser makes up to six."""
MAX_REQUEST_BYTES = 16 * 1024
MAX_MESSAGE_BYTES = 1024 * 1024
MAX_UNSENT_BYTES_AT_PING = 64 * 1024
REQUEST_SECONDS = 10.0
"""How long a caller has to send its request and take the response."""
READ_BYTES = 4096
LISTEN_BACKLOG = 256


class PageSocket:
    """A page's WebSocket, as a stream of bytes."""

    def __init__(self, connection: ServerConnection) -> None:
        self._connection = connection

    async def receive(self) -> bytes:
        """Return the next message, or no bytes at the end. The page sends no text, so text ends it too."""
        with suppress(ConnectionClosed):
            while isinstance(message := await self._connection.recv(), bytes):
                if message:
                    return message
        return b""

    async def send(self, data: bytes) -> None:
        """Waits while the page is not reading, and raises `OSError` once the socket has closed."""
        try:
            await self._connection.send(data)
        except ConnectionClosed as error:
            raise ConnectionResetError from error

    async def close(self) -> None:
        await self._connection.close()

    def abort(self) -> None:
        _abort(self._connection.transport)


@dataclass(frozen=True)
class Site:
    """What differs between one server of the page and another."""

    index: str
    """A pattern for the paths at which the page itself is sent."""
    welcomes: Callable[[str], bool]
    """Says whether a caller at this address is answered at all."""
    on_socket: Callable[[PageSocket, str], None]
    """Takes over a WebSocket that the page has opened, from this address."""
    look_up: Callable[[str], tuple[int, object]] | None = None
    """Gives the status and the JSON that answer a question about this locator."""
    reaches: tuple[str, ...] = ()
    """What the page may connect to besides this server, as sources in a content policy."""


class PageServer:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._callers = Callers(MAX_CALLS)
        self._closed = False

    async def serve(self, listening: socket.socket) -> None:
        """Serve until cancelled. WebSockets that were handed over stay open."""
        server = await serve(
            self._hand_over,
            sock=listening,
            backlog=LISTEN_BACKLOG,
            create_connection=partial(_Call, self._admit),  # type: ignore[arg-type]
            process_request=self._respond,
            open_timeout=REQUEST_SECONDS,
            max_size=MAX_MESSAGE_BYTES,
            max_queue=1,
            compression=None,
            server_header=None,
            ping_interval=None,  # A room has pings of its own, which a page can see and answer.
        )
        try:
            await asyncio.Future()
        finally:
            self._closed = True
            # Closing the library's own server would wait for every WebSocket to end.
            server.server.close()
            await self._callers.close()

    def _admit(self, call: "_Call") -> None:
        """Count a new connection against the limit, until it ends or becomes a WebSocket."""
        if self._closed or not call.remote_address or not self._site.welcomes(call.remote_address[0]):
            call.transport.abort()
            return

        def hang_up_if_dropped(waiting: asyncio.Task[None]) -> None:
            if waiting.cancelled() and call.state is State.CONNECTING:
                _abort(call.transport)

        waiting = self._callers.start(call.wait_closed(), call.remote_address[0])
        waiting.add_done_callback(hang_up_if_dropped)
        call.stop_counting = waiting.cancel

    async def _hand_over(self, call: ServerConnection) -> None:
        assert isinstance(call, _Call)
        call.stop_counting()
        try:
            self._site.on_socket(PageSocket(call), call.remote_address[0])
            await call.wait_closed()  # The library closes the socket when this method returns.
        finally:
            _abort(call.transport)

    def _respond(self, call: ServerConnection, request: Request) -> Response | None:
        """Return the response to a plain request, or None to let a WebSocket open."""
        authority = _authority(*call.local_address[:2])
        path = request.path.partition("?")[0]
        response = _refusal(request, path, authority)
        if response is None:
            if path == SOCKET_PATH:
                return None
            response = self._route(path, "gzip" in "".join(request.headers.get_all("Accept-Encoding")))
        for name, value in static.guards(f"ws://{authority}", *self._site.reaches).items():
            response.headers.setdefault(name, value)
        if request.method == "HEAD":
            response.body = b""
        return response

    def _route(self, path: str, takes_gzip: bool) -> Response:
        if self._site.look_up and (room := re.fullmatch(rf"{API}/rooms/(\w+)", path)):
            status, document = self._site.look_up(room[1])
            headers = {"Content-Type": "application/json", "Cache-Control": "no-store"}
            return _response(status, msgspec.json.encode(document), headers)
        # The page names its files by relative paths, and a damaged link may have too many slashes.
        name = path.partition("/play/")[2] or (static.INDEX if re.fullmatch(self._site.index, path) else "")
        if file := static.play().answer(name, takes_gzip=takes_gzip):
            return _response(200, *file)
        return _sentence(404, "There is nothing here. Ask the host for the whole link.")


class _Call(ServerConnection, asyncio.BufferedProtocol):
    """One connection, with the limits that the library lacks.

    The library parses all that it is given in one go, so it is given a little at a time. A flood of tiny
    frames would otherwise keep the room from taking its turn on the event loop.
    """

    stop_counting: Callable[[], object]

    def __init__(self, on_connected: Callable[["_Call"], None], *args: Any, **options: Any) -> None:  # noqa: ANN401
        super().__init__(*args, **options)
        self._on_connected = on_connected
        self._buffer = bytearray(READ_BYTES)
        self._bytes_read = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        # Without this, an event waits for the last one's ACK. asyncio sets it only on sockets that it made.
        with suppress(OSError):
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._on_connected(self)

    def get_buffer(self, sizehint: int) -> bytearray:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        self._bytes_read += nbytes
        if self.state is State.CONNECTING and self._bytes_read > MAX_REQUEST_BYTES:
            self.transport.abort()
        else:
            self.data_received(bytes(self._buffer[:nbytes]))

    def process_event(self, event: Event) -> None:
        super().process_event(event)
        # The library answers every ping, so a caller who pings and never reads would fill our memory.
        is_ping = isinstance(event, Frame) and event.opcode is Opcode.PING
        if is_ping and self.transport.get_write_buffer_size() > MAX_UNSENT_BYTES_AT_PING:
            self.transport.abort()


def _refusal(request: Request, path: str, authority: str) -> Response | None:
    # Another site can point a name of its own at this address, and would then count as our origin.
    if request.headers.get_all("Host") != [authority]:
        return _sentence(421, f"Open this page by its address: http://{authority}")
    if request.method not in ("GET", "HEAD"):
        return _sentence(405, "Only GET and HEAD are answered here.", Allow="GET, HEAD")
    # Any site may open a WebSocket to any address, and could then guess codes from a visitor's browser.
    if path == SOCKET_PATH and request.headers.get_all("Origin") != [f"http://{authority}"]:
        return _sentence(403, "Only this server's own page may connect.")
    return None


def _response(status: int, body: bytes, headers: dict[str, str]) -> Response:
    framing = {"Content-Length": str(len(body)), "Connection": "close"}
    return Response(status, HTTPStatus(status).phrase, Headers(headers | framing), body)


def _sentence(status: int, text: str, **headers: str) -> Response:
    return _response(status, f"{text}\n".encode(), {"Content-Type": "text/plain; charset=utf-8", **headers})


def _authority(host: str, port: int) -> str:
    """Write our end of a connection as a browser writes it in `Host`."""
    address = ip_address(host)
    if isinstance(address, IPv6Address):
        return f"{address.ipv4_mapped or f'[{address}]'}:{port}"
    return f"{address}:{port}"


def _abort(transport: asyncio.Transport) -> None:
    # asyncio raises if a transport is aborted after it has closed and then sent its last bytes.
    if transport.get_write_buffer_size() or not transport.is_closing():
        transport.abort()
