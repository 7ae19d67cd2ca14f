"""Reads a host's own prompts for a party game: the lines of a text, or one column of a spreadsheet.

A match's log holds the text, and a replay reads it again. So a text that a release could read must go on
giving the same prompts.
"""

import csv
import re
from contextlib import suppress

from games.quizzes.form import UNKNOWN_FORMAT, UNKNOWN_FORMAT_CURE, fault

SEPARATORS = "\t;,"
HEADINGS = ("prompt", "prompts")

_WRAPPING = re.compile(r"(?m)^```\w*$|\Asep=.$")
"""A chat puts a code fence round a text, and some exports name their separator on a first line."""
_LINE = re.compile(r'(?m)^ *"((?:[^"]|"")*+)" *$|^(.*)$')
"""A spreadsheet puts a cell that has a comma or a line break inside quotation marks."""


def read_prompts(text: str) -> list[str]:
    """Each prompt once, in order. Raises `GameError` with the cause and the cure."""
    text = _WRAPPING.sub("", "\n".join(text.removeprefix("\ufeff").splitlines()))
    columns = _columns(text)
    entries = _only_column(columns) if columns else _lines(text)
    prompts = [" ".join(entry.split()) for entry in entries if entry.strip()]
    if prompts and prompts[0].casefold().rstrip(":") in HEADINGS:
        del prompts[0]
    if any(prompt.startswith(UNKNOWN_FORMAT) for prompt in prompts):
        raise fault("A prompt", "is a date whose calendar or format cannot be known", UNKNOWN_FORMAT_CURE)
    return list(dict.fromkeys(prompts))


def _lines(text: str) -> list[str]:
    return [quoted.replace('""', '"') or line for quoted, line in _LINE.findall(text)]


def _columns(text: str) -> list[tuple[str, ...]]:
    """The text's columns, if a spreadsheet saved it with several."""
    for separator in SEPARATORS:
        with suppress(csv.Error):
            reader = csv.reader(text.splitlines(keepends=True), delimiter=separator, strict=True)
            rows = list(filter(None, reader))
            # A person puts a space after a comma, and has no reason to use as many on every line.
            is_typed = any(cell.startswith(" ") for row in rows for cell in row[1:])
            if len(rows) > 1 and len(set(map(len, rows))) == 1 and len(rows[0]) > 1 and not is_typed:
                return list(zip(*rows, strict=True))
    return []


def _only_column(columns: list[tuple[str, ...]]) -> tuple[str, ...]:
    """A column that is empty, or that numbers the rows, is left out, whatever its heading says."""
    worded = [column for column in columns if any(map(str.isalpha, "".join(column[1:])))]
    if len(worded) > 1:
        raise fault("The prompts' file", f"has words in {len(worded)} columns", "Keep only the prompts.")
    return worded[0] if worded else max(columns, key=lambda column: len("".join(column)))
