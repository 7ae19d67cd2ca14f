"""Tries a game out: computer players play seeded matches, and each match is then replayed."""

import time
from contextlib import closing
from pathlib import Path
from typing import Literal

from msgspec import Struct

from games.labels import Labels
from games.match import Log, Progress, Step
from games.runner.slips import NO_BOT
from games.sandbox import Sandbox
from games.script import GameError, Script

MATCHES = 50
MAX_ROUNDS = 10_000
SECONDS = 30
"""After this long no new match begins, and after twice as long the one under way is given up."""
ANSWERS_SHOWN = 20


class Problem(Struct, frozen=True):
    kind: Literal["crash", "endless", "replay", "no_bot", "slow"]
    message: str
    players: int
    answers: list[str]
    """The last of those that led there."""

    @property
    def is_fault(self) -> bool:
        """The others only say that computer players could not try the whole game."""
        return self.kind in ("crash", "endless", "replay")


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


async def check(cache: Path, script: Script, matches: int = MATCHES) -> Report:
    sizes = range(script.min_players, script.max_players + 1)
    tallies: dict[int, Tally] = {}
    problems: dict[str, Problem] = {}
    played, began = 0, time.monotonic()
    with closing(Sandbox(cache, script, hints=True)) as sandbox:
        while played < matches and time.monotonic() < began + SECONDS:
            size = sizes[played % len(sizes)]
            log = Log(script.sha256, f"check {played}", tuple(f"Player {n + 1}" for n in range(size)))
            played += 1
            last = await _play(sandbox, log, began + 2 * SECONDS)
            problem = _unfinished(script, log, last) or await _replay(sandbox, log)
            for hint in (hint for hint in last.hints if NO_BOT in hint):
                problems.setdefault(hint, Problem("no_bot", hint, size, []))
            if problem is None:
                _count(tallies.setdefault(size, Tally(size, [0] * size)), log, last)
                continue
            problems.setdefault(problem.message, problem)
            if problem.is_fault:
                break
    ok = not any(problem.is_fault for problem in problems.values())
    return Report(script.name, ok, played, list(tallies.values()), list(problems.values()))


async def _play(sandbox: Sandbox, log: Log, deadline: float) -> Progress:
    progress = await sandbox.start(log.seed, log.players)
    log.steps.append(Step({}, progress.digest))
    while progress.questions and len(log.steps) <= MAX_ROUNDS and time.monotonic() < deadline:
        answers = {}
        for question in progress.questions:
            accepted = await sandbox.answer_for(question.player)
            answers[question.player] = accepted.value
            if accepted.progress:
                progress = accepted.progress
                break
        # Backwards, so that the replay also shows whether the order of arrival matters.
        log.steps.append(Step(dict(reversed(answers.items())), progress.digest))
    return progress


def _unfinished(script: Script, log: Log, last: Progress) -> Problem | None:
    players, answers = len(log.players), _last_answers(log)
    if last.error:
        return Problem("no_bot" if NO_BOT in last.error else "crash", last.error, players, answers)
    if not last.questions:
        return None
    if len(log.steps) > MAX_ROUNDS:
        message = f"{script.file}: A match had not ended after {MAX_ROUNDS:,} questions."
        return Problem("endless", f"{message} If only good play ends it, give it a bot.", players, answers)
    return Problem("slow", f"{script.file}: A match was still going when time ran out.", players, answers)


async def _replay(sandbox: Sandbox, log: Log) -> Problem | None:
    try:
        await sandbox.replay(log)
    except GameError as error:
        message = f"{error} Does a check or a bot change the game's state, or does play use id()?"
        return Problem("replay", message, len(log.players), _last_answers(log))
    return None


def _count(tally: Tally, log: Log, last: Progress) -> None:
    tally.matches += 1
    tally.draws += not last.winners
    for winner in last.winners:
        tally.wins[log.players.index(winner)] += 1


def _last_answers(log: Log) -> list[str]:
    return [
        f"{player}: {value if isinstance(value, str) else Labels().name(value)}"
        for step in log.steps[-ANSWERS_SHOWN:]
        for player, value in reversed(step.answers.items())
        if value
    ][-ANSWERS_SHOWN:]
