"""The peer's one HTTP client: `requests`, with this machine's proxies and authorities."""

import socket
import ssl
import sys
import weakref
from contextlib import suppress
from functools import cache, cached_property
from http import HTTPStatus
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter

from matchmaker.contract import VERSION
from peer.directory.client import HttpReply, HttpRequest
from peer.directory.urls import is_local
from peer.errors import Failure
from peer.net.proxies import Proxy, proxy_for
from peer.net.trust import trusting_context
from peer.threads import in_thread

CONNECT_SECONDS = 5.0
PROBE_AFTER_SECONDS = 2
DEAD_AFTER_SECONDS = 5
HEADERS = {"User-Agent": f"peerlobby/{VERSION}"}
"""Some platforms turn away a request that has no such header."""


class RequestsClient:
    """This `HttpClient` keeps its connections between requests. There is nothing to close."""

    def __init__(self, *, use_proxy: bool = True, interface: str | None = None) -> None:
        self._use_proxy = use_proxy
        # An adapter is used without a session, which would keep cookies, send the passwords in `.netrc`, and
        # read the whole body of a redirect, however long.
        self._adapter = _Adapter(interface)
        weakref.finalize(self, self._adapter.close)

    async def send(self, request: HttpRequest) -> HttpReply:
        return await in_thread(self._send, request)

    def _send(self, request: HttpRequest) -> HttpReply:
        proxy = proxy_for(request.url) if self._use_proxy else None
        is_readable = request.confidential and request.url.startswith("http:")
        if proxy and is_readable and not is_local(proxy.endpoint.host):
            raise Failure(
                "insecure_directory",
                f"The directory has no HTTPS, so no password or login is sent to it through {proxy}. "
                "Name the directory in NO_PROXY.",
            )
        try:
            with self._adapter.send(
                requests.Request(
                    request.method, request.url, HEADERS | request.headers, data=request.body
                ).prepare(),
                # The caller gives up first. The limit on reading only ends the thread that it leaves behind.
                timeout=(CONNECT_SECONDS, request.seconds + CONNECT_SECONDS),
                proxies={"all": proxy.url} if proxy else None,
            ) as response:
                if proxy and response.status_code == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
                    raise Failure("bad_proxy", f"A name and password are needed for {proxy}.")
                body = b""
                for chunk in response.iter_content(request.max_bytes):
                    body += chunk
                    if len(body) > request.max_bytes:
                        break
                return HttpReply(response.status_code, body)
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            raise ConnectionError(_cause_and_cure(error, proxy)) from error


class _Adapter(HTTPAdapter):
    """Every connection, direct or through a proxy, gets our socket options and our authorities."""

    def __init__(self, interface: str | None) -> None:
        self._source = (interface, 0) if interface else None
        super().__init__()

    @cached_property
    def _context(self) -> ssl.SSLContext:
        return trusting_context()

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> tuple[Any, Any]:  # noqa: ANN401
        host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
        tls = {"ssl_context": self._context} if host["scheme"] == "https" else {}
        return host, {**pool, **tls, "socket_options": _keep_alive_options(), "source_address": self._source}

    def proxy_manager_for(self, proxy: str, **options: object) -> object:
        if proxy.startswith("https:"):
            options["proxy_ssl_context"] = self._context
        return super().proxy_manager_for(proxy, **options)

    def cert_verify(self, *_: object, **__: object) -> None:
        """The context has its authorities already, and `requests` would load its own into it again."""


def _cause_and_cure(error: BaseException, proxy: Proxy | None) -> str:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError):
        cause = cause.__context__
    if cause and not isinstance(cause, ssl.SSLEOFError):
        return (
            "has no valid TLS certificate. Check the URL. If your network has an authority of its own, "
            "add it to the system's store, or name its file in SSL_CERT_FILE."
        )
    if proxy:
        return f"does not answer through {proxy}. Check the URL and the proxy."
    return "does not answer. Check the URL and your connection."


@cache
def _keep_alive_options() -> list[tuple[int, int, int]]:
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
