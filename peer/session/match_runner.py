"""Does the jobs that a room's rules have for the sandbox, one at a time."""

import asyncio
from collections.abc import Callable

from games.sandbox import Sandbox, SandboxLost, SandboxRuntime
from games.script import GameError, Script
from peer.errors import Failure
from peer.protocol import events
from peer.room.effects import EndWait, Expire, GiveDefault, Rebuild, Reseat, SandboxJob, StartMatch, Submit
from peer.room.inputs import Replay, SandboxOutcome
from peer.room.scene import Scene
from peer.session.context import Context
from peer.tasks import Tasks


class MatchRunner:
    """One sandbox serves every match of a game, since its process is what is slow to start."""

    def __init__(self, runtime: SandboxRuntime) -> None:
        self._runtime = runtime
        self._sandbox: Sandbox | None = None
        self._tasks, self._turn = Tasks(), asyncio.Lock()

    def start(self, job: SandboxJob, on_outcome: Callable[[SandboxOutcome], None]) -> None:
        async def run() -> None:
            try:
                async with self._turn:
                    outcome = await self._perform(job)
            except SandboxLost as error:
                outcome = Failure("sandbox_lost", str(error))
            except GameError as error:
                outcome = Failure("sandbox_failed", str(error))
            on_outcome(outcome)

        self._tasks.start(run())

    async def try_out(self, script: Script) -> None:
        """Start the game with made-up players, which leaves its sandbox running. Raises `GameError`."""
        async with self._turn:
            players = [f"Player {number + 1}" for number in range(script.min_players)]
            await self._sandbox_for(script).start("trial", players)

    def stop(self) -> None:
        """Call off the jobs of a match that is over. The sandbox stays, for the next."""
        self._tasks.cancel()

    def close(self) -> None:
        """End the sandbox's process. The next job starts another."""
        self.stop()
        if self._sandbox:
            self._sandbox.close()

    async def _perform(self, job: SandboxJob) -> SandboxOutcome:
        if isinstance(job, StartMatch):
            log, fresh = job.log, self._sandbox_for(job.script)
            return await fresh.start(log.seed, log.players, options=log.options, version=log.version)
        if isinstance(job, Rebuild):
            return await self._rebuild(job)
        sandbox = self._sandbox
        assert sandbox
        match job:
            case Submit(player, answer, elapsed):
                if answer is None:
                    return await sandbox.answer_for(player, elapsed)
                return await sandbox.answer(player, answer.value, elapsed)
            case GiveDefault(player, absent):
                return await sandbox.give_default(player, absent=absent)
            case Expire(unreached):
                return await sandbox.expire(unreached)
            case Reseat(players):
                return await sandbox.reseat(players)
            case EndWait():
                return await sandbox.resume()

    async def _rebuild(self, job: Rebuild) -> Replay:
        sandbox, scene = self._sandbox_for(job.script), Scene()
        steps = await sandbox.replay(job.log)
        for progress in steps:
            for output in progress.output:
                scene.apply(output)
        await sandbox.repeat_answers(job.unfinished)
        return Replay(scene, steps[-1])

    def _sandbox_for(self, script: Script) -> Sandbox:
        if not self._sandbox or self._sandbox.script != script:
            if self._sandbox:
                self._sandbox.close()
            self._sandbox = Sandbox(self._runtime, script)
        return self._sandbox


async def is_built(context: Context) -> bool:
    return await context.platform.run_blocking(context.platform.sandboxes.is_built)


async def build(context: Context) -> bool:
    try:
        await context.platform.sandboxes.build(lambda step: context.emit(events.Status("sandbox", step)))
    except GameError as error:
        context.emit(events.Status("sandbox", str(error), done=True))
        return False
    context.emit(events.Status("sandbox", "The sandbox is ready.", done=True))
    return True
