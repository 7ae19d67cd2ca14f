"""Connections to the directory that are kept between requests, and notice a dead link. Every call blocks."""

import selectors
import socket
import ssl
import sys
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from http.client import HTTPConnection, HTTPResponse, IncompleteRead
from urllib.parse import urlsplit

from peer.directory.urls import DEFAULT_PORTS

CONNECT_SECONDS = 5.0
PROBE_AFTER_SECONDS = 2
DEAD_AFTER_SECONDS = 5
MAX_IDLE = 8


class Connections:
    """Made with `http.client`, since importing a fuller library would add a quarter to the time of a join."""

    def __init__(self, url: str, context: Callable[[], ssl.SSLContext]) -> None:
        self._url, self._context = urlsplit(url), context
        self._idle: deque[HTTPConnection] = deque()
        weakref.finalize(self, _close_all, self._idle)

    @contextmanager
    def request(
        self, method: str, path: str, headers: dict[str, str], body: bytes | None, seconds: float
    ) -> Iterator[HTTPResponse]:
        connection = self._reuse() or self._open()
        try:
            connection.sock.settimeout(seconds)
            connection.request(method, path, body, headers)
            with connection.getresponse() as response:
                yield response
                if response.isclosed() and response.length:
                    raise IncompleteRead(b"", response.length)
                reusable = response.isclosed() and not response.will_close
        except BaseException:
            connection.close()
            raise
        if reusable and len(self._idle) < MAX_IDLE:
            self._idle.append(connection)
        else:
            connection.close()

    def _reuse(self) -> HTTPConnection | None:
        with suppress(IndexError):
            while _has_ended((connection := self._idle.pop()).sock):
                connection.close()
            return connection
        return None

    def _open(self) -> HTTPConnection:
        scheme, host = self._url.scheme, self._url.hostname or ""
        connection = HTTPConnection(host, self._url.port or DEFAULT_PORTS[scheme], CONNECT_SECONDS)
        connection.default_port = DEFAULT_PORTS[scheme]
        with ThreadPoolExecutor(1) as aside:  # The authorities are read while the call is on its way.
            context = aside.submit(self._context) if scheme == "https" else None
            try:
                connection.connect()
                for option in socket_options():
                    connection.sock.setsockopt(*option)
                if context:
                    connection.sock = context.result().wrap_socket(connection.sock, server_hostname=host)
            except BaseException as error:
                connection.close()
                if isinstance(error, TimeoutError):
                    raise ConnectionError("Nothing answered the call.") from None
                raise
        return connection


def _close_all(connections: deque[HTTPConnection]) -> None:
    for connection in connections:
        connection.close()


def _has_ended(sock: socket.socket) -> bool:
    """Between requests, all that can come is the end."""
    with selectors.DefaultSelector() as selector:
        selector.register(sock, selectors.EVENT_READ)
        return bool(selector.select(0))


@cache
def socket_options() -> list[tuple[int, int, int]]:
    """A long poll is silent by design, so only TCP's own probes can tell that its path has gone."""
    if sys.platform == "win32":
        idle, unacknowledged = socket.TCP_KEEPIDLE, (5, DEAD_AFTER_SECONDS)  # TCP_MAXRT
    elif sys.platform == "darwin":
        idle, unacknowledged = socket.TCP_KEEPALIVE, (0x80, DEAD_AFTER_SECONDS)  # TCP_RXT_CONNDROPTIME
    else:
        idle, unacknowledged = socket.TCP_KEEPIDLE, (socket.TCP_USER_TIMEOUT, DEAD_AFTER_SECONDS * 1000)
    wanted = [
        (socket.IPPROTO_TCP, socket.TCP_NODELAY, 1),
        (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
        (socket.IPPROTO_TCP, idle, PROBE_AFTER_SECONDS),
        (socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 1),
        (socket.IPPROTO_TCP, socket.TCP_KEEPCNT, DEAD_AFTER_SECONDS - PROBE_AFTER_SECONDS),
        (socket.IPPROTO_TCP, *unacknowledged),
    ]
    supported = []
    with socket.socket() as trial:
        for option in wanted:
            with suppress(OSError):
                trial.setsockopt(*option)
                supported.append(option)
    return supported
