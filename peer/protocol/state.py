"""A room as one serialisable value: what the heir is sent, and what `--resume` reads.

Its parts are immutable, but for the history and the log, which only grow. So to change one is to assign a
field of the `State`, and `room/ledger.py` sees every change by comparing the fields.
"""

from collections.abc import Mapping
from typing import Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from games.match import Log, Option, Step
from games.script import MAX_PLAYERS, Script
from peer.codes import Code
from peer.protocol import events

SEAT_HELD_SECONDS = 120
HISTORY_LINES = 200
HISTORY_CHARACTERS = 100_000
# A span takes no more bytes on the wire than this many characters may.
SPAN_CHARACTERS = 15
# With the history and the script, a log of this size still fits the one line that carries it to the heir.
MAX_LOG_STEPS = 20_000
MAX_LOG_BYTES = 1_500_000

NO_GAME = Script("", "Shared game", "", 1, MAX_PLAYERS, "")
"""Stands for the script in a room that only shares ports, so that every peer can read its state."""


class Seat(Struct, frozen=True):
    id: str
    token: str
    name: str
    role: Literal["player", "watcher", "bot"]
    since: int = 0
    """The last line of history from before it was taken. Only later ones are its to read."""
    trusted: bool = False
    """It is, or once was, the host or the heir, and so has seen every token."""
    exposed: bool = False
    """Someone who was kicked knows this token. It is replaced as soon as its owner can be told."""
    kicked: bool = False
    benched: bool = False
    """It watches only because the game has too few seats, and plays again when a larger one is chosen."""
    superseded: bool = False
    """Since it expired, someone else has gone by its name."""


class Ticket(Struct, frozen=True):
    """An open invitation, as its host holds it."""

    id: str
    ticket: str
    user: str


class HistoryLine(Struct, frozen=True):
    event: events.Chat | events.Say | events.Over
    to: tuple[str, ...] | None = None

    @property
    def size(self) -> int:
        event = self.event
        spans = sum(map(len, event.styles.values())) if isinstance(event, events.Say) else 0
        return len(event.message if isinstance(event, events.Over) else event.text) + spans * SPAN_CHARACTERS


class History(Struct):
    """The latest lines, for whoever missed them."""

    lines: list[HistoryLine] = []
    size: int = 0
    last_id: int = 0

    def add(self, line: HistoryLine) -> None:
        self.lines.append(line)
        self.size += line.size
        self.last_id = max(self.last_id, line.event.id)
        while len(self.lines) > HISTORY_LINES or (self.size > HISTORY_CHARACTERS and self.lines):
            self.size -= self.lines.pop(0).size

    def has(self, event: events.Event) -> bool:
        return any(line.event == event for line in self.lines)

    def keep_only_chat(self) -> None:
        self.lines = [line for line in self.lines if isinstance(line.event, events.Chat)]
        self.size = sum(line.size for line in self.lines)


class Match(Struct, frozen=True):
    log: Log
    stand_ins: tuple[str, ...] = ()
    """Players who gave up or are gone, and whose part the computer plays."""
    size: int = 0
    missing: tuple[str, ...] = ()
    """Those of the stand-ins who only lost their connection, and may take their part back."""

    @property
    def too_long(self) -> bool:
        return len(self.log.steps) > MAX_LOG_STEPS or self.size > MAX_LOG_BYTES


class Advance(Struct, frozen=True):
    """What one step of a match adds to the state, so that a step costs the same however long the log is."""

    revision: int
    step: Step
    lines: list[HistoryLine]
    asked: int


class Rank(Struct, frozen=True, order=True):
    """Of two hosts of one room, the higher rank stays. A host's rank only ever rises."""

    epoch: int
    confirmed: bool
    since: int
    """The revision that this host started from."""
    seat: str


class State(Struct, kw_only=True):
    code: Code
    script: Script
    rank: Rank
    seats: tuple[Seat, ...]
    key: str
    """The host's key to the directory's listing. The heir's copy goes without."""
    heir: str | None = None
    revision: int = 0
    lock: Literal["open", "by_host", "by_guesses"] = "open"
    former_seats: tuple[Seat, ...] = ()
    """Expired or kicked. Their tokens still prove who is asking, so that they can be given an answer."""
    invitations: tuple[Ticket, ...] = ()
    history: History = field(default_factory=History)
    match: Match | None = None
    asked: int = 0
    """How many questions were put so far, which numbers them."""
    options: Mapping[str, Option] = {}
    """Those that the host has set. During a match they are in its log instead."""
    wins: Mapping[str, int] = {}
    no_heir: bool = False
    """Nobody is sent the match, its options or the script."""
    tokens_known: bool = False
    """Someone who has seen every token no longer has that seat, and may be back under any name."""

    def __post_init__(self) -> None:
        if self.seat(self.rank.seat) is None:
            raise ValueError("The host has no seat")

    @property
    def host(self) -> Seat:
        return next(seat for seat in self.seats if seat.id == self.rank.seat)

    @property
    def players(self) -> list[Seat]:
        """The host first, then as they joined."""
        players = [seat for seat in self.seats if seat.role != "watcher"]
        return sorted(players, key=lambda seat: seat.id != self.rank.seat)

    def seat(self, seat_id: str | None) -> Seat | None:
        return next((seat for seat in self.seats if seat.id == seat_id), None)

    def former_seat(self, seat_id: str | None) -> Seat | None:
        return next((seat for seat in self.former_seats if seat.id == seat_id), None)

    def put(self, seat: Seat) -> None:
        """In the place of the seat with its id, or else last."""
        seats = tuple(seat if other.id == seat.id else other for other in self.seats)
        self.seats = seats if self.seat(seat.id) else (*seats, seat)

    def remove(self, seat: Seat) -> None:
        self.seats = tuple(other for other in self.seats if other.id != seat.id)
        self.tokens_known = self.tokens_known or seat.trusted

    def apply(self, advance: Advance) -> None:
        if self.match:
            self.match.log.steps.append(advance.step)
            self.match = replace(self.match, size=self.match.size + len(msgspec.json.encode(advance.step)))
        for line in advance.lines:
            self.history.add(line)
        self.revision, self.asked = advance.revision, advance.asked
