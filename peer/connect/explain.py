"""The network in plain words: who can reach a host, and why a guest found no way in."""

from msgspec import Struct, field

from matchmaker import contract
from peer.errors import Failure
from peer.net.addresses import Endpoint, is_global, parse
from peer.protocol import events
from peer.settings import Settings

FIREWALL_HINT = (
    "On Windows and macOS, the host must answer Allow when the firewall asks about incoming connections "
    "(and, on macOS, about the local network). On Windows only an administrator can: anyone else should "
    "host through a directory."
)
UNANSWERED = {"no_router", "upnp_missing", "upnp_broken"}
"""After these failures, nothing is known of what the router would have said."""
VAGUE_REFUSALS = ["wrong_code", "unknown_seat", "false_host", "bad_handshake", "bad_message"]
"""A stranger who shares the locator might give these too. They run from the most telling to the least."""
RELAY_LIMITS = {"rate_limited", *contract.RELAY_ENDINGS} - {"relay_no_answer"}
OWN_SETTINGS = {"bad_proxy", "bad_certificates"}


class Reachability(Struct, kw_only=True):
    """What a host knows of its ways in. None stands for an answer that has not come, or was not sought."""

    settings: Settings
    local: list[Endpoint]
    router: Endpoint | Failure | None = None
    directory: contract.Lease | Failure | None = None
    no_mdns: Failure | None = None
    seen_by_stun: str | Failure | None = None

    @property
    def _waits_for_router(self) -> bool:
        return self.settings.upnp and not self.settings.relay_only and self.router is None

    @property
    def seen_from(self) -> str | None:
        """The directory heard us from this public IPv4 address."""
        seen = self.directory.address if isinstance(self.directory, contract.Lease) else ""
        return seen if is_global(seen) and ":" not in seen else None

    @property
    def stun(self) -> Endpoint | None:
        """The directory names this server, and this machine may ask it."""
        named = self.directory.stun if isinstance(self.directory, contract.Lease) else None
        return Endpoint(named.host, named.port) if named and not self.settings.relay_only else None

    @property
    def given(self) -> Endpoint | None:
        """The player says, with --address, that this leads here."""
        address = self.settings.address
        return Endpoint(*address) if address and not self.settings.relay_only else None

    @property
    def given_is_refused(self) -> bool:
        """The router would not open the given port. A rule that was made by hand may still lead here."""
        return bool(self.given) and isinstance(self.router, Failure) and self.router.code not in UNANSWERED

    @property
    def outside(self) -> Endpoint | None:
        """Guests on the internet can dial this. IPv6 is left out, as its firewall is usually shut."""
        if self.settings.relay_only:
            return None
        if self.given:
            return None if self._waits_for_router or self.given_is_refused else self.given
        if isinstance(self.router, Endpoint):
            return self.router
        # Some VPNs give their adapters addresses that look public, but the internet's traffic avoids them.
        leading = self.local[0] if self.local else None
        if leading and is_global(leading.host) and ":" not in leading.host:
            return leading if self.seen_from in (None, leading.host) else None
        return None

    @property
    def endpoints(self) -> list[Endpoint]:
        """The most widely reachable comes first, and a given one that is in doubt comes last."""
        return list(dict.fromkeys(filter(None, [self.outside, *self.local, self.given])))

    @property
    def listed(self) -> bool:
        return isinstance(self.directory, contract.Lease)

    @property
    def relayed(self) -> bool:
        return isinstance(self.directory, contract.Lease) and self.directory.relay and self.settings.relay

    def as_event(self) -> events.Reach:
        reasons = *self._mdns_reason(), *self._refusal(), *self._reasons()
        return events.Reach(
            upnp=isinstance(self.router, Endpoint),
            directory=self.listed,
            relay=self.relayed,
            addresses=[str(each) for each in self.endpoints],
            message=" ".join([self.audience(), *reasons, *self._stun_notice()]),
        )

    def audience(self) -> str:
        """Say in one sentence who can join."""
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
        if self.given_is_refused:
            return f"Friends on {near} can join, but others may not be able to."
        if self.listed:
            return (
                f"The room is LAN-only: friends on {near} can join, and others only if their router has UPnP."
            )
        return f"The room is LAN-only: only friends on {near} can join."

    def pending(self) -> list[str]:
        """Name those whose answer has yet to come."""
        router = ["the router"] if self._waits_for_router else []
        return router + (["the directory"] if self.settings.directory and self.directory is None else [])

    def rule_by_hand(self) -> str:
        """Say what makes the given address lead here, when the router does not see to it."""
        assert self.given
        return (
            f"{self.given} leads here only if you forward TCP port {self.given.port} to {self.local[0]} by "
            "hand, in the router's settings. Any router beyond it must pass the port on too."
        )

    def _refusal(self) -> list[str]:
        return ["Your router refused to open the port.", self.rule_by_hand()] if self.given_is_refused else []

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
        if not (self.outside or self.given or self.settings.relay_only):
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


