"""Runs a room's sandbox jobs, and gets the sandbox ready before it is needed."""

import asyncio
from collections.abc import Callable

from games import sandbox
from games.script import GameError, Script
from peer.errors import Failure
from peer.protocol import events
from peer.room.effects import Begin, SandboxJob, Submit
from peer.room.playing import Outcome
from peer.session.context import Context
from peer.threads import in_thread


class Referee:
    """One sandbox serves every match of a game, since its process is what is slow to start."""

    def __init__(self, context: Context, on_outcome: Callable[[SandboxJob, Outcome], None]) -> None:
        self._cache = context.home.cache
        self._on_outcome = on_outcome
        self._script: Script | None = None
        self._sandbox: sandbox.Sandbox | None = None
        self._running: asyncio.Task[None] | None = None

    def start(self, job: SandboxJob) -> None:
        self._running = asyncio.create_task(self._run(job))

    def stop(self) -> None:
        if self._running:
            self._running.cancel()

    def close(self) -> None:
        self.stop()
        if self._sandbox:
            self._sandbox.close()

    async def _run(self, job: SandboxJob) -> None:
        try:
            outcome = await self._outcome(job)
        except GameError as error:
            outcome = Failure("sandbox_failed", str(error))
        self._running = None
        self._on_outcome(job, outcome)

    async def _outcome(self, job: SandboxJob) -> Outcome:
        if isinstance(job, Submit):
            assert self._sandbox
            if job.answer is None:
                return await self._sandbox.answer_for(job.player)
            return await self._sandbox.answer(job.player, job.answer.value)
        if not self._sandbox or job.script != self._script:
            if self._sandbox:
                self._sandbox.close()
            self._script, self._sandbox = job.script, sandbox.Sandbox(self._cache, job.script)
        if isinstance(job, Begin):
            return await self._sandbox.start(job.log.seed, job.log.players)
        return await self._sandbox.replay(job.log)


async def is_built(context: Context) -> bool:
    return await in_thread(sandbox.is_built, context.home.cache)


async def build(context: Context) -> bool:
    try:
        await sandbox.build(context.home.cache, lambda step: context.emit(events.Status("sandbox", step)))
    except GameError as error:
        context.emit(events.Status("sandbox", str(error), done=True))
        return False
    context.emit(events.Status("sandbox", "The sandbox is ready.", done=True))
    return True
