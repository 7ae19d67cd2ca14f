"""Pick the right answer, and be quick: it is worth 1,000 points at once, and 500 as time runs out.

For your own questions, host with --set questions=@mine.csv. Each row has a question, its right answer, and
one to five wrong ones.
"""

import csv
import io
import random
import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from games import Table

TITLE = "Quiz"
PLAYERS = 1, 32
OPTIONS = {"questions": "built-in", "seconds": 20, "pause": 2.0}

BUILT_IN = """\
Which planet has the shortest year?,Mercury,Venus,Mars,Neptune
How many sides has a hexagon?,6,5,7,8
Which of these is a mammal?,Dolphin,Shark,Penguin,Turtle
What is the capital of Canada?,Ottawa,Toronto,Vancouver,Montreal
Which gas is most of the air?,Nitrogen,Oxygen,Carbon dioxide,Hydrogen
What is 12 times 12?,144,124,132,154
Which is the largest ocean?,Pacific,Atlantic,Indian,Arctic
How many strings has a violin?,4,3,5,6
"""
MAX_QUESTION, MAX_ANSWER, MAX_COLUMNS = 1_000, 300, 50
SAMPLE = 100_000
LAYOUT = "A row has a question, then its right answer, then one to five wrong ones."
QUESTION_HEADING = re.compile(r"(prompt|questions?|frage|pregunta|pergunta|domanda|vraag)( text)?:?", re.I)
RIGHT_HEADING = re.compile(r"(right|correct)([ _]answer)?:?|answer:?", re.I)
WRONG_HEADING = re.compile(r"(wrong|incorrect|distractor).*", re.I)


class Question(NamedTuple):
    text: str
    right: str
    wrong: list[str]


def play(table: Table) -> list[str]:
    given = table.options["questions"]
    questions = read_questions(BUILT_IN if given == "built-in" else given)
    points = dict.fromkeys(table.players, 0)
    table.score(points)
    for number, question in enumerate(questions, 1):
        for player, earned in put(table, question, f"Question {number} of {len(questions)}").items():
            points[player] += earned
        table.score(points)
        if number < len(questions):
            time.sleep(table.options["pause"])
    return [player for player in table.players if points[player] == max(points.values()) > 0]


def put(table: Table, question: Question, caption: str) -> dict[str, int]:
    """Asks one question, and returns the points of those who were right."""
    choices = list(dict.fromkeys([question.right, *question.wrong]))
    random.shuffle(choices)
    heading = table.style(question.text, bold=True)
    # Watchers are not asked, so they read it on the board.
    table.show("\n  ".join([f"{heading}\n", *choices]), caption=caption)
    table.show(caption, to=table.players)
    seconds = table.options["seconds"] or None
    answers = table.ask_all(
        heading, choices, seconds=seconds, bot=lambda _: random.choice([question.right] * 3 + choices)
    )
    right = [player for player, answer in answers.items() if answer == question.right]
    solution = table.style(question.right, "green", bold=True)
    table.show(f"{heading}\n\n  {solution}", caption=caption)
    table.say(f"The answer is {solution}. {len(right)} of {len(answers)} got it.")
    table.say(table.style("You were right.", "green"), to=right)
    return {
        player: 1000 - round(500 * table.elapsed[player] / seconds) if seconds else 1000 for player in right
    }


def read_questions(text: str) -> list[Question]:
    """An error names the row as a spreadsheet does, and never quotes it, since the players see it too."""
    rows = read_rows(text.removeprefix("\ufeff").replace("\xa0", " "))
    top = next((number for number, row in list(rows.items())[:10] if is_header(row)), 0)
    columns = columns_under(rows[top], top) if top else columns_in_use(rows)
    questions: list[Question] = []
    for number, row in rows.items():
        is_title = not questions and filled(row) <= (2 if number < top else 1)
        if is_title or row == rows.get(top):
            continue
        asked, right, *wrong = (row[column] for column in columns)
        question = Question(asked, right, [cell for cell in wrong if cell])
        if fault := fault_in(question):
            raise ValueError(f"Row {number} of the questions {fault}. {LAYOUT}")
        questions.append(question)
    if not questions:
        raise ValueError(f"No row of the questions has any answers. {LAYOUT}")
    return questions


def read_rows(text: str) -> dict[int, list[str]]:
    """The rows that hold anything, by number, all made as wide as the widest."""
    separator = max("\t;,", key=lambda separator: rows_split_by(separator, text))
    rows: list[list[str]] = []
    try:
        for row in split(text, separator, strict=True):
            rows.append([cell.strip() for cell in row[:MAX_COLUMNS]])
    except csv.Error:
        raise ValueError(f"Row {len(rows) + 1} of the questions has a quotation mark out of place.") from None
    width = max([2, *map(len, rows)]) + 1
    return {number: row + [""] * (width - len(row)) for number, row in enumerate(rows, 1) if any(row)}


def rows_split_by(separator: str, text: str) -> int:
    """How many rows have several cells, from the first that could be a question."""
    widths = [filled(row) for row in split(text[:SAMPLE], separator)]
    first = next((index for index, width in enumerate(widths) if width > 2), len(widths) - 1)
    return sum(width > 1 for width in widths[first:])


def split(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def is_header(row: list[str]) -> bool:
    """One cell is a heading for the questions, and none is a question."""
    is_headed = any(map(QUESTION_HEADING.fullmatch, row))
    return filled(row) > 2 and is_headed and not any(cell.endswith("?") or len(cell) > 30 for cell in row)


def columns_under(header: list[str], number: int) -> list[int]:
    """The question's, the right answer's and the wrong answers'. Any other, such as notes, is left out."""
    [asked, *_], right, wrong = (
        [column for column, heading in enumerate(header) if pattern.fullmatch(heading)]
        for pattern in (QUESTION_HEADING, RIGHT_HEADING, WRONG_HEADING)
    )
    if right and wrong:
        return [asked, right[0], *wrong, *(n for n in range(wrong[0], len(header)) if not header[n])]
    if right[:1] not in ([], [asked + 1]):
        raise ValueError(f"Row {number} of the questions has its columns in another order. {LAYOUT}")
    return list(range(asked, len(header)))


def columns_in_use(rows: dict[int, list[str]]) -> list[int]:
    used = {n for row in rows.values() if filled(row) > 1 for n, cell in enumerate(row) if cell}
    # The right answer's column is kept even when empty, or a wrong answer would be taken for it.
    return sorted(used | {min(used), min(used) + 1}) if used else [0, 1]


def fault_in(question: Question) -> str | None:
    text, right, wrong = question
    faults = {
        "has no question": not text,
        "has no right answer": not right,
        "has no wrong answer": not wrong,
        f"has {len(wrong)} wrong answers": len(wrong) > 5,
        "has its right answer among the wrong ones": right in wrong,
        f"has a question of over {MAX_QUESTION:,} characters": len(text) > MAX_QUESTION,
        f"has an answer of over {MAX_ANSWER} characters": max(map(len, [right, *wrong])) > MAX_ANSWER,
    }
    return next((fault for fault, found in faults.items() if found), None)
