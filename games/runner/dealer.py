"""Runs one match: starts the script, gathers its output, and holds it at each question."""

import io
import json
import random
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from games.runner import chance, python, rewrite
from games.runner.limits import FLOOD, MAX_ANSWER, MAX_OUTPUT_BYTES, MAX_OUTPUTS, NO_BOT
from games.runner.question import Question, Value, text
from games.runner.table import Table

BOT_TRIES = 100
_FIRST_REPORT = 64

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class _Refusal(Exception):
    """`check` turned an answer down."""


class Dealer(io.TextIOBase):
    """Also the game's `sys.stdout`, so that what is printed keeps its place among what is said."""

    def __init__(
        self, start: dict[str, Any], exchange: Callable[[str], str], looping: Callable[[int], None]
    ) -> None:
        self._start, self._exchange, self._report_line = start, exchange, looping
        self._reply: dict[str, object] = {}
        self._output: list[dict[str, object]] = []
        self._round = 0
        self._loops, self._next_report = 0, _FIRST_REPORT
        self._printed = ""
        self._aside = False
        self._spare_memory = bytearray(256 * 1024)

    def run(self) -> NoReturn:
        players = self._start["players"]
        try:
            game = python.new_module(self._looping)
            sys.stdout = self
            chance.start(self._start["seed"])
            exec(rewrite.compile_game(self._start["source"], self._start["file"]), vars(game))
            winners = _winners(game.play(Table(players, self)), players)
            self._end_line()
        except BaseException as error:
            self._fail(error)
        self._finish(winners=winners)

    def write(self, printed: str) -> int:
        if not self._aside:
            self._printed += printed
            if printed.endswith("\n"):
                self._end_line()
        return len(printed)

    def put_out(self, output: dict[str, object]) -> None:
        if not self._aside:
            self._end_line()
            if len(self._output) == MAX_OUTPUTS:
                self._fail_as_flood()
            self._output.append(output)

    def collect(self, questions: list[Question]) -> dict[str, Any]:
        if self._aside:
            raise RuntimeError("check and bot cannot ask questions.")
        self._end_line()
        self._round += 1
        self._reply["progress"] = {"output": self._output, "questions": [each.message for each in questions]}
        waiting = {question.player: question for question in questions}
        answers = dict.fromkeys(waiting)
        while waiting:
            request = self._send()
            question = waiting[request["player"]]
            try:
                answers[question.player] = self._answer(question, request["value"])
                del waiting[question.player]
            except _Refusal as refusal:
                self._reply = {"refused": str(refusal)[:MAX_ANSWER] or "That answer is not allowed."}
            except BaseException as error:
                # The script must not get to catch this: a replay, which runs no bot, would not raise it.
                self._fail(error)
        return answers

    def _answer(self, question: Question, value: Any) -> Any:
        if value is None:
            return self._answer_by_computer(question)
        self._reply = {"value": value}
        return self._checked(question, value if isinstance(value, str) else (value[0], value[1]))

    def _answer_by_computer(self, question: Question) -> Any:
        with self._setting_aside(f"bot {question.player}"):
            for value in _candidates(question):
                try:
                    answer = self._checked(question, value)
                except _Refusal as refusal:
                    last = f"{value!r}: {refusal}"
                else:
                    self._reply = {"value": value}
                    return answer
        raise RuntimeError(f"check refused all that the computer player tried. The last was {last}")

    def _checked(self, question: Question, value: Value) -> Any:
        answer = question.options[value] if question.options else value
        if question.check is None:
            return answer
        with self._setting_aside(f"check {question.player}"):
            try:
                converted = question.check(answer)
            except ValueError as error:
                raise _Refusal(error) from None
        return answer if converted is None else converted

    @contextmanager
    def _setting_aside(self, purpose: str) -> Iterator[None]:
        """Whatever runs in here leaves no mark on the match: no output, and no draw from `random`."""
        outer, self._aside = self._aside, True
        try:
            with chance.aside(f"{self._start['seed']} {self._round} {purpose}"):
                yield
        finally:
            self._aside = outer

    def _end_line(self) -> None:
        if self._printed:
            line, self._printed = self._printed.removesuffix("\n"), ""
            self.put_out({"type": "say", "text": text(line)})

    def _looping(self, line: int) -> None:
        self._loops += 1
        if self._loops == self._next_report:
            # Seldom, since a report is slow, yet always within the latter half of the time spent.
            self._next_report += min(self._next_report, 4096)
            self._report_line(line)

    def _send(self) -> Any:
        reply = _encode(self._reply).encode(errors="replace")
        if len(reply) > MAX_OUTPUT_BYTES:
            self._fail_as_flood()
        self._reply, self._output = {}, []
        self._loops, self._next_report = 0, _FIRST_REPORT
        return json.loads(self._exchange(reply.decode()))

    def _fail_as_flood(self) -> NoReturn:
        self._output = []
        self._fail(RuntimeError(FLOOD))

    def _fail(self, error: BaseException) -> NoReturn:
        self._spare_memory.clear()
        self._finish(error=_describe(error, self._start["file"])[:MAX_ANSWER])

    def _finish(self, **outcome: object) -> NoReturn:
        self._reply["progress"] = {"output": self._output, **outcome}
        self._send()
        raise AssertionError("a match that is over gets no more requests")


def _candidates(question: Question) -> Iterator[Value]:
    if question.bot:
        for _ in range(BOT_TRIES):
            yield question.value_of(question.bot(question.player))
    elif question.options:
        untried = list(question.options)
        while untried:
            yield untried.pop(random.randrange(len(untried)))
    else:
        raise RuntimeError(NO_BOT)


def _winners(result: object, players: list[str]) -> list[object]:
    if result is None:
        return []
    winners = list(result) if isinstance(result, Iterable) and not isinstance(result, str) else [result]
    if any(winner not in players for winner in winners):
        raise ValueError(f"play must return a player, a list of players or None, and not {result!r}.")
    return [player for player in players if player in winners]


def _describe(error: BaseException, file: str) -> str:
    # Innermost first: where it was raised, and then the calls that led to us.
    frames = [*reversed(list(traceback.walk_tb(error.__traceback__))), *traceback.walk_stack(sys._getframe())]
    line = next((line for frame, line in frames if frame.f_code.co_filename == file), None)
    kind = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename == file:
        line, cause = error.lineno or line, f"{kind}: {error.msg}"
    elif isinstance(error, MemoryError):
        cause = f"{kind}: The game ran out of memory."
    elif isinstance(error, SystemExit):
        cause = f"{kind}: To end the match, return the winner from play."
    else:
        # This adds Python's own "Did you mean" to a misspelt name.
        cause = "".join(traceback.TracebackException.from_exception(error, limit=0).format_exception_only())
    return f"{file}, line {line}: {cause.strip()}" if line else f"{file}: {cause.strip()}"
