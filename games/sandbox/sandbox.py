"""Plays matches of one game in a worker process."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import msgspec

from games.answers import Raw, interpret
from games.match import Accepted, Log, Progress, Question, Refused, Step, Value
from games.runner.limits import FLOOD, MAX_MEMORY, MAX_OUTPUT_BYTES, MAX_SECONDS
from games.sandbox.cache import build, image_path
from games.sandbox.child import Child
from games.sandbox.replies import BadReply, Reply, read_reply, with_digest
from games.script import GameError, Script

# The worker keeps to MAX_SECONDS by itself. This is for a worker that has stopped running.
PATIENCE = 60

_GARBLED = "The game sent something that makes no sense."
_STOPPED = {
    "time": f"The game ran for {MAX_SECONDS} seconds without asking a question. Is there an endless loop?",
    "size": FLOOD,
    "stack": "The game's calls or data are nested too deeply.",
    "crash": "The game crashed the sandbox, by running out of memory or reaching for the operating system.",
}


class Sandbox:
    """One match at a time. Each gets a fresh interpreter in the same process, so `script` may change."""

    def __init__(self, cache: Path, script: Script) -> None:
        self._cache, self.script = cache, script
        self._worker: Child | None = None
        self._turn = asyncio.Lock()
        self._players: tuple[str, ...] = ()
        self._open: dict[str, Question] = {}

    async def start(self, seed: str, players: Sequence[str]) -> Progress:
        """Begin a match. A failure of the script is in the progress; GameError means there is no sandbox."""
        async with self._turn:
            if self._worker is None:
                await self._spawn()
            self._players = tuple(players)
            start = {
                "file": self.script.file,
                "source": self.script.source,
                "seed": seed,
                "players": players,
            }
            reply = await self._exchange(b"\n" + msgspec.json.encode(start))
            return self._advance(reply.progress or self._failure(_GARBLED))

    async def answer(self, player: str, raw: Raw) -> Accepted | Refused:
        async with self._turn:
            if player not in self._open:
                return Refused("It is not your turn.")
            value = interpret(self._open[player], raw)
            if isinstance(value, Refused):
                return value
            reply = await self._exchange(msgspec.json.encode({"player": player, "value": value}))
            if reply.refused is not None:
                return Refused(reply.refused)
            return self._accept(player, value, reply.progress)

    async def answer_for(self, player: str) -> Accepted:
        """Have the computer answer for a player who is being asked."""
        async with self._turn:
            if player not in self._open:
                raise GameError(f"{player} is not being asked anything.")
            question = self._open[player]
            reply = await self._exchange(msgspec.json.encode({"player": player, "value": None}))
            if reply.value is not None and interpret(question, reply.value) == reply.value:
                return self._accept(player, reply.value, reply.progress)
            failed = reply.progress and reply.progress.error
            return self._accept(player, "", reply.progress if failed else self._failure(_GARBLED))

    async def replay(self, log: Log) -> list[Progress]:
        """Rebuild a match, to be played on from its last step. Returns each step's progress."""
        self._open = {}
        if log.script != self.script.sha256:
            raise GameError(f"This match was played with a different version of {self.script.name}.")
        history: list[Progress] = []
        for step in log.steps:
            progress = await (self._repeat(step) if history else self.start(log.seed, log.players))
            if progress is None or progress.digest != step.digest:
                self._open = {}
                cause = f" {progress.error}" if progress and progress.error else ""
                raise GameError(
                    f"{self.script.file} played differently when replayed, at step {len(history)}.{cause}"
                )
            history.append(progress)
        return history

    def close(self) -> None:
        worker, self._worker, self._open = self._worker, None, {}
        if worker:
            worker.close()

    async def _spawn(self) -> None:
        await build(self._cache)
        image = image_path(self._cache)
        worker = Child("worker.py", str(image), str(MAX_SECONDS), str(MAX_MEMORY), str(MAX_OUTPUT_BYTES))
        self._worker = worker
        if not await self._receive(worker):
            cure = "" if image.exists() else " It was damaged, and will be built afresh when you try again."
            raise GameError(f"The sandbox did not start.{cure}")

    async def _repeat(self, step: Step) -> Progress | None:
        progress = None
        for player, value in step.answers.items():
            outcome = await self.answer(player, value)
            if isinstance(outcome, Refused) or progress:
                return None
            progress = outcome.progress
        return progress

    async def _exchange(self, request: bytes) -> Reply:
        line = b""
        if self._worker:
            self._worker.send(request)
            line = await self._receive(self._worker)
        try:
            reply = read_reply(line, self._players) if line else Reply(stopped="crash")
        except BadReply:
            return Reply(progress=self._failure(_GARBLED))
        if reply.stopped is None:
            return reply
        return Reply(progress=self._failure(_STOPPED.get(reply.stopped, _GARBLED), reply.line))

    async def _receive(self, worker: Child) -> bytes:
        line = b""
        watchdog = asyncio.get_running_loop().call_later(PATIENCE, self.close)
        try:
            line = await worker.receive()
        finally:
            watchdog.cancel()
            if not line:
                # Also when cancelled: the reply that is still to come would be taken for the next one.
                self.close()
        return line

    def _accept(self, player: str, value: Value, progress: Progress | None) -> Accepted:
        self._open.pop(player, None)
        if progress is None and self._open:
            return Accepted(value, None)
        if progress is None or (self._open and not progress.error):
            progress = self._failure(_GARBLED)
        return Accepted(value, self._advance(progress))

    def _advance(self, progress: Progress) -> Progress:
        self._open = {question.player: question for question in progress.questions if self._worker}
        return with_digest(progress)

    def _failure(self, message: str, line: int = 0) -> Progress:
        self.close()
        known = 0 < line <= self.script.source.count("\n") + 1
        return Progress(error=f"{self.script.file}{f', line {line}' if known else ''}: {message}")
