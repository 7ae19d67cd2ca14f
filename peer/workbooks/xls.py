"""The cells of an `.xls` workbook, as Excel saved them until 2007."""

import io
from collections.abc import Iterator
from itertools import pairwise

import xlrd

from peer.workbooks.cells import REGIONAL_DATES, FilledCell, Worksheet, show_number, show_run

_POSITIONS = {1: "superscript", 2: "subscript"}


def visible_sheets(data: bytes) -> Iterator[Worksheet]:
    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
    )
    for sheet in book:
        if not sheet.visibility:
            yield sheet.name, _cells(book, sheet)


def _cells(book: xlrd.Book, sheet: xlrd.sheet.Sheet) -> Iterator[FilledCell]:
    for row in range(sheet.nrows):
        for column, value in enumerate(sheet.row_values(row)):
            if value != "":
                yield row, column, _text(book, sheet, row, column)


def _text(book: xlrd.Book, sheet: xlrd.sheet.Sheet, row: int, column: int) -> str:
    cell = sheet.cell(row, column)
    match cell.ctype:
        case xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        case xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        case xlrd.XL_CELL_TEXT:
            runs = [(0, 0), *sheet.rich_text_runlist_map.get((row, column), []), (None, 0)]
            return "".join(
                show_run(cell.value[start:end], _POSITIONS.get(book.font_list[font].escapement))
                for (start, font), (end, _) in pairwise(runs)
            )
    number = book.xf_list[cell.xf_index].format_key
    code = REGIONAL_DATES.get(number) or book.format_map[number].format_str
    return show_number(cell.value, code, from_1904=bool(book.datemode))
