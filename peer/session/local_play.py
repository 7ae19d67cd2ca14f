"""A match on this machine alone: a room with nothing listening, whose people share the one keyboard."""

import asyncio
import time
from collections import deque
from functools import partial
from random import SystemRandom

from games.script import Script
from peer.errors import Failure
from peer.protocol import commands, events, features, messages
from peer.room import succession
from peer.session import referee
from peer.session.context import Context
from peer.session.hosting import RoomHost
from peer.session.one_keyboard import OneKeyboard
from peer.session.room_session import RoomSession
from peer.tasks import Tasks

FEATURES = features.BOARDS, features.CLOCKS, features.SCORES


class LocalPlay(RoomSession):
    def __init__(
        self, context: Context, script: Script, name: str, command: commands.Play, *, attended: bool
    ) -> None:
        """A program's commands wait for the next question. Those of a person, who is `attended`, do not."""
        super().__init__(context.emit)
        people = _count_people(script, command)
        self._room = succession.open_room(
            script,
            name,
            False,
            SystemRandom(),
            time.monotonic(),
            options=command.options,
            seed=command.seed,
            source=command.game,
            in_turn=True,
        )
        self._context, self._attended = context, attended
        self._keyboard = OneKeyboard(people, keeps_secrets=attended)
        self._queue = deque[commands.RoomCommand]([*[commands.AddBot()] * command.bots, commands.Start()])
        self._sent: commands.RoomCommand | None = None
        self._heard = asyncio.Event()
        self._tasks = Tasks()
        self._tasks.start(self._prepare_sandbox())
        self._tasks.start(self._keep_proceeding())
        self._hosting = RoomHost(context, self._room)
        self._channels = [self._hosting.connect(as_host=seat == 0) for seat in range(people)]
        for seat, channel in enumerate(self._channels):
            channel.listen(partial(self._receive, seat), lambda _: None)
            channel.send(messages.Enter(f"Player {seat + 1}" if seat else name, features=FEATURES))

    @property
    def backlog(self) -> int:
        return len(self._queue) + (self._sent is not None)

    def pending(self, action: str) -> int:
        return sum(command.action == action for command in (*self._queue, self._sent) if command)

    def submit(self, command: commands.RoomCommand) -> None:
        if isinstance(command, commands.Invite | commands.Kick | commands.GiveHost):
            raise Failure(
                "not_shared", "This match is on this machine alone. Host a room to play with others."
            )
        self._queue.append(command)
        self._heard.set()

    async def close(self) -> None:
        await self._tasks.close()
        await self._hosting.close()

    async def _prepare_sandbox(self) -> None:
        if not await referee.is_built(self._context):
            await referee.build(self._context)

    def _receive(self, seat: int, message: messages.ToGuest) -> None:
        if isinstance(message, messages.Done) and self._sent and message.action == self._sent.action:
            self._sent = None
        self._show(self._keyboard.hear(seat, message))
        self._heard.set()

    def _show(self, shown: list[events.Event]) -> None:
        for event in shown:
            if isinstance(event, events.Left):
                self.left = event
            elif isinstance(event, events.Room):
                self.view = event
            self.emit(event)

    async def _keep_proceeding(self) -> None:
        """Apart from `_receive`, so that it runs only when the room has finished telling every seat."""
        while await self._heard.wait() and not self.left:
            self._heard.clear()
            if not self._sent:
                round_ = self._room.run and self._room.run.round
                self._show(self._keyboard.next_question(race=bool(round_ and round_.race)))
            while self._queue and self._ready:
                self._send(self._queue.popleft())
            self.notify()

    @property
    def _ready(self) -> bool:
        if self._sent or not self.view:
            return False
        return self._attended or self._keyboard.ask is not None or self.view.phase == "waiting"

    def _send(self, command: commands.RoomCommand) -> None:
        keyboard = self._keyboard
        if isinstance(command, commands.Answer) and (ask := keyboard.ask) and command.id in (None, ask.id):
            command = commands.Answer(command.value, ask.id)
            keyboard.answered()
        self._sent = None if isinstance(command, commands.Chat) else command
        own = isinstance(command, commands.Answer | commands.QuitGame)
        self._channels[keyboard.holder if own else 0].send(command)


def _count_people(script: Script, command: commands.Play) -> int:
    bots = command.bots
    people = max(script.min_players - bots, 1) if command.players is None else command.players
    if people < 1 or bots < 0 or not script.min_players <= people + bots <= script.max_players:
        seats = " to ".join(map(str, dict.fromkeys((script.min_players, script.max_players))))
        raise Failure(
            "bad_players",
            f"{script.title} is for {seats} players, at least one of them a person, "
            f"not {people} and {bots} of the computer's.",
        )
    return people
