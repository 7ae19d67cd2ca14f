"""The small parts that every page is built from.

Textual reads markup in a plain `str`. Anything that is not our own literal goes to it as `Content`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Button, OptionList, Static

from peer.protocol.commands import AnyCommand, Command
from peer.ui.screen.palette import name_style
from peer.ui.text import one_line

Handler = AnyCommand | Callable[[], object]
"""What pressing something does: a command to send, or a function to call."""


@dataclass
class Send(Message):
    command: AnyCommand


def perform(widget: Widget, handler: Handler) -> None:
    if isinstance(handler, Command):
        widget.app.post_message(Send(handler))
    else:
        handler()


def set_visible(parent: Widget, **shown: bool) -> None:
    """Show or hide descendants, by their ids."""
    for id, display in shown.items():
        parent.query_one(f"#{id}").display = display


def plain(text: str, style: str = "") -> Content:
    return Content.styled(one_line(text), style) if style else Content(one_line(text))


def person(name: str) -> Content:
    return plain(name, name_style(one_line(name)))


class Label(Static):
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

    def __init__(
        self, label: str, handler: Handler, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(plain(label if label.strip() else "(blank)"), id=id, classes=classes, flat=True)
        self.handler = handler

    def on_button_pressed(self, pressed: Button.Pressed) -> None:
        pressed.stop()
        perform(self, self.handler)


class Row(NamedTuple):
    key: str
    content: Content


class Rows(OptionList, can_focus=False):
    """A list that keeps its place as its rows change, and calls `chosen` with a row's key."""

    def __init__(self, chosen: Callable[[str], object], empty: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self._chosen = chosen
        self.empty = empty
        self._rows: Sequence[Row] = ()

    @property
    def key(self) -> str | None:
        return self._rows[self.highlighted].key if self._rows and self.highlighted is not None else None

    def put(self, rows: Sequence[Row]) -> None:
        contents = [row.content for row in rows] or [plain(self.empty, "$muted")]
        kept, self._rows = self.key, rows
        if contents == [option.prompt for option in self.options]:
            return
        self.set_options(contents)
        self.set_class(not rows, "empty")
        self.can_focus = bool(rows)
        if rows:
            self.highlighted = next((index for index, row in enumerate(rows) if row.key == kept), 0)

    def on_option_list_option_selected(self) -> None:
        if (key := self.key) is not None:
            self._chosen(key)
