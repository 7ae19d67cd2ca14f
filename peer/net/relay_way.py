"""The way to a relay, as far as TCP. It needs no pass, so it can be opened while one is asked for."""

import asyncio
import socket
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from peer.net.addresses import Endpoint
from peer.net.proxies import proxy_for
from peer.net.sockets import DIAL_SECONDS
from peer.net.trust import trusting_context
from peer.threads import in_thread

DEFAULT_PORTS = {"ws": 80, "wss": 443}

Options = dict[str, Any]
"""For the `connect` of websockets."""

_context = cache(trusting_context)


class RelayWay:
    """It sets out at once. Close it in the end, whether or not it was taken."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._opening = asyncio.create_task(in_thread(_open, url))
        self._taken = False

    async def take(self) -> Options:
        """Any socket in them is then the caller's to close. Raises `Failure`, `OSError` or `ValueError`."""
        async with asyncio.timeout(DIAL_SECONDS):
            options = await asyncio.shield(self._opening)
        self._taken = True
        return options

    def close(self) -> None:
        self._opening.add_done_callback(self._hang_up)  # A thread cannot be called off.

    def _hang_up(self, opening: asyncio.Task[Options]) -> None:
        if not (self._taken or opening.cancelled() or opening.exception()) and "sock" in opening.result():
            opening.result()["sock"].close()


def _open(url: str) -> Options:
    parts, proxy = urlsplit(url), proxy_for(url)
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise ValueError("not a WebSocket's URL")
    relay = Endpoint(parts.hostname, parts.port or DEFAULT_PORTS[parts.scheme])
    options: Options = {"proxy": None, "ssl": _context() if parts.scheme == "wss" else None}
    if proxy is None:
        return options | {"sock": socket.create_connection(relay, DIAL_SECONDS)}
    if proxy.is_socks:
        return options | {"sock": proxy.open_socks(relay, DIAL_SECONDS)}
    return options | {"proxy": proxy.url} | ({"proxy_ssl": _context()} if proxy.scheme == "https" else {})
