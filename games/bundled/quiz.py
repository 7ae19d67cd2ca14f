"""Pick the right answer, and be quick: it is worth 1,000 points at once, and 500 as time runs out.

For your own questions, host with --set questions=@mine.csv. Each row has a question, its right answer, and
one to five wrong ones. With the headings "A", "B", "C" and "Correct", it has options and names the right one.
"""

import csv
import io
import random
import re
import time
from collections.abc import Iterator
from itertools import takewhile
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
OPTION_HEADING = re.compile(r"((option|choice|answer)[ _]?)?[a-f1-6][:.)]?", re.I)
QUESTION_MARK = re.compile("[?\uff1f\u061f]")

Rows = dict[int, list[str]]
"""By their numbers in the spreadsheet."""


class Question(NamedTuple):
    text: str
    right: str
    wrong: list[str]


def play(table: Table) -> list[str]:
    questions = read_questions(table.options["questions"])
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


def check_option(name: str, value: object) -> None:
    """The room calls this as the host sets an option, but only in the bundled game, and not in a copy."""
    if name == "questions":
        read_questions(str(value))


def read_questions(text: str) -> list[Question]:
    """An error names the row as a spreadsheet does, and never quotes it, since the players may see it too."""
    text = BUILT_IN if text == "built-in" else text
    rows = read_rows(text.removeprefix("\ufeff").replace("\xa0", " "))
    top = next((number for number, row in list(rows.items())[:10] if is_header(row)), 0)
    body: Rows = {}
    for number, row in rows.items():
        is_title = not body and filled(row) <= (2 if number < top else 1)
        if not is_title and row != rows.get(top):
            body[number] = row
    if not body:
        raise ValueError(f"No row of the questions has any answers. {LAYOUT}")
    questions = under_header(body, rows[top], top) if top else by_position(body)
    for number, question in questions.items():
        if fault := fault_in(question):
            raise ValueError(f"Row {number} of the questions {fault}. {LAYOUT}")
    return list(questions.values())


def read_rows(text: str) -> Rows:
    """The rows that hold anything, all made as wide as the widest."""
    separator = max("\t;,", key=lambda separator: fitness(separator, text))
    rows: list[list[str]] = []
    try:
        for row in split(text, separator, strict=True):
            rows.append([cell.strip() for cell in row[:MAX_COLUMNS]])
    except csv.Error:
        raise ValueError(f"Row {len(rows) + 1} of the questions has a quotation mark out of place.") from None
    width = max([2, *map(len, rows)]) + 1
    return {number: row + [""] * (width - len(row)) for number, row in enumerate(rows, 1) if any(row)}


def fitness(separator: str, text: str) -> tuple[bool, int]:
    """Whether it finds a header, and how many rows it splits, from the first that could be a question."""
    rows = list(split(text[:SAMPLE], separator))
    widths = [filled(row) for row in rows]
    first = next((index for index, width in enumerate(widths) if width > 2), len(widths) - 1)
    return any(map(is_header, rows[: first + 1])), sum(width > 1 for width in widths[first:])


def split(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def is_header(row: list[str]) -> bool:
    """No cell is a question. One is a word for it, or in any language they end as "Wrong 1, Wrong 2" do."""
    cells = [cell for cell in row if cell]
    if len(cells) < 3 or any(QUESTION_MARK.search(cell) or len(cell) > 30 for cell in cells):
        return False
    is_series = " " not in cells[0] and series(cells[2:]) == len(cells) - 2 > 1 and series(cells[1:]) < 2
    return is_series or cells[0].lower() == "q" or any(map(QUESTION_HEADING.fullmatch, cells))


def series(cells: list[str]) -> int:
    """How many of the first cells are one word, repeated or numbered from 1."""
    word = cells[0].removesuffix("1")
    alike = (cell in (cells[0], f"{word}{number}") for number, cell in enumerate(cells, 1))
    return len(list(takewhile(bool, alike))) if word[:1].isalpha() else 0


def under_header(rows: Rows, header: list[str], top: int) -> dict[int, Question]:
    """Columns that the headings do not name as answers, such as notes, are left out."""
    asked, right, wrong, options = (
        [column for column, heading in enumerate(header) if pattern.fullmatch(heading)]
        for pattern in (QUESTION_HEADING, RIGHT_HEADING, WRONG_HEADING, OPTION_HEADING)
    )
    first = asked[0] if asked else next(column for column, heading in enumerate(header) if heading)
    if right and wrong:
        unheaded = [column for column in range(wrong[0], len(header)) if not header[column]]
        return in_columns(rows, [first, right[0], *wrong, *unheaded])
    if right and len(options) > 1:
        return by_key(rows, first, right[0], options)
    answers = header[first + 1 :]
    if right[:1] not in ([], [first + 1]) or 1 < series(answers) < filled(answers):
        raise ValueError(f"Row {top} of the questions has its columns in another order. {LAYOUT}")
    return in_columns(rows, list(range(first, len(header))))


def by_key(rows: Rows, asked: int, key: int, options: list[int]) -> dict[int, Question]:
    """One column names the correct option: by its text throughout the file, or by its letter or number."""
    labels = dict(zip("abcdef", options, strict=False)) | {str(n): each for n, each in enumerate(options, 1)}
    by_label = {number: labels.get(row[key].lower().rstrip(".)")) for number, row in rows.items()}
    by_text = {
        number: next((each for each in options if row[each].casefold() == row[key].casefold()), None)
        for number, row in rows.items()
    }
    correct = min(by_text, by_label, key=lambda reading: list(reading.values()).count(None))
    if by_text != by_label and None not in (*by_text.values(), *by_label.values()):
        raise ValueError("The correct answers could be the options' numbers or their text. Use A, B and C.")
    if set(correct.values()) == {None} and key == asked + 1:
        return in_columns(rows, [asked, key, *options])
    questions: dict[int, Question] = {}
    for number, row in rows.items():
        if (right := correct[number]) is None:
            raise ValueError(f"Row {number} of the questions does not name one of its options as correct.")
        questions |= in_columns({number: row}, [asked, right, *(each for each in options if each != right)])
    return questions


def by_position(rows: Rows) -> dict[int, Question]:
    used = sorted({column for row in rows.values() for column, cell in enumerate(row) if cell})
    is_numbered = all(row[used[0]].rstrip(".)").isdecimal() for row in rows.values())
    if is_numbered and any(QUESTION_MARK.search(row[used[1]]) for row in rows.values()):
        del used[0]
    # The right answer's column is kept even when empty, or a wrong answer would be taken for it.
    questions = in_columns(rows, sorted({*used, used[0] + 1}))
    (top, first), *others = questions.items()
    is_word = first.text.isalpha() and len(others) > 1
    if is_word and all(QUESTION_MARK.search(question.text) for _, question in others):
        advice = 'Head the questions "Question", or if this is one, end it with a question mark.'
        raise ValueError(f"Row {top} of the questions looks like headings. {advice}")
    return questions


def in_columns(rows: Rows, columns: list[int]) -> dict[int, Question]:
    asked, right, *wrong = columns
    return {
        number: Question(row[asked], row[right], [row[each] for each in wrong if row[each]])
        for number, row in rows.items()
    }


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
