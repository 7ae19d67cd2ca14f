"""Whose request this is. A header is believed only where the operator says that a proxy sets it."""

import ipaddress
import logging
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.proxy_fix import ProxyFix

from matchmaker.config import DirectoryConfig

PROXY_HEADERS = frozenset(
    {"HTTP_X_FORWARDED_FOR", "HTTP_X_REAL_IP", "HTTP_CF_CONNECTING_IP", "HTTP_FORWARDED"}
)
WARN_AFTER_REQUESTS = 10
CLIENT = "matchmaker.client"

log = logging.getLogger(__name__)


class ClientAddress(NamedTuple):
    address: str
    network: str
    """Limits count against this: the address, or for IPv6 the /64 that a whole home shares."""


@lru_cache(maxsize=4096)
def parse(text: str) -> ClientAddress | None:
    try:
        address = ipaddress.ip_address(text.strip().partition("%")[0])
    except ValueError:
        return None
    if isinstance(address, ipaddress.IPv6Address):
        if not address.ipv4_mapped:
            return ClientAddress(str(address), str(ipaddress.ip_network((address, 64), strict=False)))
        address = address.ipv4_mapped
    return ClientAddress(str(address), str(address))


class IdentifyClient:
    """This WSGI middleware puts a `ClientAddress` in the environment, under CLIENT."""

    def __init__(self, app: WSGIApplication, config: DirectoryConfig) -> None:
        self._app = app
        self._proxied = bool(config.proxy_hops or config.client_ip_header)
        header = config.client_ip_header
        self._source = f"HTTP_{header.upper().replace('-', '_')}" if header else "REMOTE_ADDR"
        self._ignored = 0
        self._entry = ProxyFix(self._identify, x_for=config.proxy_hops) if self._proxied else self._identify

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ[CLIENT] = parse(environ.get("REMOTE_ADDR", "")) or ClientAddress("0.0.0.0", "0.0.0.0")
        return self._entry(environ, start_response)

    def _identify(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if self._proxied:
            # The last value is the proxy's own, should it have added to one that the client sent.
            environ[CLIENT] = parse(environ.get(self._source, "").rpartition(",")[2][:64]) or environ[CLIENT]
        elif not PROXY_HEADERS.isdisjoint(environ):
            self._ignored += 1
            if self._ignored == WARN_AFTER_REQUESTS:
                log.warning(
                    "Requests keep arriving with a proxy's headers, which are ignored, so all players "
                    "share its address. Set MATCHMAKER_PROXY_HOPS or MATCHMAKER_CLIENT_IP_HEADER."
                )
        return self._app(environ, start_response)
