"""Who can reach this machine, in plain words."""

from msgspec import Struct

from matchmaker import contract
from peer.errors import Failure
from peer.net.addresses import Endpoint, is_global, parse
from peer.protocol import events
from peer.settings import Settings

FIREWALL_HINT = (
    "On Windows and macOS, the host must answer Allow when the firewall asks about incoming connections "
    "(and, on macOS, about the local network)."
)


class Reachability(Struct, kw_only=True):
    """What is known of the ways in. None stands for an answer that has not come, or was not asked for."""

    settings: Settings
    local: list[Endpoint]
    router: Endpoint | Failure | None = None
    directory: contract.Lease | Failure | None = None
    no_mdns: Failure | None = None
    seen_by_stun: str | Failure | None = None

    @property
    def asks_router(self) -> bool:
        return self.settings.upnp and not self.settings.relay_only

    @property
    def seen_from(self) -> str | None:
        """The public IPv4 address from which the directory heard us."""
        seen = self.directory.address if isinstance(self.directory, contract.Lease) else ""
        return seen if is_global(seen) and ":" not in seen else None

    @property
    def stun(self) -> Endpoint | None:
        """The server that the directory names, if this machine may ask it."""
        named = self.directory.stun if isinstance(self.directory, contract.Lease) else None
        return Endpoint(named.host, named.port) if named and not self.settings.relay_only else None

    @property
    def outside(self) -> Endpoint | None:
        """An IPv4 address would do for every guest; an IPv6 one is usually behind a closed firewall."""
        if self.settings.relay_only:
            return None
        if self.settings.address:
            return Endpoint(*self.settings.address)
        if isinstance(self.router, Endpoint):
            return self.router
        # Some VPNs give their adapters addresses that look public, but the internet's traffic avoids them.
        leading = self.local[0] if self.local else None
        if leading and is_global(leading.host) and ":" not in leading.host:
            return leading if self.seen_from in (None, leading.host) else None
        return None

    @property
    def endpoints(self) -> list[Endpoint]:
        """The most widely reachable first."""
        return list(dict.fromkeys([self.outside, *self.local] if self.outside else self.local))

    @property
    def listed(self) -> bool:
        return isinstance(self.directory, contract.Lease)

    @property
    def relayed(self) -> bool:
        return isinstance(self.directory, contract.Lease) and self.directory.relay and self.settings.relay

    def as_event(self) -> events.Reach:
        return events.Reach(
            upnp=isinstance(self.router, Endpoint),
            directory=self.listed,
            relay=self.relayed,
            addresses=[str(each) for each in self.endpoints],
            message=" ".join([self.audience(), *self._mdns_reason(), *self._reasons(), *self._stun_notice()]),
        )

    def audience(self) -> str:
        """One sentence."""
        if self.settings.relay_only:
            if self.relayed:
                return "Anyone with the code can join, through the relay, and sees no address of yours."
            return "Nobody can join yet: --relay-only needs a directory's relay."
        if self.outside and self.listed:
            return "Anyone with the code can join, from any network."
        if self.relayed:
            return (
                "Anyone with the code can join, through the directory's relay where there is no direct path."
            )
        if self.no_mdns and not self.listed:
            return f"Friends can join only with --at {self.endpoints[0]} after the code."
        if self.outside:
            return f"Friends on this network can join with the code, and others with --at {self.outside} too."
        near = (
            "this network" if any(not parse(each.host).is_loopback for each in self.local) else "this machine"
        )
        if self.pending():
            return f"Friends on {near} can join."
        if self.listed:
            return (
                f"The room is LAN-only: friends on {near} can join, and others only if their router has UPnP."
            )
        return f"The room is LAN-only: only friends on {near} can join."

    def pending(self) -> list[str]:
        waits_for_router = self.asks_router and self.router is None and not self.settings.address
        router = ["the router"] if waits_for_router else []
        return router + (["the directory"] if self.settings.directory and self.directory is None else [])

    def _stun_notice(self) -> list[str]:
        if not self.stun:
            return []
        if isinstance(self.seen_by_stun, Failure):
            return [
                f"The STUN server {self.stun.host} was asked for your address. {self.seen_by_stun.message}"
            ]
        if self.seen_by_stun:
            return [f"The STUN server {self.stun.host} saw your address, {self.seen_by_stun}, and no more."]
        if self.relayed and not self.outside:
            return [f"Looking for one shows your address to the STUN server {self.stun.host}."]
        return []

    def _mdns_reason(self) -> list[str]:
        return [self.no_mdns.message] if self.no_mdns and not self.listed else []

    def _reasons(self) -> list[str]:
        if self.relayed or (self.outside and self.listed):
            return []
        if pending := self.pending():
            return [f"Still asking {' and '.join(pending)}."]
        reasons = []
        if not self.outside and not self.settings.relay_only:
            reasons.append(self.router.message if isinstance(self.router, Failure) else "UPnP is turned off.")
        if isinstance(self.directory, Failure):
            reasons.append(self.directory.message)
        elif not self.listed:
            reasons.append("No directory is in use.")
        else:
            reasons.append(
                "The directory has no relay." if self.settings.relay else "The relay is turned off."
            )
        return reasons
