"""A match as data: what a game shows and asks, what players answer, and the log that rebuilds it.

A match moves in steps. The game runs until it needs something, which is a `Progress`. What it is then given
is logged as a `Step`, with a digest of the next progress, which shows whether a replay goes the same way.
"""

import hashlib
import re
from collections.abc import Collection

import msgspec
from msgspec import Struct

from games.runner.drawings import check_strokes

LOG_VERSION = 3
"""The version of every new match's log."""

Cell = tuple[int, int]
Move = tuple[Cell, Cell]
"""From where, and to where."""
Option = bool | int | float | str
"""The value of one of a game's `OPTIONS`."""
Points = dict[str, int | float]

# The address in an object's repr may differ without the match differing.
_ADDRESS = re.compile(rb" at 0x[0-9a-f]+>")


class Span(Struct, frozen=True, omit_defaults=True):
    """How one stretch of a text looks. `start` and `end` count code points, as a slice does."""

    start: int
    end: int
    color: str | None = None
    """`black`, `red`, `green`, `yellow`, `blue`, `magenta`, `cyan`, `white`, `gray` or `#rrggbb`."""
    background: str | None = None
    bold: bool = False
    card: bool = False
    """The stretch is one playing card. Its last character is the suit, and the rest is the rank."""
    piece: str | None = None
    """`disc`, `ring`, `cross` or `block`: the shape in which a grid's cell of this text may be drawn."""


Styles = dict[str, tuple[Span, ...]]
"""The key names a text: `text`, `caption`, `prompt`, `choices/INDEX` or `grid/ROW/COLUMN`."""


class HeadingPart(Struct, frozen=True, tag="heading", omit_defaults=True):
    text: str
    styles: Styles = {}


class TextPart(Struct, frozen=True, tag="text", omit_defaults=True):
    text: str
    styles: Styles = {}


class Stroke(Struct, frozen=True):
    color: str
    """One of the colours that a `Span` may have."""
    width: int
    points: tuple[tuple[int, int], ...]
    """Each is `(x, y)`, from the top left corner. A single point is a dot."""


class Picture(Struct, frozen=True, tag="drawing"):
    """A drawing on white paper, as a part, a choice or an answer. None can be made that passes a limit."""

    strokes: tuple[Stroke, ...]

    def __post_init__(self) -> None:
        check_strokes([(stroke.color, stroke.width, stroke.points) for stroke in self.strokes])


class Item(Struct, frozen=True, omit_defaults=True):
    text: str
    """This is empty for a drawing."""
    note: str = ""
    """Small print, such as who wrote it."""
    marked: bool = False
    """It stands out, as the right answer or the winner does."""
    drawing: Picture | None = None


class ItemsPart(Struct, frozen=True, tag="items", omit_defaults=True):
    items: tuple[Item, ...]
    styles: Styles = {}
    """The keys are `items/INDEX` and `notes/INDEX`."""


class RowsPart(Struct, frozen=True, tag="rows", omit_defaults=True):
    rows: tuple[tuple[str, ...], ...]
    header: tuple[str, ...] = ()
    styles: Styles = {}
    """The keys are `rows/ROW/COLUMN` and `header/COLUMN`."""


class Bar(Struct, frozen=True, omit_defaults=True):
    text: str
    """A bar with the same text in the board's next `ShowOutput` is this bar, so it can be seen to move."""
    value: int | float
    note: str = ""
    marked: bool = False


class BarsPart(Struct, frozen=True, tag="bars", omit_defaults=True):
    bars: tuple[Bar, ...]
    most: int | float
    """The value of a full bar, which is above zero. A bar whose value is not above zero is empty."""
    styles: Styles = {}
    """The keys are `bars/INDEX` and `notes/INDEX`."""


class CardsPart(Struct, frozen=True, tag="cards", omit_defaults=True):
    cards: tuple[str, ...]
    """One with no `card` span is a card with that text on its face."""
    styles: Styles = {}
    """The keys are `cards/INDEX`."""


Part = HeadingPart | TextPart | ItemsPart | RowsPart | BarsPart | CardsPart | Picture

# A union that msgspec reads has room for only one kind of array, so this one stands for three.
Value = str | tuple[int | str | Cell, ...] | Picture
"""An accepted answer in its one spelling: text, a label, a cell, a move, several picks or a drawing."""


