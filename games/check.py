"""Tries a game out: computer players play seeded matches, and each match is then replayed."""

import random
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Literal

from msgspec import Struct

from games.labels import Labels
from games.lint import lint
from games.match import Log, Option, Progress, Step, Value
from games.options import convert_all
from games.runner.slips import NO_BOT
from games.sandbox import Sandbox
from games.script import GameError, Script
from games.versions import log_version

MATCHES = 50
MAX_ROUNDS = 10_000
SECONDS = 30
"""After this long no new match begins, and after twice as long the one under way is given up."""
ANSWERS_SHOWN = 20
EXPIRIES_EVERY = 5
"""Of so many matches that have a clock, one is played again with players who let it run out."""

Kind = Literal["crash", "endless", "replay", "no_bot", "slow", "slip"]


class Problem(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    message: str
    players: int
    answers: list[str]
    """The last of those that led there."""
    traceback: str | None = None

    @property
    def is_fault(self) -> bool:
        """The others are advice, or say that computer players could not try the whole game."""
        return self.kind in ("crash", "endless", "replay")

    @property
    def sentence(self) -> str:
        return f"Not fully checked. {self.message}" if self.kind in ("no_bot", "slow") else self.message


class Tally(Struct):
    players: int
    wins: list[int]
    """By seat."""
    draws: int = 0
    matches: int = 0


class Report(Struct, frozen=True):
    game: str
    ok: bool
    matches: int
    tallies: list[Tally]
    problems: list[Problem]

    @property
    def fault(self) -> Problem | None:
        return next((problem for problem in self.problems if problem.is_fault), None)


async def check(
    cache: Path, script: Script, matches: int = MATCHES, *, options: Mapping[str, Option] = {}
) -> Report:
    fewest, most, chosen = script.min_players, script.max_players, convert_all(script, options)
    # The two ends come first, since time may run out before the rest.
    sizes = list(dict.fromkeys([fewest, most, *range(fewest, most)]))
    tallies: dict[int, Tally] = {}
    problems = {advice: Problem("slip", advice, fewest, []) for advice in lint(script)}
    played, timed, ok, began = 0, 0, True, time.monotonic()
    with closing(Sandbox(cache, script, hints=True)) as sandbox:
        while ok and played < matches and time.monotonic() < began + SECONDS:
            size = sizes[played % len(sizes)]
            trial = _Trial(sandbox, played, size, chosen, began + 2 * SECONDS, with_expiries=False)
            found = await trial.run()
            if trial.is_finished:
                trial.count(tallies.setdefault(size, Tally(size, [0] * size)))
                if trial.timed_rounds and timed % EXPIRIES_EVERY == 0:
                    found += await _Trial(
                        sandbox, played, size, chosen, trial.deadline, with_expiries=True
                    ).run()
                timed += bool(trial.timed_rounds)
            played += 1
            for problem in found:
                problems.setdefault(problem.message, problem)
            ok = not any(problem.is_fault for problem in found)
    return Report(
        script.name, ok, played, [tallies[size] for size in sorted(tallies)], list(problems.values())
    )


class _Trial:
    """One match between computer players, who answer as they do for someone who has left, and its replay."""

    def __init__(
        self,
        sandbox: Sandbox,
        number: int,
        size: int,
        options: dict[str, Option],
        deadline: float,
        *,
        with_expiries: bool,
    ) -> None:
        self._sandbox, self._number, self._with_expiries = sandbox, number, with_expiries
        script, players = sandbox.script, tuple(f"Player {n + 1}" for n in range(size))
        self._log = Log(script.sha256, f"check {number}", players, [], log_version(script), options)
        self._dice = random.Random(number)
        self._last = Progress()
        self.deadline, self.timed_rounds, self.is_finished = deadline, 0, False

    async def run(self) -> list[Problem]:
        await self._play()
        size = len(self._log.players)
        hints = [Problem("no_bot" if NO_BOT in hint else "slip", hint, size, []) for hint in self._last.hints]
        problem = self._unfinished() or await self._replay()
        self.is_finished = problem is None
        return [*hints, problem] if problem else hints

    def count(self, tally: Tally) -> None:
        tally.matches += 1
        tally.draws += not self._last.winners
        for winner in self._last.winners:
            tally.wins[self._log.players.index(winner)] += 1

    async def _play(self) -> None:
        log = self._log
        self._last = await self._sandbox.start(
            log.seed, log.players, options=log.options, version=log.version
        )
        log.steps.append(Step({}, self._last.digest))
        while self._last.questions and len(log.steps) <= MAX_ROUNDS and time.monotonic() < self.deadline:
            log.steps.append(await self._play_round(self._last))

    async def _play_round(self, asked: Progress) -> Step:
        players = [question.player for question in asked.questions]
        answers: dict[str, Value | None] = {}
        elapsed: dict[str, float] = {}
        progress = None
        for player in self._in_time(players, asked):
            if asked.seconds:
                elapsed[player] = self._dice.uniform(0, asked.seconds)
            accepted = await self._sandbox.answer_for(player, elapsed.get(player))
            answers[player] = accepted.value
            if progress := accepted.progress:
                break
        else:
            answers = dict.fromkeys(players) | answers
        self._last = progress or await self._sandbox.expire()
        # Backwards, so that the replay also shows whether the order of arrival matters.
        return Step(dict(reversed(answers.items())), self._last.digest, elapsed)

    def _in_time(self, players: list[str], asked: Progress) -> list[str]:
        """Who answers, in order. With expiries it is nobody, half of them or everyone."""
        count = len(players)
        if asked.seconds:
            if self._with_expiries:
                share = self._dice.randrange(3) if self.timed_rounds else self._number % 3
                count = (0, count // 2, count)[share]
            self.timed_rounds += 1
        return self._dice.sample(players, count) if asked.race or count < len(players) else players

    def _unfinished(self) -> Problem | None:
        file, error = self._sandbox.script.file, self._last.error
        if error:
            return self._problem("crash", error)
        if not self._last.questions:
            return None
        if len(self._log.steps) > MAX_ROUNDS:
            message = f"{file}: A match had not ended after {MAX_ROUNDS:,} questions."
            return self._problem("endless", f"{message} If only good play ends it, give it a bot.")
        return self._problem("slow", f"{file}: A match was still going when time ran out.")

    async def _replay(self) -> Problem | None:
        try:
            await self._sandbox.replay(self._log)
        except GameError as error:
            advice = "Does a check or a bot change the game's state, or does play use id()?"
            return self._problem("replay", f"{error} {advice}")
        return None

    def _problem(self, kind: Kind, message: str) -> Problem:
        logged = [answer for step in self._log.steps for answer in reversed(step.answers.items())]
        was_blank = any(NO_BOT in hint for hint in self._last.hints) and any(v == "" for _, v in logged)
        if was_blank and kind in ("crash", "endless"):
            # People may never give such an answer, so the game is not held to be broken.
            kind = "no_bot"
            if NO_BOT not in message:
                message += "\nThat followed empty text, which is also what a player who leaves answers."
        answers = [
            f"{player}: {_described(value)}" for player, value in logged[-ANSWERS_SHOWN:] if value != ""
        ]
        return Problem(kind, message, len(self._log.players), answers, self._last.traceback)


def _described(value: Value | None) -> str:
    if value is None:
        return "(no answer, so the default)"
    return value if isinstance(value, str) else Labels().name(value)
