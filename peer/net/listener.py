"""The host's side of every path: takes callers through the handshake, and to the door."""

import asyncio
from collections import Counter
from contextlib import suppress

from peer.errors import Failure
from peer.net import handshake
from peer.net.certificate import Certificate
from peer.net.wire import Wire, accept, bind
from peer.tasks import Tasks

MAX_HANDSHAKES = 128


class Listener:
    def __init__(self, door: handshake.Door) -> None:
        self._door = door
        self._certificate = Certificate()
        self.fingerprint = self._certificate.fingerprint
        self._tasks = Tasks()
        self._callers: dict[asyncio.Task[None], str] = {}
        self._turn = asyncio.Lock()

    def listen(self, interface: str | None, port: int = 0) -> int:
        """Start taking calls, and return the port."""
        sock = bind(interface, port)

        async def take_calls() -> None:
            while True:
                self.adopt(*await accept(sock))

        self._tasks.start(take_calls()).add_done_callback(lambda _: sock.close())
        return int(sock.getsockname()[1])

    def adopt(self, wire: Wire, caller: str) -> None:
        """Take a caller who came some other way, too: one that we dialled, or met at a relay."""
        if len(self._callers) >= MAX_HANDSHAKES:
            self._make_room()
        task = self._tasks.start(self._serve(wire))
        self._callers[task] = caller
        task.add_done_callback(lambda _: self._callers.pop(task, None))

    async def close(self) -> None:
        """Connections that were admitted stay open."""
        await self._tasks.close()

    def _make_room(self) -> None:
        """Drop the busiest caller's oldest call. Refusing the newest would let a flood shut friends out."""
        [(busiest, _)] = Counter(self._callers.values()).most_common(1)
        oldest = next(task for task, caller in self._callers.items() if caller == busiest)
        del self._callers[oldest]
        oldest.cancel()

    async def _serve(self, wire: Wire) -> None:
        with suppress(OSError, Failure):
            async with asyncio.timeout(handshake.HANDSHAKE_SECONDS):
                connection = await wire.secure_as_host(self._certificate.context)
                connection.fingerprint = self.fingerprint
                try:
                    seat = await handshake.answer(connection, self._door, self._turn)
                except BaseException:
                    connection.close()
                    raise
            self._door.admit(connection, seat)