class SayOutput(Struct, frozen=True, tag="say"):
    text: str
    to: tuple[str, ...] | None = None
    """The players who may see it, or None for everyone, watchers included."""
    styles: Styles = {}


class ShowOutput(Struct, frozen=True, tag="show"):
    view: str | tuple[tuple[str, ...], ...]
    caption: str = ""
    to: tuple[str, ...] | None = None
    name: str | None = None
    """A viewer has one board for each name. Questions' cells are on the unnamed one."""
    rows: tuple[str, ...] | None = None
    columns: tuple[str, ...] | None = None
    """A label for each of a grid's columns, as `rows` has for its rows."""
    styles: Styles = {}
    parts: tuple[Part, ...] | None = None
    """With parts, `view` is empty. `games.plain_text` says the same in text."""


class ScoreOutput(Struct, frozen=True, tag="score"):
    """Replaces the scoreboard."""

    points: Points


class ChatGroups(Struct, frozen=True, tag="chat"):
    """Chat reaches only the sender's group. Everyone else forms one more, so with no groups it is open."""

    groups: tuple[tuple[str, ...], ...]
    closed: bool = False
    """Those who are in no group cannot chat at all."""


class Pause(Struct, frozen=True, tag="pause"):
    """What follows is held back for this long."""

    seconds: float


class Record(Struct, frozen=True, tag="record"):
    """A row for the host's export, which nobody else is sent."""

    player: str
    fields: dict[str, Option | None]


Output = SayOutput | ShowOutput | ScoreOutput | ChatGroups | Pause | Record


class Question(Struct, frozen=True):
    player: str
    prompt: str
    choices: tuple[str, ...] | None = None
    cells: tuple[Cell, ...] | None = None
    styles: Styles = {}
    many: tuple[int, int] | None = None
    """The fewest and the most to pick. Only then may a choice be there twice, and be picked twice."""
    moves: tuple[Move, ...] | None = None
    draw: bool = False
    drawings: dict[str, Picture] = {}
    """The choices that are drawings, by their labels."""


class ReseatRequest(Struct, frozen=True, tag="reseat"):
    """The game has called `table.reseat()`, and waits to be told who plays now."""


class WaitRequest(Struct, frozen=True, tag="wait"):
    """The game has called `table.wait()`, and goes on when the host says so, or after `seconds`."""

    label: str
    seconds: float | None = None


class Progress(Struct, frozen=True):
    """All that a game did before it next stopped: for answers, for a request to the host, or for good."""

    output: tuple[Output, ...] = ()
    questions: tuple[Question, ...] = ()
    winners: tuple[str, ...] = ()
    error: str | None = None
    """Why the script failed, with its file and line where there is one."""
    digest: str = ""
    seconds: float | None = None
    """How long the players have to answer."""
    secret: bool = False
    """Nobody may learn who else is being asked."""
    race: bool = False
    """The first accepted answer ends the round."""
    traceback: str | None = None
    """The calls that led to `error`, for the author alone."""
    hints: tuple[str, ...] = ()
    """Advice on likely mistakes in the script. Only a sandbox that was asked for hints gives any."""
    request: ReseatRequest | WaitRequest | None = None
    """What the game needs from the host. A progress that has a request has no questions."""
    runners_up: tuple[tuple[str, ...], ...] = ()
    """The places after `winners`, if the game ended by returning points."""

    def winners_among(self, players: Collection[str]) -> tuple[str, ...]:
        """Who wins if only these players may."""
        for place in (self.winners, *self.runners_up):
            if remaining := tuple(player for player in place if player in players):
                return remaining
        return ()

    @property
    def is_over(self) -> bool:
        return not self.questions and self.request is None


class Accepted(Struct, frozen=True):
    value: Value | None
    """This is None when the player got the question's default. In a race, that leaves it to the others."""
    progress: Progress | None
    """This is None while the round waits for other players."""


class Refused(Struct, frozen=True):
    message: str


