"""What every part of one player's session works with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from games.library import Library
from peer.directory import Directory, normalise_url
from peer.errors import Failure
from peer.home import Home
from peer.protocol.events import Event
from peer.room.effects import Deliver
from peer.settings import Settings

if TYPE_CHECKING:
    from peer.session.game_store import GameStore


@dataclass(frozen=True)
class Context:
    home: Home
    settings: Settings
    directory: Directory | None
    emit: Callable[[Event], None]
    token: Callable[[], str | None]
    deliver: Callable[[Deliver], Awaitable[None]]

    def through(self, directory: str | None) -> Self:
        """For a room that is listed at the directory that its link, its host or its saved seat names."""
        if directory is None or self.settings.lan_only:
            return self
        url = normalise_url(directory)
        return (
            self if self.directory and self.directory.url == url else replace(self, directory=Directory(url))
        )

    @property
    def library(self) -> Library:
        return Library(self.home.library)

    @property
    def game_store(self) -> "GameStore":
        from peer.session.game_store import GameStore  # A guest needs none, and so starts sooner.

        return GameStore(self.library, self.home.cache, self.directory, self.token, self.emit)


def require(directory: Directory | None, what: str) -> Directory:
    if directory is None:
        raise Failure("no_directory", f"{what} needs a directory. Name one with `peer config directory URL`.")
    return directory
