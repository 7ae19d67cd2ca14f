"""The host's shared ports: for a guest the addresses to give the game, and for the host who is using them."""

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.reactive import reactive

from peer.ui import wording
from peer.ui.screen.copy_button import CopyButton
from peer.ui.screen.widgets import Label, plain
from peer.ui.view import RoomView


class SharedPorts(VerticalGroup):
    rows: reactive[tuple[tuple[str, str], ...]] = reactive((), recompose=True)
    """Each address, with what it stands for."""
    note: reactive[str] = reactive("", recompose=True)

    def compose(self) -> ComposeResult:
        if self.note:
            yield _label(plain(self.note))
        for address, port in self.rows:
            lines = plain(address, "bold $accent"), plain(f"for the host's {port}", "$muted")
            yield HorizontalGroup(_label(Content("\n").join(lines)), CopyButton(address))

    def draw(self, room: RoomView) -> None:
        self.display = bool(room.shares)
        self.rows = () if room.hosting else tuple(wording.shared_ports(room.shares).items())
        self.note = wording.sharing(room) if room.hosting else "In your game, connect to:"


def _label(content: Content) -> Label:
    label = Label()
    label.put(content)
    return label
