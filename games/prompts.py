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

_WRAPPING = re.compile(r"(?m)^```\w*$|\Asep=.$")
"""A chat puts a code fence round a text, and some exports name their separator on a first line."""
_LINE = re.compile(r'(?m)^ *"((?:[^"]|"")*+)" *$|^(.*)$')
"""A spreadsheet puts a cell that has a comma or a line break inside quotation marks."""


def read_prompts(text: str) -> list[str]:
    """Each prompt once, in order. Raises `GameError` with the cause and the cure."""
    text = _WRAPPING.sub("", "\n".join(text.removeprefix("\ufeff").splitlines()))
    prompts = [" ".join(entry.split()) for entry in _entries(text) if entry.strip()]
    if prompts and _is_heading(prompts[0]):
        del prompts[0]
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
    """The column that is headed "Prompt", if it is one of several, from that heading down."""
    rows = _rows(text, separator, skip_spaces=True)
    for top, header in enumerate(rows):
        if len(header) > 1 and any(headed := list(map(_is_heading, header))):
            if any("".join(row[len(header) :]).strip() for row in rows[top:]):
                cure = f"Put each prompt that has {separator!r} in it inside quotation marks."
                raise GameError(f"The prompts have a row with more cells than there are headings. {cure}")
            column = headed.index(True)
            return [row[column] for row in rows[top:] if column < len(row)]
    return ()


def _unheaded_column(text: str, separator: str) -> Sequence[str]:
    """The one column that has words, if a spreadsheet saved several. The others are empty, or count rows."""
    rows = _rows(text, separator, skip_spaces=False)
    # A person puts a space after a comma, and has no reason to use as many on every line.
    is_typed = any(cell.startswith(" ") for row in rows for cell in row[1:])
    if len(rows) < 2 or len(set(map(len, rows))) > 1 or len(rows[0]) < 2 or is_typed:
        return ()
    columns = list(zip(*rows, strict=True))
    worded = [column for column in columns if any(map(str.isalpha, "".join(column)))]
    if len(worded) > 1:
        raise GameError(
            f'{len(worded)} columns have words. Write "Prompt" above the one that has the prompts.'
        )
    return max(worded or columns, key=lambda column: len("".join(column)))


def _rows(text: str, separator: str, *, skip_spaces: bool) -> list[list[str]]:
    lines = text.splitlines(keepends=True)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=skip_spaces, strict=True)
    return [row for row in reader if "".join(row).strip()]


def _is_heading(cell: str) -> bool:
    return cell.strip().rstrip(":").casefold() in HEADINGS
