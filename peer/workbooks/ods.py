"""The cells of an `.ods` workbook. Beside each value, it keeps the very text that was shown."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from peer.workbooks.cells import MAX_CELLS, FilledCell, TooManyCells, Worksheet, show_run

CONTENT = "content.xml"
MAX_SPACES = 20

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_WHITE_SPACE = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}

Positions = dict[str | None, str]
"""The styles that raise or lower text, by name."""


def visible_sheets(content: bytes) -> Iterator[Worksheet]:
    document = fromstring(content)
    hidden = {name for name, shown in _styles(document, f"{_TABLE}display") if shown == "false"}
    positions = {
        name: "subscript" if height.startswith(("sub", "-")) else "superscript"
        for name, height in _styles(document, f"{_STYLE}text-position")
        if not height.startswith("0")
    }
    for table in document.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table"):
        if table.get(f"{_TABLE}style-name", "") not in hidden:
            yield table.get(f"{_TABLE}name", ""), _cells(table, positions)


def _styles(document: Element, attribute: str) -> Iterator[tuple[str | None, str]]:
    """The name of each style that sets this attribute, and its value."""
    for style in document.iter(f"{_STYLE}style"):
        for properties in style:
            if value := properties.get(attribute):
                yield style.get(f"{_STYLE}name"), value


def _cells(table: Element, positions: Positions) -> Iterator[FilledCell]:
    """A cell has no address, and one element may stand for many rows or cells."""
    rows = range(0)
    for line in table.iter(f"{_TABLE}table-row"):
        rows, columns = _following(rows, line, "rows"), range(0)
        for cell in line:
            columns = _following(columns, cell, "columns")
            if text := "\n".join(_text(each, positions) for each in cell.iterfind(f"{_TEXT}p")):
                if rows.stop * columns.stop > MAX_CELLS:
                    raise TooManyCells
                yield from ((row, column, text) for row in rows for column in columns)


def _following(previous: range, element: Element, axis: str) -> range:
    count = int(element.get(f"{_TABLE}number-{axis}-repeated", 1))
    return range(previous.stop, previous.stop + max(count, 1))


def _text(element: Element, positions: Positions) -> str:
    if space := _WHITE_SPACE.get(element.tag):
        return space * min(int(element.get(f"{_TEXT}c", 1)), MAX_SPACES)
    text = (element.text or "") + "".join(_text(each, positions) + (each.tail or "") for each in element)
    return show_run(text, positions.get(element.get(f"{_TEXT}style-name")))
