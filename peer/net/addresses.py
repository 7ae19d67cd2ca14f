"""Reading IP addresses, and telling what kind they are. Nothing here asks the operating system."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_interface
from typing import NamedTuple


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse(text: str) -> IPv4Address | IPv6Address:
    """Read an address. A dual-stack socket reports an IPv4 one inside an IPv6 one, which is unwrapped."""
    address = ip_address(text)
    if "%" in text:  # `ipaddress` takes any zone, but `socket` raises a `ValueError` at one that fails this.
        text.encode("idna")
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def is_address(host: str) -> bool:
    """Say whether this is an IP address, and not a name."""
    try:
        return bool(parse(host))
    except ValueError:
        return False


def is_global(host: str) -> bool:
    return is_address(host) and parse(host).is_global and not parse(host).is_multicast


def subscriber(address: str) -> str:
    """Return what tells one caller from another. With IPv6, each has a whole /64 to choose from."""
    parsed = parse(address)
    return str(
        ip_interface((int(parsed), 64)).network if parsed.version == 6 and parsed.is_global else parsed
    )
