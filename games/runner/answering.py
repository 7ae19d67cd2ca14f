"""How one question gets its answer: through `check` from a player, or from the computer."""

import random
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from games.runner import slips
from games.runner.question import Question, Terms, Value

BOT_TRIES = 100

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
_NUMBER_RULES = {int: "Type a whole number.", float: "Type a number."}


class Refusal(Exception):
    """`check` turned an answer down."""


class Answering:
    def __init__(
        self,
        question: Question,
        terms: Terms,
        version: int,
        aside: Callable[[str], AbstractContextManager[None]],
        hint: Callable[[str | None], None],
    ) -> None:
        self._question, self._terms, self._version = question, terms, version
        self._aside, self._hint = aside, hint

    @property
    def computer_is_blank(self) -> bool:
        """Whether all that the computer can give is the default, or empty text."""
        return not self._terms.bot and not self._question.offers

    def checked(self, value: Value) -> Any:
        """What the game gets for this answer. Raises Refusal."""
        offers, check = self._question.offers, self._terms.check
        answer = offers[value] if offers else value
        if check is None:
            return answer
        with self._aside(f"check {self._question.player}"):
            try:
                converted = check(answer)
            except ValueError as error:
                raise Refusal(_rule_of(check, _NUMBER_RULES) or error) from None
        if self._version > 1 and (rule := _rule_of(check, _TEXT_TESTS)):
            if not converted:
                raise Refusal(rule)
            return answer
        self._hint(slips.in_checked(answer, converted))
        return answer if converted is None else converted

    def blank(self) -> Any:
        """What the game gets for empty text that cannot be asked for again."""
        try:
            return self.checked("")
        except Exception:
            return ""

    def by_computer(self) -> tuple[Value | None, Any]:
        """The value to log, which is None for the default, and what the game gets."""
        terms = self._terms
        if self.computer_is_blank:
            self._hint(slips.NO_BOT)
            # A check was promised to pass every answer but the default, where the game expects that.
            if terms.default is not None or terms.race or (terms.may_go_unanswered and terms.check):
                return None, terms.default
            return "", self.blank()
        last = ""
        with self._aside(f"bot {self._question.player}"):
            for value in self._candidates():
                try:
                    return value, self.checked(value)
                except Refusal as refusal:
                    last = f"{value!r}: {refusal}"
        if terms.may_go_unanswered:
            return None, terms.default
        raise RuntimeError(f"check refused all that the computer player tried. The last was {last}")

    def _candidates(self) -> Iterator[Value]:
        question, bot = self._question, self._terms.bot
        if bot:
            for _ in range(BOT_TRIES):
                answer = bot(question.player)
                if answer is None and self._terms.may_go_unanswered:
                    return
                yield question.value_of(answer)
        else:
            untried = list(question.offers)
            while untried:
                yield untried.pop(random.randrange(len(untried)))


def _rule_of(check: object, rules: dict[Any, str]) -> str | None:
    """A game's own check need not be hashable."""
    return next((rule for known, rule in rules.items() if known is check), None)
