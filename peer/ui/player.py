"""All that a front end knows of a player."""

from collections.abc import AsyncIterator
from typing import Protocol

from peer.protocol.commands import AnyCommand
from peer.protocol.events import Event


class Player(Protocol):
    async def send(self, command: AnyCommand) -> None:
        """Queue a command. They are carried out in order, and one that fails gives an `error` event."""

    def finish(self) -> None:
        """No more commands will come: carry out those that are queued, leave, and end the events."""

    def events(self) -> AsyncIterator[Event]:
        """Every event, until the player is done."""

    def has_events(self) -> bool:
        """Whether the next event is here already."""
