"""Plays matches of one game, by talking to a worker that holds the script.

A worker is spoken to in lines of JSON, with one reply to each request. Where it runs is up to a
`SandboxRuntime`, so nothing here needs an operating system.

Three things can go wrong, and each is told in its own way. A script that fails, or passes a limit, ends its
match with a `Progress` that has an error. A worker that vanishes is no fault of the script's, and raises
`SandboxLost`. Anything else that keeps a match from being played raises a plain `GameError`.
"""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple, Protocol

import msgspec
from msgspec.structs import replace

from games.answers import Labels, RawAnswer, interpret
from games.match import (
    LOG_VERSION,
    Accepted,
    Log,
    Option,
    Progress,
    Question,
    Record,
    Refused,
    ReseatRequest,
    ShowOutput,
    Step,
    Value,
    WaitRequest,
    digest,
)
from games.options import for_game
from games.runner.limits import (
    MAX_BOARD_NAMES,
    MAX_MEMORY,
    MAX_OUTPUT_BYTES,
    MAX_RECORD_BYTES,
    MAX_SECONDS,
    TOO_MUCH_OUTPUT,
)
from games.sandbox.replies import BadReply, MatchDrawings, RunnerReply, read_reply
from games.script import GameError, Script

AnswerSource = Literal["player", "computer", "log", "absence"]

FROZEN_SECONDS = 60
"""A worker stops a slow game by itself, so one that is silent for this long has stopped running."""

_RESUME = b"{}"
_GARBLED = "The game sent something that makes no sense."
_STOPPED = {
    "time": f"The game ran for {MAX_SECONDS} seconds without asking a question. Is there an endless loop?",
    "size": TOO_MUCH_OUTPUT,
    "stack": "The game's calls or data are nested too deeply.",
    "crash": "The game crashed the sandbox, by running out of memory or reaching for the operating system.",
}


class SandboxLost(GameError):
    """The worker was killed or frozen from outside. `replay` and `repeat_answers` bring the match back."""


class WorkerLimits(NamedTuple):
    seconds: float
    """The time that a game may take over one request."""
    memory_bytes: int
    reply_bytes: int


class WorkerPipe(Protocol):
    """Carries lines to the runner, and its replies back.

    An empty line ends any match, and the next line starts another in a fresh interpreter. A worker that gives
    up on a game replies `{"stopped": REASON, "line": N}` in the runner's place, where the reason is `time`,
    `size`, `stack` or `crash`.
    """

    def send(self, line: bytes) -> None: ...

    async def receive(self) -> bytes:
        """The next line, or nothing once the worker has ended or been closed."""

    def close(self) -> None: ...


class SandboxRuntime(Protocol):
    """Whatever runs the sandbox's WebAssembly here. Its failures are `GameError`s."""

    def is_built(self) -> bool:
        """Whether a worker can start without the wait for `build`."""

    async def build(self, on_progress: Callable[[str], None] = ...) -> None:
        """Do the slow work that is needed once on each machine, unless it has been done."""

    async def start_worker(self, limits: WorkerLimits) -> WorkerPipe:
        """A worker that is ready for a match. This builds first, if need be."""


