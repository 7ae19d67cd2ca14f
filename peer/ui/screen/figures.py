"""How one board is drawn, line by line and at a given scale: as a grid, as text, or as parts."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.geometry import Offset, Region, Size, clamp

from games.match import Cell
from peer.protocol.events import Show
from peer.ui.grid import EMPTY, Grid, centred
from peer.ui.screen import colors, lettering, parts
from peer.ui.screen.colors import rich_text, segments, wrapped
from peer.ui.screen.parts import Density
from peer.ui.text import TextRun, text_runs

MAX_TEXT_CHARACTERS = 100_000

_RULE, _LABEL = Style(color=colors.RULE), Style(color=colors.MUTED)

MIN_PROSE_WIDTH = 40


class Highlight(Enum):
    """Marks a cell that can be played. Each is a translucent colour, which is laid over the game's own."""

    OPEN = Color.parse("#b4c4ff").with_alpha(0.14)
    POINTED = Color.parse(colors.PRIMARY).with_alpha(0.35)
    FOCUSED = Color.parse(colors.ACCENT).with_alpha(0.35)
    PICKED = Color.parse("#2fbf5b").with_alpha(0.5)
    FOCUSED_PICK = Color.parse("#9be04a").with_alpha(0.55)

    def over(self, background: str | None) -> str:
        # A faint tint that shows on the dark background would be lost on a painted square.
        tint: Color = self.value.with_alpha(self.value.a + (0.2 if background else 0))
        return (Color.parse(colors.fill_color(background or colors.BACKGROUND)) + tint).hex6


Highlights = Mapping[Cell, Highlight]


class Scale(NamedTuple):
    """A scale gives a cell's least size, the columns around its text, and whether lines are ruled."""

    width: int
    height: int
    padding: int
    ruled: bool
    density: Density
    """A board of parts has no cells, and is drawn by this."""


SMALLEST = Scale(2, 1, 1, False, Density(False, 1, 16))
SCALES = (
    Scale(16, 7, 2, True, Density(True, 5, 56)),
    Scale(9, 3, 2, True, Density(True, 5, 44)),
    Scale(7, 3, 2, True, Density(True, 3, 36)),
    Scale(7, 3, 2, False, Density(True, 3, 28)),
    Scale(5, 1, 2, True, Density(True, 3, 24)),
    Scale(3, 1, 2, True, Density(False, 3, 24)),
    Scale(3, 1, 0, True, Density(False, 3, 20)),
    Scale(3, 1, 2, False, Density(False, 1, 20)),
    SMALLEST,
)
"""The largest comes first."""


class GridFigure:
    def __init__(self, show: Show, previous: "Figure | None" = None) -> None:
        self.show, self.grid = show, Grid.of(show)
        self.shape = len(self.grid.rows), self.grid.columns
        cells = [(row, column) for row in range(self.shape[0]) for column in range(self.shape[1])]
        self._text_width: int = self.grid.cell_width
        painted = sum(bool(self.grid.background(cell)) for cell in cells)
        self._chequered: bool = self._text_width <= 3 and 0 < len(cells) <= 2 * painted + 1
        if isinstance(previous, GridFigure) and previous.shape == self.shape:
            # A cell must not move from under the mouse just because a wide word has gone.
            self._text_width = max(self._text_width, previous._text_width)
            self._chequered = previous._chequered
        self._colors_marks = not any(place.startswith("grid/") for place in show.styles)

    def suits(self, scale: Scale) -> bool:
        """Painted squares need no rules, and large cells without either would have no edges."""
        return not scale.ruled if self._chequered else scale.ruled or scale.height == 1

    def least_width(self, most: int) -> int:
        return self.size(SMALLEST, most).width

    def size(self, scale: Scale, width: int) -> Size:
        x, y = self.region_of(self.shape, scale).offset
        return Size(x, y) if self.grid.columns else Size(0, 0)

    def region_of(self, cell: Cell, scale: Scale) -> Region:
        (row, column), ruled = cell, scale.ruled
        width = max(scale.width, self._text_width + scale.padding)
        x = self.grid.margin + 1 + ruled + column * (width + ruled)
        return Region(x, 1 + ruled + row * (scale.height + ruled), width, scale.height)

    def cell_at(self, position: Offset, scale: Scale) -> Cell:
        first = self.region_of((0, 0), scale)
        x, y = position - first.offset
        return y // (first.height + scale.ruled), x // (first.width + scale.ruled)

    def line(self, y: int, scale: Scale, width: int, highlights: Highlights) -> list[Segment]:
        grid, first = self.grid, self.region_of((0, 0), scale)
        gutter = " " * (grid.margin + 1)
        if y == 0:
            labels = (centred(text, first.width) for text in grid.labels)
            gap = " " if scale.ruled else ""
            return [Segment(gutter + gap + gap.join(labels), _LABEL)]
        row, line = divmod(y - first.y, scale.height + scale.ruled)
        if line == scale.height:
            left, cross, right = "╭┬╮" if row < 0 else "╰┴╯" if row == len(grid.rows) - 1 else "├┼┤"
            return [Segment(gutter + left + cross.join(["─" * first.width] * grid.columns) + right, _RULE)]
        label = grid.row_labels[row] if line == scale.height // 2 else ""
        bar = Segment("│" if scale.ruled else "", _RULE)
        drawn = [Segment(" " * (grid.margin - cell_len(label)) + label + " ", _LABEL), bar]
        for cell in ((row, column) for column in range(grid.columns)):
            text = self._cell_line(cell, line, first.size, dotted=not (scale.ruled or self._chequered))
            if highlight := highlights.get(cell):
                if highlight in (Highlight.FOCUSED, Highlight.FOCUSED_PICK) and scale.height == 1:
                    text = _bracketed(text)
                text.stylize(f"on {highlight.over(grid.background(cell))}")
            drawn += [*segments(text), bar]
        return drawn

    def _cell_line(self, cell: Cell, line: int, size: Size, *, dotted: bool) -> Text:
        mark, background = self.grid.rows[cell[0]][cell[1]], self.grid.background(cell)
        filled = self.grid.filled(cell, size.width, EMPTY if dotted and not background else " ")
        if self._colors_marks and len(mark) == 1 and mark not in f".-_~{EMPTY}":
            filled = tuple(run._replace(color=colors.mark_color(mark), bold=True) for run in filled)
        if size.height > 1 and mark in lettering.GLYPHS and mark != "-":
            art = lettering.large(mark, doubled=size.height > 3)
            index = line - (size.height - len(art)) // 2
            look = next(run for run in filled if mark in run.text)
            text = centred(art[index] if 0 <= index < len(art) else "", size.width)
            return rich_text([look._replace(text=text)])
        if line != size.height // 2:
            return rich_text([TextRun(" " * size.width, background=background)])
        return rich_text(filled, "" if mark else _LABEL)


