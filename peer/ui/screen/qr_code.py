"""The link that a phone opens, as a QR code."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import Size

from peer.ui import links, qr
from peer.ui.screen.widgets import Label
from peer.ui.view import RoomView

# Not the theme's colours, because some scanners read only dark on light.
_DARK_ON_LIGHT = "#000000 on #ffffff"


class QrPanel(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._code = Label(id="modules")
        self._hint = Label(id="scan")

    def compose(self) -> ComposeResult:
        yield self._code
        yield self._hint

    def draw(self, room: RoomView, space: Size) -> int:
        """Gives the width that it takes: none if there is no link, or if a whole code does not fit."""
        link = links.browser_link(room)
        rows = qr.half_blocks(link) if link else ()
        if not rows or len(rows) > space.height or len(rows[0]) > space.width:
            return 0
        self._code.put(Content.styled("\n".join(rows), _DARK_ON_LIGHT))
        hint = "Scan with a phone" + " on this Wi-Fi" * (link == room.lan_link)
        self._hint.put(Content(hint if len(rows) < space.height else ""))
        self.styles.width = (width := len(rows[0]) + 1)
        return width
