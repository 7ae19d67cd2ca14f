"""Reads the one table in a workbook, with each cell as its author saw it.

`xlsx`, `xls` and `ods` each give the cells of one kind of file, and `cells` says how a value is shown.
"""

import io
import zipfile
from collections.abc import Iterator

from peer.errors import Failure
from peer.protocol.commands import MAX_FILE_BYTES
from peer.workbooks import ods, xls, xlsx
from peer.workbooks.cells import MAX_CELLS, TooManyCells, Worksheet

MAX_UNPACKED_BYTES = 5_000_000

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

CellTexts = list[list[str]]


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_table(name: str, data: bytes) -> CellTexts:
    """`name` is only for the errors."""
    try:
        tables = _tables(name, _visible_sheets(name, data))
    except TooManyCells:
        raise _too_large(f"{name} spreads over more than {MAX_CELLS:,} cells") from None
    except Failure:
        raise
    except Exception as error:  # The libraries meet a damaged file with errors of every type.
        raise _unreadable(name) from error
    return _only_table(name, tables)


def _visible_sheets(name: str, data: bytes) -> Iterator[Worksheet]:
    if data.startswith(_OLD_EXCEL):
        return xls.visible_sheets(data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise _too_large(f"{name} is larger than {MAX_UNPACKED_BYTES:,} bytes when unpacked")
    if ods.CONTENT in archive.namelist():
        return ods.visible_sheets(archive.read(ods.CONTENT))
    return xlsx.visible_sheets(data)


def _tables(name: str, sheets: Iterator[Worksheet]) -> dict[str, CellTexts]:
    """The limits are checked at each cell, since a small file can repeat a long text very many times."""
    tables = {}
    characters = earlier_cells = 0
    for title, cells in sheets:
        texts = {}
        height = width = 0
        for row, column, text in cells:
            texts[row, column] = text
            height, width = max(height, row + 1), max(width, column + 1)
            if earlier_cells + height * width > MAX_CELLS:
                raise TooManyCells
            if (characters := characters + len(text) + 1) > MAX_FILE_BYTES:
                raise _too_large(f"{name} holds more than {MAX_FILE_BYTES:,} characters")
        tables[title] = [[texts.get((row, column), "") for column in range(width)] for row in range(height)]
        earlier_cells += height * width
    if not tables:
        raise _unreadable(name)
    return tables


def _only_table(name: str, tables: dict[str, CellTexts]) -> CellTexts:
    """A sheet with one column, such as a page of instructions, gives way to a sheet with several."""
    widths = {
        title: max((len(row) - row.count("") for row in rows), default=0) for title, rows in tables.items()
    }
    titles = [title for title in tables if widths[title] > 1] or [title for title in tables if widths[title]]
    if len(titles) > 1:
        cure = "Hide or delete those that you do not want, or paste the cells that you do."
        raise Failure("bad_option", f"{name} has several sheets: {', '.join(titles[:5])}. {cure}")
    return tables[titles[0]] if titles else []


def _too_large(problem: str) -> Failure:
    return Failure("bad_option", f"{problem}. Copy the cells that you want to a new workbook.")


def _unreadable(name: str) -> Failure:
    cure = "Save it again as an ordinary .xlsx or as CSV, with no password."
    return Failure("bad_option", f"{name} cannot be opened as a workbook. {cure}")
