"""A round of questions: what they share, and how each gets its answer."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from games.runner.limits import MAX_CLOCK_SECONDS, MIN_CLOCK_SECONDS
from games.runner.offers import OpenQuestion, Value
from games.runner.outputs import Message

Check = Callable[[Any], object]
Bot = Callable[[str], object]

BOT_TRIES = 100
NO_BOT = "A computer player cannot make up text: give this question a bot."

# As a `check`, each of these can only be meant as a test, since its result would lose what was typed.
_TEXT_TESTS = {
    str.isalnum: "Use only letters and digits.",
    str.isalpha: "Use only letters.",
    str.isascii: "Use only ASCII characters.",
    str.isdecimal: "Use only digits.",
    str.isdigit: "Use only digits.",
    str.isnumeric: "Use only digits.",
    str.islower: "Use small letters.",
    str.isupper: "Use capital letters.",
}
# Their own messages, such as "invalid literal for int() with base 10", mean nothing to a player.
_NUMBER_CHECKS = {int: "Type a whole number.", float: "Type a number."}


@dataclass
class AskRules:
    """What the questions of one round share."""

    check: Check | None
    bot: Bot | None
    seconds: float | None
    default: object
    secret: bool
    race: bool = False

    def message(self) -> Message:
        rules = {"seconds": clock(self.seconds), "secret": bool(self.secret), "race": self.race}
        return {name: value for name, value in rules.items() if value}

    @property
    def may_go_unanswered(self) -> bool:
        return self.race or self.seconds is not None


def clock(seconds: float | None) -> float | None:
    if seconds is None:
        return None
    if not isinstance(seconds, int | float) or not 0 <= seconds <= MAX_CLOCK_SECONDS:
        raise ValueError(f"seconds is a number from 0 to {MAX_CLOCK_SECONDS:,}, and not {seconds!r}.")
    return max(float(seconds), MIN_CLOCK_SECONDS)


@dataclass
class RoundResult:
    answers: dict[str, Any]
    """A race has at most the winner's answer."""
    elapsed: dict[str, float]
    absent: list[str]


class AnswerRefused(Exception):
    """`check` turned an answer down."""


class Answering:
    """Gets one question its answer: from a player, through `check`, or from the computer."""

    def __init__(
        self,
        question: OpenQuestion,
        rules: AskRules,
        isolated: Callable[[str], AbstractContextManager[None]],
        add_hint: Callable[[str | None], None],
    ) -> None:
        self._question, self._rules = question, rules
        self._isolated, self._add_hint = isolated, add_hint

    @property
    def computer_is_blank(self) -> bool:
        """Whether all that the computer can give is the default, or empty text."""
        return not self._rules.bot and self._question.takes_text

    def checked(self, value: Value) -> Any:
        """What the game gets for this answer. Raises AnswerRefused."""
        answer, check = self._question.answer_to(value), self._rules.check
        if check is None:
            return answer
        with self._isolated(f"check {self._question.player}"):
            try:
                converted = check(answer)
            except ValueError as error:
                raise AnswerRefused(_message_for(check, _NUMBER_CHECKS) or error) from None
        if message := _message_for(check, _TEXT_TESTS):
            if not converted:
                raise AnswerRefused(message)
            return answer
        self._add_hint(_hint_for_check(answer, converted))
        return answer if converted is None else converted

    def blank(self) -> Any:
        """What the game gets for empty text that cannot be asked for again."""
        try:
            return self.checked("")
        except Exception:
            return ""

    def by_computer(self) -> tuple[Value | None, Any]:
        """The value to log, which is None for the default, and what the game gets."""
        rules = self._rules
        if self.computer_is_blank:
            self._add_hint(NO_BOT)
            # A game that is ready for the default gets that, and not empty text that its check might refuse.
            if rules.default is not None or rules.race or (rules.may_go_unanswered and rules.check):
                return None, rules.default
            return "", self.blank()
        last = ""
        with self._isolated(f"bot {self._question.player}"):
            for value in self._candidates():
                try:
                    return value, self.checked(value)
                except AnswerRefused as refusal:
                    last = f"{value!r}: {refusal}"
        if rules.may_go_unanswered:
            return None, rules.default
        raise RuntimeError(f"check refused all that the computer player tried. The last was {last}")

    def _candidates(self) -> Iterator[Value]:
        question, bot = self._question, self._rules.bot
        if bot:
            for _ in range(BOT_TRIES):
                answer = bot(question.player)
                if answer is None and self._rules.may_go_unanswered:
                    return
                yield question.value_of(answer)
        else:
            yield from question.random_values()


def is_text_test(check: Check) -> bool:
    return _message_for(check, _TEXT_TESTS) is not None


def _message_for(check: Check, messages: dict[Any, str]) -> str | None:
    """This compares by identity, because a game's own check need not be hashable."""
    return next((message for known, message in messages.items() if known is check), None)


def _hint_for_check(answer: object, converted: object) -> str | None:
    if isinstance(converted, bool) and not isinstance(answer, bool):
        return (
            "check returned True or False, which then replaces the answer. To have the player asked again, "
            'raise ValueError("what is wrong") in it.'
        )
    return None
