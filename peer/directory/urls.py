"""What a directory's URL looks like, and whether the way to it is safe for a password."""

import ipaddress
import re
from urllib.parse import urlsplit

from peer.errors import Failure

LOCAL_SUFFIXES = (".local", ".lan", ".home.arpa", ".internal", ".localhost")
HOST = r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*"
DEFAULT_PORTS = {"http": 80, "https": 443}


def normalise_url(text: str) -> str:
    """One spelling for each directory, so that a saved login is only ever sent to the one that issued it."""
    text = text.strip()
    refusal = Failure("bad_directory", f"{text!r} is not a directory's URL, like https://lobby.example.org.")
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host, port = parts.hostname, parts.port
    except ValueError:
        raise refusal from None
    if not host or not re.fullmatch(HOST, host) or not re.fullmatch(r"[\w./~%-]*", parts.path):
        raise refusal
    scheme = parts.scheme or ("http" if _is_local(host) else "https")
    if scheme not in DEFAULT_PORTS or "@" in parts.netloc or parts.query or parts.fragment or port == 0:
        raise refusal
    authority = f"[{host}]" if ":" in host else host
    if port not in (None, DEFAULT_PORTS[scheme]):
        authority += f":{port}"
    return f"{scheme}://{authority}{parts.path.rstrip('/')}"


def is_exposed(url: str) -> bool:
    """Whether this is plain HTTP to somewhere beyond the LAN."""
    parts = urlsplit(url)
    return parts.scheme == "http" and not _is_local(parts.hostname or "")


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return "." not in host or host.endswith(LOCAL_SUFFIXES)
