"""A stream of chat and news, with a line to type into."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.events import Key
from textual.widgets import Input

from peer.errors import Failure
from peer.protocol.commands import AnyCommand
from peer.ui import listings, slash
from peer.ui.screen.dialogs import TextDialog
from peer.ui.screen.message_log import MessageLog
from peer.ui.screen.widgets import perform
from peer.ui.text import one_line
from peer.ui.view import View


class ChatInput(Input):
    """It empties once `submit` has taken the line. A refused line stays, so that it can be corrected."""

    def __init__(self, submit: Callable[[str], None]) -> None:
        super().__init__(placeholder="Type to chat", compact=True, select_on_focus=False)
        self._submit = submit
        self.cursor_blink = False  # It holds the focus for hours, and blinking is most of an idle app's work.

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
    """`to_command` turns a plain line into a command. The slash commands work here too."""

    def __init__(self, heading: str, view: View, to_command: Callable[[str], AnyCommand]) -> None:
        super().__init__(classes="panel")
        self.border_title = heading
        self.messages = MessageLog()
        self.entry = ChatInput(self._submit)
        self._view = view
        self._to_command = to_command

    def compose(self) -> ComposeResult:
        yield self.messages
        yield self.entry

    def on_input_submitted(self) -> None:
        self.messages.anchor()

    def _submit(self, line: str) -> None:
        if not line.startswith("/"):
            if line:
                perform(self, self._to_command(line))
            return
        name, rest = slash.split(line)
        if name in slash.EXITS:
            self.app.exit()
        elif name in slash.OWN_COMMANDS:
            self.app.push_screen(TextDialog(f"/{name}", listings.listing(name, self._view)))
        elif (typed := slash.find(name, slash.OWN_COMMANDS)).secrets:
            raise Failure("bad_command", "Passwords go in a form: press your name at the top of the lobby.")
        else:
            perform(self, typed.build(typed.read(rest)))