class Sandbox:
    """Plays one match at a time. Each gets a fresh interpreter in the same worker, so `script` may change."""

    def __init__(self, runtime: SandboxRuntime, script: Script, *, hints: bool = False) -> None:
        self._runtime, self.script, self._hints = runtime, script, hints
        self._worker: WorkerPipe | None = None
        self._lock = asyncio.Lock()
        self._everyone: set[str] = set()
        self._steps = 0
        self._progress = Progress()
        self._unanswered: dict[str, Question] = {}
        self._request: ReseatRequest | WaitRequest | None = None
        self._public_labels = Labels()
        self._private_labels: dict[str, Labels] = {}
        self._board_names: set[str] = set()
        self._drawings = MatchDrawings()
        self._recorded_bytes = 0

    async def start(
        self,
        seed: str,
        players: Sequence[str],
        *,
        options: Mapping[str, Option] = {},
        version: int = LOG_VERSION,
    ) -> Progress:
        """Begin a match, and run the game until it first stops."""
        if not 1 <= version <= LOG_VERSION:
            raise GameError("This match was logged by a newer version of Peerlobby. Upgrade to play it.")
        start = {
            "file": self.script.file,
            "source": self.script.source,
            "drop_in": self.script.drop_in,
            "seed": seed,
            "players": players,
            "options": for_game(self.script, options),
            "version": version,
            "hints": self._hints,
        }
        request = b"\n" + msgspec.json.encode(start)
        async with self._lock:
            self._everyone, self._steps = set(players), 0
            self._public_labels, self._private_labels, self._board_names = Labels(), {}, set()
            self._drawings, self._recorded_bytes = MatchDrawings(), 0
            if self._worker:
                with suppress(SandboxLost):  # It may have been killed since the last match.
                    return await self._run_to_next_stop(request)
            limits = WorkerLimits(MAX_SECONDS, MAX_MEMORY, MAX_OUTPUT_BYTES)
            self._worker = await self._runtime.start_worker(limits)
            return await self._run_to_next_stop(request)

    async def answer(self, player: str, raw: RawAnswer, elapsed: float | None = None) -> Accepted | Refused:
        """In a round with a clock, `elapsed` is told to the game, so the step must log the same number."""
        async with self._lock:
            question = self._unanswered.get(player)
            if isinstance(raw, str) and question and not question.choices:
                # The game would pass an escape code on as a style, and what a player types is only text.
                raw = raw.replace("\x1b", "\N{SYMBOL FOR ESCAPE}")
            return await self._submit(player, "player", raw, elapsed)

    async def answer_for(self, player: str, elapsed: float | None = None) -> Accepted:
        """Have the computer answer, which the step must log under `computer`.

        Where it cannot make up an answer, it gives the default, or else empty text.
        """
        async with self._lock:
            question = self._question_for(player)
            reply = await self._send_answer(player, "computer", None, elapsed)
            if reply.defaulted:
                return self._accept(player, None, reply.progress)
            if reply.value is not None and interpret(question, reply.value) == reply.value:
                return self._accept(player, reply.value, reply.progress)
            if reply.progress and reply.progress.error:
                return self._accept(player, "", reply.progress)
            return self._accept(player, "", self._failure(_GARBLED))

    async def give_default(self, player: str, *, absent: bool = False) -> Accepted:
        """Give one player the question's default, with no answer from the computer.

        `absent` tells the game that the question never reached them, so the step must log that too.
        """
        async with self._lock:
            self._question_for(player)
            return await self._give_default(player, absent)

    async def expire(self, absent: Collection[str] = ()) -> Progress:
        """End the round, as if `give_default` were called for each player who has not answered."""
        async with self._lock:
            for player in list(self._unanswered):
                if progress := (await self._give_default(player, player in absent)).progress:
                    return progress
            raise GameError("Nobody is being asked anything.")

    async def reseat(self, players: Sequence[str]) -> Progress:
        """Answer a `ReseatRequest` with all who play from now on, which the step must log as `players`."""
        async with self._lock:
            if not self._can_seat(players):
                raise GameError(f"{self.script.title} is not waiting to seat these {len(players)} players.")
            return await self._reseat(players)

    async def resume(self) -> Progress:
        """Answer a `WaitRequest`, which is logged as a step with no answers."""
        async with self._lock:
            if not isinstance(self._request, WaitRequest):
                raise GameError(f"{self.script.title} is not waiting for the host.")
            return await self._run_to_next_stop(_RESUME)

    async def follow(self, step: Step) -> Progress:
        """Replay the next step of the match. GameError means that it went differently."""
        async with self._lock:
            number = self._steps
            if isinstance(self._request, WaitRequest) and not step.answers and step.players is None:
                progress: Progress | None = await self._run_to_next_stop(_RESUME)
            elif step.players is None:
                outcome = await self._repeat_answers(step)
                progress = outcome.progress if isinstance(outcome, Accepted) else None
            else:
                progress = await self._reseat(step.players) if self._can_seat(step.players) else None
            if progress is None or progress.digest != step.digest:
                raise self._replay_error(number, progress)
            return progress

    async def replay(self, log: Log) -> list[Progress]:
        """Rebuild a match, to be played on from its last step. Returns each step's progress."""
        self._stop_waiting()
        if log.script != self.script.sha256:
            raise GameError(f"This match was played with a different version of {self.script.name}.")
        if not log.steps:
            return []
        first = await self.start(log.seed, log.players, options=log.options, version=log.version)
        if first.digest != log.steps[0].digest:
            raise self._replay_error(0, first)
        return [first] + [await self.follow(step) for step in log.steps[1:]]

    async def repeat_answers(self, unfinished: Step) -> None:
        """After `replay`, give again the answers to a round that is still open. The digest is ignored."""
        async with self._lock:
            number, outcome = self._steps, await self._repeat_answers(unfinished)
            if isinstance(outcome, Refused) or outcome.progress:
                raise self._replay_error(number, None)

    def close(self) -> None:
        """End the worker. The next match starts another."""
        self._stop_waiting()
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _question_for(self, player: str) -> Question:
        if player not in self._unanswered:
            raise GameError(f"{player} is not being asked anything.")
        return self._unanswered[player]

    def _can_seat(self, players: Sequence[str]) -> bool:
        fits = self.script.min_players <= len(players) <= self.script.max_players
        return isinstance(self._request, ReseatRequest) and fits and len(set(players)) == len(players)

    async def _reseat(self, players: Sequence[str]) -> Progress:
        self._everyone.update(players)
        return await self._run_to_next_stop(msgspec.json.encode({"players": players}))

    async def _repeat_answers(self, step: Step) -> Accepted | Refused:
        """The outcome of the step's last answer, or of the first that does not fit the round."""
        outcome: Accepted | Refused = Accepted(None, None)
        # Defaults go first, since in a race the one real answer ends the round.
        for player, value in sorted(step.answers.items(), key=lambda answer: answer[1] is not None):
            if isinstance(outcome, Refused) or outcome.progress or player not in self._unanswered:
                return Refused("The log has an answer that the game does not take.")
            if value is None:
                outcome = await self._give_default(player, player in step.absent)
            else:
                outcome = await self._submit(player, "log", value, step.elapsed.get(player))
        return outcome

    def _replay_error(self, number: int, progress: Progress | None) -> GameError:
        """The match has gone another way, so it must not be played on."""
        self._stop_waiting()
        cause = f" {progress.error}" if progress and progress.error else ""
        return GameError(f"{self.script.file} played differently when replayed, at step {number}.{cause}")

    async def _submit(
        self, player: str, source: AnswerSource, raw: RawAnswer, elapsed: float | None
    ) -> Accepted | Refused:
        if player not in self._unanswered:
            return Refused("It is not your turn.")
        labels = self._private_labels.get(player, self._public_labels)
        value = interpret(self._unanswered[player], raw, labels)
        if isinstance(value, Refused):
            return value
        reply = await self._send_answer(player, source, value, elapsed)
        if reply.refused is not None:
            return Refused(reply.refused)
        return self._accept(player, value, reply.progress)

    async def _give_default(self, player: str, absent: bool) -> Accepted:
        reply = await self._send_answer(player, "absence" if absent else "log", None, None)
        return self._accept(player, None, reply.progress)

    async def _send_answer(
        self, player: str, source: AnswerSource, value: Value | None, elapsed: float | None
    ) -> RunnerReply:
        taken = round(min(max(0.0, float(elapsed or 0)), self._progress.seconds or 0.0), 3)
        request = {"player": player, "source": source, "value": value, "elapsed": taken}
        return await self._exchange(msgspec.json.encode(request))

    async def _run_to_next_stop(self, request: bytes) -> Progress:
        reply = await self._exchange(request)
        return self._advance(reply.progress or self._failure(_GARBLED))

    async def _exchange(self, request: bytes) -> RunnerReply:
        line = await self._send_and_receive(self._worker, request) if self._worker else b""
        if not line:
            raise SandboxLost("The sandbox was stopped from outside, through no fault of the game.")
        try:
            reply = read_reply(line, self._everyone, self._drawings)
        except BadReply:
            return RunnerReply(progress=self._failure(_GARBLED))
        if reply.stopped is None:
            return reply
        return RunnerReply(progress=self._failure(_STOPPED.get(reply.stopped, _GARBLED), reply.line))

    async def _send_and_receive(self, worker: WorkerPipe, request: bytes) -> bytes:
        line = b""
        watchdog = asyncio.get_running_loop().call_later(FROZEN_SECONDS, self.close)
        try:
            worker.send(request)
            line = await worker.receive()
        finally:
            watchdog.cancel()
            if not line:
                # A cancelled wait comes here too, since its late reply would be taken for the next one.
                self.close()
        return line

    def _accept(self, player: str, value: Value | None, progress: Progress | None) -> Accepted:
        """The game must go on when the round is complete, and not before, unless it fails."""
        self._unanswered.pop(player, None)
        if self._progress.race and value is not None:
            self._unanswered = {}
        if progress is None and self._unanswered:
            return Accepted(value, None)
        if progress is None or (self._unanswered and not progress.error):
            progress = self._failure(_GARBLED)
        return Accepted(value, self._advance(progress))

    def _advance(self, progress: Progress) -> Progress:
        for output in progress.output:
            if isinstance(output, ShowOutput):
                self._note_board(output)
            elif isinstance(output, Record):
                self._recorded_bytes += len(msgspec.json.encode(output))
        if self._recorded_bytes > MAX_RECORD_BYTES:
            progress = self._failure(f"The game has recorded more than {MAX_RECORD_BYTES:,} bytes.")
        reseats_fixed_seats = isinstance(progress.request, ReseatRequest) and not self.script.drop_in
        if len(self._board_names) > MAX_BOARD_NAMES or reseats_fixed_seats:
            progress = self._failure(_GARBLED)
        self._steps += 1
        self._progress, self._request = progress, progress.request
        self._unanswered = {question.player: question for question in progress.questions}
        if not self._worker:
            self._stop_waiting()
        return replace(progress, digest=digest(progress))

    def _note_board(self, board: ShowOutput) -> None:
        """A typed cell is read by the labels of the unnamed board that its player sees."""
        labels = Labels(board.rows or (), board.columns or ())
        if board.name is not None:
            self._board_names.add(board.name)
        elif board.to is None:
            self._public_labels, self._private_labels = labels, {}
        else:
            self._private_labels.update(dict.fromkeys(board.to, labels))

    def _stop_waiting(self) -> None:
        self._unanswered, self._request = {}, None

    def _failure(self, message: str, line: int = 0) -> Progress:
        self.close()
        is_in_script = 0 < line <= self.script.source.count("\n") + 1
        place = f"{self.script.file}, line {line}" if is_in_script else self.script.file
        return Progress(error=f"{place}: {message}")
