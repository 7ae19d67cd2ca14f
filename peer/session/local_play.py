"""A match on this machine alone: every human seat takes its turn at the one keyboard."""

import time
from collections import deque
from functools import partial
from random import SystemRandom

from games.script import Script
from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.room import succession
from peer.session import referee
from peer.session.context import Context
from peer.session.hosting import RoomHost
from peer.session.room_session import RoomSession
from peer.tasks import Tasks


class LocalPlay(RoomSession):
    def __init__(self, context: Context, script: Script, name: str, humans: int | None, bots: int) -> None:
        super().__init__(context.emit)
        humans = max(script.min_players - bots, 1) if humans is None else humans
        if humans < 1 or bots < 0 or not script.min_players <= humans + bots <= script.max_players:
            seats = " to ".join(map(str, dict.fromkeys((script.min_players, script.max_players))))
            raise Failure(
                "bad_players",
                f"{script.title} is for {seats} players, at least one of them a person, "
                f"not {humans} and {bots} of the computer's.",
            )
        self._context = context
        self._queue = deque[commands.RoomCommand]([*[commands.AddBot()] * bots, commands.Start()])
        self._busy = False
        self._turn = 0
        self._asks: dict[int, events.Ask] = {}
        self._boards: dict[int, events.Show] = {}
        self._shown: events.Ask | None = None
        self._last_say = 0
        self._tasks = Tasks()
        self._tasks.start(self._prepare_sandbox())
        room = succession.open_room(script, name, False, SystemRandom(), time.monotonic())
        self._hosting = RoomHost(context, room, None)
        self._channels = [self._hosting.connect(as_host=seat == 0) for seat in range(humans)]
        for seat, channel in enumerate(self._channels):
            channel.listen(partial(self._receive, seat), lambda _: None)
            channel.send(messages.Enter(f"Player {seat + 1}" if seat else name))

    @property
    def backlog(self) -> int:
        return len(self._queue) + self._busy

    def submit(self, command: commands.RoomCommand) -> None:
        if isinstance(command, commands.Invite | commands.Kick | commands.GiveHost):
            raise Failure(
                "not_shared", "This match is on this machine alone. Host a room to play with others."
            )
        self._queue.append(command)
        self._proceed()

    async def close(self) -> None:
        await self._tasks.close()
        await self._hosting.close()

    async def _prepare_sandbox(self) -> None:
        if not await referee.is_built(self._context):
            await referee.build(self._context)

    def _receive(self, seat: int, message: messages.ToGuest) -> None:
        match message:
            case messages.Done():
                self._busy = False
            case events.Ask():
                self._asks[seat] = message
            case events.Show():
                self._boards[seat] = message
                if seat == self._turn:
                    self.emit(message)
            case events.Say() if message.id > self._last_say:
                self._last_say = message.id
                self.emit(message)
            case events.Error():
                self.emit(message)
            case _ if seat or isinstance(message, events.Say | messages.GameScript):
                pass
            case messages.Seated():
                self.emit(events.Joined("", message.you, "lan"))
            case _:
                self._follow(message)
                self.emit(message)
        self._proceed()
        self.notify()

    def _follow(self, event: events.Event) -> None:
        if isinstance(event, events.Left):
            self.left = event
        elif isinstance(event, events.Room):
            self.view = event
            asked = set(event.waiting_for) - set(event.bots)
            self._asks = {seat: ask for seat, ask in self._asks.items() if ask.player in asked}
            if self._shown not in self._asks.values():
                self._shown = None

    def _proceed(self) -> None:
        if self._busy or not self.view:
            return
        if self._asks and not self._shown:
            self._call(min(self._asks, key=lambda seat: self._asks[seat].id))
        at_rest = self._shown or self.view.phase == "waiting"
        while self._queue and at_rest and not self._busy:
            command = self._queue.popleft()
            if isinstance(command, commands.Answer):
                self._asks.pop(self._turn, None)
                self._shown = None
            self._busy = not isinstance(command, commands.Chat)
            in_turn = isinstance(command, commands.Answer | commands.QuitGame)
            self._channels[self._turn if in_turn else 0].send(command)

    def _call(self, seat: int) -> None:
        """Hand the keyboard to a seat, with its own board."""
        if (board := self._boards.get(seat)) and board != self._boards.get(self._turn):
            self.emit(board)
        self._turn, self._shown = seat, self._asks[seat]
        self.emit(self._shown)
