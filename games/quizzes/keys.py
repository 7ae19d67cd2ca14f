"""The ways in which a column could be an answer key, whose cells name the right option in their own rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from games.quizzes.cells import NumberedRows, Row, name_columns
from games.quizzes.form import MAX_ANSWERS, fault
from games.script import GameError

MAX_SMALL_NUMBER = 20
MIN_ROWS_FOR_PATTERN = 3
USUAL_TIME_LIMITS = {str(seconds) for seconds in range(5, 301, 5)}
USE_LETTERS = 'Head the options "A", "B" and "C", and give the right one\'s letter under "Correct".'
OR_RIGHT_AND_WRONG = 'If the first answer is always right, head it "Right answer" and the others "Wrong".'

_LABEL_WORD = re.compile(r"\b(option|answer|choice|and)[ _]?|(\.0|[.,]00+)$")
_LABEL_GAP = re.compile(r"[\s,;.:&/|+()]+")


class Scheme(Enum):
    LETTER = "its letter"
    NUMBER = "its number, counting from 1"
    NUMBER_FROM_0 = "its number, counting from 0"
    TEXT = "its text"


_PLACES = {
    scheme: {label: place for place, label in enumerate(labels)}
    for scheme, labels in [
        (Scheme.LETTER, "abcdefghi"),
        (Scheme.NUMBER, "123456789"),
        (Scheme.NUMBER_FROM_0, "012345678"),
    ]
}


@dataclass(frozen=True)
class Key:
    """One way to read one column."""

    column: int
    options: Sequence[int]
    scheme: Scheme
    right: dict[int, list[str]]
    """The right answers in each row that can be read this way."""

    @property
    def is_number(self) -> bool:
        return self.scheme in (Scheme.NUMBER, Scheme.NUMBER_FROM_0)

    def holds_in(self, rows: NumberedRows) -> bool:
        return len(self.right) == len(rows)

    def stands_out_in(self, row: Row) -> bool:
        """Whether the row's key could not pass for one more answer, as a 2 could among small numbers."""
        cell, options = row[self.column], [row[column] for column in self.options]
        if len(options) > 2 and options[-1] in USUAL_TIME_LIMITS:
            options.pop()  # It may be the time limit.
        return cell in options or is_unlike(cell, options)


def is_unlike(cell: str, answers: Sequence[str]) -> bool:
    return _shape(cell) not in map(_shape, filter(None, answers))


def ways_to_read(rows: NumberedRows, column: int, options: Sequence[int]) -> list[Key]:
    """Every way in which the column is a key in at least one row."""
    labels = {number: _labels(row[column]) for number, row in rows.items()}
    keys = []
    for scheme in Scheme:
        # People count from 1, so it takes a 0 to show that a file does not.
        if scheme is Scheme.NUMBER_FROM_0 and not any("0" in each for each in labels.values()):
            continue
        right = {}
        for number, row in rows.items():
            answers = [row[option] for option in options]
            if scheme is Scheme.TEXT:
                found = _by_text(row[column], answers)
            else:
                found = _by_label(labels[number], _PLACES[scheme], answers)
            if found:
                right[number] = found
        if right:
            keys.append(Key(column, options, scheme, right))
    return keys


def possible_keys(rows: NumberedRows, after: list[int]) -> list[Key]:
    """A key comes before all of its options, or after them."""
    places = [(after[0], after[1:])] if len(after) > 2 else []
    places += [(column, after[:index]) for index, column in enumerate(after[: 2 * MAX_ANSWERS]) if index > 1]
    ways = [way for column, options in places for way in ways_to_read(rows, column, options)]
    # When two cells of a row are alike, the later one is the key.
    later = any(way.scheme is Scheme.TEXT and way.column != after[0] and way.holds_in(rows) for way in ways)
    return [way for way in ways if not (later and way.column == after[0])]


def only_key(rows: NumberedRows, keys: Sequence[Key]) -> Key:
    """The way that holds in every row. It is an error if none does, or if two that do disagree."""
    best = max(keys, key=lambda key: len(key.right))
    if unnamed := [number for number in rows if number not in best.right]:
        cure = f"In {name_columns([best.column])}, other rows name it by {best.scheme.value}."
        raise fault(f"Row {unnamed[0]}", "does not name one of its options as correct", cure)
    for other in keys:
        if other.holds_in(rows) and other.right != best.right:
            if other.column != best.column:
                columns = name_columns([best.column, other.column])
                cure = 'Head the one that does "Correct", or delete the other.'
                raise GameError(f"Each of {columns} could say which answer is right. {cure}")
            label = "numbers" if best.is_number else "letters"
            raise GameError(
                f"The correct answers in {name_columns([best.column])} could be the options' {label} or "
                f"their text. {USE_LETTERS if best.is_number else 'Use the numbers 1, 2 and 3 there.'}"
            )
    return best


def could_be_a_key(key: Key) -> GameError:
    problem = f"The cells in {name_columns([key.column])} could be answers, or a key to the other answers."
    return GameError(f"{problem} {USE_LETTERS} {OR_RIGHT_AND_WRONG}")


def _labels(cell: str) -> list[str]:
    return [label for label in _LABEL_GAP.split(_LABEL_WORD.sub("", cell.casefold())) if label]


def _by_label(labels: list[str], places: dict[str, int], answers: list[str]) -> list[str]:
    named = sorted({places.get(label, len(answers)) for label in labels})
    if all(place < len(answers) and answers[place] for place in named):
        return [answers[place] for place in named]
    return []


def _by_text(cell: str, answers: list[str]) -> list[str]:
    if cell in answers:
        return [cell] if cell else []
    alike = [answer for answer in answers if answer.casefold() == cell.casefold()]
    return alike if len(alike) == 1 else []


def _shape(cell: str) -> str:
    if re.fullmatch(r"-?\d{1,2}([.,/]\d+)?", cell):
        return "number" if abs(int(re.split("[.,/]", cell)[0])) <= MAX_SMALL_NUMBER else "text"
    return "letter" if len(cell) == 1 and cell.isalpha() else "text"
