"""The latest lines of chat or news, newest at the bottom."""

from collections import deque
from collections.abc import Iterable

from rich.text import Text
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from peer.ui.screen.palette import ACCENT, ERROR, MUTED, PRIVATE, name_style
from peer.ui.screen.rich_text import rich_text, segments, wrapped
from peer.ui.text import Piece, clipped
from peer.ui.wording import Line

MAX_LINES = 500
MAX_CHARACTERS = 10_000

_TONES = {"notice": MUTED, "result": f"bold {ACCENT}", "error": ERROR}


class MessageLog(ScrollView, can_focus=False):
    """It follows the newest line unless it was scrolled back. Each line is wrapped once for each width."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines: deque[Line] = deque(maxlen=MAX_LINES)
        self._wrapped: dict[Line, list[Strip]] = {}
        self._strips: list[Strip] = []
        self._width = 0
        self._stale = False

    def add(self, lines: Iterable[Line]) -> None:
        for line in lines:
            shortened = clipped(line.pieces, 0, MAX_CHARACTERS)
            self.lines.append(line._replace(text=line.text[:MAX_CHARACTERS], pieces=shortened))
            self._stale = True

    def drop_private(self) -> None:
        self.lines = deque((line for line in self.lines if not line.private), MAX_LINES)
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

    def _wrap(self, line: Line) -> list[Strip]:
        text = Text.assemble(("(private) " * line.private, f"italic {PRIVATE}"))
        if line.speaker:
            text.append(line.speaker, name_style(line.speaker)).append(": ")
        text.append(rich_text(line.pieces or [Piece(line.text)], _TONES.get(line.tone, "")))
        return [Strip(segments(row)) for row in wrapped(text, self._width)]
