"""One player's question: what it offers, and the game's own object behind each answer to it."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, islice
from math import comb
from typing import Any

from games.runner.drawings import Drawing, random_creature
from games.runner.limits import MAX_ANSWER, MAX_CHOICES, MAX_DRAWINGS_AT_ONCE, MAX_GRID_SIDE, MAX_PICKS
from games.runner.outputs import Message, Texts

Cell = tuple[int, int]
Many = int | tuple[int, int]
Moves = Mapping[Cell, Iterable[Cell]]
Offer = str | Cell | tuple[Cell, Cell]
"""A choice's label, a cell or a move."""
Value = Offer | tuple[Offer, ...] | Drawing

DRAWING_TRIES = 20


@dataclass
class Offered:
    """What the game passed to an ask, for one player."""

    choices: Iterable[object] | None
    cells: Iterable[Cell] | None
    many: Many | None
    moves: Moves | None
    draw: bool

    @property
    def kind(self) -> str:
        """What there is to pick. Beside cells or moves, choices are only buttons."""
        if self.moves is not None:
            return "moves"
        return "choices" if self.cells is None else "cells"


class OpenQuestion:
    """A question that takes any text. Each other kind of answer has a subclass."""

    takes_text = True

    def __init__(self, texts: Texts, player: str, prompt: object) -> None:
        self.player, self._texts = player, texts
        self._message: Message = {"player": player, "prompt": texts.text(prompt, "prompt")}

    @property
    def message(self) -> Message:
        return self._texts.styled(self._message)

    def answer_to(self, value: Any) -> object:
        """What the game gets for a value that fits the question."""
        return value

    def value_of(self, answer: object) -> Value:
        """Spell what a `bot` returned as a player's answer would be spelled."""
        if answer is None:
            raise ValueError("bot returned None, and not an answer.")
        return self._texts.text(answer, limit=MAX_ANSWER)

    def random_values(self) -> Iterator[Value]:
        """What the computer tries, when the game has no `bot`."""
        return iter(())


class _DrawQuestion(OpenQuestion):
    takes_text = False

    def __init__(self, texts: Texts, player: str, prompt: object) -> None:
        super().__init__(texts, player, prompt)
        self._message["draw"] = True

    def value_of(self, answer: object) -> Value:
        if not isinstance(answer, Drawing):
            raise ValueError(f"bot returned {answer!r}, and not a Drawing.")
        return answer

    def random_values(self) -> Iterator[Value]:
        return (random_creature() for _ in range(DRAWING_TRIES))


class _PickQuestion(OpenQuestion):
    """It takes one choice, cell or move."""

    takes_text = False

    def __init__(self, texts: Texts, player: str, prompt: object, offered: Offered) -> None:
        super().__init__(texts, player, prompt)
        self._drawing_labels: dict[Drawing, str] = {}
        choices = self._labelled(_listed(offered.choices, "choices"), may_repeat=offered.many is not None)
        cells = list(dict.fromkeys(map(_cell, _listed(offered.cells, "cells"))))
        moves = list(dict.fromkeys(_listed(_moves(offered.moves), "moves")))
        places: list[Offer] = [*cells, *moves]
        self._offers: list[Offer] = [*(label for label, _ in choices), *places]
        self._answers: list[object] = [*(choice for _, choice in choices), *places]
        if not self._offers:
            raise ValueError(f"There are no {offered.kind}, so nobody could answer.")
        self._indexes = {offer: index for index, offer in reversed(list(enumerate(self._offers)))}
        drawings = {label: choice for label, choice in choices if isinstance(choice, Drawing)}
        if len(drawings) > MAX_DRAWINGS_AT_ONCE:
            raise ValueError(f"A question offers at most {MAX_DRAWINGS_AT_ONCE} drawings.")
        kinds = {
            "choices": self._offers[: len(choices)],
            "cells": cells,
            "moves": moves,
            "drawings": drawings,
        }
        self._message |= {kind: offers for kind, offers in kinds.items() if offers}

    def answer_to(self, value: Any) -> object:
        return self._answers[self._indexes[value]]

    def value_of(self, answer: Any) -> Value:
        return self._offer_of(answer)

    def random_values(self) -> Iterator[Value]:
        untried = list(self._offers)
        while untried:
            yield untried.pop(random.randrange(len(untried)))

    def _labelled(self, choices: list[object], may_repeat: bool) -> list[tuple[str, object]]:
        labelled: list[tuple[str, object]] = []
        seen = set()
        for choice in choices:
            if (label := self._label(choice)) not in seen or may_repeat:
                seen.add(label)
                # Only a choice that is kept has a place, under which its style is gathered.
                labelled.append((self._label(choice, f"choices/{len(labelled)}"), choice))
        return labelled

    def _label(self, choice: object, place: str | None = None) -> str:
        if isinstance(choice, Drawing):
            return self._drawing_labels.setdefault(choice, f"Drawing {len(self._drawing_labels) + 1}")
        return self._texts.label(choice, place)

    def _offer_of(self, answer: Any) -> Offer:
        offer: Offer = self._label(answer)
        if offer not in self._indexes and not isinstance(answer, str):
            if "cells" in self._message:
                offer = _cell(answer)
            elif "moves" in self._message:
                offer = _move(answer)
        if offer not in self._indexes:
            raise ValueError(f"bot returned {answer!r}, which was not on offer.")
        return offer


