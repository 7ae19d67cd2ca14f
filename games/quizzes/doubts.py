"""Refuses a table without headings that has a second meaning, as one of only a few rows easily has."""

import re

from games.quizzes import keys
from games.quizzes.cells import NumberedRows, Row, filled, name_columns
from games.quizzes.form import MAX_ANSWERS, fault, is_true_or_false
from games.quizzes.headings import QUESTION_MARKS, asks, has_question_mark, says_question
from games.quizzes.keys import USUAL_TIME_LIMITS, Key, Scheme, could_be_a_key
from games.script import GameError

ADD_HEADINGS = 'Add a first row of headings, such as "Question", "Right answer" and "Wrong".'

_USE_OUR_HEADINGS = 'Head the columns "Question", "Right answer" and "Wrong" instead.'
_SENTENCE_ENDS = ".", ":", "…"
_ROW_LABEL = re.compile(r"(?:q|question|#)? ?(\d{1,4})[.):]?", re.IGNORECASE)
_LIKE_A_KEY = re.compile(r"\d|[A-F]|(?i:(?:correct|right|answer|key)[ a-z]*:.+)|[A-Fa-f]\) .+")
_TICKED = re.compile(r"\*[^*]+|[^*]+\*|[✓✔✅].+|.+[✓✔✅]|.+[(\[](correct|right)[)\]]", re.IGNORECASE)
_LIKE_ITS_KEY = {
    Scheme.LETTER: re.compile(r"[A-Za-z]{1,2}"),
    **dict.fromkeys((Scheme.NUMBER, Scheme.NUMBER_FROM_0), re.compile(r"-?\d[\d., ]*")),
}


def refuse_other_meanings(rows: NumberedRows, asked: int, answers: list[int]) -> None:
    """The rows are about to be read as a question, its right answer, and wrong ones."""
    _refuse_doubtful_first_row(rows, asked)
    # A row with too many answers is refused for that, which is the likelier mistake.
    if len(answers) > 1 and all(len(filled(row[answers[0] :])) <= MAX_ANSWERS for row in rows.values()):
        _refuse_doubtful_questions(rows, asked, answers)
        _refuse_possible_key(rows, answers)
        _refuse_odd_last_column(rows, answers)
        _refuse_marked_options(rows, answers)


def refuse_weak_key(rows: NumberedRows, key: Key) -> None:
    """The rows are about to be read by a key that no heading names."""
    options = [[row[column] for column in key.options if row[column]] for row in rows.values()]
    # Once or twice, a 3 may be a wrong answer beside 21 and 24, and so may a C beside Ca and Cl.
    alike = _LIKE_ITS_KEY.get(key.scheme)
    is_few = len(rows) < keys.MIN_ROWS_FOR_PATTERN
    if is_few and alike and all(alike.fullmatch(cell) for cells in options for cell in cells):
        raise could_be_a_key(key)
    if key.scheme is Scheme.NUMBER_FROM_0 and all(map(is_true_or_false, options)):
        problem = f"A 0 in {name_columns([key.column])} could mean false, or the first option."
        raise GameError(f"{problem} {keys.USE_LETTERS}")


def _refuse_doubtful_first_row(rows: NumberedRows, asked: int) -> None:
    place, (top, *below) = f"Row {next(iter(rows))}", rows.values()
    if not below or asks(top):
        return
    texts = [row[asked] for row in below]
    are_sentences = all(has_question_mark(each) or each.endswith(_SENTENCE_ENDS) for each in texts)
    if any(map(says_question, top)) or (top[asked].isalpha() and are_sentences):
        cure = f"{_USE_OUR_HEADINGS} If it is a question, end it with a question mark."
        raise fault(place, "looks like headings", cure)
    is_label = len(filled(top)) == 2 and top[asked][-1:].isalnum()
    if is_label and all(asks(row) and filled(row)[2:] for row in below):
        cure = "If it is one, delete it. If it is a question, end it with a question mark."
        raise fault(place, "looks like a title", cure)


