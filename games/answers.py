"""Turns what a player sent into the one spelling that is logged, or says what is wrong with it."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_lowercase

from games.match import Cell, Question, Refused, Value
from games.runner.limits import MAX_ANSWER

Raw = str | int | float | bool | Cell

_CELL = re.compile(r"([a-z]{1,2}) ?([0-9]{1,3})")
_COLUMNS = [first + second for first in ("", *ascii_lowercase) for second in ascii_lowercase]
_OPTIONS_LISTED = 12


def interpret(question: Question, raw: Raw) -> Value | Refused:
    if question.cells is not None:
        cell = raw if isinstance(raw, tuple) else _read_cell(str(raw))
        if cell is not None and cell in question.cells:
            return cell
        return _choose_from([cell_name(cell) for cell in question.cells])
    text = str(raw).encode(errors="replace").decode()
    if question.choices is not None:
        choice = _find_choice(question.choices, text)
        if choice is None and isinstance(raw, float) and raw.is_integer():
            choice = _find_choice(question.choices, str(int(raw)))
        return _choose_from(question.choices) if choice is None else choice
    if isinstance(raw, tuple) or len(text) > MAX_ANSWER:
        return Refused(f"Answer with text, of at most {MAX_ANSWER:,} characters.")
    return text


def cell_name(cell: Cell) -> str:
    row, column = cell
    return f"{_COLUMNS[column]}{row + 1}"


def _read_cell(text: str) -> Cell | None:
    match = _CELL.fullmatch(_fold(text))
    return (int(match[2]) - 1, _COLUMNS.index(match[1])) if match else None


def _find_choice(choices: Sequence[str], text: str) -> str | None:
    if text in choices:
        return text
    folded = _fold(text)
    return next((choice for choice in choices if _fold(choice) == folded), None)


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _choose_from(options: Sequence[str]) -> Refused:
    if len(options) > _OPTIONS_LISTED:
        options = [*options[:3], "...", options[-1]]
    return Refused(f"Choose one of: {', '.join(options)}"[:MAX_ANSWER])
