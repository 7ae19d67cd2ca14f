"""What a home router can be asked over UPnP, with the habits of real ones. Every call blocks."""

import random
import threading
from contextlib import suppress
from ipaddress import ip_network
from itertools import takewhile
from typing import Any

from peer.errors import Failure
from peer.net.addresses import Endpoint, is_address, is_global, parse
from peer.net.sockets import bind

LEASE_SECONDS = 600
DESCRIPTION = "Peerlobby"
MAX_PORTS_TRIED = 8
MAX_RULES_READ = 128

CARRIER_RANGE = ip_network("100.64.0.0/10")

# miniupnpc raises a bare Exception for everything, with these words.
CONFLICTS = {"ConflictInMappingEntry", "ConflictWithOtherMechanisms"}
FAILED = "Action Failed"


class Router:
    def __init__(self, interface: str) -> None:
        """Find the router that this local address leads to."""
        try:
            import miniupnpc
        except ImportError:
            raise Failure(
                "upnp_missing",
                "UPnP is off, because miniupnpc is not installed. Install Peerlobby on Python 3.13, or with "
                "its `upnp` extra.",
            ) from None
        self._upnp: Any = miniupnpc.UPnP(multicastif=interface, minissdpdsocket="")
        self._lock = threading.Lock()
        self._forwarded: int | None = None
        self._released = False
        try:
            self._upnp.discover()
            self._upnp.selectigd()
        except Exception:
            raise no_router() from None

    @property
    def inside_address(self) -> str:
        """This machine's, on the router's network."""
        return str(self._upnp.lanaddr)

    def outside_address(self) -> str:
        """Its address on the internet. The router's own word on whether it is connected is often wrong."""
        try:
            address = str(self._upnp.externalipaddress())
        except Exception as error:
            if str(error) != FAILED:  # A television, or a router that has gone.
                raise no_router() from None
            address = ""
        if is_global(address):
            return address
        if not is_address(address) or parse(address).is_unspecified:
            raise Failure(
                "carrier_nat",
                "Your router has no public address, which usually means carrier NAT or double NAT. "
                "Ask your provider for a public IPv4 address.",
            )
        if parse(address) in CARRIER_RANGE:
            raise Failure(
                "carrier_nat",
                f"Your provider uses carrier NAT: your router's outside address is {address}. "
                "Ask the provider for a public IPv4 address.",
            )
        raise Failure(
            "double_nat",
            f"Your router is behind another (double NAT): its outside address is {address}. Put the outer "
            "one in bridge mode, or forward a port through both and give it with --address.",
        )

    def forward(self, port: int, preferred: int) -> Endpoint:
        """Open a way to a local port, or renew it, from the `preferred` outside port if that is free."""
        with self._lock:
            address = self.outside_address()
            for outside in [preferred, *random.sample(range(20000, 60000), MAX_PORTS_TRIED - 1)]:
                if not self._released and self._claim(outside, port):
                    self._forwarded = outside
                    return Endpoint(address, outside)
        raise Failure("upnp_refused", "Your router says that every port we asked for is taken.")

    def release(self, port: int) -> None:
        """Close the way to a local port for good, even if `forward` is still at work on another thread."""
        self._released = True
        with self._lock, suppress(Exception):
            # After a reboot the outside port may be somebody else's.
            if self._forwarded and self._rule(self._forwarded)[0] in (None, self._inside(port)):
                self._upnp.deleteportmapping(self._forwarded, "TCP")

    def _claim(self, outside: int, port: int) -> bool:
        # Look first, for some routers overwrite a stranger's rule without a word.
        target, seconds_left = self._rule(outside)
        if target not in (None, self._inside(port)):
            return False
        if self._add(outside, port):
            return True
        if target is None:  # A router that will not show its rules leaves us only our memory.
            return outside == self._forwarded
        # The rule is ours, and this router will not renew one in place.
        if 0 < seconds_left < LEASE_SECONDS / 2:
            with suppress(Exception):
                self._upnp.deleteportmapping(outside, "TCP")
            return self._add(outside, port)
        return True

    def _add(self, outside: int, port: int) -> bool:
        """False for a conflict. A finite lease comes first, so that a crash leaves nothing for long."""
        for lease in (LEASE_SECONDS, 0):
            try:
                self._upnp.addportmapping(outside, "TCP", self.inside_address, port, DESCRIPTION, "", lease)
            except Exception as error:
                reason = str(error)
                if reason in CONFLICTS:
                    return False
            else:
                if not lease and self._forwarded is None:
                    self._sweep()
                return True
        raise Failure(
            "upnp_refused",
            f"Your router would not open a port ({reason}). In its settings, look for UPnP, or for a "
            "permission such as 'allow automatic port sharing' for this device.",
        )

    def _sweep(self) -> None:
        """Remove the permanent rules that our crashes left: ours by name and address, with no listener."""
        with suppress(Exception):
            rules = takewhile(bool, map(self._upnp.getgenericportmapping, range(MAX_RULES_READ)))
            for outside, protocol, (address, port), description, *_ in list(rules):
                if (protocol, address, description) == ("TCP", self.inside_address, DESCRIPTION):
                    with suppress(Failure):
                        bind(address, port).close()
                        self._upnp.deleteportmapping(outside, "TCP")

    def _rule(self, outside: int) -> tuple[Endpoint | None, int]:
        """Where an outside port leads, as far as the router will say, and the seconds left of its lease."""
        with suppress(Exception):
            address, port, _, _, seconds_left = self._upnp.getspecificportmapping(outside, "TCP")
            return Endpoint(address, port), seconds_left
        return None, 0

    def _inside(self, port: int) -> Endpoint:
        return Endpoint(self.inside_address, port)


def no_router() -> Failure:
    return Failure(
        "no_router",
        "No router answered UPnP. Turn UPnP on in its settings, or forward a port by hand and give it with "
        "--address.",
    )
