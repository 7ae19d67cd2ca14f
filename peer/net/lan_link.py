"""Telling a link to a host's own page from a directory's link, which looks the same."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec

from matchmaker.contract import API, Port
from peer.net import sockets
from peer.net.addresses import Endpoint, is_address, path_to

ASK_SECONDS = 2.0
MAX_REPLY_BYTES = 4096


class PageListing(msgspec.Struct, frozen=True):
    """What a host's page server answers to a look-up, in place of a directory's slots."""

    public: bool
    port: Port
    """Where peers dial, at the same address."""


async def find_host(site: str, locator: str, interface: str | None) -> Endpoint | None:
    """Where to dial, if the part of a link before `/j/` is the page of that room's host."""
    with suppress(OSError, ValueError, RecursionError):
        url = urlsplit(site)
        host = url.hostname or ""
        if url.scheme == "http" and url.port and not url.path and is_address(host) and path_to(host) == "lan":
            async with asyncio.timeout(ASK_SECONDS):
                body = await _get(Endpoint(host, url.port), f"{API}/rooms/{locator}", interface)
            return Endpoint(host, msgspec.json.decode(body, type=PageListing).port)
    return None


async def _get(server: Endpoint, path: str, interface: str | None) -> bytes:
    """Not by `requests`, which would take longer to import than the whole join, and might use a proxy."""
    loop, reply = asyncio.get_running_loop(), b""
    with (await sockets.connect(server, interface)).sock as sock:
        await loop.sock_sendall(sock, f"GET {path} HTTP/1.0\r\nHost: {server}\r\n\r\n".encode())
        while len(reply) < MAX_REPLY_BYTES and (chunk := await loop.sock_recv(sock, MAX_REPLY_BYTES)):
            reply += chunk
    return reply.partition(b"\r\n\r\n")[2]
