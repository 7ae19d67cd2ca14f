"""What a directory's URL looks like, and whether the way to it is safe for a password."""

import ipaddress
import re
from urllib.parse import urlsplit

from peer.errors import Failure

LOCAL_SUFFIXES = (".local", ".lan", ".home.arpa", ".internal", ".localhost")
HOST = r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*"
DEFAULT_PORTS = {"http": 80, "https": 443}


def normalise_url(text: str) -> str:
    """Give each directory one spelling, so that a saved login is only ever sent to the one that issued it."""
    text = text.strip()
    refusal = Failure("bad_directory", f"{text!r} is not a directory's URL, like https://lobby.example.org.")
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host, port = parts.hostname, parts.port
    except ValueError:
        raise refusal from None
    if not host or not re.fullmatch(HOST, host) or not re.fullmatch(r"[\w./~%-]*", parts.path):
        raise refusal
    scheme = parts.scheme or ("http" if is_local(host) else "https")
    if scheme not in DEFAULT_PORTS or "@" in parts.netloc or parts.query or parts.fragment or port == 0:
        raise refusal
    authority = f"[{host}]" if ":" in host else host
    if port not in (None, DEFAULT_PORTS[scheme]):
        authority += f":{port}"
    return f"{scheme}://{authority}{parts.path.rstrip('/')}"


def is_exposed(url: str) -> bool:
    """A URL is exposed if it is plain HTTP to somewhere beyond the LAN."""
    parts = urlsplit(url)
    return parts.scheme == "http" and not is_local(parts.hostname or "")


def insecure_directory(url: str) -> Failure:
    return Failure(
        "insecure_directory",
        f"{url} has no HTTPS and is reached beyond this network, so no password or login is sent to it. "
        "Its rooms still work. For an account, give its https:// URL.",
    )


def is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        # A resolver takes a bare number, in any base, for an address.
        is_machine = "." not in host and not re.fullmatch(r"\d+|0x[0-9a-f]+", host)
        return is_machine or host.endswith(LOCAL_SUFFIXES)
