"""Turns a game's objects into the messages for what it says, shows, scores and records."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum
from numbers import Integral, Number
from typing import Any

from games.runner import styles
from games.runner.limits import MAX_ANSWER, MAX_FIELDS, MAX_GRID_SIDE, MAX_LABEL, MAX_SCORE, MAX_TEXT

Message = dict[str, object]

_ADDRESS = re.compile(r" at 0x[0-9a-f]+(?=>)")
_WORD = re.compile(r"[A-Z][a-z]{2}|[a-z]{2} \w")


class Texts:
    """Makes the texts of one message, and gathers their styles."""

    def __init__(self) -> None:
        self._styles: dict[str, list[styles.Look]] = {}

    def text(self, thing: object, place: str | None = None, limit: int = MAX_TEXT) -> str:
        """`place` is where the text stands in the message. Without one, its style is dropped."""
        written = self._without_style(str(thing), place)
        if len(written) > limit:
            raise ValueError(f"This text has {len(written):,} characters, and the limit is {limit:,}.")
        return written

    def label(self, choice: object, place: str | None = None) -> str:
        if isinstance(choice, Enum) and type(choice).__str__ is Enum.__str__:
            return str(choice.name)
        if not isinstance(choice, str):
            # A label is logged, and an object's address would differ in a replay.
            choice = _ADDRESS.sub("", str(choice))
        return self.text(choice, place, MAX_ANSWER)

    def styled(self, message: Message) -> Message:
        return message | {"styles": self._styles} if self._styles else message

    def _without_style(self, written: str, place: str | None) -> str:
        if "\x1b" not in written:
            return written
        if place and (spans := styles.spans(written)):
            self._styles[place] = spans
        return styles.plain(written)


def say(texts: Texts, line: object) -> Message:
    return texts.styled({"type": "say", "text": texts.text(line, "text")})


def show(
    texts: Texts, view: Any, caption: object, rows: Iterable[object] | None, columns: Iterable[object] | None
) -> Message:
    if isinstance(view, str) or not hasattr(view, "__iter__"):
        if rows is not None or columns is not None:
            raise TypeError("Only a grid has rows and columns, and this board is text.")
        board: Message = {"view": texts.text(view, "text")}
    else:
        grid = _grid(texts, list(view))
        board = {"view": grid}
        if rows is not None:
            board["rows"] = _labels(texts, rows, len(grid), "rows")
        if columns is not None:
            board["columns"] = _labels(texts, columns, max(map(len, grid), default=0), "columns")
    return texts.styled({"type": "show", **board, "caption": texts.text(caption, "caption")})


def hint_for_view(view: object) -> str | None:
    """Advice for a list of texts that was probably meant as lines, and not as a grid."""
    if isinstance(view, list | tuple) and all(isinstance(row, str) for row in view):
        is_ragged = len(set(map(len, view))) > 1
        if any(map(_WORD.search, view)) or (is_ragged and any(len(set(row)) > 3 for row in view)):
            return 'A list of texts is a grid, with a letter in each cell. For lines, show "\\n".join(lines).'
    return None


def as_lines(view: Mapping[object, object]) -> str:
    return "\n".join(f"{key}: {value}" for key, value in view.items())


def points(number: Any, what: str = "A score") -> int | float:
    if not isinstance(number, Number):
        raise TypeError(f"{what} is a number, and not {number!r}.")
    value = int(number) if isinstance(number, Integral) else float(number)  # type: ignore[arg-type]
    if not abs(value) <= MAX_SCORE:
        raise ValueError(f"{what} is at most {MAX_SCORE:,} either way, and not {number!r}.")
    return value


def record(texts: Texts, player: str, fields: Mapping[str, object]) -> Message:
    if len(fields) > MAX_FIELDS:
        raise ValueError(f"A record has at most {MAX_FIELDS} fields.")
    row = {texts.text(name, limit=MAX_LABEL): _field(texts, name, value) for name, value in fields.items()}
    return {"type": "record", "player": player, "fields": row}


def _field(texts: Texts, name: str, value: object) -> object:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Number):
        return points(value, name)
    if isinstance(value, str):
        return texts.text(value)
    raise TypeError(f"A record holds text, numbers, booleans and None, and {name} is {value!r:.40}.")


def _grid(texts: Texts, rows: list[Any]) -> list[list[str]]:
    if not all(hasattr(row, "__iter__") for row in rows):
        raise TypeError("A grid is a list of rows, each a list. For a single row, put it in a list.")
    grid = [
        [texts.text(thing, f"grid/{row}/{column}") for column, thing in enumerate(things)]
        for row, things in enumerate(rows)
    ]
    if max([len(grid), *map(len, grid)]) > MAX_GRID_SIDE:
        raise ValueError(f"A grid has at most {MAX_GRID_SIDE} rows and {MAX_GRID_SIDE} columns.")
    return grid


def _labels(texts: Texts, given: Iterable[object], count: int, kind: str) -> list[str]:
    labels = [texts.text(label, limit=MAX_LABEL) for label in given]
    if len(labels) != count:
        raise ValueError(f"The grid has {count} {kind}, and there are {len(labels)} labels for them.")
    return labels
