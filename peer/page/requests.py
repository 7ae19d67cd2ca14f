"""Answers one browser's HTTP requests: the page's files, a look-up, and the opening of its WebSocket."""

import asyncio
import re
from contextlib import suppress
from http import HTTPStatus
from ipaddress import IPv6Address, ip_address
from typing import NamedTuple

import h11
import msgspec
from wsproto.utilities import RemoteProtocolError

from matchmaker import static
from matchmaker.contract import API
from peer.page.server import Site
from peer.page.websocket import PageSocket

MAX_REQUEST_BYTES = 16 * 1024
REQUEST_SECONDS = 10.0
"""To send a request and take its answer. It is also how long an idle connection is kept."""
SOCKET_PATH = "/socket"


class Reply(NamedTuple):
    status: int
    body: bytes
    headers: dict[str, str]


async def answer(site: Site, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Until the caller is done, misbehaves, or has a WebSocket."""
    http = h11.Connection(h11.SERVER, max_incomplete_event_size=MAX_REQUEST_BYTES)
    authority = _authority(*writer.get_extra_info("sockname")[:2])
    # wsproto raises UnicodeError for a header that is not ASCII.
    with suppress(OSError, UnicodeError, h11.ProtocolError, RemoteProtocolError):
        while True:
            async with asyncio.timeout(REQUEST_SECONDS):
                request = await _read(http, reader)
                path = request.target.decode().partition("?")[0]
                refusal = _refusal(request, path, authority)
                if path == SOCKET_PATH and not refusal:
                    site.on_socket(PageSocket(request, reader, writer), writer.get_extra_info("peername")[0])
                    return
                reply = refusal or _route(site, path, b"gzip" in _header(request, b"accept-encoding"))
                guards = static.guards(f"ws://{authority}", *site.reaches)
                writer.write(_encode(http, request, reply._replace(headers=guards | reply.headers)))
                await writer.drain()
            http.start_next_cycle()
            await asyncio.sleep(0)  # Reading does not yield, so a flood of requests would stop the room.
    if writer.transport.get_write_buffer_size():
        writer.transport.abort()
    else:
        writer.close()


async def _read(http: h11.Connection, reader: asyncio.StreamReader) -> h11.Request:
    """The page sends no bodies, so a request with one is as unwelcome as the end of the stream."""
    while (request := http.next_event()) is h11.NEED_DATA:
        http.receive_data(await reader.read(MAX_REQUEST_BYTES))
    if not (isinstance(request, h11.Request) and isinstance(http.next_event(), h11.EndOfMessage)):
        raise ConnectionResetError
    return request


def _refusal(request: h11.Request, path: str, authority: str) -> Reply | None:
    # Another site can point a name of its own at this address, and would then count as our origin.
    if _header(request, b"host") != authority.encode():
        return _sentence(421, f"Open this page by its address: http://{authority}")
    if request.method not in (b"GET", b"HEAD"):
        return _sentence(405, "Only GET and HEAD are answered here.", Allow="GET, HEAD")
    # Any site may open a WebSocket to any address, and could then guess codes from a visitor's browser.
    if path == SOCKET_PATH and _header(request, b"origin") != f"http://{authority}".encode():
        return _sentence(403, "Only this server's own page may connect.")
    return None


def _route(site: Site, path: str, takes_gzip: bool) -> Reply:
    if site.look_up and (room := re.fullmatch(rf"{API}/rooms/(\w+)", path)):
        status, document = site.look_up(room[1])
        headers = {"Content-Type": "application/json", "Cache-Control": "no-store"}
        return Reply(status, msgspec.json.encode(document), headers)
    # The page names its files by relative paths, and a damaged link may have more slashes than it should.
    name = path.partition("/play/")[2] or (static.INDEX if re.fullmatch(site.index, path) else "")
    if file := static.play().answer(name, takes_gzip=takes_gzip):
        return Reply(200, *file)
    return _sentence(404, "There is nothing here. Ask the host for the whole link.")


def _encode(http: h11.Connection, request: h11.Request, reply: Reply) -> bytes:
    headers = [*reply.headers.items(), ("Content-Length", str(len(reply.body)))]
    head = h11.Response(status_code=reply.status, headers=headers, reason=HTTPStatus(reply.status).phrase)
    body = b"" if request.method == b"HEAD" else reply.body
    return http.send(head) + http.send(h11.Data(body)) + http.send(h11.EndOfMessage())


def _sentence(status: int, text: str, **headers: str) -> Reply:
    return Reply(status, f"{text}\n".encode(), {"Content-Type": "text/plain; charset=utf-8", **headers})


def _header(request: h11.Request, name: bytes) -> bytes:
    return dict(request.headers).get(name, b"")


def _authority(host: str, port: int) -> str:
    """Our end of a connection, as a browser writes it in `Host`."""
    address = ip_address(host)
    if isinstance(address, IPv6Address):
        return f"{address.ipv4_mapped or f'[{address}]'}:{port}"
    return f"{address}:{port}"
