"""Plays matches of one game in a worker process."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from games.answers import Raw, interpret
from games.labels import Labels
from games.match import Accepted, Log, Option, Progress, Question, Refused, Show, Step, Value
from games.options import declared
from games.runner.limits import FLOOD, MAX_BOARD_NAMES, MAX_MEMORY, MAX_OUTPUT_BYTES, MAX_SECONDS
from games.sandbox.cache import start_worker
from games.sandbox.child import Child
from games.sandbox.digest import digest
from games.sandbox.replies import BadReply, Reply, read_reply
from games.script import GameError, Script
from games.versions import LATEST

Source = Literal["player", "computer", "log"]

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

    def __init__(self, cache: Path, script: Script, *, hints: bool = False) -> None:
        self._cache, self.script, self._hints = cache, script, hints
        self._worker: Child | None = None
        self._turn = asyncio.Lock()
        self._players: tuple[str, ...] = ()
        self._version = 1
        self._steps = 0
        self._round = Progress()
        self._open: dict[str, Question] = {}
        self._labels: dict[str, Labels] = {}
        self._board_names: set[str] = set()

    async def start(
        self, seed: str, players: Sequence[str], *, options: Mapping[str, Option] = {}, version: int = 1
    ) -> Progress:
        """Begin a match. A failure of the script is in the progress; GameError means there is no sandbox."""
        if not 1 <= version <= LATEST:
            raise GameError("This match was logged by a newer version of Peerlobby. Upgrade to play it.")
        async with self._turn:
            if self._worker is None:
                self._worker = await start_worker(self._cache, MAX_SECONDS, MAX_MEMORY, MAX_OUTPUT_BYTES)
            self._players, self._version, self._steps = tuple(players), version, 0
            self._labels, self._board_names = dict.fromkeys(players, Labels()), set()
            start = {
                "file": self.script.file,
                "source": self.script.source,
                "seed": seed,
                "players": players,
                "options": {**declared(self.script), **options},
                "version": version,
                "hints": self._hints,
            }
            reply = await self._exchange(b"\n" + msgspec.json.encode(start))
            return self._advance(reply.progress or self._failure(_GARBLED))

    async def answer(self, player: str, raw: Raw, elapsed: float | None = None) -> Accepted | Refused:
        """In a round with a clock, `elapsed` is told to the game, so the step must log the same number."""
        if isinstance(raw, str) and self._version > 1:
            # The game would pass an escape code on as a style, and what a player types is only text.
            raw = raw.replace("\x1b", "\N{SYMBOL FOR ESCAPE}")
        async with self._turn:
            return await self._submit(player, "player", raw, elapsed)

    async def answer_for(self, player: str, elapsed: float | None = None) -> Accepted:
        """Have the computer answer. Where it cannot make one up, it gives the default, or else empty text."""
        async with self._turn:
            if player not in self._open:
                raise GameError(f"{player} is not being asked anything.")
            question = self._open[player]
            reply = await self._request(player, "computer", None, elapsed)
            if reply.defaulted and self._version > 1:
                return self._accept(player, None, reply.progress)
            if reply.value is not None and interpret(question, reply.value) == reply.value:
                return self._accept(player, reply.value, reply.progress)
            failed = reply.progress and reply.progress.error
            return self._accept(player, "", reply.progress if failed else self._failure(_GARBLED))

    async def expire(self) -> Progress:
        """End the round. All who have not answered get the default."""
        async with self._turn:
            for player in list(self._open):
                if progress := (await self._give_default(player)).progress:
                    return progress
            raise GameError("Nobody is being asked anything.")

    async def follow(self, step: Step) -> Progress:
        """Replay the next step of the match. GameError means that it went differently."""
        async with self._turn:
            number = self._steps
            return self._confirm(await self._repeat(step), step, number)

    async def replay(self, log: Log) -> list[Progress]:
        """Rebuild a match, to be played on from its last step. Returns each step's progress."""
        self._open = {}
        if log.script != self.script.sha256:
            raise GameError(f"This match was played with a different version of {self.script.name}.")
        if not log.steps:
            return []
        first = await self.start(log.seed, log.players, options=log.options, version=log.version)
        return [self._confirm(first, log.steps[0], 0)] + [await self.follow(step) for step in log.steps[1:]]

    def close(self) -> None:
        worker, self._worker, self._open = self._worker, None, {}
        if worker:
            worker.close()

    async def _repeat(self, step: Step) -> Progress | None:
        progress = None
        # Defaults go first, since in a race the one real answer ends the round.
        for player, value in sorted(step.answers.items(), key=lambda answer: answer[1] is not None):
            if progress or player not in self._open:
                return None
            if value is None:
                progress = (await self._give_default(player)).progress
                continue
            outcome = await self._submit(player, "log", value, step.elapsed.get(player))
            if isinstance(outcome, Refused):
                return None
            progress = outcome.progress
        return progress

    def _confirm(self, progress: Progress | None, step: Step, number: int) -> Progress:
        if progress is None or progress.digest != step.digest:
            self._open = {}
            cause = f" {progress.error}" if progress and progress.error else ""
            raise GameError(f"{self.script.file} played differently when replayed, at step {number}.{cause}")
        return progress

    async def _submit(
        self, player: str, source: Source, raw: Raw, elapsed: float | None
    ) -> Accepted | Refused:
        if player not in self._open:
            return Refused("It is not your turn.")
        value = interpret(self._open[player], raw, self._labels[player])
        if isinstance(value, Refused):
            return value
        reply = await self._request(player, source, value, elapsed)
        if reply.refused is not None:
            return Refused(reply.refused)
        return self._accept(player, value, reply.progress)

    async def _give_default(self, player: str) -> Accepted:
        return self._accept(player, None, (await self._request(player, "log", None, None)).progress)

    async def _request(
        self, player: str, source: Source, value: Value | None, elapsed: float | None
    ) -> Reply:
        taken = round(min(max(0.0, float(elapsed or 0)), self._round.seconds or 0.0), 3)
        request = {"player": player, "source": source, "value": value, "elapsed": taken}
        return await self._exchange(msgspec.json.encode(request))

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

    def _accept(self, player: str, value: Value | None, progress: Progress | None) -> Accepted:
        self._open.pop(player, None)
        if self._round.race and value is not None:
            self._open = {}
        if progress is None and self._open:
            return Accepted(value, None)
        if progress is None or (self._open and not progress.error):
            progress = self._failure(_GARBLED)
        return Accepted(value, self._advance(progress))

    def _advance(self, progress: Progress) -> Progress:
        for show in (output for output in progress.output if isinstance(output, Show)):
            if show.name is None:
                viewers = self._players if show.to is None else show.to
                self._labels.update(dict.fromkeys(viewers, Labels(show.rows or (), show.columns or ())))
            else:
                self._board_names.add(show.name)
        if len(self._board_names) > MAX_BOARD_NAMES:
            progress = self._failure(_GARBLED)
        self._steps += 1
        self._round = progress
        self._open = {question.player: question for question in progress.questions if self._worker}
        return replace(progress, digest=digest(progress))

    def _failure(self, message: str, line: int = 0) -> Progress:
        self.close()
        known = 0 < line <= self.script.source.count("\n") + 1
        return Progress(error=f"{self.script.file}{f', line {line}' if known else ''}: {message}")
