"""This machine's own addresses, and how near to them another address is."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Interface, IPv6Interface, ip_interface
from itertools import islice

import ifaddr

from peer.net.addresses import Endpoint, is_address, is_global, parse
from peer.protocol.events import Path

MAX_ADDRESSES = 6
FAR_AWAY = "203.0.113.1"
"""This address is set aside for documentation, so only a default route leads there."""

_last_interfaces: list[IPv4Interface | IPv6Interface] = []


def interfaces() -> list[IPv4Interface | IPv6Interface]:
    """Asking the system takes a file descriptor. If none is free, its last answer is used."""
    with suppress(OSError):
        _last_interfaces[:] = [
            ip_interface((ip.ip if isinstance(ip.ip, str) else ip.ip[0], ip.network_prefix))
            for adapter in ifaddr.get_adapters()
            for ip in adapter.ips
        ]
    return _last_interfaces.copy()


def default_route_address() -> str | None:
    """Return the IPv4 address from which this machine would reach the internet."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect((FAR_AWAY, 9))  # This only chooses a route: nothing is sent.
        return str(probe.getsockname()[0])
    return None


def own_addresses(interface: str | None) -> list[str]:
    """List where others may find this machine, likeliest first. Loopback is the last resort."""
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


def nearby(hosts: Iterable[str], port: int) -> tuple[Endpoint, ...]:
    """Keep those of another peer's addresses that we may dial on its word. None is on the internet."""
    addresses = [host for host in islice(hosts, MAX_ADDRESSES) if is_address(host)]
    return tuple(
        Endpoint(host, port)
        for host in addresses
        if path_to(host) == "lan" and not (parse(host).is_multicast or parse(host).is_unspecified)
    )


def path_to(address: str) -> Path:
    return "direct" if parse(address).is_global and not is_on_link(address) else "lan"
