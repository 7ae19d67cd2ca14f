"""One peer's time as a room's host, as named states. `docs/code.md` draws them."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from peer.room.attendance import Client
from peer.room.effects import Ended

# How long the players get to find a host who has only just taken over.
REGATHER_SECONDS = 5


class Standing(Enum):
    PROVISIONAL = auto()
    """It has taken over, but may only have lost its own network. The match waits for an earlier player."""
    ALONE = auto()
    """It has stopped waiting, and plays. No other player has seen it host, so it still yields to anyone."""
    CONFIRMED = auto()


class Suspicion(Enum):
    """How likely it is that someone else hosts this room too."""

    NONE = auto()
    FAINT = auto()
    """Someone who could host has been gone for long, or the locator has long been another's."""
    STRONG = auto()
    """Someone is away, or the directory has just refused us the locator."""


class Handover(NamedTuple):
    to: str | None
    """A seat, or None when the host is leaving and any heir will do."""


class ListedHeir(NamedTuple):
    seat: str
    key: str


@dataclass(eq=False)
class Tenure:
    began: float
    standing: Standing
    witnesses: frozenset[str] = frozenset()
    """The seats from before this host, whose return confirms it."""
    confirmable_at: float = 0
    successor: str | None = None
    """The seat that it handed the room to before stepping back in. Once that is here, nobody else hosts."""
    played_at: int = 0
    """The last revision at which this host moved a match on."""
    heir_since: float = 0
    listed_heir: ListedHeir | None = None
    """Who may take the listing: the heir, or else the last one, who may have taken over."""
    starting: Client | None = None
    """The host, whose `start` waits for the players to find it."""
    handover: Handover | None = None
    ended: Ended | None = None

    @property
    def paused(self) -> bool:
        return self.standing is Standing.PROVISIONAL


@dataclass(eq=False)
class Lookout:
    """A host's search for rivals."""

    unlisted_since: float | None = None
    searching: bool = False
    searched_at: float = field(default=float("-inf"))
    refusals: int = 0
    """How often a rival did not know the seat that we showed, which picks the next to show."""
