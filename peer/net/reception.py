"""Takes each caller through the handshake and to the door, whichever path it came by.

This module needs an event loop, and nothing else of the operating system.
"""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from peer.errors import Failure
from peer.net import handshake
from peer.net.connection import Connection
from peer.protocol.claims import Claim
from peer.tasks import Callers

MAX_HANDSHAKES = 128

PendingHandshake = Coroutine[Any, Any, tuple[Connection, Claim]]
"""It returns the connection and the claim that was proved, or closes what it opened and raises."""

log = logging.getLogger(__name__)


class Reception:
    def __init__(self, door: handshake.Door, start_exchange: handshake.StartExchange) -> None:
        self._door, self._start_exchange = door, start_exchange
        self._callers = Callers(MAX_HANDSHAKES)
        self._turn = asyncio.Lock()

    def adopt(self, pending: PendingHandshake, caller: str) -> None:
        """Run a caller's handshake, within the limits that all callers share."""
        call = self._callers.start(self._admit(pending), caller)
        call.add_done_callback(lambda _: pending.close())  # It never ran, if it was cancelled at once.

    async def answer(self, connection: Connection) -> tuple[Connection, Claim]:
        try:
            return connection, await handshake.answer(
                connection, self._door, self._start_exchange, self._turn
            )
        except BaseException:
            connection.close()
            raise

    async def close(self) -> None:
        """Connections that were admitted stay open."""
        await self._callers.close()

    async def _admit(self, pending: PendingHandshake) -> None:
        try:
            async with asyncio.timeout(handshake.HANDSHAKE_SECONDS):
                connection, claim = await pending
        except (OSError, Failure) as error:
            log.debug("A caller was not admitted: %s", getattr(error, "code", type(error).__name__))
        else:
            log.debug("Admitted a caller by the %s path", connection.path)
            self._door.admit(connection, claim)
