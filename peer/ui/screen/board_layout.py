"""Where each of a viewer's boards goes, and at what scale: side by side where they fit, else in rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.geometry import Region, Size, clamp

from peer.ui.screen import palette
from peer.ui.screen.figures import SCALES, SMALLEST, Figure, GridFigure, Scale
from peer.ui.screen.rich_text import rich_text, wrapped
from peer.ui.text import one_line, pieces

GAP = 2
MAX_MARGIN = 2
MIN_SLOT = 12
"""The least width that a board takes beside another, so that its name and caption can be read."""
MIN_PROSE_WIDTH = 40
MAX_NAME_CHARACTERS = 40
MAX_CAPTION_CHARACTERS = 2000


class Placed(NamedTuple):
    figure: Figure
    scale: Scale
    region: Region


class Arrangement(NamedTuple):
    figures: list[Placed]
    labels: list[tuple[Region, Text]]
    """Boards' names and the lines of their captions."""
    size: Size


def arrange(figures: Sequence[Figure], space: Size) -> Arrangement:
    """The largest scale that fits, or else the smallest, which then scrolls.

    Captions have no say in it, so that a longer one moves no cell.
    """
    scale = next((scale for scale in SCALES if _fits(figures, scale, space)), SMALLEST)
    rows = list(_rows(figures, scale, space.width))
    only_grids = all(isinstance(figure, GridFigure) for figure in figures)
    placed, labels, top = [], [], clamp((space.height - _height(rows)) // 2, 0, MAX_MARGIN * only_grids)
    for row in rows:
        spare = max(space.width - _width(row), 0)
        x, y = spare // 2, top + _is_named(row)
        for figure, size in row:
            placed.append(Placed(figure, scale, region := Region(x, y, *size)))
            under = (
                Region(x, 0, max(size.width, MIN_SLOT), 1) if len(row) > 1 else Region(0, 0, space.width, 1)
            )
            lines = [(y - 1, _name(figure)), *enumerate(_caption(figure, under.width), region.bottom)]
            for line_y, text in lines:
                if text:
                    indent = max(under.width - text.cell_len, 0) // 2
                    labels.append((Region(under.x + indent, line_y, text.cell_len, 1), text))
            x += max(size.width, MIN_SLOT) + GAP
            top = max(top, region.bottom, lines[-1][0] + 1)
    width = max((each.region.right for each in placed), default=0)
    return Arrangement(placed, labels, Size(width, top))


def least_width(figures: Sequence[Figure], space: Size) -> int:
    """The narrowest width, up to the space's, in which nothing scrolls; or else that of the widest board."""
    widest = max((figure.size(SMALLEST, MIN_PROSE_WIDTH).width for figure in figures), default=0)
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
    return any(figure.show.name for figure, _ in row)


def _name(figure: Figure) -> Text:
    """Empty where the caption says it already."""
    name = one_line((figure.show.name or "")[:MAX_NAME_CHARACTERS])
    repeated = name.casefold() in figure.show.caption.casefold()
    return Text("" if repeated else name, f"bold {palette.MUTED}", end="")


def _caption(figure: Figure, width: int) -> list[Text]:
    show = figure.show
    text = rich_text(pieces(show.caption[:MAX_CAPTION_CHARACTERS], show.styles.get("caption")), palette.MUTED)
    return wrapped(text, width) if text else []
