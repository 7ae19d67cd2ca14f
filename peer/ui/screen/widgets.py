"""The small parts that every page is built from.

Textual reads markup in a plain `str`. Anything that is not our own literal goes to it as `Content`.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Button, OptionList, Static

from peer.room.commands import AnyCommand, Command
from peer.ui.text import one_line
from peer.ui.wording import Line

MAX_STREAM_LINES = 200
MAX_STREAM_CHARACTERS = 30_000

MUTED = "#9098b3"
PALETTE = ("#ff8a80", "#7cc7ff", "#a5e07e", "#ffd166", "#d0a3ff", "#ffab70", "#66e0d0", "#ff9ed6")
_TONES = {"chat": "", "game": "", "notice": MUTED, "result": "bold $accent", "error": "$text-error"}

Deed = AnyCommand | Callable[[], object]
"""What pressing something does: a command to send, or a function to call."""


@dataclass
class Send(Message):
    command: AnyCommand


def do(widget: Widget, deed: Deed) -> None:
    if isinstance(deed, Command):
        widget.app.post_message(Send(deed))
    else:
        deed()


def plain(text: str, style: str = "") -> Content:
    return Content.styled(one_line(text), style) if style else Content(one_line(text))


def person(name: str) -> Content:
    """A name, in the colour that it has on every screen."""
    return plain(name, f"bold {PALETTE[sum(map(ord, one_line(name))) % len(PALETTE)]}")


class Text(Static):
    """Text that takes no room while it is empty."""

    def on_mount(self) -> None:
        self.display = bool(self.content)

    def put(self, content: Content) -> None:
        self.display = bool(content)
        if not (isinstance(self.content, Content) and content.is_same(self.content)):
            self.update(content)


class Action(Button):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,up", "app.focus_previous", show=False),
        Binding("right,down", "app.focus_next", show=False),
    ]

    def __init__(self, label: str, deed: Deed, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(plain(label if label.strip() else "(blank)"), id=id, classes=classes, flat=True)
        self.deed = deed

    def on_button_pressed(self, pressed: Button.Pressed) -> None:
        pressed.stop()
        do(self, self.deed)


class Row(NamedTuple):
    key: str
    content: Content


class Rows(OptionList, can_focus=False):
    """A list that keeps its place as its rows change, and calls `chosen` with a row's key."""

    def __init__(self, chosen: Callable[[str], object], empty: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self._chosen = chosen
        self.empty = empty
        self._rows: Sequence[Row] | None = None

    @property
    def key(self) -> str | None:
        return self._rows[self.highlighted].key if self._rows and self.highlighted is not None else None

    def put(self, rows: Sequence[Row]) -> None:
        if rows and rows == self._rows:
            return
        kept, self._rows = self.key, rows
        self.set_options([row.content for row in rows] or [plain(self.empty, MUTED)])
        self.set_class(not rows, "empty")
        self.can_focus = bool(rows)
        if rows:
            self.highlighted = next((index for index, row in enumerate(rows) if row.key == kept), 0)

    def on_option_list_option_selected(self) -> None:
        if (key := self.key) is not None:
            self._chosen(key)


class Stream(VerticalScroll, can_focus=False):
    """The latest lines of chat or news. It follows the newest, unless it was scrolled back."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines: deque[Line] = deque(maxlen=MAX_STREAM_LINES)
        self._text = Text()
        self._stale = False

    def compose(self) -> ComposeResult:
        yield self._text

    def on_mount(self) -> None:
        self.anchor()

    def add(self, lines: Iterable[Line]) -> None:
        for line in lines:
            self.lines.append(line._replace(text=line.text[:MAX_STREAM_CHARACTERS]))
            self._stale = True

    def clear(self) -> None:
        self.lines.clear()
        self._stale = True

    def draw(self) -> None:
        if self._stale:
            self._stale = False
            while sum(len(line.text) for line in self.lines) > MAX_STREAM_CHARACTERS:
                self.lines.popleft()
            self._text.put(Content("\n").join(map(_styled, self.lines)))


def _styled(line: Line) -> Content:
    text = Content.styled(line.text, _TONES[line.tone])
    return Content.assemble(person(line.speaker), ": ", text) if line.speaker else text
