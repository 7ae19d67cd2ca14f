"""The host's side of every path: takes callers through a handshake, and to the door."""

import asyncio
import logging
import socket
from collections.abc import Coroutine
from typing import Any

from peer.callers import Callers
from peer.errors import Failure
from peer.net import handshake, sockets, tls
from peer.net.certificate import Certificate
from peer.net.connection import Connection
from peer.tasks import Tasks

MAX_HANDSHAKES = 128

Opening = Coroutine[Any, Any, tuple[Connection, str | None]]
"""A handshake. It returns the connection and the caller's seat, or closes what it opened and raises."""

log = logging.getLogger(__name__)


class Listener:
    def __init__(self, door: handshake.Door) -> None:
        self._door = door
        self.certificate = Certificate()
        self.fingerprint = self.certificate.fingerprint
        self._tasks = Tasks()
        self._callers = Callers(MAX_HANDSHAKES)
        self._turn = asyncio.Lock()

    def listen(self, interface: str | None, port: int = 0) -> int:
        """Start taking calls from peers, and return the port."""
        listening = sockets.bind(interface, port)
        self.take_calls(listening)
        return sockets.port_of(listening)

    def take_calls(self, listening: socket.socket) -> None:
        async def accept_each() -> None:
            while True:
                plain, caller = await sockets.accept(listening)
                self.adopt(self.answer_peer(plain), caller)

        self._tasks.start(accept_each()).add_done_callback(lambda _: listening.close())

    def adopt(self, opening: Opening, caller: str) -> None:
        """Run the handshake of a caller who came by any path, within the limits that all callers share."""
        call = self._callers.start(self._admit(opening), caller)
        call.add_done_callback(lambda _: opening.close())  # It never ran, if it was cancelled at once.

    async def answer_peer(self, plain: sockets.PlainSocket) -> tuple[Connection, str | None]:
        """A peer's opening: TLS, and then SPAKE2."""
        return await self.answer_secured(await tls.secure_as_host(plain, self.certificate))

    async def answer_secured(self, connection: Connection) -> tuple[Connection, str | None]:
        try:
            return connection, await handshake.answer(connection, self._door, self._turn)
        except BaseException:
            connection.close()
            raise

    async def close(self) -> None:
        """Connections that were admitted stay open."""
        await self._tasks.close()
        await self._callers.close()

    async def _admit(self, opening: Opening) -> None:
        try:
            async with asyncio.timeout(handshake.HANDSHAKE_SECONDS):
                connection, seat = await opening
        except (OSError, Failure) as error:
            log.debug("A caller was not admitted: %s", getattr(error, "code", type(error).__name__))
        else:
            log.debug("Admitted a caller by the %s path", connection.path)
            self._door.admit(connection, seat)
