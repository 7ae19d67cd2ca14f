"""A sandbox that many short games take turns in, since a process for each would be slow."""

from textwrap import dedent, indent

import pytest

from games.manifest import read_source
from games.match import LOG_VERSION, Log, SayOutput, Step, WaitRequest
from games.sandbox import Sandbox

shares_arena = pytest.mark.asyncio(loop_scope="module")


def game(body):
    """A script whose `play` has this body, beginning on line 2."""
    return read_source("game", "def play(table):\n" + indent(dedent(body).strip("\n"), "    ") + "\n")


def said(progress):
    return [output.text for output in progress.output if isinstance(output, SayOutput)]


async def play_out(sandbox, seed, players, answer=None, **options):
    """Plays to the end, by computer unless `answer(question)` gives a value. Returns the log and history."""
    history = [await sandbox.start(seed, players, options=options)]
    log = Log(
        sandbox.script.sha256, seed, tuple(players), [Step({}, history[0].digest)], LOG_VERSION, options
    )
    while history[-1].questions or isinstance(history[-1].request, WaitRequest):
        if history[-1].request:
            history.append(await sandbox.resume())
            log.steps.append(Step({}, history[-1].digest))
            continue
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
    def __init__(self, runtime):
        super().__init__(runtime, game("pass"))

    async def play(self, body, players=("ann", "bob"), seed="seed", version=LOG_VERSION):
        self.script = game(body)
        return await self.start(seed, players, version=version)

    async def prints(self, body):
        progress = await self.play(body)
        assert progress.error is None
        return said(progress)
