"""Tries a game out: computer players play seeded matches, and each match is then replayed.

Computer players are never late and never leave, but people are and do. So some matches are played a second
time with those mishaps, which count towards the problems that are found and not towards the wins.
"""

import random
import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Literal

from msgspec import Struct

from games.answers import describe
from games.lint import lint
from games.match import LOG_VERSION, Log, Option, Progress, Question, Step, Value, WaitRequest
from games.options import convert_all
from games.runner.questions import NO_BOT
from games.sandbox import Sandbox, SandboxLost, SandboxRuntime
from games.script import GameError, Script

MATCHES = 50
MAX_ROUNDS = 10_000
SECONDS = 30
"""After this long no new match begins, and after twice as long the one under way is given up."""
ANSWERS_SHOWN = 20
EXPIRIES_EVERY = 5
"""Of so many matches that have a clock, one is played again with players who let it run out."""
RESEATS_WITH_CHANGES = 20
"""After this many the players stay, since a game that needs someone to reach a score must get to end."""

ProblemKind = Literal["crash", "endless", "replay", "no_bot", "slow", "slip"]


class GameProblem(Struct, frozen=True, omit_defaults=True):
    kind: ProblemKind
    message: str
    players: int
    answers: list[str]
    """The last of the answers and reseats that led there."""
    traceback: str | None = None

    @property
    def is_fault(self) -> bool:
        """The other kinds are advice, or say that computer players could not try the whole game."""
        return self.kind in ("crash", "endless", "replay")

    @property
    def sentence(self) -> str:
        return f"Not fully checked. {self.message}" if self.kind in ("no_bot", "slow") else self.message


class Tally(Struct):
    """How the matches of one size ended."""

    players: int
    wins: list[int]
    """There is a count for each seat."""
    draws: int = 0
    matches: int = 0


class Report(Struct, frozen=True):
    game: str
    ok: bool
    matches: int
    tallies: list[Tally]
    problems: list[GameProblem]

    @property
    def fault(self) -> GameProblem | None:
        return next((problem for problem in self.problems if problem.is_fault), None)


async def check(
    runtime: SandboxRuntime, script: Script, matches: int = MATCHES, *, options: Mapping[str, Option] = {}
) -> Report:
    fewest, most, chosen = script.min_players, script.max_players, convert_all(script, options)
    # The two ends come first, since time may run out before the rest.
    sizes = list(dict.fromkeys([fewest, most, *range(fewest, most)]))
    tallies: dict[int, Tally] = {}
    problems = {advice: GameProblem("slip", advice, fewest, []) for advice in lint(script)}
    played, timed, ok, began = 0, 0, True, time.monotonic()
    with closing(Sandbox(runtime, script, hints=True)) as sandbox:
        while ok and played < matches and time.monotonic() < began + SECONDS:
            size, deadline = sizes[played % len(sizes)], began + 2 * SECONDS
            trial = _Trial(sandbox, played, size, chosen, deadline)
            found = await trial.run()
            if trial.is_finished:
                trial.count(tallies.setdefault(size, Tally(size, [0] * size)))
                if trial.had_clock and timed % EXPIRIES_EVERY == 0:
                    found += await _TrialWithExpiries(sandbox, played, size, chosen, deadline).run()
                if script.drop_in:
                    found += await _TrialWithDropIns(sandbox, played, size, chosen, deadline).run()
                if trial.had_clock:
                    timed += 1
            played += 1
            for problem in found:
                problems.setdefault(problem.message, problem)
            ok = not any(problem.is_fault for problem in found)
    return Report(
        script.name, ok, played, [tallies[size] for size in sorted(tallies)], list(problems.values())
    )