class Step(Struct, frozen=True, array_like=True):
    """What a game was given when it stopped, and the digest of the progress that this led to."""

    answers: dict[str, Value | None]
    """None stands for the default. A race leaves out those who were still thinking when it was won.

    A step that answers a request has none.
    """
    digest: str
    elapsed: dict[str, float] = {}
    """The seconds that each answer took, in a round with a clock."""
    computer: tuple[str, ...] = ()
    """The players for whom the computer answered. The game is not told."""
    absent: tuple[str, ...] = ()
    """The players who got the default because the question never reached them, which the game is told."""
    players: tuple[str, ...] | None = None
    """Who plays from here on, if this step answers a `ReseatRequest`."""


class Log(Struct):
    """A whole match. A fresh sandbox on any machine rebuilds it from this and the script."""

    script: str
    """The script's SHA-256."""
    seed: str
    players: tuple[str, ...]
    """Those who began the match."""
    steps: list[Step] = []
    """The first step has no answers: it is what the game did before it first stopped."""
    version: int = 1
    """A new log is given `LOG_VERSION`. Those that were stored without a version are of the first."""
    options: dict[str, Option] = {}

    @property
    def seated(self) -> tuple[str, ...]:
        """The players since the last reseat."""
        return next((step.players for step in reversed(self.steps) if step.players), self.players)

    @property
    def everyone(self) -> tuple[str, ...]:
        """All who have played, including those who have left, in the order of their first arrival."""
        reseated = (player for step in self.steps for player in step.players or ())
        return tuple(dict.fromkeys([*self.players, *reseated]))


def digest(progress: Progress) -> str:
    """A short hash of all that decides the play, which leaves out styles, pauses and the wording of an error.

    What is hashed is a stored format. It is spelled out below, so that a new field in a struct cannot change
    it, and whatever was added after the first version appears only where it is used.
    """
    canonical = msgspec.json.encode(None if progress.error else _canonical_progress(progress))
    return hashlib.sha256(_ADDRESS.sub(b">", canonical)).hexdigest()[:16]


def _canonical_progress(progress: Progress) -> list[object]:
    outputs = [_canonical_output(output) for output in progress.output if not isinstance(output, Pause)]
    played: list[object] = [
        outputs,
        [_canonical_question(each) for each in progress.questions],
        progress.winners,
    ]
    request = progress.request
    terms = _in_use(
        seconds=progress.seconds,
        secret=progress.secret,
        race=progress.race,
        reseat=isinstance(request, ReseatRequest),
        wait=[request.label, request.seconds] if isinstance(request, WaitRequest) else None,
        runners_up=progress.runners_up,
    )
    return [*played, terms] if terms else played


def _canonical_output(
    output: SayOutput | ShowOutput | ScoreOutput | ChatGroups | Record,
) -> dict[str, object]:
    match output:
        case SayOutput():
            return {"type": "say", "text": output.text, "to": output.to}
        case ShowOutput():
            parts = [_canonical_part(part) for part in output.parts or ()]
            added = _in_use(name=output.name, rows=output.rows, columns=output.columns, parts=parts)
            return {"type": "show", "view": output.view, "caption": output.caption, "to": output.to, **added}
        case ScoreOutput():
            return {"type": "score", "points": output.points}
        case ChatGroups():
            return {"type": "chat", "groups": output.groups, **_in_use(closed=output.closed)}
        case Record():
            return {"type": "record", "player": output.player, "fields": output.fields}


def _canonical_part(part: Part) -> list[object]:
    match part:
        case HeadingPart():
            return ["heading", part.text]
        case TextPart():
            return ["text", part.text]
        case ItemsPart():
            drawings = [item.drawing and _canonical_part(item.drawing) for item in part.items]
            return ["items", [(item.text, item.note, item.marked) for item in part.items], drawings]
        case RowsPart():
            return ["rows", part.rows, part.header]
        case BarsPart():
            return ["bars", [(bar.text, bar.value, bar.note, bar.marked) for bar in part.bars]]
        case CardsPart():
            return ["cards", part.cards]
        case Picture():
            return ["drawing", [(stroke.color, stroke.width, stroke.points) for stroke in part.strokes]]


def _canonical_question(asked: Question) -> dict[str, object]:
    drawings = {label: _canonical_part(picture) for label, picture in asked.drawings.items()}
    return {
        "player": asked.player,
        "prompt": asked.prompt,
        "choices": asked.choices,
        "cells": asked.cells,
        **_in_use(many=asked.many, moves=asked.moves, draw=asked.draw, drawings=drawings),
    }


def _in_use(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}
