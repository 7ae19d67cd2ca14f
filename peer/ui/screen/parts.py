"""How a game's parts are drawn: headings, prose, lists, tables, bars, cards and drawings."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from rich import box
from rich.table import Table
from rich.text import Text

from games.match import (
    Bar,
    BarsPart,
    CardsPart,
    HeadingPart,
    Item,
    ItemsPart,
    Part,
    Picture,
    RowsPart,
    Span,
    Styles,
    TextPart,
)
from games.plain_text import braille
from games.runner.drawings import PAPER
from games.runner.limits import MAX_ENTRIES, MAX_GRID_SIDE, MAX_PARTS, MAX_TEXT
from peer.ui import wording
from peer.ui.screen import colors
from peer.ui.screen.colors import rich_text, wrapped
from peer.ui.text import text_runs

MAX_WIDTH = 76
"""Longer lines are hard to read, however wide the screen is."""
MIN_BAR_LENGTH, MAX_BAR_LENGTH = 10, 40
MIN_COLUMN_WIDTH = 5
MIN_CARD_WIDTH, MAX_CARD_WIDTH = 5, 16

_PAPER = "#ffffff"

_NOTE = f"italic {colors.MUTED}"
_MARKED = f"bold {colors.SUCCESS}"

Block = list[Text]
"""A block is a few lines that stay together."""


class Density(NamedTuple):
    spaced: bool
    """Whether an empty line stands between parts."""
    card_rows: int
    drawing_columns: int


def draw(parts: Sequence[Part], width: int, density: Density) -> Block:
    """Return the parts one below another, each centred in the width."""
    lines: Block = []
    for part in parts[:MAX_PARTS]:
        if block := _part(part, width, density):
            if lines and density.spaced:
                lines.append(Text())
            lines += _centred(block, width)
    return lines


@lru_cache(maxsize=64)
def drawing(picture: Picture, columns: int) -> tuple[Text, ...]:
    """Draw in braille on white paper. A character has one colour, which is that of the last ink used."""
    rows = [Text(row, f"bold on {_PAPER}", end="") for row in braille(picture, columns).splitlines()]
    inks = dict.fromkeys(each.color for each in reversed(picture.strokes) if each.color not in PAPER)
    for ink in reversed(inks):
        layer = Picture(tuple(each for each in picture.strokes if each.color in (ink, *PAPER)))
        for row, dots in zip(rows, braille(layer, columns).splitlines(), strict=True):
            for x in (x for x, dot in enumerate(dots) if dot != "\N{BRAILLE PATTERN BLANK}"):
                row.stylize(colors.fill_color(ink), x, x + 1)
    return tuple(rows)


def _part(part: Part, width: int, density: Density) -> Block:
    match part:
        case HeadingPart(text, styles):
            lines = _wrap(_styled(text, styles.get("text"), f"bold {colors.ACCENT}"), width)
            return [each for line in lines for each in _centred([line], _widest(lines))]
        case TextPart(text, styles):
            return _wrap(_styled(text, styles.get("text")), width)
        case ItemsPart():
            return _items(part, width, density)
        case RowsPart():
            return _table(part, width)
        case BarsPart():
            return _bars(part, width)
        case CardsPart(cards, styles):
            faces = [
                _card(card, styles.get(f"cards/{index}", ()), density.card_rows, width)
                for index, card in enumerate(cards[:MAX_ENTRIES])
            ]
            return _flow(faces, width, spaced=density.card_rows > 1)
        case Picture():
            return list(drawing(part, max(min(density.drawing_columns, width), 1)))


# Lists and tables


def _items(part: ItemsPart, width: int, density: Density) -> Block:
    items = list(enumerate(part.items[:MAX_ENTRIES]))
    if any(item.drawing for _, item in items):
        columns = max(min(density.drawing_columns, width), 1)
        tiles = [
            [
                *(drawing(item.drawing, columns) if item.drawing else ()),
                *_wrap(_entry(item, f"items/{index}", f"notes/{index}", part.styles), columns),
            ]
            for index, item in items
        ]
        return _flow(tiles, width, spaced=density.spaced)
    lines = []
    for index, item in items:
        entry = _entry(item, f"items/{index}", f"notes/{index}", part.styles)
        first, *rest = _wrap(entry, width - 2) or [Text()]
        lines += [Text.assemble(("• ", colors.MUTED), first), *(Text.assemble("  ", line) for line in rest)]
    return lines


def _entry(entry: Item | Bar, place: str, note_place: str, styles: Styles) -> Text:
    """Return an item's text or a bar's label, with its mark and its note."""
    pieces = [
        _styled(entry.text, styles.get(place), _MARKED if entry.marked else ""),
        Text("✓" if entry.marked else "", _MARKED),
        _styled(entry.note, styles.get(note_place), _NOTE),
    ]
    return Text(" ").join(filter(None, pieces))


def _table(part: RowsPart, width: int) -> Block:
    def cells(texts: Sequence[str], place: str, style: str = "") -> list[Text]:
        shown = enumerate(texts[:MAX_GRID_SIDE])
        return [_styled(text, part.styles.get(f"{place}/{index}"), style) for index, text in shown]

    header = cells(part.header, "header", f"bold {colors.MUTED}")
    rows = [cells(row, f"rows/{index}") for index, row in enumerate(part.rows[:MAX_ENTRIES])]
    if not (columns := max(map(len, [header, *rows]))):
        return []
    table = Table(box=box.SIMPLE_HEAD, show_header=bool(header), show_edge=False, pad_edge=False, padding=0)
    table.border_style, table.padding = colors.RULE, (0, 1, 0, 0)
    for _, title in zip_longest(range(columns), header, fillvalue=Text()):
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*row)
    lines = colors.rendered(table, width)
    if columns * MIN_COLUMN_WIDTH <= width or _widest(lines) < width:
        return lines
    # So many columns would leave no room for words, so each row runs on as a paragraph.
    separator = Text(" │ ", colors.RULE)
    return [line for row in [header, *rows] for line in _wrap(separator.join(row), width)]


# Bars


def _bars(part: BarsPart, width: int) -> Block:
    """Each label stands beside its bar if they all fit, and otherwise above it."""
    bars = part.bars[:MAX_ENTRIES]
    labels = [_entry(bar, f"bars/{index}", f"notes/{index}", part.styles) for index, bar in enumerate(bars)]
    values = [wording.number(round(bar.value, 2))[: width // 3] for bar in bars]
    space = width - max(map(len, values), default=0) - 1
    beside = max((label.cell_len if "\n" not in label else width for label in labels), default=0) + 1
    if space - beside < MIN_BAR_LENGTH:
        beside = 0
    length = max(min(space - beside, MAX_BAR_LENGTH), 1)
    lines = []
    for bar, label, value in zip(bars, labels, values, strict=True):
        line = Text.assemble(_bar(bar, part.most, length), (f" {value}", "bold"))
        lines += [Text.assemble(_padded(label, beside), line)] if beside else [*_wrap(label, width), line]
    return lines


def _bar(bar: Bar, most: float, length: int) -> Text:
    # A host may send numbers that no float can hold.
    share = Fraction(min(bar.value, most)) / Fraction(most) if bar.value > 0 and most > 0 else Fraction(0)
    filled = max(round(share * length), 1) if share else 0
    color = colors.SUCCESS if bar.marked else colors.PRIMARY
    return Text.assemble(("▆" * filled, color), ("▁" * (length - filled), colors.RULE))


# Cards


def _card(text: str, spans: Sequence[Span], rows: int, width: int) -> Block:
    """A playing card has its rank in two corners and its suit between. Any other has its text."""
    face = rich_text(
        run._replace(color=run.color or "#000000", background=run.background or _PAPER)
        for run in text_runs(text[:MAX_TEXT], spans)
    )
    is_playing_card = any(span.card and (span.start, span.end) == (0, len(text)) for span in spans)
    if is_playing_card and rows > 1 and 1 < face.cell_len < MIN_CARD_WIDTH and "\n" not in face:
        rank, suit = face[: len(face) - 1], face[len(face) - 1 :]
        inner = rows + 2
        middle = [Text()] * ((rows - 3) // 2)
        lines = [rank, *middle, *_centred([suit], inner), *middle, _indented(rank, inner - rank.cell_len)]
    else:
        words = _wrap(face, min(MAX_CARD_WIDTH, width) - 2) or [Text()]
        inner = max(_widest(words) + 2, rows + 2)
        above = [Text()] * ((rows - len(words)) // 2)
        lines = [*above, *(each for line in words for each in _centred([line], inner))]
        lines += [Text()] * (rows - len(lines))
    return [Text.assemble(_padded(line, inner), style=f"on {_PAPER}") for line in lines]


# Layout


def _styled(text: str, spans: Sequence[Span] | None, style: str = "") -> Text:
    return rich_text(text_runs(text[:MAX_TEXT], spans), style)


def _wrap(text: Text, width: int) -> Block:
    lines = wrapped(text, width) if text else []
    for line in lines:
        line.rstrip()
    return lines


def _widest(lines: Iterable[Text]) -> int:
    return max((line.cell_len for line in lines), default=0)


def _indented(line: Text, columns: int) -> Text:
    return Text.assemble(" " * columns, line)


def _padded(line: Text, width: int) -> Text:
    return Text.assemble(line, " " * (width - line.cell_len))


def _centred(block: Block, width: int) -> Block:
    indent = (width - _widest(block)) // 2
    return [_indented(line, indent) for line in block]


def _flow(blocks: Sequence[Block], width: int, *, spaced: bool) -> Block:
    """Set the blocks side by side, in as many rows as it takes."""
    lines: Block = []
    for row in _rows_of(blocks, width):
        if lines and spaced:
            lines.append(Text())
        widths = list(map(_widest, row))
        for pieces in zip_longest(*row, fillvalue=Text()):
            lines.append(Text(" ").join(map(_padded, pieces, widths)))
    return lines


def _rows_of(blocks: Sequence[Block], width: int) -> Iterator[list[Block]]:
    row, used = list[Block](), 0
    for block in blocks:
        if row and used + _widest(block) > width:
            yield row
            row, used = [], 0
        row.append(block)
        used += _widest(block) + 1
    if row:
        yield row
