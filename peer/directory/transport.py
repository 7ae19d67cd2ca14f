"""HTTP to the directory, directly or through a proxy, and why it failed. Every call blocks."""

import ssl
from functools import cache
from http.client import HTTPException
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

from matchmaker.contract import VERSION
from peer.directory.connections import Connections
from peer.errors import Failure
from peer.net.proxies import Proxy, proxy_for

if TYPE_CHECKING:
    from peer.directory.proxied import ProxiedConnections

CHUNK_BYTES = 64 * 1024
HEADERS = {"User-Agent": f"peerlobby/{VERSION}"}
"""Some platforms turn away a request with no such header."""


class Transport:
    def __init__(self, url: str) -> None:
        self._url = url
        self._prefix = quote(urlsplit(url).path, safe="/%")
        self._context = cache(_trusting_context)
        self._by_proxy: dict[Proxy | None, Connections | ProxiedConnections] = {}

    def exchange(
        self,
        method: str,
        path: str,
        headers: dict[str, str],
        body: bytes | None,
        seconds: float,
        max_bytes: int,
    ) -> tuple[int, bytes]:
        """The status, and the body up to a little past `max_bytes`. Raises `Failure` or `TimeoutError`.

        No redirect is followed: a password goes where the player said, and nowhere else.
        """
        proxy = proxy_for(self._url)
        try:
            connections = self._by_proxy.get(proxy) or self._by_proxy.setdefault(proxy, self._through(proxy))
            with connections.request(method, self._prefix + path, HEADERS | headers, body, seconds) as reply:
                data = bytearray()
                while len(data) <= max_bytes and (chunk := reply.read(CHUNK_BYTES)):
                    data += chunk
                return reply.status, bytes(data)
        except (OSError, HTTPException, ValueError) as error:
            # The system's own timeout has an error number, and means that the link has died.
            if isinstance(error, TimeoutError) and not error.errno:
                raise
            raise self._unreachable(error, proxy) from error

    def _through(self, proxy: Proxy | None) -> "Connections | ProxiedConnections":
        if proxy is None:
            return Connections(self._url, self._context)
        from peer.directory.proxied import ProxiedConnections  # It takes 40 ms.

        return ProxiedConnections(self._url, self._context, proxy)

    def _unreachable(self, error: Exception, proxy: Proxy | None) -> Failure:
        if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
            why = (
                "has no valid TLS certificate. Check the URL. If your network has an authority of its own, "
                "add it to the system's store, or name its file in SSL_CERT_FILE."
            )
        elif proxy:
            why = f"does not answer through {proxy}. Check the URL and the proxy."
        else:
            why = "does not answer. Check the URL and your connection."
        return Failure("directory_unreachable", f"The directory at {self._url} {why}")


def _trusting_context() -> ssl.SSLContext:
    from peer.net.trust import trusting_context  # It takes 4 ms, and plain HTTP needs none.

    return trusting_context()
