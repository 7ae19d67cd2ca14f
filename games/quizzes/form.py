"""The form in which a game is handed its questions, and the rules that a question meets in every layout."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from games.script import GameError

MAX_QUESTION_LENGTH = 1_000
MAX_ANSWER_LENGTH = 300
MAX_ANSWERS = 6
MAX_TIME_LIMIT = 3_600
MAX_LISTED = 6
UNKNOWN_FORMAT = "#FORMAT!"
"""This begins a workbook's cell whose look cannot be known. It does no harm in a column that is left out."""
UNKNOWN_FORMAT_CURE = (
    'To keep it as you see it, save the sheet as "CSV UTF-8", or copy its cells and paste them.'
)

Kind = Literal["one", "any", "all", "true_false", "typed"]

_KIND_NAMES: dict[Kind, str] = {
    "one": "with one right answer",
    "any": "where any of several is right",
    "all": "where all of several must be ticked",
    "true_false": "true or false",
    "typed": "to be typed",
}
_TRUE = {"true", "yes", "wahr", "richtig", "vrai", "verdadero", "verdadeiro", "vero", "waar", "prawda"}
_FALSE = {"false", "no", "falsch", "faux", "falso", "onwaar", "fałsz"}
_ABOUT_THE_OTHERS = re.compile(
    r"(all|none|both|neither|any)( of)? (the )?(above|these|them|others|previous)( \w+){0,3}"
    r"|(todas|todos|ninguna|ninguno|nenhuma|nenhum)\b.* (anteriores|acima)"
    r"|(toutes|tous|aucune|aucun)\b.* (ci-dessus|précédente?s|réponses)"
    r"|(alle|keine[rs]?)\b.* (genannten|oben|obigen|antworten)"
    r"|(tutte|nessuna)\b.* precedenti|(alle|geen)\b.* bovenstaande.*|以上.{1,5}",
    re.IGNORECASE,
)
_NAMES_LETTERS = re.compile(r"(?i:both |only |either )?[A-F](, [A-F])*,? (and|or|&) [A-F]( \w+){0,2}")


class QuizQuestion(Struct, frozen=True):
    text: str
    kind: Kind
    choices: tuple[str, ...]
    """A typed question has none."""
    right: tuple[str, ...]
    shuffled: int
    """How many of the first choices may change places. The rest stay where they are."""
    seconds: float | None
    """The file's own time limit, if it gives one."""


class Quiz(Struct, frozen=True):
    questions: tuple[QuizQuestion, ...]
    notes: tuple[str, ...]
    """Sentences that say how the text was understood, and what was left out."""

    @property
    def summary(self) -> str:
        kinds, total = Counter(question.kind for question in self.questions), len(self.questions)
        if total == 1:
            return f"1 question, {_KIND_NAMES[self.questions[0].kind]}."
        counts = [f"{kinds[kind]:,} {name}" for kind, name in _KIND_NAMES.items() if kinds[kind]]
        return f"{total:,} questions: {', '.join(counts)}."

    @property
    def reading(self) -> str:
        """It quotes a question, so that a host with only a terminal sees whether its letters came through."""
        texts = [question.text for question in self.questions]
        sample = next((text for text in texts if not text.isascii()), texts[0])
        return " ".join([self.summary, *self.notes, f"One of them reads: {' '.join(sample.split())[:80]}"])


def fault(place: str, problem: str, cure: str = "") -> GameError:
    return GameError(f"{place} of the questions {problem}. {cure}".strip())


def listed(noun: str, names: Iterable[object]) -> str:
    """Such as "row 3" or "columns B, C and D"."""
    *others, last = map(str, names)
    if len(others) >= MAX_LISTED:
        others, last = others[: MAX_LISTED - 1], f"{len(others) - MAX_LISTED + 2:,} more"
    return f"{noun}s {', '.join(others)} and {last}" if others else f"{noun} {last}"


def make_question(
    place: str,
    text: str,
    answers: Sequence[str],
    right: Sequence[str],
    *,
    kind: Kind | None = None,
    seconds: float | None = None,
    lettered: bool = False,
) -> QuizQuestion:
    """`answers` has the right ones too. They are `lettered` if the file gives them an order of their own."""
    _check(place, text, answers, right)
    choices, right = list(dict.fromkeys(answers)), tuple(dict.fromkeys(right))
    if kind != "typed" and [choice.casefold() for choice in choices] in (["true"], ["false"]):
        choices, right = ["True", "False"], (choices[0].capitalize(),)
    if kind == "typed" or len(choices) == 1 or (len(choices) == len(right) and not (kind or lettered)):
        return QuizQuestion(text, "typed", (), right, 0, seconds)
    if kind != "all":
        kind = "any" if len(right) > 1 else "one"
    if kind == "one" and is_true_or_false(choices):
        choices.sort(key=lambda choice: choice.casefold() in _FALSE)
        return QuizQuestion(text, "true_false", tuple(choices), right, 0, seconds)
    if lettered and any(_NAMES_LETTERS.fullmatch(choice.rstrip(".")) for choice in choices):
        return QuizQuestion(text, kind, tuple(choices), right, 0, seconds)
    last = [choice for choice in choices if _ABOUT_THE_OTHERS.fullmatch(choice.rstrip(".!"))]
    free = [choice for choice in choices if choice not in last]
    return QuizQuestion(text, kind, (*free, *last), right, len(free), seconds)


def is_true_or_false(choices: list[str]) -> bool:
    words = {choice.casefold() for choice in choices}
    return len(choices) == 2 and bool(words & _TRUE) and bool(words & _FALSE)


def _check(place: str, text: str, answers: Sequence[str], right: Sequence[str]) -> None:
    if not text:
        raise fault(place, "has no question", "Write one, or delete its answers.")
    if not right:
        raise fault(place, "has no right answer", "Give it one, or delete it.")
    if any(cell.startswith(UNKNOWN_FORMAT) for cell in (text, *answers)):
        raise fault(place, "has a date whose calendar or format cannot be known", UNKNOWN_FORMAT_CURE)
    if len(answers) > MAX_ANSWERS:
        raise fault(place, f"has {len(answers)} answers", f"A question may have {MAX_ANSWERS}.")
    if sum(answer in right for answer in answers) > len(right):
        raise fault(place, "has its right answer among the wrong ones", "Change one of the two.")
    if len(text) > MAX_QUESTION_LENGTH:
        raise fault(place, f"has a question of over {MAX_QUESTION_LENGTH:,} characters", "Shorten it.")
    if max(map(len, answers)) > MAX_ANSWER_LENGTH:
        raise fault(place, f"has an answer of over {MAX_ANSWER_LENGTH} characters", "Shorten it.")
