"""A table of questions: once it is known which column holds what, each row becomes a question."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from games.quizzes import headings
from games.quizzes.cells import NumberedRows, Row, name_columns, used_columns
from games.quizzes.form import (
    MAX_TIME_LIMIT,
    Kind,
    Quiz,
    QuizQuestion,
    fault,
    listed,
    make_question,
)
from games.quizzes.keys import Key
from games.script import GameError


@dataclass
class Layout:
    question: int
    right: Sequence[int] = ()
    """These columns hold right answers themselves. With a `key`, they do so only in rows with no options."""
    others: Sequence[int] = ()
    """These hold the wrong answers, or with a `key` the options."""
    key: Key | None = None
    kind: int | None = None
    seconds: int | None = None
    notes: list[str] = field(default_factory=list)


class Sheet(ABC):
    def __init__(self, rows: NumberedRows) -> None:
        self.body = dict(rows)
        """The rows that are still taken for questions."""
        self.left_out: list[str] = []

    @abstractmethod
    def find_layout(self) -> Layout:
        """Say which column holds what, and take the rows that are no questions out of `body`."""

    def read(self) -> Quiz:
        layout = self.find_layout()
        questions = tuple(_question(number, row, layout) for number, row in self.body.items())
        return Quiz(questions, (*_describe(layout, self.body), *self.left_out))

    def _leave_out(self, numbers: Sequence[int], reason: str = "") -> None:
        """The teacher is told the `reason`. Only rows that hold nothing of theirs may go without one."""
        for number in numbers:
            del self.body[number]
        if numbers and reason:
            self.left_out.append(f"Left out, {reason}: {listed('row', numbers)}.")
        if not self.body:
            raise GameError(
                "No row of the questions has any answers. "
                "A row has a question, then its right answer, then up to five wrong ones."
            )


def kind_of(row: Row, column: int | None) -> Kind | None:
    return None if column is None else headings.KINDS.get(headings.words(row[column]))


def _question(number: int, row: Row, layout: Layout) -> QuizQuestion:
    place, kind = f"Row {number}", kind_of(row, layout.kind)
    right, others = (
        [row[each] for each in columns if row[each]] for columns in (layout.right, layout.others)
    )
    if layout.key is None:
        answers = right + others
    elif number in layout.key.right:
        answers, right = others, layout.key.right[number]
    else:
        answers = right = others or right  # The options of a typed question are the answers that count.
    seconds = None if layout.seconds is None else _seconds(place, row[layout.seconds])
    lettered = layout.key is not None
    return make_question(
        place, row[layout.question], answers, right, kind=kind, seconds=seconds, lettered=lettered
    )


def _seconds(place: str, cell: str) -> float | None:
    if not cell:
        return None
    number = re.fullmatch(r"(\d+(?:[.,]\d+)?) ?(?:s|secs?|seconds)?", cell, re.IGNORECASE)
    if not number or (seconds := float(number[1].replace(",", "."))) > MAX_TIME_LIMIT:
        cure = f"Give a number of seconds up to {MAX_TIME_LIMIT:,}, or leave it empty."
        raise fault(place, "has a time limit that cannot be used", cure)
    return seconds


def _describe(layout: Layout, body: NumberedRows) -> list[str]:
    used = used_columns(body)
    right, others = (
        [column for column in used if column in columns] for columns in (layout.right, layout.others)
    )
    parts = [f"The questions are in {name_columns([layout.question])}"]
    read = {layout.question, layout.kind, layout.seconds, *right, *others}
    if key := layout.key:
        read.add(key.column)
        if others:
            parts.append(f"the options in {name_columns(others)}")
        parts.append(f"and {name_columns([key.column])} names the right one by {key.scheme.value}")
    else:
        parts.append(f"the right answers in {name_columns(right)}")
        if others:
            parts.append(f"and the wrong ones in {name_columns(others)}")
    notes = [f"{', '.join(parts)}.", *layout.notes]
    if layout.seconds in used:
        notes.append(f"The time limits in {name_columns([layout.seconds])} are used.")
    if unread := [column for column in used if column not in read]:
        notes.append(f"Left out: {name_columns(unread)}.")
    return notes
