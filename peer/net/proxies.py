"""Which proxy, if any, stands between this machine and a directory or a relay."""

import socket
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import socks

from peer.errors import Failure
from peer.net.addresses import Endpoint

DEFAULT_PORTS = {"http": 80, "https": 443, "socks4": 1080, "socks4a": 1080, "socks5": 1080, "socks5h": 1080}
AS_HTTP = {"ws": "http", "wss": "https"}


class Proxy(NamedTuple):
    scheme: str
    login: str
    """This is written as in a URL, with its `@`, or else is empty."""
    endpoint: Endpoint
    variable: str

    def __str__(self) -> str:
        """This is for messages, so it leaves the password out."""
        return f"the proxy at {self.endpoint}, which {self.variable} or the system's settings name"

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.login}{self.endpoint}"

    @property
    def is_socks(self) -> bool:
        return self.scheme.startswith("socks")

    @property
    def credentials(self) -> tuple[str, str]:
        user, _, password = self.login.removesuffix("@").partition(":")
        return unquote(user), unquote(password)

    def open_socks(self, target: Endpoint, seconds: float) -> socket.socket:
        """It blocks, and raises `OSError`."""
        user, password = self.credentials
        with socks.create_connection(
            target,
            seconds,
            proxy_type=socks.SOCKS4 if self.scheme.startswith("socks4") else socks.SOCKS5,
            proxy_addr=self.endpoint.host,
            proxy_port=self.endpoint.port,
            proxy_rdns=self.scheme in ("socks4a", "socks5h"),
            proxy_username=user,
            proxy_password=password,
        ) as tunnel:
            return socket.socket(fileno=tunnel.detach())


def proxy_for(url: str) -> Proxy | None:
    """The URL is HTTP's or a WebSocket's. It may block, and raises `Failure` for an unusable proxy."""
    scheme, named = urlsplit(url).scheme, getproxies()
    kind = next((each for each in (scheme, AS_HTTP.get(scheme), "all", "socks") if each in named), None)
    if kind is None or _is_exempt(url, named.get("no", "")):
        return None
    return _parse(named[kind], kind)


def _is_exempt(url: str, no_proxy: str) -> bool:
    parts = urlsplit(url)
    host = parts.hostname or ""
    for entry in no_proxy.split(","):  # `urllib` knows names, but not networks such as 10.0.0.0/8.
        with suppress(ValueError):
            if ip_address(host) in ip_network(entry.strip(), strict=False):
                return True
    return bool(proxy_bypass(parts.netloc))


def _parse(text: str, kind: str) -> Proxy:
    variable = f"{kind.upper()}_PROXY"
    refusal = Failure(
        "bad_proxy",
        f"{variable}, or the system's settings, name a proxy that cannot be used. "
        "Write it like http://HOST:PORT or socks5h://HOST:PORT.",
    )
    try:
        parts = urlsplit(text.strip() if "://" in text else f"http://{text.strip()}")
        host, port, scheme = parts.hostname, parts.port, parts.scheme
    except ValueError:
        raise refusal from None
    # GNOME writes socks://, and Python reports the SOCKS proxy of macOS as http://.
    if scheme == "socks" or (kind == "socks" and scheme == "http"):
        scheme = "socks5h"
    if not host or scheme not in DEFAULT_PORTS:
        raise refusal
    login, at, _ = parts.netloc.rpartition("@")
    return Proxy(scheme, login + at, Endpoint(host, port or DEFAULT_PORTS[scheme]), variable)
