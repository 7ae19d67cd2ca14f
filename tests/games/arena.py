"""A sandbox that many short games take turns in, since a process for each would be slow."""

from textwrap import dedent, indent

import pytest

from games.manifest import read_source
from games.match import Log, Say, Step
from games.sandbox import Sandbox
from games.versions import log_version

shares_arena = pytest.mark.asyncio(loop_scope="module")


def game(body):
    """A script whose `play` has this body, beginning on line 2."""
    return read_source("game", "def play(table):\n" + indent(dedent(body).strip("\n"), "    ") + "\n")


def said(progress):
    return [output.text for output in progress.output if isinstance(output, Say)]


async def play_out(sandbox, seed, players, answer=None, **options):
    """Plays to the end, by computer unless `answer(question)` gives a value. Returns the log and history."""
    version = log_version(sandbox.script)
    history = [await sandbox.start(seed, players, options=options, version=version)]
    log = Log(sandbox.script.sha256, seed, tuple(players), [Step({}, history[0].digest)], version, options)
    while history[-1].questions:
        answers = {}
        for question in history[-1].questions:
            raw = answer(question) if answer else None
            player = question.player
            accepted = await (sandbox.answer_for(player) if raw is None else sandbox.answer(player, raw))
            answers[player] = accepted.value
            if accepted.progress:
                break
        history.append(accepted.progress)
        log.steps.append(Step(answers, accepted.progress.digest))
    return log, history


class Arena(Sandbox):
    def __init__(self, cache):
        super().__init__(cache, game("pass"))

    async def play(self, body, players=("ann", "bob"), seed="seed", version=None):
        self.script = game(body)
        return await self.start(seed, players, version=version or log_version(self.script))

    async def prints(self, body):
        progress = await self.play(body)
        assert progress.error is None
        return said(progress)
