"""Requests to the directory through a proxy, which `urllib3` makes. Every call blocks."""

import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import urllib3
from urllib3.contrib.socks import SOCKSProxyManager
from urllib3.exceptions import HTTPError, ReadTimeoutError

from peer.directory.connections import CONNECT_SECONDS, socket_options
from peer.errors import Failure
from peer.net.proxies import Proxy

PROXY_AUTHENTICATION_REQUIRED = 407


class ProxiedConnections:
    def __init__(self, url: str, context: Callable[[], ssl.SSLContext], proxy: Proxy) -> None:
        parts = urlsplit(url)
        self._origin, self._proxy = f"{parts.scheme}://{parts.netloc}", proxy
        self._manager = _manager(proxy, context() if "https" in (parts.scheme, proxy.scheme) else None)

    @contextmanager
    def request(
        self, method: str, path: str, headers: dict[str, str], body: bytes | None, seconds: float
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        """Raises what the socket did, as a direct request does."""
        try:
            with self._manager.urlopen(
                method,
                self._origin + path,
                redirect=False,
                headers=headers,
                body=body,
                timeout=urllib3.Timeout(connect=CONNECT_SECONDS, read=seconds),
                retries=False,
                preload_content=False,
            ) as response:
                if response.status == PROXY_AUTHENTICATION_REQUIRED:
                    raise Failure("bad_proxy", f"A name and password are needed for {self._proxy}.")
                yield response
        except HTTPError as error:
            cause = error.__cause__ or error.__context__
            if cause and (isinstance(error, ReadTimeoutError) or isinstance(cause, ssl.SSLError)):
                raise cause from None
            raise ConnectionError(error) from error


def _manager(proxy: Proxy, context: ssl.SSLContext | None) -> urllib3.PoolManager:
    address, (user, password) = f"{proxy.scheme}://{proxy.endpoint}", proxy.credentials
    if proxy.is_socks:
        return SOCKSProxyManager(
            address, user, password, ssl_context=context, socket_options=socket_options()
        )
    return urllib3.ProxyManager(
        address,
        proxy_headers=urllib3.make_headers(proxy_basic_auth=f"{user}:{password}" if user else None),
        proxy_ssl_context=context,
        ssl_context=context,
        socket_options=socket_options(),
    )
