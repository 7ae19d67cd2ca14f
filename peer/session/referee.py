"""Runs a room's match in the sandbox: a host's jobs, and an heir's following of the log."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from games.match import Log, Progress
from games.script import GameError, Script
from peer.errors import Failure
from peer.protocol import events
from peer.room.effects import Begin, Expire, Rebuild, SandboxJob, Submit
from peer.room.inputs import Replay, SandboxOutcome
from peer.room.scene import Scene
from peer.session.context import Context
from peer.tasks import Tasks
from peer.threads import in_thread

# The sandbox is imported where it is used, since that takes 4 ms, which joining need not wait for.
if TYPE_CHECKING:
    from games.sandbox import Sandbox


class Referee:
    """One sandbox serves every match of a game, since its process is what is slow to start."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._sandbox: Sandbox | None = None
        self._tasks, self._turn = Tasks(), asyncio.Lock()
        self._followed: Log | None = None
        """The part of a log that the sandbox has replayed, if it has done nothing else since."""
        self._replay = Replay(Scene(), Progress())
        self._wanted: tuple[Script, Log] | None = None
        self._unplayable: str | None = None
        """The seed of the match that could not be followed."""

    def start(self, job: SandboxJob, on_outcome: Callable[[SandboxOutcome], None]) -> None:
        async def run() -> None:
            try:
                async with self._turn:
                    outcome = await self._perform(job)
            except GameError as error:
                outcome = Failure("sandbox_failed", str(error))
            on_outcome(outcome)

        self._wanted = None
        self._tasks.start(run())

    def follow(self, script: Script, log: Log, on_failure: Callable[[str], None]) -> None:
        """Keep in step with a log as it grows, so that a takeover costs the same at any length."""

        async def catch_up() -> None:
            async with self._turn:
                wanted, self._wanted = self._wanted, None
                try:
                    if wanted and wanted[1].seed != self._unplayable:
                        await self._catch_up(*wanted)
                except GameError as error:
                    self._unplayable = wanted[1].seed if wanted else None
                    on_failure(str(error))

        due, self._wanted = self._wanted, (script, log)
        if not due:
            self._tasks.start(catch_up())

    def stop(self) -> None:
        """The match is over."""
        self._tasks.cancel()
        self._followed = self._wanted = None

    def close(self) -> None:
        """End the sandbox's process. The next job starts another."""
        self.stop()
        if self._sandbox:
            self._sandbox.close()

    async def _perform(self, job: SandboxJob) -> SandboxOutcome:
        if isinstance(job, Rebuild):
            return await self._catch_up(job.script, job.log)
        self._followed = None
        if isinstance(job, Begin):
            log = job.log
            fresh = self._sandbox_for(job.script)
            return await fresh.start(log.seed, log.players, options=log.options, version=log.version)
        assert self._sandbox
        match job:
            case Expire():
                return await self._sandbox.expire()
            case Submit(player, answer, elapsed) if answer:
                return await self._sandbox.answer(player, answer.value, elapsed)
        return await self._sandbox.answer_for(job.player, job.elapsed)

    async def _catch_up(self, script: Script, log: Log) -> Replay:
        # Should this fail or be cancelled halfway, the next call starts afresh.
        followed, self._followed = self._followed, None
        if not log.steps:
            return self._replay
        box = self._sandbox_for(script)
        if not (followed and _leads_to(followed, log)):
            followed = replace(log, steps=log.steps[:1])
            self._replay = Replay(Scene(), Progress())
            self._note((await box.replay(followed))[0])
        while len(followed.steps) < len(log.steps):
            step = log.steps[len(followed.steps)]
            self._note(await box.follow(step))
            followed.steps.append(step)
        self._followed = followed
        return self._replay

    def _note(self, progress: Progress) -> None:
        for output in progress.output:
            self._replay.scene.apply(output)
        self._replay = Replay(self._replay.scene, progress)

    def _sandbox_for(self, script: Script) -> "Sandbox":
        from games.sandbox import Sandbox

        if not self._sandbox or self._sandbox.script != script:
            if self._sandbox:
                self._sandbox.close()
            self._sandbox = Sandbox(self._cache, script)
        return self._sandbox


def _leads_to(followed: Log, log: Log) -> bool:
    """A rival's log may have gone another way."""
    return replace(log, steps=log.steps[: len(followed.steps)]) == followed


async def is_built(context: Context) -> bool:
    from games import sandbox

    return await in_thread(sandbox.is_built, context.home.cache)


async def build(context: Context) -> bool:
    from games import sandbox

    try:
        await sandbox.build(context.home.cache, lambda step: context.emit(events.Status("sandbox", step)))
    except GameError as error:
        context.emit(events.Status("sandbox", str(error), done=True))
        return False
    context.emit(events.Status("sandbox", "The sandbox is ready.", done=True))
    return True
