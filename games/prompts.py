"""Reads a host's own prompts for a party game: the lines of a text, or one column of a spreadsheet.

A match's log holds the text, and a replay reads it again. So a text that a release could read must go on
giving the same prompts.
"""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress

from games.quizzes.form import UNKNOWN_FORMAT, UNKNOWN_FORMAT_CURE
from games.script import GameError

SEPARATORS = "\t;,"
HEADINGS = ("prompt", "prompts")
MAX_ROWS_ABOVE = 30

_WRAPPING = re.compile(r"(?m)^```\w*$|\Asep=.$")
"""A chat puts a code fence round a text, and some exports name their separator on a first line."""
_LINE = re.compile(r'(?m)^ *"((?:[^"]|"")*+)" *$|^(.*)$')
"""A spreadsheet puts a cell that has a comma or a line break inside quotation marks."""


def read_prompts(text: str) -> list[str]:
    """Each prompt once, in order. Raises `GameError` with the cause and the cure."""
    text = _WRAPPING.sub("", "\n".join(text.removeprefix("\ufeff").splitlines()))
    prompts = [
        " ".join(entry.split()) for entry in _entries(text) if entry.strip() and not _is_heading(entry)
    ]
    if any(prompt.startswith(UNKNOWN_FORMAT) for prompt in prompts):
        raise GameError(f"A prompt is a date whose calendar or format cannot be known. {UNKNOWN_FORMAT_CURE}")
    return list(dict.fromkeys(prompts))


def _entries(text: str) -> Sequence[str]:
    for separator in SEPARATORS:
        with suppress(csv.Error):
            if column := _headed_column(text, separator) or _unheaded_column(text, separator):
                return column
    return [quoted.replace('""', '"') or line for quoted, line in _LINE.findall(text)]


def _headed_column(text: str, separator: str) -> Sequence[str]:
    """The column that is headed "Prompt", in a table of several. A title above it may say that word too."""
    rows = _rows(text, separator, skip_spaces=True)
    for top, header in reversed(list(enumerate(rows[:MAX_ROWS_ABOVE]))):
        headed = [column for column, cell in enumerate(header) if _is_heading(cell)]
        if len(header) < 2 or not headed:
            continue
        if _is_table(rows[top:]):
            heading, *cells = (row[headed[0]] for row in rows[top:])
            is_title = "".join(header) == heading and not any(map(_count_letters, cells))
            if not is_title:
                return heading, *cells
        elif top == 0:
            cure = f"Put any prompt that has {separator!r} in it inside quotation marks."
            raise GameError(f"The prompts' rows do not all have as many cells as the headings. {cure}")
    return ()


def _unheaded_column(text: str, separator: str) -> Sequence[str]:
    """The one column that has words, if a spreadsheet saved several. The others are empty, or count rows."""
    rows = _rows(text, separator, skip_spaces=False)
    # A person puts a space after a comma, and a spreadsheet does not.
    is_typed = any(cell.startswith(" ") for row in rows for cell in row[1:])
    if len(rows) < 2 or is_typed or not _is_table(rows):
        return ()
    columns = list(zip(*rows, strict=True))
    if (worded := sum(map(_has_words, columns))) > 1:
        raise GameError(f'{worded} columns have words. Write "Prompt" above the one that has the prompts.')
    return max(columns, key=lambda column: (_has_words(column), sum(map(_count_letters, column))))


def _rows(text: str, separator: str, *, skip_spaces: bool) -> list[list[str]]:
    # Every guest imports this module, and only a host reads a file.
    from games.quizzes.cells import split_at_tabs

    lines = text.splitlines(keepends=True)
    rows = (
        split_at_tabs(text)
        if separator == "\t"
        else csv.reader(lines, delimiter=separator, skipinitialspace=skip_spaces, strict=True)
    )
    return [row for row in rows if "".join(row).strip()]


def _is_table(rows: list[list[str]]) -> bool:
    return len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows)


def _has_words(cells: Sequence[str]) -> bool:
    """A single letter only counts a row, as in "a)"."""
    return any(_count_letters(cell) > 1 and not _is_heading(cell) for cell in cells)


def _count_letters(cell: str) -> int:
    return sum(map(str.isalpha, cell))


def _is_heading(cell: str) -> bool:
    return cell.strip().rstrip(":").casefold() in HEADINGS
