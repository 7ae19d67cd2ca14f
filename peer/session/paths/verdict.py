"""Why a search found no way in: the one reason that is most worth telling."""

from msgspec import Struct, field

from matchmaker import contract
from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.session.paths.audience import FIREWALL_HINT
from peer.settings import Settings

VAGUE_REFUSALS = ["wrong_code", "unknown_seat", "false_host", "bad_handshake", "bad_message"]
"""What a stranger who shares the locator might answer too, from the most telling to the least."""
RELAY_LIMITS = {"rate_limited", *contract.RELAY_ENDINGS} - {"relay_no_answer"}
OWN_SETTINGS = {"bad_proxy", "bad_certificates"}


class Findings(Struct):
    settings: Settings
    locator: str
    at: Endpoint | None = None
    nearby: dict[str, tuple[Endpoint, ...]] = field(default_factory=dict)
    slots: dict[str, contract.Slot] = field(default_factory=dict)
    directory: contract.Listing | Failure | None = None
    """Its latest answer."""
    no_mdns: Failure | None = None

    @property
    def directory_code(self) -> str | None:
        return self.directory.code if isinstance(self.directory, Failure) else None

    def verdict(self, refusals: list[Failure], obstacles: list[Failure]) -> Failure:
        if refusals:
            return min(refusals, key=_vagueness)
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
