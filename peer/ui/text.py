"""Makes a stranger's text harmless to a terminal, and cuts it into the runs that its styles colour."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from games.match import Span

MAX_MARKS = 8
"""A letter keeps this many combining marks. Real scripts need a few; hundreds spill over other lines."""
TAB = 4

_COLOR = re.compile("black|red|green|yellow|blue|magenta|cyan|white|gray|#[0-9a-fA-F]{6}")
_MARKS = {"Mn", "Me"}
_CARD_FACE, _RED_SUIT, _BLACK_SUIT = "#ffffff", "#c62828", "#000000"
_REPLACEMENTS: dict[int, str | None] = {
    # Escape codes stay visible as the symbols that Unicode has for them.
    **{code: chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\n\t"},
    **dict.fromkeys([*range(0x7F, 0xA0), *range(0xD800, 0xE000)], "\N{REPLACEMENT CHARACTER}"),
    # Direction overrides could reorder the text around them. Right-to-left letters need none.
    **dict.fromkeys([0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]),
}


class TextRun(NamedTuple):
    """A run is a stretch of safe text with one look. Its colours are among those that `Span` names."""

    text: str
    color: str | None = None
    background: str | None = None
    bold: bool = False


def safe(text: str) -> str:
    """Return the text with nothing left in it that a terminal would obey. Line breaks are kept."""
    text = re.sub("\r\n|[\u2028\u2029]", "\n", text).translate(_REPLACEMENTS).expandtabs(TAB)
    if text.isascii():
        return text
    groups = groupby(text, _is_mark)
    return "".join("".join(islice(group, MAX_MARKS if marks else None)) for marks, group in groups)


def one_line(text: str) -> str:
    """Make a name or chat safe, and remove its line breaks, which could pass for someone else's line."""
    return safe(text).replace("\n", " ")


def text_runs(
    text: str, spans: Sequence[Span] | None = None, *, single_line: bool = False
) -> tuple[TextRun, ...]:
    """Make the text safe, and cut it where its look changes. The spans are untrusted."""
    found, column = [], 0
    for run in _cut(text, spans or ()):
        # The padding puts tabs where they would fall in the whole text.
        shown = safe(" " * column + run.text)[column:]
        column = len((" " * column + shown).rpartition("\n")[2]) % TAB
        if shown:
            found.append(run._replace(text=shown.replace("\n", " ") if single_line else shown))
    return tuple(found)


def unstyled(styled: Iterable[TextRun]) -> str:
    return "".join(run.text for run in styled)


def clipped(styled: Iterable[TextRun], start: int, end: int) -> tuple[TextRun, ...]:
    """Return the runs of `unstyled(styled)[start:end]`."""
    kept, offset = [], 0
    for run in styled:
        if text := run.text[max(start - offset, 0) : max(end - offset, 0)]:
            kept.append(run._replace(text=text))
        offset += len(run.text)
    return tuple(kept)


def _cut(text: str, spans: Sequence[Span]) -> Iterator[TextRun]:
    """Where spans overlap, the one that starts first wins."""
    position = 0
    for span in sorted(spans, key=lambda span: span.start):
        start = _boundary(text, max(span.start, position))
        end = _boundary(text, max(span.end, start))
        yield TextRun(text[position:start])
        if span.card:
            yield TextRun(
                text[start:end], _RED_SUIT if span.color == "red" else _BLACK_SUIT, _CARD_FACE, True
            )
        else:
            yield TextRun(text[start:end], _known(span.color), _known(span.background), span.bold)
        position = end
    yield TextRun(text[position:])


def _boundary(text: str, index: int) -> int:
    """Find the next place where a cut parts no letter from its marks, and splits no line break."""
    while 0 < index < len(text) and (
        _is_mark(text[index]) or text[index - 1 : index + 1] == "\r\n" or not safe(text[index])
    ):
        index += 1
    return min(index, len(text))


def _is_mark(character: str) -> bool:
    return unicodedata.category(character) in _MARKS


def _known(color: str | None) -> str | None:
    return color if color and _COLOR.fullmatch(color) else None
