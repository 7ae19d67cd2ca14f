"""What a host knows about its room beyond the stored `State`, and how the rules speak to its members.

None of this is saved or copied to the heir. A new host builds it again from the state and the match's log.
"""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from random import Random
from typing import NamedTuple

from msgspec import UNSET

from games.match import (
    ChatGroups,
    Option,
    Pause,
    Progress,
    Question,
    Record,
    ReseatRequest,
    ScoreOutput,
    ShowOutput,
    WaitRequest,
)
from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.protocol.claims import Claim, HeirClaim, SeatClaim, ShareClaim
from peer.protocol.commands import Answer
from peer.protocol.state import HistoryLine, Seat, State
from peer.room import names
from peer.room.commit import ChangeTracker, Outbox
from peer.room.effects import Announce, Close, Ended, SandboxJob, Send
from peer.room.scene import Scene
from peer.room.sealing import Cipher, SealedCopy, Sealer

BURST = 200
COMMANDS_PER_SECOND = 50

# How long the players get to find a host who has only just taken over.
RETURN_SECONDS = 5


# Answers and acknowledgements are paced by the match itself, and anyone may always leave.
_UNPACED = {commands.Answer, messages.Ack, commands.Leave}


class Pace:
    """How fast a member may send. A host refuses what is faster, and a player's own peer waits instead."""

    def __init__(self) -> None:
        self._busy_until = 0.0

    def allow(self, message: commands.Command, now: float, burst_fraction: float = 1) -> bool:
        """A sender uses only a fraction of the burst, since the network may bunch its messages up."""
        if type(message) in _UNPACED:
            return True
        busy_until = max(self._busy_until, now) + 1 / COMMANDS_PER_SECOND
        backlog = (busy_until - now) * COMMANDS_PER_SECOND
        if backlog > burst_fraction * BURST + 0.5:  # The half allows for errors of rounding.
            return False
        self._busy_until = busy_until
        return True


@dataclass(eq=False, slots=True)
class Client:
    """One connection to the host, from the handshake until it closes."""

    connection: int
    claim: Claim
    """The claim whose password it proved."""
    connected_at: float
    from_browser: bool = False
    was_host: bool = False
    """It has shown that it hosted this room, so it is let in even if its seat is unknown here."""
    seat: str = ""
    """Its seat's id, once it has one."""
    name: str = ""
    key: str | None = None
    """The hash of its listing key, which tells one peer from another."""
    welcomed_at: int | None = None
    """The revision at which it was told of its seat."""
    ready: messages.Ready | None = None
    lagging: bool = False
    """It was the heir and fell silent."""
    asked: int | None = None
    """The question that it was last sent."""
    asked_at: float = 0
    renamed: bool = False
    """Its name has changed, so it must be introduced to the room again."""
    audience: events.Audience | None = None
    view: events.Room | None = None
    """The room as it was last told."""
    view_sent: float = 0
    pace: Pace = field(default_factory=Pace)

    @property
    def claimed_seat(self) -> str | None:
        return self.claim.seat if isinstance(self.claim, SeatClaim | HeirClaim) else None


class Request(NamedTuple):
    """A command that has reached the host, and whose sender is owed a `done`."""

    client: Client
    command: commands.Command


