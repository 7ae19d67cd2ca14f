"""A match as data: what a game puts out, what players answer, and the log that rebuilds it."""

from msgspec import Struct

Cell = tuple[int, int]
Value = str | Cell
"""An accepted answer in its one spelling: a choice's label, a cell, or typed text."""
Option = bool | int | float | str
"""The value of one of a game's `OPTIONS`."""
Points = dict[str, int | float]


class Span(Struct, frozen=True, omit_defaults=True):
    """How one stretch of a text looks. `start` and `end` count code points, as a slice does."""

    start: int
    end: int
    color: str | None = None
    """`black`, `red`, `green`, `yellow`, `blue`, `magenta`, `cyan`, `white`, `gray` or `#rrggbb`."""
    background: str | None = None
    bold: bool = False


Styles = dict[str, tuple[Span, ...]]
"""By the text that they are for: `text`, `caption`, `prompt`, `choices/INDEX` or `grid/ROW/COLUMN`."""


class Say(Struct, frozen=True, tag="say"):
    text: str
    to: tuple[str, ...] | None = None
    """The players who may see it, or None for everyone, watchers included."""


class Show(Struct, frozen=True, tag="show"):
    view: str | tuple[tuple[str, ...], ...]
    caption: str = ""
    to: tuple[str, ...] | None = None


class Question(Struct, frozen=True):
    player: str
    prompt: str
    choices: tuple[str, ...] | None = None
    cells: tuple[Cell, ...] | None = None


class Progress(Struct, frozen=True):
    """All that a game did before it next needed answers. With no questions, the match is over."""

    output: tuple[Say | Show, ...] = ()
    questions: tuple[Question, ...] = ()
    winners: tuple[str, ...] = ()
    error: str | None = None
    """Why the script failed, with its file and line where there is one."""
    digest: str = ""


class Accepted(Struct, frozen=True):
    value: Value
    progress: Progress | None
    """None while other players have yet to answer the same `ask_all`."""


class Refused(Struct, frozen=True):
    message: str


class Step(Struct, frozen=True, array_like=True):
    """The answers to one round of questions, and the digest of the progress that they led to."""

    answers: dict[str, Value]
    digest: str


class Log(Struct):
    """A whole match. A fresh sandbox on any machine rebuilds it from this and the script."""

    script: str
    """The script's SHA-256."""
    seed: str
    players: tuple[str, ...]
    steps: list[Step] = []
    """The first step has no answers: it is what the game did before its first question."""