class TextFigure:
    """Draws a board that is text, with its spaces and lines as they are. Only a line too long is wrapped.

    It has a frame where there is room for one.
    """

    FRAME = Size(4, 2)

    def __init__(self, show: Show) -> None:
        self.show = show
        text = rich_text(text_runs((show.text or "")[:MAX_TEXT_CHARACTERS], show.styles.get("text")))
        text.rstrip()
        self._lines = list(text.split()) if text else []
        self._widest = max((line.cell_len for line in self._lines), default=0)
        self._fitted: dict[int, tuple[list[Text], int]] = {}

    def suits(self, scale: Scale) -> bool:
        return True

    def least_width(self, most: int) -> int:
        """Lines may be meant to align with each other, so they ask for the width that keeps them whole."""
        whole = len(self._lines) > 1 and self._widest <= most
        return self._widest if whole else min(self._widest, MIN_PROSE_WIDTH)

    def size(self, scale: Scale, width: int) -> Size:
        frame = self.FRAME if self._is_framed(scale, width) else Size(0, 0)
        lines, widest = self._fit(width - frame.width)
        return Size(widest, len(lines)) + frame if lines else Size(0, 0)

    def line(self, y: int, scale: Scale, width: int, highlights: Highlights) -> list[Segment]:
        if not self._is_framed(scale, width):
            return segments(self._fit(width)[0][y])
        lines, widest = self._fit(width - self.FRAME.width)
        if not 0 < y <= len(lines):
            left, right = "╰╯" if y else "╭╮"
            return [Segment(left + "─" * (widest + 2) + right, _RULE)]
        rest = " " * (widest - lines[y - 1].cell_len)
        return [Segment("│ ", _RULE), *segments(lines[y - 1]), Segment(rest + " │", _RULE)]

    def _is_framed(self, scale: Scale, width: int) -> bool:
        """A frame must not be what makes the lines wrap."""
        return scale != SMALLEST and not width - self.FRAME.width <= self._widest < width

    def _fit(self, width: int) -> tuple[list[Text], int]:
        """Return the lines as they are wrapped, and the width of the widest."""
        width = max(width - 1, 1)  # A scrollbar may take a column.
        if width not in self._fitted:
            lines = [part for line in self._lines for part in _wrap_if_wider(line, width)]
            self._fitted[width] = lines, max((line.cell_len for line in lines), default=0)
        return self._fitted[width]


class PartsFigure:
    """Draws a board of parts, which fit themselves to any width."""

    def __init__(self, show: Show) -> None:
        self.show = show
        self._drawn: dict[tuple[int, Density], list[Text]] = {}

    def suits(self, scale: Scale) -> bool:
        return True

    def least_width(self, most: int) -> int:
        return MIN_PROSE_WIDTH

    def size(self, scale: Scale, width: int) -> Size:
        return Size(self._inner(width), len(self._lines(scale, width)))

    def line(self, y: int, scale: Scale, width: int, highlights: Highlights) -> list[Segment]:
        return segments(self._lines(scale, width)[y])

    def _inner(self, width: int) -> int:
        return clamp(width - 1, 1, parts.MAX_WIDTH)  # A scrollbar may take a column.

    def _lines(self, scale: Scale, width: int) -> list[Text]:
        if (key := (self._inner(width), scale.density)) not in self._drawn:
            self._drawn[key] = parts.draw(self.show.parts or (), *key)
        return self._drawn[key]


Figure = GridFigure | TextFigure | PartsFigure


def figure_of(show: Show, previous: Figure | None = None) -> Figure:
    if previous and previous.show == show:
        return previous
    if show.parts:
        return PartsFigure(show)
    return GridFigure(show, previous) if show.grid else TextFigure(show)


def _bracketed(cell: Text) -> Text:
    """A small cell's tint is easy to miss, so the cursor also takes the spaces at its sides."""
    if not (cell.plain.startswith(" ") and cell.plain.endswith(" ")):
        return cell
    left, right = (Text(bracket, "bold #ffffff") for bracket in "[]")
    return Text.assemble(left, cell[1:-1], right, style=cell.style, end="")


def _wrap_if_wider(line: Text, width: int) -> list[Text]:
    """The rest of a wrapped line is indented, so that a list's items stay apart."""
    if line.cell_len <= width:
        return [line]
    indent = min(len(line.plain) - len(line.plain.lstrip()), width // 2)
    hanging = indent + 2 if indent else 0
    pieces = wrapped(line[indent:], width - hanging)
    return [
        Text(" " * (hanging if number else indent), end="") + piece for number, piece in enumerate(pieces)
    ]
