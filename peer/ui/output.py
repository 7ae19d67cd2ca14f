"""Output to a reader who may stall, which must never hold up a room or its exit."""

import asyncio
from collections import deque
from itertools import groupby

from peer.errors import Failure
from peer.threads import in_thread
from peer.ui.streams import STDOUT, write_now, write_what_fits

MAX_UNREAD_BYTES = 64 * 1024 * 1024


class Output:
    """Writes in order. What cannot be written at once waits for `pump`, which must be running."""

    def __init__(self) -> None:
        self._unread: deque[tuple[int, bytes]] = deque()
        self._unread_bytes = 0
        self._stalled, self._drained = asyncio.Event(), asyncio.Event()

    def write(self, data: bytes, descriptor: int = STDOUT) -> None:
        if not self._unread_bytes:
            data = data[write_what_fits(data, descriptor) :]
        if data:
            self._unread.append((descriptor, data))
            self._unread_bytes += len(data)
            self._stalled.set()
            if self._unread_bytes > MAX_UNREAD_BYTES:
                raise Failure("output_unread", f"{MAX_UNREAD_BYTES >> 20} MiB of output has not been read.")

    async def drain(self) -> None:
        while self._unread_bytes:
            self._drained.clear()
            await self._drained.wait()

    async def pump(self) -> None:
        while await self._stalled.wait():
            self._stalled.clear()
            taken, self._unread = self._unread, deque()
            for descriptor, entries in groupby(taken, key=lambda entry: entry[0]):
                data = b"".join(data for _, data in entries)
                await in_thread(write_now, data, descriptor)
                self._unread_bytes -= len(data)
            self._drained.set()