class _Trial:
    """One match between computer players who all answer and all stay, and its replay."""

    def __init__(
        self, sandbox: Sandbox, number: int, size: int, options: dict[str, Option], deadline: float
    ) -> None:
        self._sandbox, self._number, self._deadline = sandbox, number, deadline
        self._seated = _player_names(size)
        self._log = Log(sandbox.script.sha256, f"check {number}", self._seated, [], LOG_VERSION, options)
        self._dice = random.Random(number)
        self._last = Progress()
        self._questions: list[dict[str, Question]] = [{}]
        """For each step, the questions that it answered."""
        self.had_clock = self.is_finished = False

    async def run(self) -> list[GameProblem]:
        await self._play()
        size = len(self._log.players)
        hints = [
            GameProblem("no_bot" if NO_BOT in hint else "slip", hint, size, []) for hint in self._last.hints
        ]
        problem = self._unfinished() or await self._replay()
        self.is_finished = problem is None
        return [*hints, problem] if problem else hints

    def count(self, tally: Tally) -> None:
        tally.matches += 1
        if not self._last.winners:
            tally.draws += 1
        for winner in self._last.winners:
            tally.wins[self._log.players.index(winner)] += 1

    def _who_answers(self, asked: list[str]) -> tuple[list[str], list[str]]:
        """Those who answer this round, and those whom its question never reaches."""
        return asked, []

    def _who_plays_next(self) -> tuple[str, ...]:
        return self._seated

    async def _play(self) -> None:
        log = self._log
        self._last = await self._sandbox.start(log.seed, log.players, options=log.options)
        log.steps.append(Step({}, self._last.digest))
        while not self._last.is_over and len(log.steps) <= MAX_ROUNDS and time.monotonic() < self._deadline:
            self._questions.append({question.player: question for question in self._last.questions})
            if isinstance(self._last.request, WaitRequest):
                log.steps.append(await self._resume())
            elif self._last.request:
                log.steps.append(await self._reseat())
            else:
                log.steps.append(await self._play_round())

    async def _resume(self) -> Step:
        self._last = await self._sandbox.resume()
        return Step({}, self._last.digest)

    async def _reseat(self) -> Step:
        self._seated = self._who_plays_next()
        self._last = await self._sandbox.reseat(self._seated)
        return Step({}, self._last.digest, players=self._seated)

    async def _play_round(self) -> Step:
        asked, seconds = [question.player for question in self._last.questions], self._last.seconds
        answering, absent = self._who_answers(asked)
        if self._last.race:
            answering = self._dice.sample(answering, len(answering))
        self.had_clock |= seconds is not None
        answers: dict[str, Value | None] = {}
        elapsed: dict[str, float] = {}
        for player in [*absent, *answering]:
            if player in absent:
                accepted = await self._sandbox.give_default(player, absent=True)
            else:
                if seconds:
                    elapsed[player] = self._dice.uniform(0, seconds)
                accepted = await self._sandbox.answer_for(player, elapsed.get(player))
            answers[player] = accepted.value
            if accepted.progress:
                self._last = accepted.progress
                break
        else:
            answers = dict.fromkeys(asked) | answers
            self._last = await self._sandbox.expire()
        # The answers are logged backwards, so that the replay also shows whether their order matters.
        return Step(dict(reversed(answers.items())), self._last.digest, elapsed, absent=tuple(absent))

    def _unfinished(self) -> GameProblem | None:
        file, error = self._sandbox.script.file, self._last.error
        if error:
            return self._problem("crash", error)
        if self._last.is_over:
            return None
        if len(self._log.steps) > MAX_ROUNDS:
            message = f"{file}: A match had not ended after {MAX_ROUNDS:,} questions."
            return self._problem("endless", f"{message} {self._advice_on_ending()}")
        return self._problem("slow", f"{file}: A match was still going when time ran out.")

    def _advice_on_ending(self) -> str:
        return "If only good play ends it, give it a bot."

    async def _replay(self) -> GameProblem | None:
        try:
            await self._sandbox.replay(self._log)
        except SandboxLost:
            raise
        except GameError as error:
            advice = "Does a check or a bot change the game's state, or does play use id()?"
            return self._problem("replay", f"{error} {advice}")
        return None

    def _may_have_failed_on_empty_text(self) -> bool:
        has_no_bot = any(NO_BOT in hint for hint in self._last.hints)
        return has_no_bot and any("" in step.answers.values() for step in self._log.steps)

    def _problem(self, kind: ProblemKind, message: str) -> GameProblem:
        if kind in ("crash", "endless") and self._may_have_failed_on_empty_text():
            # People may never give such an answer, so the game is not held to be broken.
            kind = "no_bot"
            if NO_BOT not in message:
                who = "the computer" if self._sandbox.script.drop_in else "a player who leaves"
                message += f"\nThat followed empty text, which is what {who} answers."
        answers = list(_describe_steps(self._log, self._questions))[-ANSWERS_SHOWN:]
        return GameProblem(kind, message, len(self._log.players), answers, self._last.traceback)