class _ManyQuestion(_PickQuestion):
    """It takes several choices or cells. They are always spelled in the order in which they were offered."""

    def __init__(self, texts: Texts, player: str, prompt: object, offered: Offered) -> None:
        super().__init__(texts, player, prompt, offered)
        many = offered.many
        match many if isinstance(many, tuple | list | bool) else (many, many):
            case [int(fewest), int(most)] if 0 <= fewest <= most and most > 0 and fewest <= MAX_PICKS:
                self._fewest, self._most = int(fewest), min(int(most), len(self._offers), MAX_PICKS)
            case _:
                raise ValueError(
                    f"many is a number from 1 to {MAX_PICKS}, or the fewest and the most, and not {many!r}."
                )
        if self._fewest > self._most:
            raise ValueError(f"Nobody could pick {self._fewest}, since only {self._most} are on offer.")
        self._message["many"] = self._fewest, self._most

    def answer_to(self, value: Any) -> object:
        return [self._answers[index] for index in self._indexes_of(value)]

    def value_of(self, answer: Any) -> Value:
        if isinstance(answer, str) or not isinstance(answer, Iterable):
            raise ValueError(f"bot returned {answer!r}, and with many it must return a list.")
        picks = [self._offer_of(each) for each in answer]
        indexes = self._indexes_of(picks)
        if len(indexes) < len(picks) or not self._fewest <= len(picks) <= self._most:
            raise ValueError(
                f"bot returned {answer!r}, and not {self._fewest} to {self._most} of those on offer."
            )
        return tuple(self._offers[index] for index in indexes)

    def random_values(self) -> Iterator[Value]:
        """Where there are few enough ways to pick, all are tried, so that a strict `check` is still met."""
        everything, sizes = range(len(self._offers)), range(self._fewest, self._most + 1)
        ways: Iterable[Iterable[int]]
        if sum(comb(len(everything), size) for size in sizes) <= MAX_CHOICES:
            ways = [way for size in sizes for way in combinations(everything, size)]
            random.shuffle(ways)
        else:
            ways = (random.sample(everything, random.choice(sizes)) for _ in range(MAX_CHOICES))
        for way in ways:
            picks = [self._offers[index] for index in way]
            yield tuple(self._offers[index] for index in self._indexes_of(picks))

    def _indexes_of(self, picks: Iterable[Offer]) -> list[int]:
        """Of choices that read the same, the first are taken. A pick with no offer left is left out."""
        unplaced, indexes = list(picks), []
        for index, offer in enumerate(self._offers):
            if offer in unplaced:
                unplaced.remove(offer)
                indexes.append(index)
        return indexes


def open_question(texts: Texts, player: str, prompt: object, offered: Offered) -> OpenQuestion:
    has_list = offered.choices is not None or offered.cells is not None
    has_moves, has_many = offered.moves is not None, offered.many is not None
    if offered.draw:
        if has_list or has_moves or has_many:
            raise ValueError("A question with draw has no choices, cells, moves or many.")
        return _DrawQuestion(texts, player, prompt)
    if has_moves and (has_many or offered.cells is not None):
        raise ValueError("moves may stand beside choices, but not beside cells or many.")
    if has_many:
        if not has_list:
            raise ValueError("many needs choices or cells to pick from.")
        return _ManyQuestion(texts, player, prompt, offered)
    if has_list or has_moves:
        return _PickQuestion(texts, player, prompt, offered)
    return OpenQuestion(texts, player, prompt)


def read_value(sent: Any) -> Value:
    """A value as it was before JSON carried it."""
    if isinstance(sent, dict):
        return Drawing((each["color"], each["width"], each["points"]) for each in sent["strokes"])
    return tuple(map(read_value, sent)) if isinstance(sent, list) else sent  # type: ignore[arg-type]


def hint_for_choices(choices: object) -> str | None:
    if isinstance(choices, str) and re.search(r"\w(, ?|/| or )\w", choices):
        return f"Each letter of {choices[:40]!r} is a choice. For words, give a list, as in ['yes', 'no']."
    return None


def _listed(offers: Iterable[Any] | None, kind: str) -> list[Any]:
    listed = [] if offers is None else list(islice(offers, MAX_CHOICES + 1))
    if len(listed) > MAX_CHOICES:
        raise ValueError(f"There are over {MAX_CHOICES:,} {kind}: ask for text, with a check.")
    return listed


def _moves(moves: Moves | None) -> Iterator[tuple[Cell, Cell]]:
    if moves is not None and not isinstance(moves, Mapping):
        raise TypeError("moves is a dict of cells, as in {(6, 4): [(5, 4), (4, 4)]}.")
    return ((_cell(start), _cell(end)) for start, ends in (moves or {}).items() for end in ends)


def _move(move: Any) -> tuple[Cell, Cell]:
    if not isinstance(move, tuple | list) or len(move) != 2:
        raise ValueError(f"A move is two cells, from and to, and not {move!r}.")
    return _cell(move[0]), _cell(move[1])


def _cell(cell: Any) -> Cell:
    try:
        row, column = cell
        if row in range(MAX_GRID_SIDE) and column in range(MAX_GRID_SIDE):
            return int(row), int(column)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"A cell is (row, column), each from 0 to {MAX_GRID_SIDE - 1}, and not {cell!r}.")
