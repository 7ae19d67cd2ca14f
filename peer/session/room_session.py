"""What a player sees of being in a room, whether it is shared or on this machine alone."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from peer.protocol import commands, events
from peer.room.pace import BURST, COMMANDS_PER_SECOND, Pace


class RoomSession(ABC):
    def __init__(self, emit: Callable[[events.Event], None]) -> None:
        self.emit = emit
        self.view: events.Room | None = None
        self.left: events.Left | None = None
        self._pace = Pace()
        self._stirred = asyncio.Event()

    @property
    @abstractmethod
    def backlog(self) -> int:
        """How many commands have yet to be carried out."""

    @abstractmethod
    def submit(self, command: commands.RoomCommand) -> None: ...

    @abstractmethod
    async def close(self) -> None:
        """Leave now, if not yet left, and free everything. It takes under a second."""

    @property
    def alone(self) -> bool:
        """Nobody else is here, or invited."""
        view = self.view
        return bool(view and not self.left and len(view.players) == 1 and not view.watchers + view.invited)

    async def carry_out(self, command: commands.RoomCommand) -> None:
        """Returns when the next command may follow, which after `leave` is once the stay is over."""
        while not self._pace.allow(command, time.monotonic(), share=0.5):
            await asyncio.sleep(1 / COMMANDS_PER_SECOND)
        self.submit(command)
        await self.until(lambda: self.backlog < BURST // 2 and not isinstance(command, commands.Leave))

    def stir(self) -> None:
        self._stirred.set()

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait until the condition holds, or the stay is over."""
        while not self.left and not condition():
            self._stirred.clear()
            await self._stirred.wait()
