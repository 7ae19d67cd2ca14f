"""A player's commands on their way, and what every kind of stay in a room does with them.

The player gives each command a number. Whoever carries the command out repeats that number in its `Done`, and
in its `Error` if it fails. That is the only way in which a command is matched to its outcome.
"""

import asyncio
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncIterator, Callable

from msgspec import UNSET
from msgspec.structs import replace

from peer.protocol import commands, events, messages
from peer.protocol.commands import AnyCommand
from peer.protocol.events import Error, Event
from peer.room.model import BURST, COMMANDS_PER_SECOND, Pace

Departure = commands.Leave | commands.PauseRoom


class PendingCommand:
    """One command, from when it is sent until it is carried out or refused."""

    def __init__(self, command: AnyCommand, stream: "EventStream") -> None:
        self.command = command
        self.receipt: asyncio.Future[Error | None] = asyncio.get_running_loop().create_future()
        self.error: Error | None = None
        self.finished = False
        self._stream = stream

    def finish(self) -> None:
        if not self.finished:
            self.finished = True
            self._stream.put_receipt(self)


class EventStream:
    """A receipt is given only when the front end has taken every event before it, so its view is current."""

    def __init__(self) -> None:
        self.closed = False
        self._events: deque[Event] = deque()
        self._taken = 0
        self._finished: deque[tuple[int, PendingCommand]] = deque()
        self._wake: Callable[[], None] | None = None
        """This is set while the front end has taken all that there is."""

    def put(self, event: Event) -> None:
        self._events.append(event)
        self._notify()

    def put_receipt(self, pending: PendingCommand) -> None:
        self._finished.append((self._taken + len(self._events), pending))
        self._notify()

    def close(self) -> None:
        self.closed = True
        self._notify()

    async def __aiter__(self) -> AsyncIterator[Event]:
        while True:
            self._give_receipts()
            if self._events:
                self._taken += 1
                yield self._events.popleft()
            elif self.closed:
                return
            else:
                changed = asyncio.Event()
                self._wake = changed.set
                await changed.wait()

    def _notify(self) -> None:
        if wake := self._wake:
            self._wake = None
            wake()

    def _give_receipts(self) -> None:
        while self._finished and self._finished[0][0] <= self._taken:
            _, pending = self._finished.popleft()
            if not pending.receipt.cancelled():
                pending.receipt.set_result(pending.error)


class RoomSession(ABC):
    """A stay in a room, whether that is shared or on this machine alone."""

    def __init__(self, emit: Callable[[Event], None]) -> None:
        self.emit = emit
        self.view: events.Room | None = None
        self.left: events.Left | None = None
        self._audience = 0
        self._pace = Pace()
        self._progressed = asyncio.Event()
        self._pending: dict[object, PendingCommand] = {}
        """The commands that were submitted and are not finished, by their numbers."""

    @abstractmethod
    def submit(self, command: commands.RoomCommand) -> None:
        """Send the command on its way. Its outcome must come back through `show`."""

    @abstractmethod
    async def close(self) -> None:
        """Leave now, if the room is not yet left, and free everything. It takes under a second."""

    @property
    def alone(self) -> bool:
        """Whether nobody else is here, or invited."""
        view = self.view
        return bool(view and not self.left and len(view.players + view.watchers) == 1 and not view.invited)

    @property
    def is_inviting(self) -> bool:
        return any(isinstance(each.command, commands.Invite) for each in self._pending.values())

    def addressed(self, command: commands.AnyCommand) -> commands.AnyCommand:
        """A line of chat that names no audience is for the one that the player has last been shown."""
        if isinstance(command, commands.Chat) and command.audience is None and self.view:
            return replace(command, audience=self._audience)
        return command

    async def carry_out(self, pending: PendingCommand) -> None:
        """Return when the next command may follow, which after `leave` is once the room is left."""
        command = self.addressed(pending.command)
        assert isinstance(command, commands.RoomCommand)
        while not self._pace.allow(command, time.monotonic(), burst_fraction=0.5):
            await asyncio.sleep(1 / COMMANDS_PER_SECOND)
        self._pending[command.seq] = pending
        if self.left:
            self._finish_all()
            return
        self.submit(command)
        await self.until(lambda: len(self._pending) < BURST // 2 and not isinstance(command, Departure))

    def show(self, event: Event) -> None:
        """Pass an event on to the player, and finish the commands that it settles."""
        self._progressed.set()
        match event:
            case messages.Done(seq=seq):
                if pending := self._pending.pop(seq, None):
                    pending.finish()
                return
            case Error(seq=seq):
                event = replace(event, seq=UNSET)
                if pending := self._pending.get(seq):
                    pending.error = event
            case events.Room():
                self.view = event
            case events.Audience():
                self._audience = event.id
            case events.Left():
                self.left = event
        self.emit(event)
        if self.left:
            self._finish_all()

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait until the condition holds, or the room is left."""
        while not self.left and not condition():
            self._progressed.clear()
            await self._progressed.wait()

    def _finish_all(self) -> None:
        for pending in self._pending.values():
            if not (pending.error or isinstance(pending.command, Departure)):
                pending.error = Error("not_in_room", "You left the room.", pending.command.action)
            pending.finish()
        self._pending.clear()
