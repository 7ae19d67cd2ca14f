"""The small parts that every page is built from.

Textual reads markup in a plain `str`. Anything that is not our own literal goes to it as `Content`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.dom import DOMNode
from textual.events import Resize
from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Input, OptionList, Static

from games.match import Span
from peer.protocol.commands import AnyCommand, Command
from peer.protocol.events import Error
from peer.ui.screen.colors import game_style, name_style
from peer.ui.text import one_line, text_runs

Handler = AnyCommand | Callable[[], object]
"""A handler is what pressing something does: a command to send, or a function to call."""


@dataclass
class CommandRequest(Message):
    command: AnyCommand
    on_done: Callable[[Error | None], None] | None = None
    """It is called once the command is carried out or refused, when the view has all that it caused."""


class Redraw(Message):
    """Something has changed that no event tells of."""


class IgnoresStaleResizes:
    """Every screen mixes this in, so that it is laid out for the terminal's present size alone.

    Textual answers each change of size with another `Resize`, so two different sizes in a screen's queue
    alternate for ever and starve the event loop. Two arrive when a terminal reports no size, because Textual
    and Rich then assume different ones, and may when a window is dragged.
    """

    def on_resize(self, resize: Resize) -> None:
        assert isinstance(self, Screen)
        if resize.size != self.app.size:
            resize.prevent_default()


def perform(node: DOMNode, handler: Handler) -> None:
    if isinstance(handler, Command):
        node.app.post_message(CommandRequest(handler))
    else:
        handler()


def set_visible(parent: Widget, **shown: bool) -> None:
    """Show or hide descendants by their ids, with underscores for hyphens."""
    for id, display in shown.items():
        parent.query_one(f"#{id.replace('_', '-')}").display = display


def plain(text: str, style: str = "") -> Content:
    return Content.styled(one_line(text), style) if style else Content(one_line(text))


def styled(text: str, spans: Sequence[Span] | None, *, single_line: bool = False) -> Content:
    """Return a game's text in its colours."""
    parts = text_runs(text, spans, single_line=single_line)
    return Content.assemble(
        *((part.text, game_style(part.color, part.background, part.bold)) for part in parts)
    )


def dropped_path(text: str) -> str:
    """Terminals quote a file that is dropped on them."""
    return text.strip().strip("\"'")


def person(name: str) -> Content:
    return plain(name, name_style(one_line(name)))


class Label(Static):
    """Shows text, and takes no room while that is empty."""

    def on_mount(self) -> None:
        self.display = bool(self.content)

    def set_content(self, content: Content) -> None:
        self.display = bool(content)
        if not _same(content, self.content):
            self.update(content)


class ActionButton(Button):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,up", "app.focus_previous", show=False),
        Binding("right,down", "app.focus_next", show=False),
    ]

    def __init__(
        self, label: str, handler: Handler, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(plain(label if label.strip() else "(blank)"), id=id, classes=classes, flat=True)
        self.handler = handler

    def rename(self, label: str) -> None:
        """Textual keeps a button's old width unless it is told otherwise."""
        if (content := plain(label)) != self.label:
            self.label = content
            self.refresh(layout=True)

    def on_button_pressed(self, pressed: Button.Pressed) -> None:
        pressed.stop()
        perform(self, self.handler)


class Toggle(Checkbox):
    BUTTON_INNER = "✓"

    def __init__(self, label: str = "", value: bool = False) -> None:
        super().__init__(label, value, compact=True)


class ListRow(NamedTuple):
    key: str
    content: Content


class KeyedList(OptionList, can_focus=False):
    """Keeps its place as its rows change, and calls `chosen` with the key of the row that is chosen."""

    def __init__(self, chosen: Callable[[str], object], empty: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self._chosen = chosen
        self.empty = empty
        self._rows: Sequence[ListRow] = ()

    @property
    def key(self) -> str | None:
        return self._rows[self.highlighted].key if self._rows and self.highlighted is not None else None

    def set_rows(self, rows: Sequence[ListRow]) -> None:
        contents = [row.content for row in rows] or [plain(self.empty, "$muted")]
        kept, self._rows = self.key, rows
        shown = [option.prompt for option in self.options]
        if len(contents) == len(shown) and all(map(_same, contents, shown)):
            return
        self.set_options(contents)
        self.set_class(not rows, "empty")
        self.can_focus = bool(rows)
        if rows:
            self.highlighted = next((index for index, row in enumerate(rows) if row.key == kept), 0)

    def on_option_list_option_selected(self) -> None:
        if (key := self.key) is not None:
            self._chosen(key)


class SearchInput(Input):
    """Narrows a list as one types, and moves that list's highlight with the arrows."""

    def __init__(self, rows: KeyedList, placeholder: str) -> None:
        super().__init__(placeholder=placeholder, id="search", select_on_focus=False)
        self._rows = rows

    def key_down(self) -> None:
        self._rows.action_cursor_down()

    def key_up(self) -> None:
        self._rows.action_cursor_up()


def _same(content: Content, other: object) -> bool:
    """Unlike `==`, this compares the styles too."""
    return isinstance(other, Content) and content.is_same(other)