class Attendance:
    """Who is connected, and who is away."""

    def __init__(self) -> None:
        self.clients: dict[int, Client] = {}
        self.present: dict[str, Client] = {}
        """The connection of each seat that has one."""
        self.away: dict[str, float] = {}
        """The time at which each of the other seats lost its connection."""
        self.heard_at: dict[str, float] = {}
        """When each seat last gave a sign of life."""
        self.welcomed: dict[int, Client] = {}
        """Those who have been told of their seats, and so hear the room, by connection."""

    @property
    def arrivals(self) -> list[Client]:
        return [client for client in self.present.values() if client.welcomed_at is None or client.renamed]

    def seat(self, client: Client, seat: str, name: str, now: float) -> None:
        client.seat, client.name = seat, name
        self.present[seat], self.heard_at[seat] = client, now
        self.away.pop(seat, None)

    def rename(self, client: Client, name: str) -> None:
        client.name, client.renamed, client.view, client.asked = name, True, None, None

    def forget(self, seat: str) -> None:
        self.away.pop(seat, None)
        self.heard_at.pop(seat, None)

    def welcome(self, client: Client, revision: int) -> None:
        if client.welcomed_at is None:
            client.welcomed_at = revision
        client.renamed = False
        self.welcomed[client.connection] = client

    def ask_again(self) -> None:
        for client in self.present.values():
            client.asked = None

    def remove(self, client: Client) -> None:
        del self.clients[client.connection]
        self.welcomed.pop(client.connection, None)
        self.present.pop(client.seat, None)


class TermState(Enum):
    """How sure a host is that the room is its own."""

    PROVISIONAL = auto()
    """It has taken over, but may only have lost its own network. The match waits for an earlier player."""
    ALONE = auto()
    """It has stopped waiting, and plays. No other player has seen it host, so it still yields to anyone."""
    CONFIRMED = auto()
    """It opened the room, was handed it, or has been joined by an earlier player."""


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
    request: Request
    is_pause: bool = False
    """The room is being paused, so nobody is to take over."""


class ListedHeir(NamedTuple):
    seat: str
    key: str


@dataclass(eq=False)
class HostTerm:
    """One peer's time as the room's host."""

    began: float
    state: TermState
    earlier_seats: frozenset[str] = frozenset()
    """The seats from before this host, whose return confirms it."""
    predecessor: str | None = None
    """The seat that hosted last, unless that was this one."""
    confirmable_at: float = 0
    successor: str | None = None
    """The seat that it handed the room to before stepping back in. Once that is here, nobody else hosts."""
    naming: str | None = None
    """The naming under which it was the heir. Members may go on calling with their door values for that."""
    played_at: int = 0
    """The last revision at which this host moved a match on."""
    heir_since: float = 0
    listed_heir: ListedHeir | None = None
    """Who may take the listing: the heir, or else the last one, who may have taken over."""
    starting: Request | None = None
    """A `start` that waits for the players to find this host."""
    handover: Handover | None = None
    ended: Ended | None = None

    @property
    def provisional(self) -> bool:
        return self.state is TermState.PROVISIONAL


@dataclass(eq=False)
class RivalSearch:
    """A host's search for rivals."""

    unlisted_since: float | None = None
    searching: bool = False
    searched_at: float = float("-inf")
    refusals: int = 0
    """How often a rival did not know the seat that we showed, which picks the next to show."""


class PendingAnswer(NamedTuple):
    """An answer that waits for the sandbox."""

    client: Client
    answer: Answer
    at: float

    @property
    def request(self) -> Request:
        return Request(self.client, self.answer)


@dataclass(eq=False)
class Round:
    """The questions that one call of the game has put."""

    ids: range
    """The ids of all its questions. The first stands for the round."""
    questions: dict[str, tuple[int, Question]]
    """The questions that are still open, with their ids, by player."""
    people: set[str]
    """All who were asked, except those for whom the computer plays."""
    seconds: float | None
    secret: bool
    race: bool
    revision: int
    """Its questions go out once the heir holds this."""
    is_open: bool = False
    """Whether the host takes answers yet."""
    runs_from: float | None = None
    """When the clock last started, which may be ahead. It is None while the clock is stopped."""
    used: float = 0
    """The seconds that had run before then."""
    reached: set[str] = field(default_factory=set)
    """The people who are known to have been shown their question."""
    roll_call_at: float | None = None
    only_absent_since: float | None = None
    """Since when only people who are away have been left to answer."""
    thinking: dict[str, float] = field(default_factory=dict)
    """How long each computer player takes."""
    skipped_until: float | None = None
    """Once the host has skipped it, until when answers are still taken."""

    @property
    def skipped(self) -> bool:
        return self.skipped_until is not None

    @property
    def times_answers(self) -> bool:
        return self.race or self.seconds is not None

    @property
    def stalled(self) -> bool:
        return self.is_open and self.runs_from is None

    @property
    def deadline(self) -> float | None:
        if self.runs_from is None or self.seconds is None:
            return None
        return self.runs_from + self.seconds - self.used

    def time_at(self, time: float) -> float:
        """What the clock showed at that time, in seconds since the question was put."""
        return self.used if self.runs_from is None else self.used + max(0, time - self.runs_from)


