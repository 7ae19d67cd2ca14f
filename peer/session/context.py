"""What every part of one player's session works with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from games.library import Library
from peer.directory import Directory, normalise_url
from peer.errors import Failure
from peer.home import Home
from peer.protocol.events import Event
from peer.room.effects import Deliver
from peer.session.game_store import GameStore
from peer.settings import Settings


@dataclass(frozen=True)
class Context:
    home: Home
    settings: Settings
    directory: Directory | None
    """The player's own, for the account, the catalogue and the lobby. A room may be listed at another."""
    emit: Callable[[Event], None]
    token: Callable[[], str | None]
    deliver: Callable[[Deliver], Awaitable[None]]

    def directory_at(self, url: str | None) -> Directory | None:
        """The one that a room's link, host or saved seat names, or else the player's own."""
        if url is None or self.settings.lan_only:
            return self.directory
        url = normalise_url(url)
        return self.directory if self.directory and self.directory.url == url else Directory(url)

    @property
    def library(self) -> Library:
        return Library(self.home.library)

    @property
    def game_store(self) -> GameStore:
        return GameStore(self.library, self.home.cache, self.directory, self.token, self.emit)


def require(directory: Directory | None, what: str) -> Directory:
    if directory is None:
        raise Failure("no_directory", f"{what} needs a directory. Name one with `peer config directory URL`.")
    return directory
