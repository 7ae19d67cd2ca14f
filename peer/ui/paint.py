"""Styled text in the escape codes that standard output's terminal understands."""

from collections.abc import Callable, Iterable

from peer.ui import streams
from peer.ui.text import Piece

Paint = Callable[[Iterable[Piece]], str]


def terminal_paint() -> Paint | None:
    """None for a pipe, a terminal without colours, and a person who has set NO_COLOR."""
    if not streams.can_draw(streams.STDOUT):
        return None
    # These take 20 ms, and a pipe needs neither.
    from rich.console import COLOR_SYSTEMS, Console
    from rich.style import Style

    console = Console()
    if console.no_color or console.legacy_windows or not console.color_system:
        return None
    colors = COLOR_SYSTEMS[console.color_system]

    def painted(piece: Piece) -> str:
        style = Style(color=_named(piece.color), bgcolor=_named(piece.background), bold=piece.bold or None)
        # Line by line, so that a background never runs on into the next line's margin.
        return "\n".join(style.render(line, color_system=colors) for line in piece.text.split("\n"))

    return lambda pieces: "".join(map(painted, pieces))


def _named(color: str | None) -> str | None:
    return "bright_black" if color == "gray" else color
