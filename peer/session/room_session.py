"""What a player sees of being in a room, whether it is shared or on this machine alone."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from peer.protocol import commands, events
from peer.room.pace import BURST, COMMANDS_PER_SECOND, Pace
from peer.session.requests import Request


class RoomSession(ABC):
    def __init__(self, emit: Callable[[events.Event], None]) -> None:
        self.emit = emit
        self.view: events.Room | None = None
        self.left: events.Left | None = None
        self._pace = Pace()
        self._progressed = asyncio.Event()
        self._requests: list[Request] = []

    @property
    @abstractmethod
    def backlog(self) -> int:
        """How many commands have yet to be carried out."""

    @abstractmethod
    def pending(self, action: str) -> int:
        """How many of the backlog have that action."""

    @abstractmethod
    def submit(self, command: commands.RoomCommand) -> None: ...

    @abstractmethod
    async def close(self) -> None:
        """Leave now, if not yet left, and free everything. It takes under a second."""

    @property
    def alone(self) -> bool:
        """Nobody else is here, or invited."""
        view = self.view
        return bool(view and not self.left and len(view.players + view.watchers) == 1 and not view.invited)

    async def carry_out(self, request: Request) -> None:
        """Returns when the next command may follow, which after `leave` is once the room is left."""
        command = request.command
        assert isinstance(command, commands.RoomCommand)
        while not self._pace.allow(command, time.monotonic(), share=0.5):
            await asyncio.sleep(1 / COMMANDS_PER_SECOND)
        self._requests.append(request)
        self.submit(command)
        self.notify()
        await self.until(lambda: self.backlog < BURST // 2 and not isinstance(command, commands.Leave))

    def refuse(self, error: events.Error) -> None:
        """Commands of one action are carried out in order, so an error is about the oldest."""
        for request in self._requests:
            if request.command.action == error.action and not request.error:
                request.error = error
                return

    def notify(self) -> None:
        """To be called whenever `view`, `left` or the backlog may have changed."""
        self._progressed.set()
        if self._requests:
            self._finish_requests()

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait until the condition holds, or the room is left."""
        while not self.left and not condition():
            self._progressed.clear()
            await self._progressed.wait()

    def _finish_requests(self) -> None:
        by_action: dict[str, list[Request]] = {}
        for request in self._requests:
            by_action.setdefault(request.command.action, []).append(request)
        for action, requests in by_action.items():
            if action == "leave" and not self.left:
                continue
            done = max(len(requests) - self.pending(action), 0)
            for request in requests[done:] if self.left and action != "leave" else ():
                request.error = request.error or events.Error("not_in_room", "You left the room.", action)
            for request in requests if self.left else requests[:done]:
                request.finish()
        self._requests = [request for request in self._requests if not request.finished]