@dataclass(eq=False)
class MatchRun:
    """The part of a running match that its log implies, or that is not yet worth copying to the heir."""

    job: SandboxJob | None
    began: float
    expected: set[str]
    """The people who have been in touch since the last round closed. A clock stops if most of them drop."""
    round: Round | None = None
    rebuilding: bool = False
    """The scene and the open questions are not known, until a copy is unlocked and its log replayed."""

    unshown: deque[HistoryLine | ShowOutput | ScoreOutput | ChatGroups | Pause | Record] = field(
        default_factory=deque
    )
    """The output of the last step that is still to be shown, because the game sleeps before it."""
    sleeps_until: float = 0
    sleeps: int = 0
    """How many times the game has slept, which lets a `skip` name one sleep."""
    waits_until: float | None = None
    """When the game's `table.wait` ends. It is infinite for one that only the host can end."""
    next: Progress | None = None
    """The questions, or the end, that follow what is unshown."""

    pending_answers: dict[str, PendingAnswer] = field(default_factory=dict)
    submitted: PendingAnswer | None = None
    """The answer that the sandbox is busy with."""
    unfinished: list[Request] = field(default_factory=list)
    """Commands that were accepted. Their senders are told so once the computer players have replied."""
    too_late: set[str] = field(default_factory=set)
    """Players whose last question closed without their answer."""

    waiting_chat: list[tuple[Client, commands.Chat]] = field(default_factory=list)
    """Lines that were sent during a rebuild, when it is not yet known who may hear whom."""
    rebuild_announced: bool = False
    losses: int = 0
    """How often the sandbox has been killed from outside since the last step."""

    def game_request(self, now: float) -> ReseatRequest | WaitRequest | None:
        """What the game waits for from the host, once all that came before has been shown."""
        return self.next.request if self.next and not self.unshown and self.sleeps_until <= now else None

    @property
    def questions(self) -> dict[str, tuple[int, Question]]:
        return self.round.questions if self.round else {}


@dataclass
class HostSetup:
    """What only this host's machine knows, and its heir does not."""

    cipher: Cipher | None
    directory: str | None = None
    source: str | None = None
    """What the game was found by, so that an edited file can be read again."""
    seed: int | None = None
    ports: tuple[int | None, int | None] = (None, None)
    """The room's and its page's, which `--resume` takes again so that links keep working."""
    in_turn: bool = False
    """Everyone shares one keyboard, so each person's clock starts when the last has answered."""
    shares: tuple[events.SharedPort, ...] = ()
    earlier_options: dict[str, Mapping[str, Option]] = field(default_factory=dict)
    """What was set for the games that the room has changed from, for when it changes back."""


@dataclass(frozen=True)
class ShareGrant:
    """What a guest proves to open a tunnel. It is not the seat's token, which a later host would know."""

    claim: ShareClaim
    password: str
    name: str
    peer: str | None
    """The key of the peer that it was given to."""


@dataclass
class DoorState:
    """What a host remembers of those who have yet to come in."""

    invited_at: dict[str, float] = field(default_factory=dict)
    wrong_codes: deque[float] = field(default_factory=deque)
    turned_away: deque[tuple[str | None, str]] = field(default_factory=lambda: deque(maxlen=64))
    """The devices and names of those who asked to play when there was no seat."""


