"""The part of a running match that its log implies, or that is not yet worth copying to the heir."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from games.match import ChatGroups, Pause, Progress, Question, Score, Show, Value
from peer.protocol.commands import Answer
from peer.protocol.state import HistoryLine
from peer.room.attendance import Client
from peer.room.effects import Rebuild, SandboxJob


class Offer(NamedTuple):
    """An answer that waits for the sandbox."""

    client: Client
    answer: Answer
    at: float


@dataclass(eq=False)
class Round:
    """The questions that one call of the game has put."""

    questions: dict[str, tuple[int, Question]]
    """Those still open, with their ids, by player."""
    seconds: float | None
    secret: bool
    race: bool
    asks_people: bool
    revision: int
    """Its questions go out once the heir holds this."""
    opened: float | None = None
    """None while the host cannot take answers."""
    deadline: float | None = None
    answers: dict[str, Value | None] = field(default_factory=dict)
    """They stay out of the log until the round is over."""
    elapsed: dict[str, float] = field(default_factory=dict)
    thinking: dict[str, float] = field(default_factory=dict)
    """How long each computer player takes."""
    skipped: bool = False

    @property
    def times_answers(self) -> bool:
        return self.race or self.seconds is not None


@dataclass(eq=False)
class MatchRun:
    job: SandboxJob | None
    began: float
    round: Round | None = None

    withheld: deque[HistoryLine | Show | Score | ChatGroups | Pause] = field(default_factory=deque)
    """The output of the last step that is still to be shown, because the game sleeps before it."""
    sleeps_until: float = 0
    next: Progress | None = None
    """The questions, or the end, that follow what is withheld."""

    offers: dict[str, Offer] = field(default_factory=dict)
    sender: Client | None = None
    """Whose answer the sandbox is busy with."""
    unfinished: list[tuple[Client, str]] = field(default_factory=list)
    """Commands that were accepted. Their senders are told so once the computer players have replied."""
    too_late: set[str] = field(default_factory=set)
    """Players whose last question closed without their answer."""

    waiting_chat: list[tuple[Client, str]] = field(default_factory=list)
    """Sent during a rebuild, when it is not yet known who may hear whom."""
    told_to_wait: bool = False

    @property
    def rebuilding(self) -> bool:
        return isinstance(self.job, Rebuild)

    @property
    def questions(self) -> dict[str, tuple[int, Question]]:
        return self.round.questions if self.round else {}
