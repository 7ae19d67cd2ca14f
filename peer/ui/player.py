"""All that a front end knows of a player."""

import asyncio
from collections.abc import AsyncIterator
from typing import Protocol

from peer.protocol.commands import AnyCommand
from peer.protocol.events import Error, Event

Receipt = asyncio.Future[Error | None]
"""A receipt is done when its command is, and holds the error if the command was refused.

By then the front end has taken every event that the command caused. So the task that takes the events must
never wait for a receipt.
"""


class PlayerHandle(Protocol):
    async def send(self, command: AnyCommand) -> Receipt:
        """Queue a command. They are carried out in order, and one that fails gives an `error` event."""

    def finish(self) -> None:
        """No more commands will come: carry out those that are queued, leave, and end the events."""

    def events(self) -> AsyncIterator[Event]:
        """Yield every event, until the player is done."""
