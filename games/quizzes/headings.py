"""What a row of headings says about its columns, by their words or, in any language, by their numbering."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto

from games.quizzes.form import Kind

MAX_ROWS_ABOVE = 30
MAX_HEADING = 30
QUESTION_MARKS = ("?", "\N{FULLWIDTH QUESTION MARK}", "\N{ARABIC QUESTION MARK}")


class Role(Enum):
    QUESTION = auto()
    RIGHT = auto()
    """The column holds the right answer itself, or a key to the options."""
    WRONG = auto()
    OPTION = auto()
    KIND = auto()
    SECONDS = auto()
    OTHER = auto()
    """The column is known to hold no answers."""


_ANSWER = "answers?|ans|option|choice|antwort|respuesta|resposta|risposta|reponse|antwoord|opcion|opcao"
_RIGHT = "right|correct[aeo]?|corret+[ao]|richtige?|bonne|juiste?|goede?|certa|giusta|esatta"
_WRONG = "wrong|incorrect|incorret|distractor|falsch|errad|errat|sbagliat|mauvaise|fout"
_WORDS = {
    Role.QUESTION: "(q|questions?|prompt|frage|pregunta|pergunta|questao|domanda|vraag|pytanie)( text)?",
    Role.RIGHT: rf"(({_ANSWER}) )?({_RIGHT})( ?({_ANSWER}))?( \d| index| letter| number)?"
    "|answers?|ans|(answer )?key|solution|losung|antwort|respuesta|resposta|risposta|reponse|gabarito",
    Role.WRONG: f"(({_ANSWER}) )?({_WRONG}).*",
    Role.OPTION: f"(({_ANSWER}) )?[a-f0-6]",
    Role.KIND: "(question )?(type|kind)",
    Role.SECONDS: "(time|time limit|timer|duration)( in)?( seconds| secs?)?|seconds|zeit|tiempo|tempo|temps",
    Role.OTHER: "(question |q )?(#|no|nr|number|id)|notes?|comments?|hints?|(answer )?explanation|feedback"
    "|category|topic|subject|chapter|unit|tags?|level|difficulty|points?|marks?|score|source|image( link)?",
}
_PATTERNS = {role: re.compile(words) for role, words in _WORDS.items()}
_QUESTION_ELSEWHERE = """
câu hỏi, fråga, întrebare, jautājums, kérdés, klausimas, küsimus, kysymys, otázka, pertanyaan, pitanje, soal,
soalan, soru, spørgsmål, spørsmål, swali, tanong, vprašanje,
вопрос, вопросы, въпрос, запитання, питання, питање, ερώτηση,
שאלה, سؤال, السؤال, سوال,
प्रश्न, প্রশ্ন, คำถาม, 题目, 問題, 问题, 題目, 質問, 문제, 질문
"""
"""No other word of these languages is known, so these show only that a row may be headings."""

KINDS: dict[str, Kind] = {
    **dict.fromkeys(("one", "multiple choice"), "one"),
    **dict.fromkeys(("any", "any of several"), "any"),
    **dict.fromkeys(("all", "all of several", "checkbox", "multi select", "multiple select"), "all"),
    **dict.fromkeys(("true false", "true or false"), "true_false"),
    **dict.fromkeys(("typed", "type answer", "fill in the blank", "short answer"), "typed"),
}
"""What a cell under the heading "Kind" may say, as `words` gives it."""
UNMARKED_KINDS = {"poll", "open ended", "draw", "word cloud", "slide"}
"""Other programs have these kinds of question, which have no right answer."""


def words(cell: str) -> str:
    """A heading in small, plain letters, without the advice that a template adds after it."""
    heading = re.split(r"\n|\(| - ", cell[: 4 * MAX_HEADING].removeprefix("("), maxsplit=1)[0]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", heading)
    letters = unicodedata.normalize("NFKD", spaced.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+|#", plain))


def has_question_mark(cell: str) -> bool:
    return any(mark in cell for mark in QUESTION_MARKS)


def asks(row: Sequence[str]) -> bool:
    return any(map(has_question_mark, row))


def says_question(cell: str) -> bool:
    return _role(cell) is Role.QUESTION or words(cell) in _questions_elsewhere()


def roles(header: Sequence[str]) -> list[Role | None]:
    found = [_role(cell) for cell in header]
    if Role.WRONG not in found:
        for column in _series(header):
            if found[column] in (None, Role.RIGHT) and not _says_right(header[column]):
                found[column] = Role.OPTION
    return found


def is_header(row: Sequence[str]) -> bool:
    """One cell is a word for "question", or in any language they go as one of these two rows does.

    Question, Right, Wrong 1, Wrong 2
    Question, A, B, C, Correct
    """
    cells = [cell for cell in row if cell]
    if len(cells) < 2 or has_question_mark(cells[0]):
        return False
    found = [_role(cell) for cell in cells]
    if Role.QUESTION in found and {Role.RIGHT, Role.WRONG, Role.OPTION} & set(found):
        return not any(map(has_question_mark, cells[: found.index(Role.QUESTION) + 1]))
    if len(cells) < 3 or any(has_question_mark(cell) or len(cell) > MAX_HEADING for cell in cells):
        return False
    # Single words would not do, since "right" and "wrong" may be the answers to a question.
    phrases = {role for cell, role in zip(cells, found, strict=True) if " " in words(cell)}
    if Role.QUESTION in found or (Role.RIGHT in found and {Role.WRONG, Role.OPTION} & phrases):
        return True
    if Role.RIGHT in found and [words(cell) for cell in cells[:2]] == ["a", "b"]:
        return True  # The questions have lost their heading, or their whole column.
    series = _series(cells)
    if series == list(range(2, len(cells))):
        return " " not in cells[0] and cells[2][0].isalpha() and len(cells[2]) > 1
    is_enclosed = len(series) > 2 and series[0] == 1 and series[-1] == len(cells) - 2
    return is_enclosed and all(word.isalpha() and len(word) > 1 for word in (cells[0], cells[-1]))


def in_order(header: Sequence[str], options: Sequence[int]) -> list[int]:
    """A key's B means the option that is headed B, wherever its column is."""
    return sorted(options, key=lambda column: words(header[column]))


