"""HTTP to the directory, on sockets that notice a dead link. Every call blocks."""

import socket
import ssl
import sys
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError

from peer.errors import Failure
from peer.net.proxies import Proxy, proxy_for

CONNECT_SECONDS = 5.0
PROBE_AFTER_SECONDS = 2
DEAD_AFTER_SECONDS = 5
CHUNK_BYTES = 64 * 1024


class Transport:
    def __init__(self, url: str) -> None:
        self._url = url
        self._session = requests.Session()
        self._session.trust_env = False  # Proxies and trust are decided in one place, for the relay too.
        self._session.mount(f"{urlsplit(url).scheme}://", Adapter())

    def exchange(self, request: requests.Request, seconds: float, max_bytes: int) -> tuple[int, bytes]:
        """The status, and the body up to a little past `max_bytes`. Raises `Failure` or `TimeoutError`."""
        proxy = proxy_for(self._url)
        try:
            with self._session.send(
                self._session.prepare_request(request),
                proxies={"all": proxy.url} if proxy else {},
                timeout=(CONNECT_SECONDS, seconds),
                allow_redirects=False,  # A password goes where the player said, and nowhere else.
                stream=True,
            ) as response:
                if proxy and response.status_code == requests.codes.proxy_authentication_required:
                    raise Failure("bad_proxy", f"A name and password are needed for {proxy}.")
                data = bytearray()
                for chunk in response.iter_content(CHUNK_BYTES):
                    data += chunk
                    if len(data) > max_bytes:
                        break
                return response.status_code, bytes(data)
        except (OSError, HTTPError) as error:
            if isinstance(error, requests.ReadTimeout) and not _link_died(error):
                raise TimeoutError from error
            raise self._unreachable(error, proxy) from error

    def _unreachable(self, error: Exception, proxy: Proxy | None) -> Failure:
        if isinstance(error, requests.exceptions.SSLError):
            why = (
                "has no valid TLS certificate. Check the URL. If your network has an authority of its own, "
                "add it to the system's store, or name its file in SSL_CERT_FILE."
            )
        elif proxy:
            why = f"does not answer through {proxy}. Check the URL and the proxy."
        else:
            why = "does not answer. Check the URL and your connection."
        return Failure("directory_unreachable", f"The directory at {self._url} {why}")


class Adapter(HTTPAdapter):
    def build_connection_pool_key_attributes(self, *request: Any) -> Any:  # noqa: ANN401
        host, _ = super().build_connection_pool_key_attributes(*request)
        secure = {"ssl_context": self._context} if host["scheme"] == "https" else {}
        return host, {"socket_options": self._socket_options, **secure}

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:  # noqa: ANN401
        if proxy.startswith("https:"):
            options["proxy_ssl_context"] = self._context
        return super().proxy_manager_for(proxy, **options)

    def cert_verify(self, *_: object) -> None:
        """The context verifies, and has every authority already."""

    @cached_property
    def _context(self) -> ssl.SSLContext:
        from peer.net.trust import trusting_context

        return trusting_context()

    @cached_property
    def _socket_options(self) -> list[tuple[int, int, int]]:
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


def _link_died(error: BaseException | None) -> bool:
    """urllib3 reports the system's timeout, which has an error number, just as it does its own."""
    while error and not (isinstance(error, TimeoutError) and error.errno):
        error = error.__cause__ or error.__context__
    return error is not None