class _TrialWithExpiries(_Trial):
    """Whenever there is a clock, nobody beats it, or half of the players do, or all."""

    def _who_answers(self, asked: list[str]) -> tuple[list[str], list[str]]:
        if self._last.seconds is None:
            return asked, []
        counts = 0, len(asked) // 2, len(asked)
        # The first clock is not left to chance, so that even a check of one match sees it run out.
        count = self._dice.choice(counts) if self.had_clock else counts[self._number % len(counts)]
        return self._dice.sample(asked, count), []


class _TrialWithDropIns(_Trial):
    """Players are away, are skipped, leave, arrive and come back, as they may in a `DROP_IN` game."""

    _rounds = _reseats = 0

    def _who_answers(self, asked: list[str]) -> tuple[list[str], list[str]]:
        # Someone is away at once, so that even a game of one question meets the default.
        away = self._dice.choice(asked) if self._rounds == 0 or self._dice.random() < 0.25 else None
        self._rounds += 1
        absent = [player for player in asked if player == away or player not in self._seated]
        is_skipped = self._dice.random() < 0.1
        answering = [] if is_skipped else [player for player in asked if player not in absent]
        return answering, absent

    def _who_plays_next(self) -> tuple[str, ...]:
        self._reseats += 1
        if self._reseats > RESEATS_WITH_CHANGES:
            return self._seated
        fewest, most = self._sandbox.script.min_players, self._sandbox.script.max_players
        # Each match opens with one of the two ends, and the spare names let a full table change its players.
        sizes = most, fewest, self._dice.randint(fewest, most)
        size = sizes[self._number % 2] if self._reseats == 1 else self._dice.choice(sizes)
        staying = self._dice.sample(self._seated, self._dice.randint(0, min(size, len(self._seated))))
        others = [player for player in _player_names(2 * most) if player not in self._seated]
        return (*sorted(staying, key=self._seated.index), *self._dice.sample(others, size - len(staying)))

    def _advice_on_ending(self) -> str:
        return "Players came and went in it. Does the game wait for an answer from someone who has left?"

    def _may_have_failed_on_empty_text(self) -> bool:
        """The same match has already been played to its end on empty text."""
        return False


def _player_names(count: int) -> tuple[str, ...]:
    return tuple(f"Player {number}" for number in range(1, count + 1))


def _describe_steps(log: Log, questions: list[dict[str, Question]]) -> Iterator[str]:
    """A line for each reseat that changed anything, and for each answer but empty text."""
    seated = log.players
    for step, asked in zip(log.steps, questions, strict=True):
        if step.players:
            changes = {
                "joined": [player for player in step.players if player not in seated],
                "left": [player for player in seated if player not in step.players],
            }
            yield from (f"({', '.join(players)} {change})" for change, players in changes.items() if players)
            seated = step.players
        for player, value in reversed(step.answers.items()):
            if value is None:
                yield f"{player}: ({'absent' if player in step.absent else 'no answer'}, so the default)"
            elif value != "":
                yield f"{player}: {describe(asked[player], value) or '(nothing)'}"