@dataclass
class LastPublished:
    """What the world was last told. It is told again when what it would be told differs."""

    view: events.Room | None = None
    listing: Announce | None = None
    heir_address: messages.HeirAddress = field(default_factory=messages.HeirAddress)
    options: events.Options = field(default_factory=lambda: events.Options({}))
    controls: events.Controls | None = None
    results: messages.Results | None = None
    """The results of the running match, as the host has them."""
    last_results: messages.Results | None = None
    """The results of the last match as guests have them, kept for any who were away when it ended."""
    wait_id: int | None = None
    clock: tuple[float | None, bool] = (None, False)
    """The deadline, and whether the round has been skipped."""
    alarm: float | None = None
    routes: dict[str, events.Route] = field(default_factory=dict)
    routes_sent: float = 0


class HostedRoom:
    """All that a host's rules read and change."""

    def __init__(self, state: State, term: HostTerm, setup: HostSetup, random: Random) -> None:
        self.state, self.term, self.setup = state, term, setup
        self.random, self.now = random, term.began
        self.attendance, self.door, self.rival_search = Attendance(), DoorState(), RivalSearch()
        self.sealer: Sealer | None = None
        """Seals what the heir is sent, while there is an heir."""
        self.sealed_copy: SealedCopy | None = None
        """The copy that this host took over from, until it is unlocked."""
        self.tokenless_seats: set[str] = set()
        """The seats of which this host knows only the door value, and not the token."""
        self.exposed_seats: set[str] = set()
        """The seats that were away when a former host was kicked, and whose tokens that host still knows."""
        self.run: MatchRun | None = None
        self.scene = Scene()
        self.changes, self.outbox, self.published = ChangeTracker(state), Outbox(), LastPublished()
        self.share_grants: dict[str, ShareGrant] = {}
        """The grant of each seat that has one."""
        self.finished: list[Request] = []
        """The commands that the current input has finished. Their senders are told so after all else."""

    @property
    def host(self) -> Client | None:
        """The host's own player."""
        return self.attendance.present.get(self.state.rank.seat)

    @property
    def round(self) -> Round | None:
        return self.run.round if self.run else None

    @property
    def misses_earlier_seats(self) -> bool:
        """Whether anyone whose return would confirm this host is away."""
        return not self.term.earlier_seats.isdisjoint(self.attendance.away)

    def find(self, name: str) -> Seat:
        for seat in self.state.seats:
            if names.fold(seat.name) == names.fold(name):
                return seat
        raise Failure("no_such_member", f"Nobody in this room is called {name}.")

    def tell(self, clients: Iterable[Client], message: messages.ToGuest) -> None:
        if connections := tuple(client.connection for client in clients):
            self.outbox.put(Send(connections, message))

    def tell_all(self, message: messages.ToGuest) -> None:
        self.outbox.put(Send(tuple(self.attendance.welcomed), message))

    def tell_host(self, message: messages.ToGuest) -> None:
        if self.host:
            self.tell([self.host], message)

    def finish(self, request: Request, failure: Failure | None = None) -> None:
        client, command = request
        if failure:
            self.tell([client], refusal(command, failure))
        self.finished.append(request)

    def dismiss(self, client: Client, farewell: messages.ToGuest | None = None) -> None:
        if farewell:
            self.tell([client], farewell)
        self.outbox.put(Close(client.connection))
        self.attendance.remove(client)


def refusal(command: commands.Command, failure: Failure) -> events.Error:
    text = command.text if isinstance(command, commands.Chat) else UNSET
    return events.Error(failure.code, failure.message, command.action, command.seq, text)


def new_token(random: Random, bits: int = 128) -> str:
    return f"{random.getrandbits(bits):0{bits // 4}x}"


def new_id(random: Random) -> str:
    return new_token(random, 48)
