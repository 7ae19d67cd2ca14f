"""Where a room's host is looked for: the room's own directory, a given address, and its heirs' addresses."""

from collections.abc import AsyncGenerator, Callable, Collection
from dataclasses import dataclass

from peer.directory import Directory
from peer.net.connection import Connection
from peer.net.handshake import Credential
from peer.protocol import events, messages
from peer.session.paths.search import search
from peer.settings import Settings


@dataclass
class Venue:
    settings: Settings
    directory: Directory | None
    """Where the room is listed, which need not be the player's own directory."""
    at: tuple[str, int] | None = None
    heirs: Collection[messages.HeirAddress] = ()

    @property
    def directory_url(self) -> str | None:
        return self.directory.url if self.directory else None

    def search(
        self,
        locator: str,
        credential: Credential,
        *,
        skip: Collection[str] = (),
        linked: bool = False,
        on_status: Callable[[events.Status], None] | None = None,
    ) -> AsyncGenerator[Connection, None]:
        """With `on_status` a person is waiting, and a directory gets time to wake."""
        return search(
            self.settings,
            self.directory,
            locator,
            credential,
            at=self.at,
            heirs=self.heirs,
            skip=skip,
            patient=on_status is not None,
            linked=linked,
            on_status=on_status or (lambda status: None),
        )
