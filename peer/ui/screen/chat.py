"""A log of chat and news, and the panel that adds a line to type into."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.events import Key
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import Input

from peer.errors import Failure
from peer.protocol import events
from peer.protocol.commands import AnyCommand
from peer.ui import slash, transcript, wording
from peer.ui.screen.colors import ACCENT, ERROR, MUTED, PRIVATE, name_style, rich_text, segments, wrapped
from peer.ui.screen.dialogs import TextDialog
from peer.ui.screen.widgets import Label, perform, plain
from peer.ui.text import TextRun, clipped, one_line
from peer.ui.view import View
from peer.ui.wording import LogLine

MAX_LINES = 500
MAX_CHARACTERS = 10_000

_TONES = {"notice": MUTED, "result": f"bold {ACCENT}", "error": ERROR}


class MessageLog(ScrollView, can_focus=False):
    """It follows the newest line unless it was scrolled back. Each line is wrapped once for each width."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines: deque[LogLine] = deque(maxlen=MAX_LINES)
        self._wrapped: dict[LogLine, list[Strip]] = {}
        self._strips: list[Strip] = []
        self._width = 0
        self._stale = False

    def add(self, lines: Iterable[LogLine]) -> None:
        for line in lines:
            shortened = clipped(line.runs, 0, MAX_CHARACTERS)
            self.lines.append(line._replace(text=line.text[:MAX_CHARACTERS], runs=shortened))
            self._stale = True

    def drop(self, unwanted: Callable[[LogLine], bool]) -> None:
        self.lines = deque((line for line in self.lines if not unwanted(line)), MAX_LINES)
        self._stale = True

    def clear(self) -> None:
        self.lines.clear()
        self._stale = True

    def on_mount(self) -> None:
        self.anchor()

    def on_resize(self) -> None:
        self.draw()

    def draw(self) -> None:
        if (width := self.scrollable_content_region.width) != self._width:
            self._width, self._wrapped, self._stale = width, {}, True
        if self._stale and width > 0:
            self._stale = False
            self._wrapped = {line: self._wrapped.get(line) or self._wrap(line) for line in self.lines}
            self._strips = [strip for line in self.lines for strip in self._wrapped[line]]
            self.virtual_size = Size(width, len(self._strips))
            self.refresh()

    def render_line(self, y: int) -> Strip:
        index = y + max(0, self.scroll_offset.y) - max(0, self.size.height - len(self._strips))
        strip = self._strips[index] if 0 <= index < len(self._strips) else Strip.blank(0)
        return strip.apply_style(self.rich_style).crop_extend(0, self.size.width, self.rich_style)

    def _wrap(self, line: LogLine) -> list[Strip]:
        text = Text.assemble(("(private) " if line.private else "", f"italic {PRIVATE}"))
        if line.speaker:
            text.append(line.speaker, name_style(line.speaker)).append(": ")
        text.append(rich_text(line.runs or [TextRun(line.text)], _TONES.get(line.tone, "")))
        return [Strip(segments(row)) for row in wrapped(text, self._width)]


class ChatInput(Input):
    """It empties once `submit` has taken the line. A refused line stays, so that it can be corrected."""

    def __init__(self, submit: Callable[[str], None]) -> None:
        super().__init__(placeholder="Type to chat", compact=True, select_on_focus=False)
        self._submit = submit
        self.cursor_blink = False  # It holds the focus for hours, and blinking is most of an idle app's work.
        self.shown_audience: events.Audience | None = None
        """This is the audience that the screen names now."""
        self.audience: events.Audience | None = None
        """This is the one that it named when the line was begun."""

    def give_back(self, text: str) -> None:
        """Return a refused line, selected, so that whatever is typed next cannot carry it along unseen."""
        self.value = one_line(text)
        self.select_all()

    def watch_value(self, before: str, value: str) -> None:
        if not (before and value):
            self.audience = self.shown_audience

    def key_enter(self, key: Key) -> None:
        # Input's own binding runs later, when the start of a quickly typed next line may be in already.
        key.stop()
        try:
            self._submit(self.value.strip())
        except Failure as failure:
            self.notify(one_line(failure.message), severity="error", markup=False)
        else:
            self.post_message(self.Submitted(self, self.value))
            self.clear()


class ChatPanel(Vertical):
    """`to_command` turns a plain line into a command, and `send` takes it. Slash commands work here too."""

    def __init__(
        self,
        heading: str,
        view: View,
        to_command: Callable[[str], AnyCommand],
        send: Callable[[AnyCommand], None] | None = None,
    ) -> None:
        super().__init__(classes="panel")
        self.border_title = heading
        self.messages = MessageLog()
        self.entry = ChatInput(self._submit)
        self._hearers = Label(id="hearers")
        self._view = view
        self._to_command = to_command
        self._send = send or partial(perform, self)

    def compose(self) -> ComposeResult:
        yield self.messages
        yield self._hearers
        yield self.entry

    def set_audience(self, audience: events.Audience) -> None:
        limited = audience.closed or audience.private
        self.entry.shown_audience = audience
        self.entry.placeholder = "/help" if audience.closed else "Type to chat"
        self.border_title = "Chat" if limited else "Chat with everyone"
        self._hearers.set_content(plain(wording.hearers(audience), PRIVATE) if limited else Content())

    def on_input_submitted(self) -> None:
        self.messages.anchor()

    def _submit(self, line: str) -> None:
        if not line.startswith("/"):
            if line:
                self._send(self._to_command(line))
            return
        name, rest = slash.split(line)
        if name in slash.EXITS:
            self.app.exit()
        elif name in slash.FRONT_END_COMMANDS:
            self.app.push_screen(TextDialog(f"/{name}", transcript.command_output(name, self._view)))
        elif (typed := slash.find(name, slash.FRONT_END_COMMANDS)).secrets:
            raise Failure("bad_command", "Passwords go in a form: press your name at the top of the lobby.")
        else:
            self._send(typed.build(typed.read(rest, self._view.room.members if self._view.room else ())))
