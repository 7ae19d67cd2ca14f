"""A host's two ports, which an heir holds ready so that members can know ahead where it will be."""

import socket
from contextlib import suppress
from typing import NamedTuple

from peer.errors import Failure
from peer.net import sockets
from peer.net.addresses import own_addresses
from peer.protocol import messages
from peer.settings import Settings


class Ports(NamedTuple):
    room: int | None = None
    """Where peers dial."""
    page: int | None = None
    """Where browsers on the LAN get the page."""


class ReservedPorts:
    """Callers are refused until someone listens. --relay-only has no ports, and --no-browsers no page."""

    def __init__(self, settings: Settings, preferred: Ports | None = None, *, insist: bool = True) -> None:
        """A `preferred` port gives way to any free one. So does --port, unless we `insist`."""
        self.settings = settings
        self._room = self._page = None
        if not settings.relay_only:
            preferred = preferred or Ports()
            named = settings.port or (settings.address[1] if settings.address else 0)
            if named and insist:
                self._room = sockets.reserve(settings.interface, named)
            else:
                self._room = self._reserve(named or preferred.room)
            self._page = self._reserve(preferred.page) if settings.browsers else None
        self.numbers = Ports(*(sockets.port_of(sock) if sock else None for sock in (self._room, self._page)))

    def listen_for_peers(self) -> socket.socket | None:
        """The socket is then the caller's to close."""
        reserved, self._room = self._room, None
        return reserved and sockets.listen(reserved)

    def listen_for_page(self) -> socket.socket | None:
        """The socket is then the caller's to close."""
        reserved, self._page = self._page, None
        return reserved and sockets.listen(reserved)

    def close(self) -> None:
        for sock in filter(None, (self._room, self._page)):
            sock.close()
        self._room = self._page = None

    def _reserve(self, preferred: int | None) -> socket.socket:
        with suppress(Failure):
            return sockets.reserve(self.settings.interface, preferred or 0)
        return sockets.reserve(self.settings.interface, 0)


class Standby(ReservedPorts):
    """An heir's. Give it to one `HostPaths`, or close it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, insist=False)

    @property
    def address(self) -> messages.HeirAddress | None:
        if not self.numbers.room:
            return None
        return messages.HeirAddress(tuple(own_addresses(self.settings.interface)), *self.numbers)
