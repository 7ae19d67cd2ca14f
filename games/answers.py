"""Turns what a player sent into the one spelling that is logged, or says what is wrong with it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from string import ascii_lowercase
from typing import cast

from msgspec import Struct

from games.match import Cell, Move, Picture, Question, Refused, Value
from games.runner.limits import MAX_ANSWER, MAX_GRID_SIDE, MAX_LABEL
from games.runner.parts import SUITS

RawAnswer = str | int | float | bool | tuple[str | int | float | bool | Cell, ...] | Picture
_Offer = str | Cell | Move

_OFFERS_LISTED = 12
_SUIT_NAMES = {symbol: name for name, symbol in SUITS.items()}
_COMMA = re.compile("[,\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}\N{ARABIC COMMA}]")
_MOVE_JOINER = re.compile(r"^ ?(->|to |[-,x>→])")
_LONGEST_MOVE = 5 * MAX_LABEL

ROW_LABELS = tuple(str(row + 1) for row in range(MAX_GRID_SIDE))
COLUMN_LABELS = tuple(first + second for first in ("", "a", "b", "c") for second in ascii_lowercase)
"""A grid has these wherever it has no labels of its own."""


def fold(text: str) -> str:
    """The form in which what a player typed is compared."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class Labels(Struct, frozen=True):
    """What the cells of a grid are called: by its own labels, or else by letters across and numbers down."""

    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()

    def name(self, cell: Cell) -> str:
        row, column = self._all_rows()[cell[0]], self._all_columns()[cell[1]]
        return column + row if self.find(column + row) == cell else f"{column} {row}"

    def find(self, typed: str) -> Cell | None:
        """Read the column's label and then the row's, or failing that the other way round."""
        text, rows, columns = fold(typed), self._all_rows(), self._all_columns()
        # A grid's own labels come first, since those beyond its edge may repeat them.
        for down, across in ((self.rows or rows, self.columns or columns), (rows, columns)):
            found = [pair[::-1] for pair in _splits(text, across, down)] or _splits(text, down, across)
            if found:
                return found[0] if len(found) == 1 else None
        return None

    def _all_rows(self) -> tuple[str, ...]:
        return self.rows + ROW_LABELS[len(self.rows) :]

    def _all_columns(self) -> tuple[str, ...]:
        return self.columns + COLUMN_LABELS[len(self.columns) :]


def _splits(text: str, firsts: tuple[str, ...], seconds: tuple[str, ...]) -> list[tuple[int, int]]:
    """Each way to read `text` as one of `firsts` and then one of `seconds`, as their two indexes."""
    return [
        (first, second)
        for first, start in enumerate(_folded(firsts))
        if text.startswith(start)
        for second, end in enumerate(_folded(seconds))
        if text[len(start) :].lstrip(" ,") in (end, f"0{end}")
    ]


@lru_cache(maxsize=16)
def _folded(labels: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(fold, labels))


_UNLABELLED = Labels()


def interpret(question: Question, raw: RawAnswer, labels: Labels = _UNLABELLED) -> Value | Refused:
    """`labels` are those of the board that the player sees."""
    if question.draw:
        return _drawing(raw)
    if question.many:
        return _picks(question, question.many, raw, labels)
    if question.choices or question.cells or question.moves:
        offer = _Offers(question, labels).find(raw)
        return _refusal("Choose one of", question, labels) if offer is None else offer
    if isinstance(raw, tuple | Picture) or len(text := _as_text(raw)) > MAX_ANSWER:
        return Refused(f"Answer with text, of at most {MAX_ANSWER:,} characters.")
    return text


def describe(question: Question, value: Value, labels: Labels = _UNLABELLED) -> str:
    """An accepted answer, as a player would have typed it."""
    if isinstance(value, Picture):
        return "(a drawing)" if value.strokes else "pass"
    offers = value if question.many else (value,)
    return ", ".join(_name(cast(_Offer, offer), labels) for offer in offers)


