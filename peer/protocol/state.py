"""A room as one serialisable value: what the heir is sent, sealed, and what `--resume` reads.

Its parts are immutable, except for the history and the log, which only grow. So to change a part is to assign
a field of the `State`, and `room/commit.py` sees every change by comparing the fields.
"""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from games.match import Log, Option, ScoreOutput, ShowOutput, Step, Value
from games.script import MAX_PLAYERS, Script
from matchmaker.contract import PRIVATE_PAUSE_SECONDS, PUBLIC_PAUSE_SECONDS
from peer.codes import Code
from peer.protocol import events

# A seat is held for as long as the directory keeps the code of a room that is paused.
SEAT_HELD_SECONDS = PRIVATE_PAUSE_SECONDS
PUBLIC_SEAT_HELD_SECONDS = PUBLIC_PAUSE_SECONDS
BRIEF_ABSENCE_SECONDS = 120
"""Someone who has been away for longer is not dealt into a match with fixed seats."""
MAX_EVER_SEATED = 128
"""The most people who may pass through one match."""
HISTORY_LINES = 200
HISTORY_CHARACTERS = 100_000
# A span takes no more bytes on the wire than this many characters may.
SPAN_CHARACTERS = 15
# With the history and the script, a log of this size still fits the one line that carries it to the heir.
MAX_LOG_STEPS = 20_000
MAX_LOG_BYTES = 1_500_000

NO_GAME = Script("", "Shared game", "", 1, MAX_PLAYERS, "")
"""The script of a room that only shares ports."""


SeatRole = Literal["player", "watcher", "bot"]


class Seat(Struct, frozen=True, omit_defaults=True):
    id: str
    token: str
    name: str
    role: SeatRole
    since: int = 0
    """The last line of history from before the seat was taken. Only later ones are its to read."""
    may_host: bool = field(name="trusted", default=False)
    """It is, or once was, the host or the heir."""
    has_hosted: bool = False
    """It was the host once, and so has seen every token."""
    kicked: bool = False
    benched: bool = False
    """It watches only for lack of a seat, and plays again when a larger game is chosen."""
    queued: bool = False
    """It is benched, and takes the next seat that comes free."""
    superseded: bool = False
    """Since it was given up, its name has passed to another seat."""
    device: str | None = None
    """The hash of what its device calls itself in this room."""
    wanted_name: str | None = None
    """The name that it asked for, folded. Another seat may have had that one already."""
    silenced: bool = False


class IssuedInvitation(Struct, frozen=True):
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

    def keep(self, lines: Iterable[HistoryLine]) -> None:
        """Keep these lines, and no others."""
        self.lines, self.size = [], 0
        for line in lines:
            self.add(line)

    def keep_only_chat(self) -> None:
        self.keep([line for line in self.lines if isinstance(line.event, events.Chat)])

    def merge(self, other: "History") -> None:
        by_id = {line.event.id: line for line in (*self.lines, *other.lines)}
        self.keep([by_id[number] for number in sorted(by_id)])
        self.last_id = max(self.last_id, other.last_id)


class Match(Struct, frozen=True):
    log: Log
    id: str = ""
    began: int = 0
    """The revision at which it was started."""
    size: int = 0
    """The bytes that the log's options and steps take."""
    seated: tuple[str, ...] = ()
    """The players as the game has them now. This and `everyone` save a search through the log."""
    everyone: tuple[str, ...] = ()
    gone: tuple[str, ...] = field(name="stand_ins", default=())
    """Players who are out of the match. The computer plays for them, or with `DROP_IN` they get defaults."""
    may_return: tuple[str, ...] = field(name="missing", default=())
    """Those who are gone without having given up, and get their part back if they return."""
    earned: Mapping[str, int | float] = {}
    """For each player whose part the computer has played, the score that they had before it did."""
    own_records: Mapping[str, int] = {}
    """For the same players, how many rows the game had recorded for them by then."""
    hidden: tuple[str, ...] = ()
    """Names that are no longer shown to the room, such as those of players who were kicked."""
    unrecorded: tuple[str, ...] = ()
    """Names that someone had only until they were given their own seat back, and never played under."""

    @property
    def too_long(self) -> bool:
        return len(self.log.steps) > MAX_LOG_STEPS or self.size > MAX_LOG_BYTES

    def has_part(self, name: str) -> bool:
        return name in self.seated and name not in self.gone


class GivenAnswer(NamedTuple):
    """One answer in a round that is still open. The log has them only once the round is over."""

    player: str
    value: Value | None
    """None stands for the question's default."""
    elapsed: float | None = None
    source: Literal["player", "computer", "absence"] = "player"


def step_of(answers: Iterable[GivenAnswer], digest: str) -> Step:
    given = list(answers)
    return Step(
        {each.player: each.value for each in given},
        digest,
        {each.player: each.elapsed for each in given if each.elapsed is not None and each.value is not None},
        computer=tuple(each.player for each in given if each.source == "computer"),
        absent=tuple(each.player for each in given if each.source == "absence"),
    )


class Advance(Struct, frozen=True):
    """What one step of a match adds to the state, so that a step costs the same however long the log is."""

    revision: int
    step: Step
    lines: list[HistoryLine]
    asked: int


Addition = Advance | GivenAnswer | HistoryLine
"""What is saved by itself, because the whole state would cost too much each time. The line is one of chat."""


