"""One question to one player, and the game's own objects behind it."""

import re
from collections.abc import Callable, Iterable
from enum import Enum
from itertools import islice
from typing import Any

from games.runner.limits import MAX_ANSWER, MAX_CHOICES, MAX_GRID_SIDE, MAX_TEXT

Cell = tuple[int, int]
Value = str | Cell
Check = Callable[[Any], object]
Bot = Callable[[str], object]

_ADDRESS = re.compile(r" at 0x[0-9a-f]+(?=>)")


def text(thing: object, limit: int = MAX_TEXT) -> str:
    written = str(thing)
    if len(written) > limit:
        raise ValueError(f"This text has {len(written):,} characters, and the limit is {limit:,}.")
    return written


def label(choice: object) -> str:
    if isinstance(choice, Enum) and type(choice).__str__ is Enum.__str__:
        return str(choice.name)
    written = text(choice, MAX_ANSWER)
    # A label is logged, and an object's address would differ in a replay.
    return _ADDRESS.sub("", written) if " at 0x" in written and not isinstance(choice, str) else written


class Question:
    def __init__(
        self,
        player: str,
        prompt: object,
        choices: Iterable[object] | None,
        cells: Iterable[Cell] | None,
        check: Check | None,
        bot: Bot | None,
    ) -> None:
        if choices is not None and cells is not None:
            raise TypeError("Ask with choices or with cells, not both.")
        self.player, self.check, self.bot = player, check, bot
        self.message: dict[str, object] = {"player": player, "prompt": text(prompt)}
        self.options: dict[Value, object] = {}
        """What the game gets for each answer that may be given; empty when any text may be."""
        if choices is not None:
            for choice in _listed(choices, "choices"):
                self.options.setdefault(label(choice), choice)
            self.message["choices"] = list(self.options)
        elif cells is not None:
            self.options = {cell: cell for cell in map(_cell, _listed(cells, "cells"))}
            self.message["cells"] = list(self.options)

    def value_of(self, answer: object) -> Value:
        """Spell what a `bot` returned as a player's answer would be spelled."""
        if not self.options:
            if answer is None:
                raise ValueError("bot returned None, and not an answer.")
            return text(answer, MAX_ANSWER)
        value = _cell(answer) if "cells" in self.message else label(answer)
        if value not in self.options:
            raise ValueError(f"bot returned {answer!r}, which was not on offer.")
        return value


def _listed(options: Iterable[Any], kind: str) -> list[Any]:
    listed = list(islice(options, MAX_CHOICES + 1))
    if not listed:
        raise ValueError(f"There are no {kind}, so nobody could answer.")
    if len(listed) > MAX_CHOICES:
        raise ValueError(f"There are over {MAX_CHOICES:,} {kind}: ask for text, with a check.")
    return listed


def _cell(cell: Any) -> Cell:
    try:
        row, column = cell
        if row in range(MAX_GRID_SIDE) and column in range(MAX_GRID_SIDE):
            return int(row), int(column)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"A cell is (row, column), each from 0 to {MAX_GRID_SIDE - 1}, and not {cell!r}.")
