"""What a router is asked, in any protocol, and the reasons why it may not help."""

import threading
from abc import ABC, abstractmethod
from ipaddress import ip_network
from typing import ClassVar, NamedTuple

from peer.errors import Failure
from peer.net.addresses import Endpoint, is_address, is_global, parse

LEASE_SECONDS = 600
CARRIER_RANGE = ip_network("100.64.0.0/10")


class PortWish(NamedTuple):
    port: int
    """This is the local TCP port."""
    outside: int | None = None
    """The player says that this outside port can be reached, even if the router's address is private."""


class Router(ABC):
    """Keeps one rule. Every call blocks, and `find` and `forward` raise `Failure`."""

    protocol: ClassVar[str]

    def __init__(self, inside_address: str, wish: PortWish) -> None:
        self.inside_address = inside_address
        """This is our own address on the router's network."""
        self._wish = wish
        self._lock = threading.Lock()
        self._released = False

    @abstractmethod
    def find(self) -> None:
        """See that a router answers this protocol, and change nothing there."""

    def forward(self, preferred: int) -> Endpoint:
        """Make the rule, or renew it, from the `preferred` outside port if that is free."""
        with self._lock:
            if self._released:
                raise no_router()
            return self._forward(self._wish.outside or preferred)

    def release(self) -> None:
        """Remove the rule for good, even if `forward` is still at work on another thread."""
        already, self._released = self._released, True
        with self._lock:
            if not already:
                self._release()

    @abstractmethod
    def _forward(self, preferred: int) -> Endpoint: ...

    @abstractmethod
    def _release(self) -> None: ...

    def _check_public(self, address: str) -> None:
        """Raise unless the router's outside address is public. It may be any text at all."""
        if self._wish.outside:
            return
        if not is_address(address) or ":" in address or parse(address).is_unspecified:
            raise no_public_address()
        if is_global(address):
            return
        if parse(address) in CARRIER_RANGE:
            raise Failure(
                "carrier_nat",
                f"Your provider uses carrier NAT: your router's outside address is {address}. "
                "Ask the provider for a public IPv4 address.",
            )
        raise Failure(
            "double_nat",
            f"Your router is behind another (double NAT): its outside address is {address}. Put the outer "
            "one in bridge mode. Or have it forward a port to yours, or make yours its DMZ, and give the "
            "public address and that port with --address.",
        )


def no_router() -> Failure:
    return Failure(
        "no_router",
        "No router answered UPnP, PCP or NAT-PMP. Turn UPnP on in its settings, or forward a port by hand "
        "and give it with --address.",
    )


def no_public_address() -> Failure:
    return Failure(
        "carrier_nat",
        "Your router has no public address, which usually means carrier NAT or double NAT. "
        "Ask your provider for a public IPv4 address.",
    )


def refused(reason: str) -> Failure:
    return Failure(
        "upnp_refused",
        f"Your router would not open a port ({reason}). In its settings, look for UPnP, or for a "
        "permission such as 'allow automatic port sharing' for this device.",
    )