def decode_addition(saved: bytes | str) -> Addition:
    # Stored steps have no tag, and without one msgspec takes only one struct in a union.
    try:
        return msgspec.json.decode(saved, type=HistoryLine)
    except msgspec.ValidationError:
        return _MATCH_ADDITIONS.decode(saved)


_MATCH_ADDITIONS: msgspec.json.Decoder[Advance | GivenAnswer] = msgspec.json.Decoder(Advance | GivenAnswer)


class Rank(Struct, frozen=True):
    """Of two hosts of one room, the higher rank stays. A host's rank only ever rises."""

    epoch: int
    confirmed: bool
    since: int
    """The revision that this host started from."""
    seat: str
    has_secrets: bool = field(name="opened", default=True)
    """An heir lacks the room's secrets while its copy is sealed."""

    def __gt__(self, other: "Rank") -> bool:
        return self._precedence > other._precedence

    @property
    def _precedence(self) -> tuple[bool, int, bool, int, str]:
        return self.has_secrets, self.epoch, self.confirmed, self.since, self.seat


class State(Struct, kw_only=True):
    code: Code
    script: Script
    rank: Rank
    seats: tuple[Seat, ...]
    key: str
    """The host's key to the directory's listing. The heir's copy goes without."""
    hosts_secret: str = ""
    """Every host of the room has it, and no other member. It tells a true rival from a guest who poses."""
    heir: str | None = None
    revision: int = 0
    lock: Literal["open", "by_host", "by_guesses"] = "open"
    former_seats: tuple[Seat, ...] = ()
    """Expired or kicked. Their tokens still prove who is asking, so that they can be given an answer."""
    invitations: tuple[IssuedInvitation, ...] = ()
    history: History = field(default_factory=History)
    match: Match | None = None
    answers: list[GivenAnswer] = []
    """Those given in the open round. They are saved and copied one by one, and raise no revision."""
    final_scene: tuple[ShowOutput | ScoreOutput, ...] = ()
    """What the last match left on the screens. Its log is gone, so this cannot be rebuilt."""
    asked: int = 0
    """How many questions were put so far, which numbers them."""
    options: Mapping[str, Option] = {}
    """Those that the host has set. During a match they are in its log instead."""
    wins: Mapping[str, int] = {}
    no_heir: bool = False
    """Nobody may ever take over, even by `give_host`."""
    anchor: str | None = None
    """The seat whose machine the room cannot work without. While that seat hosts, there is no heir."""
    browsers: bool = True
    lan_only: bool = False
    """This and `browsers` guard the room, and so hold for whoever hosts it."""
    paused: bool = False
    """The host stopped on purpose, and told everyone, so nobody has taken over."""
    silence_newcomers: bool = False
    lost_a_host: bool = field(name="tokens_known", default=False)
    """Someone who may have hosted no longer has that seat."""

    def __post_init__(self) -> None:
        if self.seat(self.rank.seat) is None:
            raise ValueError("The host has no seat")

    @property
    def host(self) -> Seat:
        return next(seat for seat in self.seats if seat.id == self.rank.seat)

    @property
    def waits_for_host(self) -> bool:
        return self.no_heir or self.anchor == self.rank.seat

    @property
    def seat_held_seconds(self) -> float:
        return seat_held_seconds(self.code)

    @property
    def players(self) -> list[Seat]:
        """The host comes first, and the others in the order of their joining."""
        players = [seat for seat in self.seats if seat.role != "watcher"]
        return sorted(players, key=lambda seat: seat.id != self.rank.seat)

    @property
    def known_seats(self) -> tuple[Seat, ...]:
        """The seats that are held, and then the former ones."""
        return (*self.seats, *self.former_seats)

    def seat(self, seat_id: str | None) -> Seat | None:
        return next((seat for seat in self.seats if seat.id == seat_id), None)

    def former_seat(self, seat_id: str | None) -> Seat | None:
        return next((seat for seat in self.former_seats if seat.id == seat_id), None)

    def put_seat(self, seat: Seat) -> None:
        """Replace the seat that has the same id, or add this one at the end."""
        seats = tuple(seat if other.id == seat.id else other for other in self.seats)
        self.seats = seats if self.seat(seat.id) else (*seats, seat)

    def remove_seat(self, seat: Seat) -> None:
        self.seats = tuple(other for other in self.seats if other.id != seat.id)
        self.lost_a_host = self.lost_a_host or seat.may_host

    def apply(self, addition: Addition) -> None:
        if isinstance(addition, HistoryLine):
            self.history.add(addition)
        elif isinstance(addition, GivenAnswer):
            self.answers.append(addition)
        else:
            self._advance(addition)

    def _advance(self, advance: Advance) -> None:
        if match := self.match:
            step = advance.step
            match.log.steps.append(step)
            self.match = replace(match, size=match.size + len(msgspec.json.encode(step)))
            if step.players:
                everyone = tuple(dict.fromkeys(match.everyone + step.players))
                self.match = replace(self.match, seated=step.players, everyone=everyone)
        for line in advance.lines:
            self.history.add(line)
        self.revision, self.asked, self.answers = advance.revision, advance.asked, []


def seat_held_seconds(code: Code) -> float:
    return SEAT_HELD_SECONDS if code.secret else PUBLIC_SEAT_HELD_SECONDS
