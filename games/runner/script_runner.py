"""Runs a game's script for one match.

The script runs from start to finish as ordinary code, and calls the runner through its table. Output is
gathered until the script needs something from outside: a round of answers, the players who are there now, or
the host's word to go on. Then the runner replies to the last request with all that has happened since, and
blocks until the next request. The other end of that exchange is `games.sandbox.Sandbox`.
"""

import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn

from games.runner import failures, python
from games.runner.drawings import Drawing
from games.runner.encoding import ReplyEncoder, ReplyTooLarge
from games.runner.limits import (
    MAX_ANSWER,
    MAX_BLANK_ANSWERS,
    MAX_DRAWINGS_SHOWN,
    MAX_HINTS,
    MAX_OUTPUTS,
    MAX_PAUSE_SECONDS,
    MAX_TEXT,
    TOO_MUCH_OUTPUT,
)
from games.runner.offers import OpenQuestion, Value, read_value
from games.runner.old_tables import result_for, table_for
from games.runner.outputs import Message, points
from games.runner.parts import count_drawings
from games.runner.questions import NO_BOT, Answering, AnswerRefused, AskRules, RoundResult
from games.runner.styles import plain

_FIRST_LOOP_REPORT = 64
_MOST_LOOPS_UNREPORTED = 4096


