"""A stream of chat and news, with a line to type into."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.events import Key
from textual.widgets import Input

from peer.errors import Failure
from peer.protocol.commands import AnyCommand
from peer.ui import slash, transcript
from peer.ui.screen.dialogs import Sheet
from peer.ui.screen.stream import Stream
from peer.ui.screen.widgets import do
from peer.ui.text import one_line
from peer.ui.view import View


class Entry(Input):
    """A line that empties once `obey` has taken it. One that is refused stays, to be mended."""

    def __init__(self, obey: Callable[[str], None]) -> None:
        super().__init__(placeholder="Type to chat", compact=True, select_on_focus=False)
        self._obey = obey
        self.cursor_blink = False  # It holds the focus for hours, and blinking is most of an idle app's work.

    def key_enter(self, key: Key) -> None:
        # Input's own binding runs later, when the start of a quickly typed next line may be in already.
        key.stop()
        try:
            self._obey(self.value.strip())
        except Failure as failure:
            self.notify(one_line(failure.message), severity="error", markup=False)
        else:
            self.post_message(self.Submitted(self, self.value))
            self.clear()


class ChatPanel(Vertical):
    """`meaning` turns a plain line into a command. The slash commands work here too."""

    def __init__(self, heading: str, view: View, meaning: Callable[[str], AnyCommand]) -> None:
        super().__init__(classes="panel")
        self.border_title = heading
        self.stream = Stream()
        self.entry = Entry(self._obey)
        self._view = view
        self._meaning = meaning

    def compose(self) -> ComposeResult:
        yield self.stream
        yield self.entry

    def on_input_submitted(self) -> None:
        self.stream.anchor()

    def _obey(self, line: str) -> None:
        if not line.startswith("/"):
            if line:
                do(self, self._meaning(line))
            return
        name, rest = slash.split(line)
        if name in slash.EXITS:
            self.app.exit()
        elif name in transcript.OWN_COMMANDS:
            self.app.push_screen(Sheet(f"/{name}", transcript.listing(name, self._view)))
        elif (typed := slash.find(name, transcript.OWN_COMMANDS)).secrets:
            raise Failure("bad_command", "Passwords go in a form: press your name at the top of the lobby.")
        else:
            do(self, typed.build(typed.read(rest)))
