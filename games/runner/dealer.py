"""Runs one match: starts the script, gathers its output, and holds it at each round of questions."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from games.runner import chance, failures, outputs, python, rewrite, slips
from games.runner.additions import ADDED_IN_VERSION_2
from games.runner.answering import Answering, Refusal
from games.runner.limits import (
    FLOOD,
    MAX_ANSWER,
    MAX_BLANK_ANSWERS,
    MAX_HINTS,
    MAX_OUTPUT_BYTES,
    MAX_OUTPUTS,
    MAX_PAUSE_SECONDS,
    MAX_TEXT,
)
from games.runner.question import Question, Terms, Value
from games.runner.styles import plain
from games.runner.table import Table
from games.runner.texts import Message, Texts

_FIRST_REPORT = 64

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class Dealer(io.TextIOBase):
    """Also the game's `sys.stdout`, so that what is printed keeps its place among what is said."""

    def __init__(
        self, start: dict[str, Any], exchange: Callable[[str], str], looping: Callable[[int], None]
    ) -> None:
        self._start, self._exchange, self._report_line = start, exchange, looping
        self.version: int = start["version"]
        self._reply: Message = {}
        self._output: list[Message] = []
        self._pauses, self._paused = 0, 0.0
        self._hints: dict[str, None] = {}
        self._round = 0
        self._blank_answers = 0
        self._loops, self._next_report = 0, _FIRST_REPORT
        self._printed = ""
        self._aside = False
        self._spare_memory = bytearray(256 * 1024)

    def run(self) -> NoReturn:
        try:
            game = python.new_module(self._looping, self._pause)
            sys.stdout = self
            chance.start(self._start["seed"])
            exec(rewrite.compile_game(self._start["source"], self._start["file"]), vars(game))
            winners = _winners(game.play(self._table()), self._start["players"])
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

    def put_out(self, output: Message) -> None:
        if not self._aside:
            self._end_line()
            if len(self._output) - self._pauses == MAX_OUTPUTS:
                self._fail_as_flood()
            self._output.append(output)

    def hint(self, advice: str | None) -> None:
        if advice and self._start["hints"] and len(self._hints) < MAX_HINTS:
            file = self._start["file"]
            line = next((line for line, _ in failures.lines_in(file)), None)
            self._hints[failures.at_line(file, line, advice)] = None

    def collect(self, questions: list[Question], terms: Terms) -> tuple[dict[str, Any], dict[str, float]]:
        """The answers, of which a race has at most the winner's, and the seconds that they took."""
        if self._aside:
            raise RuntimeError("check and bot cannot ask questions.")
        self._end_line()
        self._report(questions=[each.message for each in questions], **terms.message())
        self._round += 1
        waiting = {
            each.player: Answering(each, terms, self.version, self._setting_aside, self.hint)
            for each in questions
        }
        answers, elapsed = {}, {}
        while waiting:
            request = self._send()
            player = request["player"]
            try:
                value, answer = self._answer(waiting[player], terms, request)
            except Refusal as refusal:
                self._reply = {"refused": plain(str(refusal))[:MAX_ANSWER] or "That answer is not allowed."}
                continue
            except BaseException as error:
                # The script must not get to catch this: a replay, which runs no bot, would not raise it.
                self._fail(error)
            self._reply = {"value": value, "defaulted": value is None}
            del waiting[player]
            if value is not None and terms.seconds is not None:
                elapsed[player] = request["elapsed"]
            if not terms.race:
                answers[player] = answer
            elif value is not None:
                return {player: answer}, elapsed
        # In the order of the questions, since that of arrival is not kept for a replay.
        return answers, {each.player: elapsed[each.player] for each in questions if each.player in elapsed}

    def _answer(self, answering: Answering, terms: Terms, request: Any) -> tuple[Value | None, Any]:
        source, value = request["source"], request["value"]
        is_blank = source == "computer" and answering.computer_is_blank and not terms.may_go_unanswered
        self._blank_answers = self._blank_answers + 1 if is_blank else 0
        if self._blank_answers > MAX_BLANK_ANSWERS:
            raise RuntimeError(slips.NO_BOT)
        if source == "computer":
            return answering.by_computer()
        if value is None:
            return None, terms.default
        if source == "log" and value == "" and answering.computer_is_blank:
            return value, answering.blank()
        value = value if isinstance(value, str) else (value[0], value[1])
        return value, answering.checked(value)

    def _table(self) -> Table:
        table = Table(self._start["players"], self._start["options"], self)
        if self.version == 1:
            # A script may look for these before it uses them, and must find what it found when it was logged.
            for name in ADDED_IN_VERSION_2:
                delattr(table if name in vars(table) else Table, name)
        return table

    def _pause(self, seconds: object) -> None:
        """It ends no line and counts as no output, so that it changes nothing but when the rest is seen."""
        if self._aside or not isinstance(seconds, int | float) or not seconds > 0:
            return
        seconds = min(seconds, MAX_PAUSE_SECONDS - self._paused)
        if seconds > 0:
            self._paused += seconds
            if self._output and self._output[-1]["type"] == "pause":
                seconds += self._output.pop()["seconds"]  # type: ignore[operator]
            else:
                self._pauses += 1
            self._output.append({"type": "pause", "seconds": round(seconds, 3)})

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
            self.put_out(outputs.say(Texts(self.version), line))

    def _looping(self, line: int) -> None:
        self._loops += 1
        if self._loops == self._next_report:
            # Seldom, since a report is slow, yet always within the latter half of the time spent.
            self._next_report += min(self._next_report, 4096)
            self._report_line(line)

    def _report(self, **progress: object) -> None:
        hints = {"hints": list(self._hints)} if self._hints else {}
        self._reply["progress"] = {"output": self._output, **progress, **hints}

    def _send(self) -> Any:
        reply = _encode(self._reply).encode(errors="replace")
        if len(reply) > MAX_OUTPUT_BYTES:
            self._fail_as_flood()
        self._reply, self._output = {}, []
        self._pauses, self._paused = 0, 0.0
        self._loops, self._next_report = 0, _FIRST_REPORT
        return json.loads(self._exchange(reply.decode()))

    def _fail_as_flood(self) -> NoReturn:
        self._output = []
        self._fail(RuntimeError(FLOOD))

    def _fail(self, error: BaseException) -> NoReturn:
        self._spare_memory.clear()
        file = self._start["file"]
        calls = failures.full_traceback(error, file, self._start["source"])
        self._finish(error=failures.summary(error, file)[:MAX_ANSWER], traceback=calls and calls[:MAX_TEXT])

    def _finish(self, **outcome: object) -> NoReturn:
        self._report(**outcome)
        self._send()
        raise AssertionError("a match that is over gets no more requests")


def _winners(result: object, players: list[str]) -> list[object]:
    if result is None:
        return []
    winners = list(result) if isinstance(result, Iterable) and not isinstance(result, str) else [result]
    if any(winner not in players for winner in winners):
        raise ValueError(f"play must return a player, a list of players or None, and not {result!r}.")
    return [player for player in players if player in winners]
