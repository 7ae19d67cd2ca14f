"""A round of questions, and the game's own objects behind each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from games.runner.limits import MAX_ANSWER, MAX_CHOICES, MAX_CLOCK_SECONDS, MAX_GRID_SIDE, MIN_CLOCK_SECONDS
from games.runner.texts import Message, Texts

Cell = tuple[int, int]
Value = str | Cell
Check = Callable[[Any], object]
Bot = Callable[[str], object]


@dataclass
class Terms:
    """What the questions of one round share."""

    check: Check | None
    bot: Bot | None
    seconds: float | None
    default: object
    secret: bool
    race: bool = False

    def message(self) -> Message:
        terms = {"seconds": self._clock(), "secret": bool(self.secret), "race": self.race}
        return {name: value for name, value in terms.items() if value}

    @property
    def may_go_unanswered(self) -> bool:
        return self.race or self.seconds is not None

    def _clock(self) -> float | None:
        if self.seconds is None:
            return None
        if not isinstance(self.seconds, int | float) or not 0 <= self.seconds <= MAX_CLOCK_SECONDS:
            raise ValueError(
                f"seconds is a number from 0 to {MAX_CLOCK_SECONDS:,}, and not {self.seconds!r}."
            )
        return max(float(self.seconds), MIN_CLOCK_SECONDS)


class Question:
    def __init__(
        self,
        texts: Texts,
        player: str,
        prompt: object,
        choices: Iterable[object] | None,
        cells: Iterable[Cell] | None,
    ) -> None:
        self.player, self._texts = player, texts
        message: Message = {"player": player, "prompt": texts.text(prompt, "prompt")}
        labelled: dict[Value, object] = {}
        for choice in _listed(choices, "choices"):
            if (label := texts.label(choice)) not in labelled:
                texts.label(choice, f"choices/{len(labelled)}")
                labelled[label] = choice
        placed: dict[Value, object] = {cell: cell for cell in map(_cell, _listed(cells, "cells"))}
        self.offers = labelled | placed
        """What the game gets for each answer that may be given; empty when any text may be."""
        if not self.offers and (choices is not None or cells is not None):
            raise ValueError(
                f"There are no {'choices' if cells is None else 'cells'}, so nobody could answer."
            )
        message |= {kind: list(each) for kind, each in (("choices", labelled), ("cells", placed)) if each}
        self.message = texts.styled(message)

    def value_of(self, answer: object) -> Value:
        """Spell what a `bot` returned as a player's answer would be spelled."""
        if not self.offers:
            if answer is None:
                raise ValueError("bot returned None, and not an answer.")
            return self._texts.text(answer, limit=MAX_ANSWER)
        value: Value = self._texts.label(answer)
        if value not in self.offers and "cells" in self.message and not isinstance(answer, str):
            value = _cell(answer)
        if value not in self.offers:
            raise ValueError(f"bot returned {answer!r}, which was not on offer.")
        return value


def _listed(offers: Iterable[Any] | None, kind: str) -> list[Any]:
    listed = [] if offers is None else list(islice(offers, MAX_CHOICES + 1))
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
