"""This machine's addresses, and how near another address is."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Interface, IPv6Address, IPv6Interface, ip_address, ip_interface
from itertools import islice
from typing import Literal, NamedTuple

MAX_ADDRESSES = 6
FAR_AWAY = "203.0.113.1"
"""Set aside for documentation, so that only a default route leads there."""

Path = Literal["lan", "direct", "relay"]

_last_interfaces: list[IPv4Interface | IPv6Interface] = []


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse(text: str) -> IPv4Address | IPv6Address:
    """Read an address, undoing the disguise in which a dual-stack socket reports an IPv4 one."""
    address = ip_address(text)
    if "%" in text:  # `ipaddress` takes any zone, but `socket` raises a `ValueError` at one that fails this.
        text.encode("idna")
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def is_address(host: str) -> bool:
    """Rather than a name."""
    try:
        return bool(parse(host))
    except ValueError:
        return False


def is_global(host: str) -> bool:
    return is_address(host) and parse(host).is_global and not parse(host).is_multicast


def interfaces() -> list[IPv4Interface | IPv6Interface]:
    """As they last were, if the system cannot say now: it needs a file descriptor to."""
    with suppress(OSError):
        import ifaddr  # It takes 5 ms, and a guest who dials may be seated without it.

        _last_interfaces[:] = [
            ip_interface((ip.ip if isinstance(ip.ip, str) else ip.ip[0], ip.network_prefix))
            for adapter in ifaddr.get_adapters()
            for ip in adapter.ips
        ]
    return _last_interfaces.copy()


def default_route_address() -> str | None:
    """The IPv4 address from which this machine would reach the internet."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect((FAR_AWAY, 9))  # This only chooses a route: nothing is sent.
        return str(probe.getsockname()[0])
    return None


def own_addresses(interface: str | None) -> list[str]:
    """Where others may find this machine, likeliest first; loopback when there is nothing else."""
    if interface:
        return [interface]
    usable = [
        own for own in interfaces() if not own.is_loopback and not (own.version == 6 and own.ip.is_link_local)
    ]
    # An adapter with no network gives itself a link-local address. Homes are mostly 192.168/16, while
    # containers and VPNs take the other private ranges.
    leading = default_route_address()
    usable.sort(
        key=lambda own: (str(own.ip) != leading, own.ip.is_link_local, not str(own).startswith("192.168."))
    )
    four = [str(own.ip) for own in usable if own.version == 4]
    # IPv6 gives one interface many addresses in one network, and any of them will do.
    six = list({own.network: str(own.ip) for own in usable if own.version == 6}.values())
    six = sorted(six, key=lambda address: not is_global(address))[:2]
    return four[: MAX_ADDRESSES - len(six)] + six or ["127.0.0.1"]


def is_on_link(address: str) -> bool:
    return parse(address).is_loopback or any(parse(address) in own.network for own in interfaces())


def subscriber(address: str) -> str:
    """What tells one caller from another: with IPv6, each has a whole /64 to choose from."""
    parsed = parse(address)
    return str(
        ip_interface((int(parsed), 64)).network if parsed.version == 6 and parsed.is_global else parsed
    )


def nearby(hosts: Iterable[str], port: int) -> tuple[Endpoint, ...]:
    """Those of another peer's addresses that we may dial on its word: it may not send us to the internet."""
    addresses = [host for host in islice(hosts, MAX_ADDRESSES) if is_address(host)]
    return tuple(
        Endpoint(host, port)
        for host in addresses
        if path_to(host) == "lan" and not (parse(host).is_multicast or parse(host).is_unspecified)
    )


def path_to(address: str) -> Path:
    return "direct" if parse(address).is_global and not is_on_link(address) else "lan"