def _refuse_doubtful_questions(rows: NumberedRows, asked: int, answers: list[int]) -> None:
    """The first column may hold topics or numbers, or the first half of a question that has a comma."""
    unasking = {number: row for number, row in rows.items() if not has_question_mark(row[asked])}
    if len(unasking) == len(rows):
        asking = [c for c in answers if all(has_question_mark(row[c]) for row in rows.values())]
        top, *below = rows.values()
        is_numbered = (below or not top[answers[0]].isalnum()) and _counts_up(rows, asked)
        if len(asking) == 1 or is_numbered:
            columns = name_columns([asked, (asking or answers)[0]])
            raise GameError(f"Each of {columns} could hold the questions. {ADD_HEADINGS}")
    for number, row in unasking.items():
        asking = [column for column in answers if row[column].endswith(QUESTION_MARKS)]
        if len(asking) == 1 and asking[0] < filled(row)[-1]:
            cure = f"If the question has a comma, put it in quotation marks. {ADD_HEADINGS}"
            raise fault(f"Row {number}", f"could have its question in {name_columns(asking)}", cure)


def _counts_up(rows: NumberedRows, column: int) -> bool:
    labels = [_ROW_LABEL.fullmatch(row[column]) for row in rows.values()]
    return all(label and int(label[1]) == place for place, label in enumerate(labels, 1))


def _refuse_possible_key(rows: NumberedRows, answers: list[int]) -> None:
    """Among small numbers or single letters a key does not stand out, so only its place can tell."""
    for way in keys.possible_keys(rows, answers):
        if way.column == answers[0]:
            # Our own layout has the right answer there, and one or two small sums often seem to be a key.
            is_in_place = way.scheme is Scheme.LETTER or len(rows) >= keys.MIN_ROWS_FOR_PATTERN
        else:
            is_in_place = all(_ends_the_options(row, way.column) for row in rows.values())
        if is_in_place and way.holds_in(rows):
            raise could_be_a_key(way)


def _ends_the_options(row: Row, column: int) -> bool:
    """Whether no answer like this cell follows it, or a gap or a time limit sets it apart."""
    before, cell, after = row[column - 1 : column + 2]
    is_set_apart = any(not each or each in USUAL_TIME_LIMITS - {"5"} for each in (before, after))
    return is_set_apart or keys.is_unlike(after, [cell])


def _refuse_odd_last_column(rows: NumberedRows, answers: list[int]) -> None:
    """It may hold time limits, or a key that is mistyped or written in a way of its own."""
    *others, last = answers
    is_odd = all(_is_no_answer(row[last], [row[column] for column in others]) for row in rows.values())
    if is_odd and (len(others) > 1 or len(rows) > 1):
        problem = f"The cells in {name_columns([last])} could be answers, a key or time limits."
        raise GameError(
            f'{problem} Add a first row of headings, and call it "Wrong", "Correct" or "Seconds".'
        )


def _is_no_answer(cell: str, answers: list[str]) -> bool:
    if cell.isdecimal():
        has_digits = any(map(str.isdecimal, "".join(answers)))
        return not has_digits and (len(cell) == 1 or cell in USUAL_TIME_LIMITS)
    return bool(_LIKE_A_KEY.fullmatch(cell)) and not any(map(_LIKE_ITS_KEY[Scheme.LETTER].fullmatch, answers))


def _refuse_marked_options(rows: NumberedRows, answers: list[int]) -> None:
    """Whoever ticks one option, or letters them all, does not put the right one first."""
    is_ticked = all(sum(bool(_TICKED.fullmatch(row[c])) for c in answers) == 1 for row in rows.values())
    if is_ticked or all(row[answers[0]].startswith(("A) ", "a) ")) for row in rows.values()):
        problem = f"The answers in {name_columns(answers)} are ticked or lettered. Take those signs out."
        raise GameError(f"{problem} {keys.USE_LETTERS} {keys.OR_RIGHT_AND_WRONG}")
