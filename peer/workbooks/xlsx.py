"""The cells of an `.xlsx` workbook."""

import datetime
import io
import warnings
from collections.abc import Iterator

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.datetime import MAC_EPOCH, to_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._read_only import ReadOnlyWorksheet

from peer.workbooks.cells import (
    BUILT_IN_FORMATS,
    MAX_CELLS,
    FilledCell,
    TooManyCells,
    Worksheet,
    show_number,
    show_run,
)

# It warns of whatever would be lost if the workbook were saved again.
warnings.filterwarnings("ignore", module="openpyxl")


def visible_sheets(data: bytes) -> Iterator[Worksheet]:
    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _cells(sheet, book.epoch)


def _cells(sheet: ReadOnlyWorksheet, epoch: datetime.datetime) -> Iterator[FilledCell]:
    sheet.reset_dimensions()  # Some programs state a size that would leave rows out.
    passed = 0
    for row, cells in enumerate(sheet.iter_rows()):
        if (passed := passed + max(len(cells), 1)) > MAX_CELLS:
            raise TooManyCells
        for column, cell in enumerate(cells):
            if cell.value is not None and (text := _text(cell, epoch)):
                yield row, column, text


def _text(cell: ReadOnlyCell, epoch: datetime.datetime) -> str:
    match value := cell.value:
        case bool():
            return str(value).upper()
        case str():
            return str(unescape(value))
        case CellRichText():
            return "".join(
                show_run(unescape(str(run)), run.font.vertAlign if isinstance(run, TextBlock) else None)
                for run in value
            )
        case datetime.date() | datetime.time() | datetime.timedelta():
            value = to_excel(value, epoch)
    number = cell.style_array.numFmtId
    code = BUILT_IN_FORMATS.get(number) if number < BUILTIN_FORMATS_MAX_SIZE else cell.number_format
    return show_number(value, code, from_1904=epoch == MAC_EPOCH)
