"""Makes a stranger's text harmless to a terminal, and cuts it into the pieces that its styles colour."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from games.match import Span

MAX_MARKS = 8
"""Combining marks kept on one letter. Real scripts need a few; hundreds spill over other lines."""
TAB = 4

_COLOR = re.compile("black|red|green|yellow|blue|magenta|cyan|white|gray|#[0-9a-fA-F]{6}")
_MARKS = {"Mn", "Me"}
_REPLACEMENTS: dict[int, str | None] = {
    # Escape codes stay visible as the symbols that Unicode has for them.
    **{code: chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\n\t"},
    **dict.fromkeys([*range(0x7F, 0xA0), *range(0xD800, 0xE000)], "\N{REPLACEMENT CHARACTER}"),
    # Direction overrides could reorder the text around them. Right-to-left letters need none.
    **dict.fromkeys([0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]),
}


class Piece(NamedTuple):
    """A stretch of safe text with one look. Its colours are among those that `Span` names."""

    text: str
    color: str | None = None
    background: str | None = None
    bold: bool = False


def safe(text: str) -> str:
    """The text with nothing left in it that a terminal would obey. Line breaks are kept."""
    text = re.sub("\r\n|[\u2028\u2029]", "\n", text).translate(_REPLACEMENTS).expandtabs(TAB)
    if text.isascii():
        return text
    runs = groupby(text, _is_mark)
    return "".join("".join(islice(run, MAX_MARKS if marks else None)) for marks, run in runs)


def one_line(text: str) -> str:
    """Like `safe`, for names and chat, where a line break could pass for someone else's line."""
    return safe(text).replace("\n", " ")


def pieces(text: str, spans: Sequence[Span] | None = None, *, single_line: bool = False) -> tuple[Piece, ...]:
    """`safe(text)` or `one_line(text)`, cut where its look changes. The spans may be anything at all."""
    found, column = [], 0
    for piece in _cut(text, spans or ()):
        # The padding puts tabs where they would fall in the whole text.
        shown = safe(" " * column + piece.text)[column:]
        column = len((" " * column + shown).rpartition("\n")[2]) % TAB
        if shown:
            found.append(piece._replace(text=shown.replace("\n", " ") if single_line else shown))
    return tuple(found)


def unstyled(styled: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in styled)


def clipped(styled: Iterable[Piece], start: int, end: int) -> tuple[Piece, ...]:
    """The pieces of `unstyled(styled)[start:end]`."""
    kept, offset = [], 0
    for piece in styled:
        if text := piece.text[max(start - offset, 0) : max(end - offset, 0)]:
            kept.append(piece._replace(text=text))
        offset += len(piece.text)
    return tuple(kept)


def _cut(text: str, spans: Sequence[Span]) -> Iterator[Piece]:
    """Where spans overlap, the one that starts first wins."""
    position = 0
    for span in sorted(spans, key=lambda span: span.start):
        start = _boundary(text, max(span.start, position))
        end = _boundary(text, max(span.end, start))
        yield Piece(text[position:start])
        yield Piece(text[start:end], _known(span.color), _known(span.background), span.bold)
        position = end
    yield Piece(text[position:])


def _boundary(text: str, index: int) -> int:
    """The next place where a cut parts no letter from its marks, and no line break in two."""
    while 0 < index < len(text) and (
        _is_mark(text[index]) or text[index - 1 : index + 1] == "\r\n" or not safe(text[index])
    ):
        index += 1
    return min(index, len(text))


def _is_mark(character: str) -> bool:
    return unicodedata.category(character) in _MARKS


def _known(color: str | None) -> str | None:
    return color if color and _COLOR.fullmatch(color) else None
