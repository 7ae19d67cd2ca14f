"""All that a front end knows of a player."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Protocol

from peer.protocol.commands import AnyCommand
from peer.protocol.events import Error, Event

Receipt = asyncio.Future[Error | None]
"""Done when its command is, with the error if it was refused.

By then the front end has taken every event that the command caused. So the task that takes the events must
never wait for a receipt.
"""


class PlayerHandle(Protocol):
    async def send(self, command: AnyCommand) -> Receipt:
        """Queue a command. They are carried out in order, and one that fails gives an `error` event."""

    def finish(self) -> None:
        """No more commands will come: carry out those that are queued, leave, and end the events."""

    def events(self) -> AsyncIterator[Event]:
        """Every event, until the player is done."""

    async def deliver(self, take: Callable[[Sequence[Event]], None]) -> None:
        """In place of `events`: hand them over in batches as they happen, a turn of the loop sooner."""