class Findings(Struct):
    """What a search has heard of hosts, by their fingerprints, from the LAN and from the directory."""

    settings: Settings
    locator: str
    at: Endpoint | None = None
    nearby: dict[str, tuple[Endpoint, ...]] = field(default_factory=dict)
    slots: dict[str, contract.Slot] = field(default_factory=dict)
    directory: contract.Listing | Failure | None = None
    """This is its latest answer."""
    no_mdns: Failure | None = None

    @property
    def directory_code(self) -> str | None:
        return self.directory.code if isinstance(self.directory, Failure) else None

    @property
    def paused(self) -> bool:
        return isinstance(self.directory, contract.Listing) and self.directory.paused

    def verdict(self, refusals: list[Failure], obstacles: list[Failure]) -> Failure:
        """Choose the one reason that is most worth telling."""
        if refusals:
            return min(refusals, key=_vagueness)
        if self.paused:
            return Failure("room_paused", "The room is paused. It goes on when its host is back.")
        if limit := next((each for each in obstacles if each.code in RELAY_LIMITS | OWN_SETTINGS), None):
            return limit
        closed_meanwhile = self.slots and self.directory_code == "room_not_found"
        if (self.slots or self.nearby or self.at) and not closed_meanwhile:
            return Failure("host_unreachable", " ".join(self._why_unreachable(obstacles)))
        return self._not_found()

    def _why_unreachable(self, obstacles: list[Failure]) -> list[str]:
        if not self.slots:
            where = "The room is announced on this network, but its host does not answer."
            return [where if self.nearby else f"Nobody answers at {self.at}.", FIREWALL_HINT]
        if not any(slot.relay for slot in self.slots.values()):
            why = "There is no relay to fall back on: the host or the directory has turned it off."
        elif not self.settings.relay:
            why = "The relay may work: leave out --no-relay."
        elif any(each.code == "relay_unreachable" for each in obstacles):
            why = "The relay could not be reached either: something on the way may block WebSockets."
        else:
            return ["The room is listed, but its host does not answer, even by relay. It may have just gone."]
        if self.settings.relay_only:
            return ["The room is listed, but --relay-only allows no direct path.", why]
        cure = "Either of you can turn on UPnP at the router; `peer doctor` says more."
        return ["The room is listed, but there is no direct path to its host.", why, cure, FIREWALL_HINT]

    def _not_found(self) -> Failure:
        missing = f"There is no room {self.locator}"
        not_here = "" if self.settings.relay_only else f"{missing} on this network. "
        if self.no_mdns:
            not_here = (
                f"Room {self.locator} was not found. {self.no_mdns.message} "
                "Join with --at and the address that the host is shown. "
            )
            if self.directory_code == "room_not_found" or not self.settings.directory:
                return Failure("room_not_found", not_here.strip())
        if isinstance(self.directory, Failure) and self.directory.code != "room_not_found":
            return Failure(self.directory.code, not_here + self.directory.message)
        if self.directory:
            return Failure("room_not_found", f"{missing}. Check the code: it may be mistyped, or closed.")
        if self.settings.directory:
            slow = f"The directory at {self.settings.directory} is slow to answer."
            return Failure("directory_waking", not_here + slow)
        if self.settings.relay_only:
            return Failure(
                "no_directory", "--relay-only needs a directory. Join by link, or give --directory."
            )
        return Failure(
            "room_not_found",
            f"{not_here}Check the code. For a room elsewhere, ask its host for the link, "
            f"or give --directory or --at. {FIREWALL_HINT}",
        )


def _vagueness(refusal: Failure) -> int:
    return VAGUE_REFUSALS.index(refusal.code) if refusal.code in VAGUE_REFUSALS else -1
