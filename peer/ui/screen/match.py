"""A match: whose turn it is, the board, the game's messages, the question, and the result."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, ItemGrid, Vertical, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.events import DescendantFocus
from textual.message import Message
from textual.widgets import Input

from peer.errors import Failure
from peer.protocol import commands, events
from peer.ui import slash, wording
from peer.ui.screen.board import Board
from peer.ui.screen.message_log import MessageLog
from peer.ui.screen.widgets import Action, Label, Row, Rows, perform, plain, set_visible
from peer.ui.text import safe
from peer.ui.view import RoomView

MAX_BUTTONS = 24
MAX_LARGE_BUTTONS = 4
MAX_SPACED_BUTTONS = 12
MAX_LISTED = 200
MAX_BUTTON_WIDTH = 44


class Reply(VerticalGroup):
    """The way to answer one question: buttons, or a line to type, with a list of many choices."""

    class Ready(Message):
        pass

    def __init__(self, ask: events.Ask) -> None:
        super().__init__()
        self.ask = ask
        self._listed = Rows(self._answer, empty="No choice reads like that.")

    def compose(self) -> ComposeResult:
        choices = self.ask.choices or ()
        if 0 < len(choices) <= MAX_BUTTONS:
            size = "" if len(choices) <= MAX_LARGE_BUTTONS else "small"
            buttons = [
                Action(choice, commands.Answer(choice, self.ask.id), classes=size) for choice in choices
            ]
            width = min(max(plain(choice).cell_length for choice in choices) + 4, MAX_BUTTON_WIDTH)
            grid = ItemGrid(*buttons, min_column_width=width, stretch_height=False)
            yield grid.set_class(MAX_LARGE_BUTTONS < len(choices) <= MAX_SPACED_BUTTONS, "spaced")
            return
        yield Input(placeholder=wording.span(choices) or "Type your answer", id="answer")
        if choices:
            yield self._listed

    def on_mount(self) -> None:
        self._narrow("")
        self.post_message(self.Ready())

    def on_input_changed(self, changed: Input.Changed) -> None:
        self._narrow(changed.value.strip().casefold())

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if text := submitted.value.strip():
            self._answer(text)

    def _narrow(self, wanted: str) -> None:
        if self._listed.is_attached:
            found = [choice for choice in self.ask.choices or () if wanted in choice.casefold()]
            self._listed.put([Row(choice, plain(choice)) for choice in found[:MAX_LISTED]])

    def _answer(self, text: str) -> None:
        try:
            perform(self, slash.SLASHES["answer"].build({"value": text, "id": self.ask.id}))
        except Failure as failure:
            self.notify(failure.message, severity="error", markup=False)


class Tray(VerticalGroup):
    """What lies under the board. It never shrinks in a match, so that no cell moves from under the mouse."""

    def on_resize(self) -> None:
        if self.parent and self.parent.has_class("gridded"):
            self.styles.min_height = self.size.height


class MatchPane(Vertical, can_focus=True):
    """It can hold the focus itself, so that one Enter too many between questions presses nothing."""

    def __init__(self, put_away: Callable[[], None]) -> None:
        super().__init__()
        self.board = Board()
        self.story = MessageLog(id="story")
        self.refusal = Label(id="refusal")
        self._put_away = put_away
        self._banner = Label(id="banner")
        self._picture = Label()
        self._caption = Label(id="caption")
        self._prompt = Label(id="prompt")
        self._reply: Reply | None = None
        self._tray = Tray()

    def compose(self) -> ComposeResult:
        yield self._banner
        yield self.story
        yield self.board
        yield VerticalScroll(self._picture, id="picture", can_focus=False)
        yield self._caption
        with self._tray:
            yield self._prompt
            yield self.refusal
            with HorizontalGroup(id="after", classes="buttons"):
                yield Action("Play again", commands.Start(), id="again", classes="small main")
                yield Action("Back to the room", self._put_away, id="back", classes="small")

    def clear(self) -> None:
        self.story.clear()
        self.refusal.put(Content())
        self.board.put(None, None)
        self._tray.styles.min_height = 1

    def draw(self, room: RoomView) -> None:
        show, ask = room.board, room.ask
        gridded = bool(show and show.grid)
        self.set_class(gridded, "gridded")
        self.board.put(show, ask)
        self._picture.put(Content(safe(show.text or "") if show else ""))
        self._caption.put(Content(safe(show.caption) if show else ""))
        self.story.display = bool(self.story.lines) or not gridded
        self.story.draw()
        self._banner.put(Content(_headline(room)))
        if self._banner.classes != {mood := _mood(room)}:
            self._banner.set_classes(mood)
        self._prompt.put(Content(safe(ask.prompt) if ask else ""))
        self._offer(ask if ask and not (ask.cells and gridded) else None)
        set_visible(self, picture=self._picture.display, after=bool(room.result))
        set_visible(self, again=room.hosting, back=not room.local)

    def on_descendant_focus(self, focus: DescendantFocus) -> None:
        if isinstance(focus.widget, Action) and isinstance(focus.widget.handler, commands.Answer):
            self.board.point_out(focus.widget.handler.value)

    def take_focus(self, room: RoomView) -> None:
        """Put the keyboard on whatever comes next."""
        if self._reply:
            controls = self._reply.query("Action, Input")
        else:
            controls = self.query(("#again" if room.hosting else "#back") if room.result else "Board")
        self.screen.set_focus(next((each for each in controls if each.display), self))

    def _offer(self, ask: events.Ask | None) -> None:
        if self._reply and self._reply.ask is ask:
            return
        if self._reply:
            if self._reply.has_focus_within:
                self.screen.set_focus(self)
            self._reply.remove()
        self._reply = Reply(ask) if ask else None
        if self._reply:
            self._tray.mount(self._reply)


def _headline(room: RoomView) -> str:
    if room.result:
        return wording.outcome(room.result, room)
    if room.ask:
        return f"{wording.listed([room.ask.player])}, your turn" if room.local else "Your turn"
    others = [name for name in room.state.waiting_for if name != room.you] if room.state else []
    return f"Waiting for {wording.listed(others)}" if others else "Playing"


def _mood(room: RoomView) -> str:
    if room.result is None:
        return "asked" if room.ask else "idle"
    if room.result.reason == "error":
        return "failed"
    return "won" if room.you in room.result.winners else "ended"