class ScriptRunner(io.TextIOBase):
    """This is also the game's `sys.stdout`, so that what is printed keeps its place among what is said."""

    def __init__(
        self, start: dict[str, Any], exchange: Callable[[str], str], report_line: Callable[[int], None]
    ) -> None:
        self._start, self._exchange, self._report_line = start, exchange, report_line
        self.everyone: list[str] = list(start["players"])
        self._table = table_for(start["version"], start["players"], start["options"], self)
        # A script may replace `table.say`, even with `print`.
        self._say = self._table.say
        self._encoder = ReplyEncoder()
        self._reply: Message = {}
        self._output: list[Message] = []
        self._pause_count, self._paused_seconds = 0, 0.0
        self._drawings_shown = 0
        self._hints: dict[str, None] = {}
        self._round = 0
        self._blank_answers = 0
        self._loops, self._next_loop_report = 0, _FIRST_LOOP_REPORT
        self._unfinished_line = ""
        self._is_isolated = False
        # Freeing this leaves room to word the error of a game that has used up its memory.
        self._spare_memory = bytearray(256 * 1024)

    def run(self) -> NoReturn:
        try:
            game = python.new_module(self._count_loop, self._pause)
            sys.stdout = self
            python.seed_random(self._start["seed"])
            exec(python.compile_game(self._start["source"], self._start["file"]), vars(game))
            winners, *runners_up = self._places(result_for(self._start["version"], game.play(self._table)))
            self._end_line()
        except BaseException as error:
            self._fail(error)
        self._finish(winners=winners, runners_up=runners_up)

    def write(self, printed: str) -> int:
        if not self._is_isolated:
            self._unfinished_line += printed
            if printed.endswith("\n"):
                self._end_line()
        return len(printed)

    def add_output(self, output: Message) -> None:
        if self._is_isolated:
            return
        self._end_line()
        self._drawings_shown += count_drawings(output)
        is_full = len(self._output) - self._pause_count == MAX_OUTPUTS
        if is_full or self._drawings_shown > MAX_DRAWINGS_SHOWN:
            self._fail_without_output(TOO_MUCH_OUTPUT)
        self._output.append(output)

    def add_hint(self, advice: str | None) -> None:
        if advice and self._start["hints"] and len(self._hints) < MAX_HINTS:
            file = self._start["file"]
            line = next((line for line, _ in failures.lines_in(file)), None)
            self._hints[failures.at_line(file, line, advice)] = None

    def wait_for_answers(self, questions: list[OpenQuestion], rules: AskRules) -> RoundResult:
        self._stop_script(questions=[each.message for each in questions], **rules.message())
        self._round += 1
        waiting = {each.player: Answering(each, rules, self._isolated, self.add_hint) for each in questions}
        answers, elapsed, absent = {}, {}, set()
        while waiting:
            request = self._next_request()
            player = request["player"]
            try:
                value, answer = self._answer(waiting[player], rules, request)
            except AnswerRefused as refusal:
                self._reply = {"refused": plain(str(refusal))[:MAX_ANSWER] or "That answer is not allowed."}
                continue
            except BaseException as error:
                # The script must not get to catch this: a replay, which runs no bot, would not raise it.
                self._fail(error)
            self._reply = {"value": value, "defaulted": value is None}
            del waiting[player]
            if request["source"] == "absence":
                absent.add(player)
            if value is not None and rules.seconds is not None:
                elapsed[player] = request["elapsed"]
            if value is not None or not rules.race:
                answers[player] = answer
            if value is not None and rules.race:
                break
        # A replay does not keep the order in which answers arrived, so the game gets them in the order asked.
        asked = [each.player for each in questions]
        return RoundResult(
            answers={player: answers[player] for player in asked if player in answers},
            elapsed={player: elapsed[player] for player in asked if player in elapsed},
            absent=[player for player in asked if player in absent],
        )

    def wait_for_players(self) -> list[str]:
        if not self._start["drop_in"]:
            raise RuntimeError("table.reseat() needs the line DROP_IN = True at the top of the game.")
        self._stop_script(request={"type": "reseat"})
        players: list[str] = self._next_request()["players"]
        self.everyone += [player for player in players if player not in self.everyone]
        return players

    def wait_for_host(self, label: str, seconds: float | None) -> None:
        self._stop_script(request={"type": "wait", "label": label, "seconds": seconds})
        self._next_request()

    def _answer(self, answering: Answering, rules: AskRules, request: Any) -> tuple[Value | None, Any]:
        """The value to log, which is None for the default, and what the game gets."""
        source, value = request["source"], request["value"]
        is_blank = source == "computer" and answering.computer_is_blank and not rules.may_go_unanswered
        self._blank_answers = self._blank_answers + 1 if is_blank else 0
        if self._blank_answers > MAX_BLANK_ANSWERS:
            raise RuntimeError(NO_BOT)
        if source == "computer":
            return answering.by_computer()
        if value is None:
            return None, rules.default
        if source == "log" and value == "" and answering.computer_is_blank:
            return value, answering.blank()
        value = read_value(value)
        return value, answering.checked(value)

    def _places(self, result: object) -> list[list[str]]:
        """The winners, and then, if the result is points, those with each lower number."""
        named = self._named(result)
        if not (isinstance(result, Mapping) and named):
            return [named]
        scores = {player: points(result[player]) for player in named}
        numbers = sorted(set(scores.values()), reverse=True)
        return [[player for player in named if scores[player] == number] for number in numbers]

    def _named(self, result: object) -> list[str]:
        if result is None:
            return []
        winners = list(result) if isinstance(result, Iterable) and not isinstance(result, str) else [result]
        if any(winner not in self.everyone for winner in winners):
            raise ValueError(
                f"play must return a player, a list of players, their points or None, and not {result!r}."
            )
        return [player for player in self.everyone if player in winners]

    def _pause(self, seconds: object) -> None:
        """A pause ends no line and counts as no output, so it changes nothing but when the rest is seen."""
        if self._is_isolated or not isinstance(seconds, int | float) or not seconds > 0:
            return
        seconds = min(seconds, MAX_PAUSE_SECONDS - self._paused_seconds)
        if seconds > 0:
            self._paused_seconds += seconds
            if self._output and self._output[-1]["type"] == "pause":
                seconds += self._output.pop()["seconds"]  # type: ignore[operator]
            else:
                self._pause_count += 1
            self._output.append({"type": "pause", "seconds": round(seconds, 3)})

    @contextmanager
    def _isolated(self, purpose: str) -> Iterator[None]:
        """Whatever runs in here leaves no mark on the match: no output, and no draw from `random`."""
        outer, self._is_isolated = self._is_isolated, True
        try:
            with python.separate_random(f"{self._start['seed']} {self._round} {purpose}"):
                yield
        finally:
            self._is_isolated = outer

    def _end_line(self) -> None:
        if self._unfinished_line:
            line, self._unfinished_line = self._unfinished_line.removesuffix("\n"), ""
            self._say(line)

    def _count_loop(self, line: int) -> None:
        """Tell the worker which loop is running, so that it can name the line if time runs out.

        A report is slow, so they grow rarer, but one always falls within the latter half of the time spent.
        """
        self._loops += 1
        if self._loops == self._next_loop_report:
            self._next_loop_report += min(self._next_loop_report, _MOST_LOOPS_UNREPORTED)
            self._report_line(line)

    def _stop_script(self, **need: object) -> None:
        """End the step, saying what the script needs before it can go on."""
        if self._is_isolated:
            raise RuntimeError("check and bot cannot ask questions, wait, or reseat the table.")
        self._end_line()
        self._add_progress(**need)

    def _add_progress(self, **progress: object) -> None:
        hints = {"hints": list(self._hints)} if self._hints else {}
        self._reply["progress"] = {"output": self._output, **progress, **hints}

    def _next_request(self) -> Any:
        """Send the reply to the last request, and wait for another."""
        try:
            reply = self._encoder.encode(self._reply)
        except ReplyTooLarge as excess:
            self._fail_without_output(str(excess))
        self._reply, self._output, self._drawings_shown = {}, [], 0
        self._pause_count, self._paused_seconds = 0, 0.0
        self._loops, self._next_loop_report = 0, _FIRST_LOOP_REPORT
        return json.loads(self._exchange(reply))

    def _fail_without_output(self, cause: str) -> NoReturn:
        self._output = []
        if isinstance(self._reply.get("value"), Drawing):
            del self._reply["value"]  # It may be what there is no room for.
        self._fail(RuntimeError(cause))

    def _fail(self, error: BaseException) -> NoReturn:
        self._spare_memory.clear()
        file = self._start["file"]
        calls = failures.full_traceback(error, file, self._start["source"])
        self._finish(error=failures.summary(error, file)[:MAX_ANSWER], traceback=calls and calls[:MAX_TEXT])

    def _finish(self, **outcome: object) -> NoReturn:
        self._add_progress(**outcome)
        self._next_request()
        raise AssertionError("a match that is over gets no more requests")
