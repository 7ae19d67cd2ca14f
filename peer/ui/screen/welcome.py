"""The first page of the first run: it asks for a name."""

from textual.app import ComposeResult
from textual.containers import Center, Vertical
from textual.widgets import Input, Static

from peer.protocol.commands import SetName
from peer.ui.screen.lettering import Headline
from peer.ui.screen.widgets import Action, perform
from peer.ui.text import one_line
from peer.ui.view import View


class WelcomePage(Vertical):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self._entry = Input()
        self._entry.border_title = "What should your friends call you?"

    def compose(self) -> ComposeResult:
        yield Headline("PEERLOBBY")
        yield Static("Play with friends by a short code. No account needed.", classes="tagline")
        yield Center(self._entry)
        yield Center(Action("Continue", self.on_input_submitted, id="continue", classes="main"))

    def enter(self) -> None:
        if self._view.profile:
            self._entry.value = one_line(self._view.profile.name)
        self._entry.focus()

    def hint(self) -> str:
        return "Enter continue"

    def draw(self) -> None:
        """Nothing here follows the view."""

    def on_input_submitted(self) -> None:
        perform(self, SetName(self._entry.value.strip()))
