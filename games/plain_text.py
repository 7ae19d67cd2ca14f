"""Says in text what a board's parts show, for whoever cannot draw them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import NamedTuple

from msgspec.structs import replace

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
    Stroke,
    Styles,
    TextPart,
)
from games.runner.drawings import PAPER
from games.runner.limits import DRAWING_SIDE

BRAILLE_COLUMNS = 32

_BAR_LENGTH = 12
_WIDEST_PADDING = 24
_BLANK_BRAILLE = 0x2800
# A braille character is two dots across and four down, and each dot is one bit of its code.
_DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


class PlainText(NamedTuple):
    text: str
    spans: tuple[Span, ...] = ()


def plain_text(parts: Iterable[Part]) -> PlainText:
    """The parts one below another, with an empty line between them."""
    return _join("\n\n", map(_part, parts))


@lru_cache(maxsize=512)
def braille(picture: Picture, columns: int = BRAILLE_COLUMNS) -> str:
    """A drawing in so many characters across, and half as many down. White strokes rub out."""
    rows = max(1, columns // 2)
    dots: set[tuple[int, int]] = set()
    for stroke in picture.strokes:
        touched = set(_dots_under(stroke, columns * 2, rows * 4))
        dots = dots - touched if stroke.color in PAPER else dots | touched
    codes = [[_BLANK_BRAILLE] * columns for _ in range(rows)]
    for x, y in dots:
        codes[y // 4][x // 2] |= _DOT_BITS[y % 4][x % 2]
    return "\n".join("".join(map(chr, row)) for row in codes)


def _dots_under(stroke: Stroke, across: int, down: int) -> Iterator[tuple[int, int]]:
    points = [(x * across // (DRAWING_SIDE + 1), y * down // (DRAWING_SIDE + 1)) for x, y in stroke.points]
    yield points[0]
    for (x, y), (to_x, to_y) in pairwise(points):
        steps = max(abs(to_x - x), abs(to_y - y))
        for step in range(1, steps + 1):
            yield round(x + (to_x - x) * step / steps), round(y + (to_y - y) * step / steps)


def _part(part: Part) -> PlainText:
    match part:
        case HeadingPart(text, styles):
            return PlainText(text, styles.get("text") or ((Span(0, len(text), bold=True),) if text else ()))
        case TextPart(text, styles):
            return _styled(text, styles, "text")
        case ItemsPart(items, styles):
            return _join("\n", (_item(item, index, styles) for index, item in enumerate(items)))
        case RowsPart(rows, header, styles):
            above = [_each(header, styles, "header")] if header else []
            return _aligned(above + [_each(row, styles, f"rows/{index}") for index, row in enumerate(rows)])
        case BarsPart(bars, most, styles):
            return _aligned([_bar(bar, index, most, styles) for index, bar in enumerate(bars)])
        case CardsPart(cards, styles):
            return _join("  ", _each(cards, styles, "cards"))
        case Picture():
            return PlainText(braille(part))


def _item(item: Item, index: int, styles: Styles) -> PlainText:
    mark = PlainText("✓" if item.marked else "•")
    line = _join(" ", [mark, _styled(item.text, styles, f"items/{index}"), _note(item.note, index, styles)])
    return _join("\n", [line, _part(item.drawing)]) if item.drawing else line


def _bar(bar: Bar, index: int, most: float, styles: Styles) -> list[PlainText]:
    filled = max(1, round(_BAR_LENGTH * min(bar.value, most) / most)) if bar.value > 0 else 0
    label = _join(" ", [_styled(bar.text, styles, f"bars/{index}"), PlainText("✓" if bar.marked else "")])
    length = PlainText("█" * filled + "░" * (_BAR_LENGTH - filled))
    return [label, length, PlainText(str(round(bar.value, 2))), _note(bar.note, index, styles)]


def _note(note: str, index: int, styles: Styles) -> PlainText:
    pieces = [PlainText("("), _styled(note, styles, f"notes/{index}"), PlainText(")")]
    return _join("", pieces if note else [])


def _aligned(rows: list[list[PlainText]]) -> PlainText:
    """A long cell pushes the rest of its own row along, and no other."""
    columns = zip_longest(*rows, fillvalue=PlainText(""))
    widths = [min(max(len(cell.text) for cell in column), _WIDEST_PADDING) for column in columns]
    lines = []
    for row in rows:
        last = max((index for index, cell in enumerate(row) if cell.text), default=0)
        padded = [cell._replace(text=cell.text.ljust(widths[index])) for index, cell in enumerate(row[:last])]
        lines.append(_join("  ", padded + row[last : last + 1]))
    return _join("\n", lines)


def _each(texts: Sequence[str], styles: Styles, place: str) -> list[PlainText]:
    return [_styled(text, styles, f"{place}/{index}") for index, text in enumerate(texts)]


def _styled(text: str, styles: Styles, place: str) -> PlainText:
    return PlainText(text, styles.get(place, ()))


def _join(separator: str, pieces: Iterable[PlainText]) -> PlainText:
    """Empty pieces are left out."""
    kept, spans, offset = [piece for piece in pieces if piece.text], list[Span](), 0
    for piece in kept:
        spans += [replace(span, start=span.start + offset, end=span.end + offset) for span in piece.spans]
        offset += len(piece.text) + len(separator)
    return PlainText(separator.join(piece.text for piece in kept), tuple(spans))