class _Offers:
    """Finds the choice, cell or move that was sent or typed."""

    def __init__(self, question: Question, labels: Labels) -> None:
        self._labels = labels
        self._choices = set(question.choices or ())
        self._choices_in_order = question.choices or ()
        self._styles = question.styles
        self._cells = {cell: cell for cell in question.cells or ()}
        self._moves = {move: move for move in question.moves or ()}

    def find(self, raw: RawAnswer) -> _Offer | None:
        if isinstance(raw, Picture):
            return None
        if place := self._cells.get(cast(Cell, raw)) or self._moves.get(cast(Move, raw)):
            return place
        text = _as_text(raw)
        choice = self.find_choice(text)
        if choice is None and isinstance(raw, float) and raw.is_integer():
            choice = self.find_choice(str(int(raw)))
        if choice is not None:
            return choice
        return self._find_cell(text) or self._find_move(text)

    def find_choice(self, text: str) -> str | None:
        return text if text in self._choices else self._folded_choices.get(fold(text))

    def find_list(self, typed: str) -> list[_Offer | None]:
        """The picks are separated by commas, or else by spaces. A choice may itself have commas in it."""
        if (only := self.find(typed)) is not None:
            return [only]
        found: list[_Offer | None] = []
        while typed:
            end = self._end_of_pick(typed)
            pick, typed = typed[:end].strip(), typed[end + 1 :]
            if pick and (offer := self.find(pick)):
                found.append(offer)
            else:
                found += map(self.find, pick.split())
        return found

    def _end_of_pick(self, typed: str) -> int:
        """The end of the longest choice that the text starts with, or else its first comma."""
        ends = [*(comma.start() for comma in _COMMA.finditer(typed)), len(typed)][: self._most_commas + 1]
        return next((end for end in reversed(ends) if self.find_choice(typed[:end].strip())), ends[0])

    @cached_property
    def _most_commas(self) -> int:
        return max((len(_COMMA.findall(choice)) for choice in self._choices), default=0)

    @cached_property
    def _folded_choices(self) -> dict[str, str]:
        cards = {
            fold(spelling): choice
            for index, choice in enumerate(self._choices_in_order)
            for span in self._styles.get(f"choices/{index}", ())
            if span.card and (span.start, span.end) == (0, len(choice))
            for spelling in _card_spellings(choice)
        }
        return cards | {fold(choice): choice for choice in reversed(self._choices_in_order)}

    def _find_cell(self, text: str) -> Cell | None:
        cell = self._labels.find(text[:MAX_ANSWER]) if self._cells else None
        return cell if cell in self._cells else None

    def _find_move(self, text: str) -> Move | None:
        """Try each place at which the text might split into two cells, since labels may be of any length."""
        if not self._moves or len(text := fold(text)) > _LONGEST_MOVE:
            return None
        readings = {
            (start, self._labels.find(rest))
            for cut in range(1, len(text))
            if (start := self._labels.find(text[:cut]))
            for rest in (text[cut:], _MOVE_JOINER.sub("", text[cut:]))
        }
        found = self._moves.keys() & readings
        return found.pop() if len(found) == 1 else None


def _card_spellings(card: str) -> list[str]:
    """No keyboard has the suits, so a card may also be typed in letters."""
    rank, suit = card[:-1], _SUIT_NAMES.get(card[-1], card[-1])
    return [f"{rank} {suit}", f"{rank} of {suit}", rank + suit[0]]


def _picks(question: Question, many: tuple[int, int], raw: RawAnswer, labels: Labels) -> Value | Refused:
    """The picks are put in the order in which they were offered."""
    (fewest, most), offers = many, _Offers(question, labels)
    if isinstance(raw, str):
        found = offers.find_list(_as_text(raw)[:MAX_ANSWER])
    elif isinstance(raw, tuple) and (question.choices or raw not in (question.cells or ())):
        found = [offers.find(each) for each in raw[: most + 1]]
    else:
        found = [offers.find(raw)]
    unplaced = Counter(found)
    offered: list[str | Cell] = [*(question.choices or ()), *(question.cells or ())]
    picks = []
    for offer in offered:
        if unplaced[offer]:
            unplaced[offer] -= 1
            picks.append(offer)
    if not unplaced.total() and fewest <= len(picks) <= most:
        return tuple(picks)
    count = str(most) if fewest == most else f"{fewest} to {most}"
    return _refusal(f"Choose {count} of these, with commas between", question, labels)


def _drawing(raw: RawAnswer) -> Picture | Refused:
    if isinstance(raw, Picture):
        return raw
    if isinstance(raw, str) and fold(raw) in ("", "pass"):
        return Picture(())
    return Refused("This question takes a drawing. To leave it blank, answer: pass")


def _refusal(opening: str, question: Question, labels: Labels) -> Refused:
    kinds = question.cells, question.moves, question.choices
    offers = ", ".join(_name(offer, labels) for kind in kinds for offer in _shortened(kind or ()))
    return Refused(f"{opening}: {offers}"[:MAX_ANSWER])


def _name(offer: _Offer, labels: Labels) -> str:
    if isinstance(offer, str):
        return offer
    if isinstance(offer[0], int):
        return labels.name(offer)
    return "-".join(map(labels.name, offer))


def _as_text(raw: object) -> str:
    return str(raw).encode(errors="replace").decode()


def _shortened(offers: Sequence[_Offer]) -> Sequence[_Offer]:
    return offers if len(offers) <= _OFFERS_LISTED else [*offers[:3], "...", offers[-1]]
