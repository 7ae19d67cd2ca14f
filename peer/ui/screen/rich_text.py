"""A game's coloured text as Rich's, for the widgets that draw their own lines."""

from collections.abc import Iterable

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from peer.ui.screen import palette
from peer.ui.text import Piece

_CONSOLE = Console()


def rich_text(styled: Iterable[Piece], style: Style | str = "") -> Text:
    parts = ((piece.text, palette.game_style(piece.color, piece.background, piece.bold)) for piece in styled)
    return Text.assemble(*parts, style=style, end="")


def segments(text: Text) -> list[Segment]:
    return list(Segment.apply_style(text.render(_CONSOLE), _CONSOLE.get_style(text.style or "none")))


def wrapped(text: Text, width: int) -> list[Text]:
    return list(text.wrap(_CONSOLE, max(width, 1)))
