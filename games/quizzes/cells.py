"""Splits text into rows of cells, whether a spreadsheet saved it, or it was pasted or typed."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from string import ascii_uppercase

from games.quizzes import headings
from games.quizzes.form import fault, listed

MAX_COLUMNS = 50
MAX_ROWS = 10_000
SAMPLE_ROWS = 200
SEPARATORS = "\t;,"
"""Of two that fit equally, the earlier is the separator, since it is the rarer in a sentence."""

Row = list[str]
NumberedRows = dict[int, Row]
"""The key is a row's number in the spreadsheet."""

_DECLARED = re.compile(r'"?sep=([\t;,|])"?[\t;,]*\n')
_UNLIKE_PROSE = re.compile(r'["\t]|;(?=\S)|(?<!\d),(?=\S)|,(?=[^\s\d])')
"""These are left inside cells when a text is split at the wrong separator."""
_TABBED_CELL = re.compile(r'(?: *"((?:[^"\t]|"")*+)" *|([^\t\n]*))(\t|\n|\Z)')


def split_rows(text: str) -> NumberedRows:
    """The rows that hold anything, all as wide as each other, and each with an empty cell at its end."""
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(SEPARATORS, key=lambda separator: _evidence_for(separator, text))
    rows: NumberedRows = {}
    number = 0
    try:
        for number, cells in enumerate(_split(text, separator, strict=True), 1):
            if any(row := [cell.strip() for cell in cells[:MAX_COLUMNS]]):
                rows[number] = row
            if len(rows) > MAX_ROWS:
                raise fault(f"Row {number}", f"is past the limit of {MAX_ROWS:,} rows", "Split the file.")
    except csv.Error:
        cure = 'Put the whole cell in quotation marks, and double each one inside it: "a ""b"" c".'
        raise fault(f"Row {number + 1}", "has a quotation mark out of place", cure) from None
    width = max([2, *map(len, rows.values())]) + 1
    return {number: row + [""] * (width - len(row)) for number, row in rows.items()}


def filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if cell]


def is_number(cell: str) -> bool:
    return cell.rstrip(".)").isdecimal()


def used_columns(rows: NumberedRows) -> list[int]:
    return sorted({column for row in rows.values() for column in filled(row)})


def name_columns(columns: Iterable[int]) -> str:
    """Such as "columns B and AC"."""
    places = [divmod(column, len(ascii_uppercase)) for column in columns]
    return listed("column", (["", *ascii_uppercase][high] + ascii_uppercase[low] for high, low in places))


def _evidence_for(separator: str, text: str) -> tuple[bool, int, int, int, bool]:
    """The signs that this is the separator, the strongest first."""
    rows: list[Row] = []
    with suppress(csv.Error):
        rows += islice(filter(None, _split(text, separator, strict=False)), SAMPLE_ROWS)
    parted = [[cell.strip() for cell in row[:MAX_COLUMNS]] for row in rows if len(row) > 1]
    has_header = any(map(headings.is_header, parted[: headings.MAX_ROWS_ABOVE]))
    whole_questions = sum(any(cell.endswith(headings.QUESTION_MARKS) for cell in row[:-1]) for row in parted)
    leftovers = sum(len(_UNLIKE_PROSE.findall(cell)) for row in rows for cell in row)
    is_rectangle = len(set(map(len, rows))) == 1
    return has_header, whole_questions, len(parted), -leftovers, is_rectangle


def _split(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
    if separator == "\t":
        return split_at_tabs(text)
    # People type a space after a closing quotation mark, which the strict reader would refuse.
    lines = io.StringIO(re.sub(rf'(?<=[^"\s{separator}]") +(?=[{separator}\n])', "", text))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def split_at_tabs(text: str) -> Iterator[Row]:
    """A clipboard leaves a cell's own quotation marks as they are, so not every pair encloses a cell."""
    cells: list[tuple[str, str, str]] = _TABBED_CELL.findall(text)
    quotes_all_text = not any(letter.isalpha() for _, bare, _ in cells for letter in bare[:3])
    quotes_commas = not any("," in bare or '"' in bare for _, bare, _ in cells)
    row = []
    for quoted, bare, end in cells:
        if quotes_all_text or "\n" in quoted or '"' in quoted or (quotes_commas and "," in quoted):
            row.append(quoted.replace('""', '"') or bare)
        else:
            row.append(f'"{quoted}"' if quoted else bare)
        if end != "\t":
            yield row
            row = []
