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
    styles: Styles = {}


class Show(Struct, frozen=True, tag="show"):
    view: str | tuple[tuple[str, ...], ...]
    caption: str = ""
    to: tuple[str, ...] | None = None
    name: str | None = None
    """A viewer has one board for each name. Questions' cells are on the unnamed one."""
    rows: tuple[str, ...] | None = None
    columns: tuple[str, ...] | None = None
    """A label for each of a grid's columns, as `rows` has for its rows."""
    styles: Styles = {}


class Score(Struct, frozen=True, tag="score"):
    """Replaces the scoreboard."""

    points: Points


class ChatGroups(Struct, frozen=True, tag="chat"):
    """Chat reaches only the sender's group. All who are in none are one more, so with none it is open."""

    groups: tuple[tuple[str, ...], ...]


class Pause(Struct, frozen=True, tag="pause"):
    """What follows is held back for this long."""

    seconds: float


Output = Say | Show | Score | ChatGroups | Pause


class Question(Struct, frozen=True):
    player: str
    prompt: str
    choices: tuple[str, ...] | None = None
    cells: tuple[Cell, ...] | None = None
    styles: Styles = {}


class Progress(Struct, frozen=True):
    """All that a game did before it next needed answers. With no questions, the match is over."""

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
    """Likely slips in the script. Only a sandbox that was asked for them gives any."""


class Accepted(Struct, frozen=True):
    value: Value | None
    """None when the player got the question's default. In a race, that leaves it to the others."""
    progress: Progress | None
    """None while the round waits for other players."""


class Refused(Struct, frozen=True):
    message: str


class Step(Struct, frozen=True, array_like=True):
    """The answers to one round of questions, and the digest of the progress that they led to."""

    answers: dict[str, Value | None]
    """None for a player who got the default. A race has the winner's answer alone, or None for everyone."""
    digest: str
    elapsed: dict[str, float] = {}
    """The seconds that each answer took, in a round with a clock. Peerlobby 1.0 reads past this field."""


class Log(Struct):
    """A whole match. A fresh sandbox on any machine rebuilds it from this and the script."""

    script: str
    """The script's SHA-256."""
    seed: str
    players: tuple[str, ...]
    steps: list[Step] = []
    """The first step has no answers: it is what the game did before its first question."""
    version: int = 1
    """Which meaning the script's calls have: see `games.versions`."""
    options: dict[str, Option] = {}
