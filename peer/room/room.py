"""A hosted room: its state, who is connected, and the means by which the rules speak to them."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random

from games.match import Question, Value
from peer.errors import Failure
from peer.protocol import events, messages
from peer.protocol.commands import Answer
from peer.protocol.state import Advance, Seat, State
from peer.room import names
from peer.room.effects import Announce, Close, Ended, SandboxJob, Send
from peer.room.outbox import Outbox
from peer.room.pace import Pace


@dataclass(eq=False, slots=True)
class Visit:
    """One connection's stay, from the handshake until it closes."""

    connection: int
    claim: str | None
    """The seat or invitation whose password it proved, or None for the code."""
    opened: float
    seat: Seat | None = None
    seated_at: int = 0
    """The revision that seated it."""
    ready: messages.Ready | None = None
    lagging: bool = False
    """It was the heir and fell silent."""
    asked: int | None = None
    """The question that it was last sent."""
    pace: Pace = field(default_factory=Pace)


@dataclass(eq=False)
class Table:
    """The part of a match that its log implies, or that is not yet worth copying."""

    job: SandboxJob | None
    questions: dict[str, tuple[int, Question]] = field(default_factory=dict)
    answers: dict[str, Value] = field(default_factory=dict)
    """To an `ask_all` that is still open. They stay out of the log until all are in."""
    queue: dict[str, tuple[Visit, Answer]] = field(default_factory=dict)
    sender: Visit | None = None
    """Whose answer the sandbox is busy with."""
    answered: list[Visit] = field(default_factory=list)
    """Whose answers were accepted. They are told so once the computer players have replied."""


@dataclass(frozen=True)
class Handover:
    to: str | None
    """A seat, or None when the host is leaving and any heir will do."""


@dataclass(eq=False)
class Room:
    state: State
    random: Random
    now: float
    began: float = field(init=False)
    directory: str | None = None

    visits: dict[int, Visit] = field(default_factory=dict)
    present: dict[str, Visit] = field(default_factory=dict)
    away: dict[str, float] = field(default_factory=dict)
    """Since when, by seat."""
    awaited: set[str] = field(default_factory=set)
    """Players from before this host, who have not come back yet."""
    invited_at: dict[str, float] = field(default_factory=dict)
    wrong_codes: deque[float] = field(default_factory=deque)

    table: Table | None = None
    boards: dict[str | None, events.Show] = field(default_factory=dict)
    """By player, with the public one under None."""
    played_at: int = 0
    """The last revision at which this host moved a match on."""

    heir_since: float = 0
    handover: Handover | None = None
    starting: Visit | None = None
    """The host, whose `start` waits for the players to find it."""
    ended: Ended | None = None

    # What the input in hand has done so far. `commit.settle` acts on it and clears it.
    changed: bool = False
    advance: Advance | None = None
    stirred: bool = False
    """Members need a fresh view, although the state is as it was."""
    arrivals: list[Visit] = field(default_factory=list)
    pending: list[Send | Close] = field(default_factory=list)
    receipts: list[Send] = field(default_factory=list)

    # What the world was last told.
    outbox: Outbox = field(default_factory=Outbox)
    audience: tuple[int, ...] = ()
    announced: Announce | None = None
    looking: bool = False
    measured: dict[str, events.Route] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.began = self.now

    def find(self, name: str) -> Seat:
        for seat in self.state.seats:
            if names.fold(seat.name) == names.fold(name):
                return seat
        raise Failure("no_such_member", f"Nobody in this room is called {name}.")

    def tell(self, visits: Iterable[Visit], message: messages.ToGuest) -> None:
        self.pending.append(Send(tuple(visit.connection for visit in visits), message))

    def tell_all(self, message: messages.ToGuest) -> None:
        self.pending.append(Send(self.audience, message))

    def tell_host(self, message: messages.ToGuest) -> None:
        if host := self.present.get(self.state.rank.seat):
            self.tell([host], message)

    def finish(self, visit: Visit, action: str, failure: Failure | None = None) -> None:
        if failure:
            self.tell([visit], events.Error(failure.code, failure.message, action))
        self.receipts.append(Send((visit.connection,), messages.Done(action)))

    def dismiss(self, visit: Visit, farewell: messages.ToGuest | None = None) -> None:
        if farewell:
            self.tell([visit], farewell)
        self.pending.append(Close(visit.connection))
        del self.visits[visit.connection]
        self.audience = tuple(other for other in self.audience if other != visit.connection)
        if visit.seat:
            del self.present[visit.seat.id]


def new_token(random: Random, bits: int = 128) -> str:
    return f"{random.getrandbits(bits):0{bits // 4}x}"


def new_id(random: Random) -> str:
    return new_token(random, 48)
