"""What every part of one player's session works with."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from games.library import Library
from peer.directory import Directory, normalise_url
from peer.home import Home
from peer.network import Network
from peer.platform import Platform
from peer.protocol.events import Event
from peer.room.effects import DeliverInvitation
from peer.session.game_store import GameStore
from peer.settings import Settings


@dataclass(frozen=True)
class Context:
    platform: Platform
    settings: Settings
    directory: Directory | None
    """The player's own directory, for the account, the catalogue and the lobby. A room may use another."""
    emit: Callable[[Event], None]
    token: Callable[[], str | None]
    """Gives the player's login at that directory, if there is one."""
    deliver_invitation: Callable[[DeliverInvitation], Awaitable[None]]
    front_end: Mapping[str, str] = field(default_factory=dict)
    """What the front end needs in order to come back as it was. It is saved with a hosted room."""

    @cached_property
    def network(self) -> Network:
        return self.platform.network(self.settings)

    @property
    def home(self) -> Home:
        return self.platform.home

    @property
    def library(self) -> Library:
        return Library(self.home.library)

    @property
    def game_store(self) -> GameStore:
        return GameStore(self.library, self.platform.sandboxes, self.directory, self.token, self.emit)

    def under(self, settings: Settings) -> Self:
        """The same player, for a room whose own settings are stricter."""
        return replace(self, settings=settings, directory=None if settings.lan_only else self.directory)

    def directory_at(self, url: str | None) -> Directory | None:
        """The directory that a room's link, host or saved seat names, or else the player's own."""
        if url is None or self.settings.lan_only:
            return self.directory
        url = normalise_url(url)
        if self.directory and self.directory.url == url:
            return self.directory
        return Directory(url, self.platform.http())
