"""Places a viewer's boards in a space, as large as they fit, with their names and captions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.geometry import Region, Size, clamp

from peer.ui import wording
from peer.ui.screen import colors
from peer.ui.screen.colors import rich_text, wrapped
from peer.ui.screen.figures import SCALES, SMALLEST, Figure, GridFigure, Scale
from peer.ui.text import text_runs

GAP = 2
MAX_MARGIN = 2
MIN_SLOT = 12
"""A board takes at least this width beside another, so that its name and caption can be read."""
MAX_NAME_CHARACTERS = 40
MAX_CAPTION_CHARACTERS = 2000


class PlacedFigure(NamedTuple):
    figure: Figure
    scale: Scale
    region: Region


class Arrangement(NamedTuple):
    figures: list[PlacedFigure]
    labels: list[tuple[Region, Text]]
    """These are the boards' names, and the lines of their captions."""
    size: Size


def arrange(figures: Sequence[Figure], space: Size) -> Arrangement:
    """Place the boards at the largest scale that fits, or else at the smallest, which then scrolls.

    Captions do not affect the scale, so that a longer one moves no cell.
    """
    scale = next((scale for scale in SCALES if _fits(figures, scale, space)), SMALLEST)
    rows = list(_rows(figures, scale, space.width))
    only_grids = all(isinstance(figure, GridFigure) for figure in figures)
    top = clamp((space.height - _height(rows)) // 2, 0, MAX_MARGIN) if only_grids else 0
    placed, labels = [], []
    for row in rows:
        spare = max(space.width - _width(row), 0)
        x, y = spare // 2, top + _is_named(row)
        for figure, size in row:
            placed.append(PlacedFigure(figure, scale, region := Region(x, y, *size)))
            slot = max(size.width, MIN_SLOT)
            # A board that has the row to itself has the whole width for its caption.
            left, width = (x, slot) if len(row) > 1 else (0, space.width)
            caption = _caption(figure, width)
            for line_y, text in [(y - 1, _name(figure)), *enumerate(caption, region.bottom)]:
                if text:
                    indent = max(width - text.cell_len, 0) // 2
                    labels.append((Region(left + indent, line_y, text.cell_len, 1), text))
            x += slot + GAP
            top = max(top, region.bottom + len(caption))
    right = max((each.region.right for each in placed), default=0)
    return Arrangement(placed, labels, Size(right, top))


def least_width(figures: Sequence[Figure], space: Size, most: int) -> int:
    """Return the narrowest width in the space at which nothing scrolls, or else the widest board's.

    One wide board could be given as much as `most`.
    """
    widest = max((figure.least_width(most) for figure in figures), default=0)
    grids = [(figure, figure.size(SMALLEST, 0)) for figure in figures if isinstance(figure, GridFigure)]
    widths = (max(_width([*grids[:count]]), widest) for count in range(1, len(grids) + 1))
    fitting = (width for width in widths if _fits(figures, SMALLEST, Size(width, space.height)))
    return next((width for width in fitting if width <= space.width), widest)


_Row = list[tuple[Figure, Size]]


def _fits(figures: Sequence[Figure], scale: Scale, space: Size) -> bool:
    if figures and not figures[0].suits(scale):
        return False
    rows = list(_rows(figures, scale, space.width))
    return _height(rows) <= space.height and all(_width(row) <= space.width for row in rows)


def _rows(figures: Sequence[Figure], scale: Scale, width: int) -> Iterator[_Row]:
    """Only grids share a row, since a text's width may change with any move, and would push them about."""
    row: _Row = []
    for figure in figures:
        entry = figure, figure.size(scale, width)
        grids = isinstance(figure, GridFigure) and all(isinstance(each, GridFigure) for each, _ in row)
        if row and not (grids and _width([*row, entry]) <= width):
            yield row
            row = []
        row.append(entry)
    if row:
        yield row


def _width(row: _Row) -> int:
    return sum(max(size.width, MIN_SLOT) + GAP for _, size in row[:-1]) + row[-1][1].width


def _height(rows: list[_Row]) -> int:
    return sum(max(size.height for _, size in row) + _is_named(row) for row in rows)


def _is_named(row: _Row) -> bool:
    return any(wording.board_name(figure.show) for figure, _ in row)


def _name(figure: Figure) -> Text:
    """Return the board's name, or nothing where the caption says it already."""
    name = wording.board_name(figure.show)[:MAX_NAME_CHARACTERS]
    repeated = name.casefold() in figure.show.caption.casefold()
    return Text("" if repeated else name, f"bold {colors.MUTED}", end="")


def _caption(figure: Figure, width: int) -> list[Text]:
    show = figure.show
    text = rich_text(
        text_runs(show.caption[:MAX_CAPTION_CHARACTERS], show.styles.get("caption")), colors.MUTED
    )
    return wrapped(text, width) if text else []
