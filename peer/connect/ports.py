"""The ports on which a peer would host. Every guest reserves them, in case it becomes the heir."""

import socket
from contextlib import suppress

from peer.errors import Failure
from peer.net import sockets
from peer.net.interfaces import own_addresses
from peer.network import Ports
from peer.protocol import messages
from peer.settings import Settings


class ReservedPorts:
    """A host's two ports, which refuse callers until `listen`.

    With --relay-only there are none, and with --no-browsers there is none for the page.
    """

    def __init__(self, settings: Settings, preferred: Ports | None = None, *, insist: bool = False) -> None:
        """Any free port will do in place of a `preferred` one, and in place of --port unless we `insist`."""
        self._interface = settings.interface
        self._room = self._page = None
        if not settings.relay_only:
            preferred = preferred or Ports()
            named = settings.port or (settings.address[1] if settings.address else 0)
            if named and insist:
                self._room = sockets.reserve(settings.interface, named)
            else:
                self._room = self._reserve(named or preferred.room)
            self._page = self._reserve(preferred.page) if settings.browsers else None

    @property
    def numbers(self) -> Ports:
        return Ports(*(sockets.port_of(sock) if sock else None for sock in (self._room, self._page)))

    @property
    def address(self) -> messages.HeirAddress | None:
        if not self.numbers.room:
            return None
        return messages.HeirAddress(tuple(own_addresses(self._interface)), *self.numbers)

    def keep_only_for(self, settings: Settings) -> None:
        """Let go of what these settings forbid. An heir reserves its ports before it knows the room's."""
        if settings.relay_only:
            self.close()
        elif self._page and not settings.browsers:
            self._page.close()
            self._page = None

    def listen(self) -> tuple[socket.socket | None, socket.socket | None]:
        """Return the sockets for peers and for browsers, which are then the caller's to close."""
        try:
            listening = self._room and sockets.listen(self._room), self._page and sockets.listen(self._page)
        except Failure:
            self.close()
            raise
        self._room = self._page = None
        return listening

    def close(self) -> None:
        for sock in filter(None, (self._room, self._page)):
            sock.close()
        self._room = self._page = None

    def _reserve(self, preferred: int | None) -> socket.socket:
        with suppress(Failure):
            return sockets.reserve(self._interface, preferred or 0)
        return sockets.reserve(self._interface, 0)