def surest_right(header: Sequence[str], named: Sequence[int]) -> list[int]:
    """Several columns hold right answers only if they are headed alike. A "Solution" may be a remark."""
    ranked = sorted(named, key=lambda column: not _says_right(header[column]))
    stems = [words(header[column]).rstrip("0123456789 ") for column in ranked]
    return [column for column, stem in zip(ranked, stems, strict=True) if stem == stems[0]]


def numbers_its_options(header: Sequence[str]) -> bool:
    """Whether these are Kahoot's, Blooket's or Quizizz's headings, under which a key is always a number."""
    cells = [cell.casefold() for cell in header]
    is_quizizz = "question type" in cells and "time in seconds" in cells
    return is_quizizz or any(cell.startswith("correct answer(s)") for cell in cells)


def _role(cell: str) -> Role | None:
    heading = words(cell)
    return next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(heading)), None)


@functools.cache
def _questions_elsewhere() -> set[str]:
    return {words(word.strip()) for word in _QUESTION_ELSEWHERE.split(",")}


def _says_right(cell: str) -> bool:
    return bool(re.search(rf"\b({_RIGHT})", words(cell)))


def _series(header: Sequence[str]) -> list[int]:
    """The longest run of two or more headings that are one word, repeated, numbered or lettered."""
    names = [words(cell) for cell in header]
    longest: list[int] = []
    for start, name in enumerate(names):
        for labels in ("123456789", "012345678", "abcdefghi", [""] * len(names)):
            stem = name.removesuffix(labels[0])
            run: list[int] = []
            for column, label in zip(range(start, len(names)), labels, strict=False):
                if not name or names[column] != stem + label:
                    break
                run.append(column)
            longest = max(longest, run, key=len)
    return longest if len(longest) > 1 else []
