"""The messages for what a game says, shows and scores."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Number
from typing import Any

from games.runner.limits import MAX_GRID_SIDE, MAX_LABEL, MAX_POINTS
from games.runner.texts import Message, Texts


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


def as_lines(view: Mapping[object, object]) -> str:
    return "\n".join(f"{key}: {value}" for key, value in view.items())


def points(number: Any) -> int | float:
    if not isinstance(number, Number):
        raise TypeError(f"A score is a number, and not {number!r}.")
    value = int(number) if isinstance(number, Integral) else float(number)  # type: ignore[arg-type]
    if not abs(value) <= MAX_POINTS:
        raise ValueError(f"A score is at most {MAX_POINTS:,} either way, and not {number!r}.")
    return value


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
