"""The secure stream of a connection that has a browser at one end: a WebSocket, with Noise inside it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from peer.errors import Failure
from peer.net.connection import MAX_BACKLOG, SecureStream
from peer.protocol.events import Path
from peer.tasks import Tasks

CLOSE_SECONDS = 5.0


class ByteSocket(Protocol):
    """A WebSocket, read as a stream of bytes."""

    async def receive(self) -> bytes:
        """Return the next bytes, which are empty at the end."""

    async def send(self, data: bytes) -> None:
        """Wait while the other end is not reading. Raises `OSError` at the end."""

    async def close(self) -> None: ...

    def abort(self) -> None: ...


class BrowserStream(SecureStream):
    def __init__(
        self,
        websocket: ByteSocket,
        path: Path,
        fingerprint: str,
        *,
        from_browser: bool,
        failure: Callable[[], Failure | None] = lambda: None,
    ) -> None:
        """The `websocket` is already encrypted. `failure` gives the reason, if there is one, why it ended."""
        super().__init__(path, fingerprint)
        self.from_browser = from_browser
        self._websocket, self._failure = websocket, failure
        self._queued = bytearray()
        self._has_work = asyncio.Event()
        self._closing = False
        self._tasks = Tasks()
        self._tasks.start(self._read(self._tasks.start(self._write())))

    def write(self, data: bytes) -> None:
        self._queued += data
        self._has_work.set()
        if len(self._queued) > MAX_BACKLOG:
            self.receiver.stream_backlogged()

    def close(self) -> None:
        self._closing = True
        self._has_work.set()
        asyncio.get_running_loop().call_later(CLOSE_SECONDS, self.abort)

    def abort(self) -> None:
        self._websocket.abort()

    async def wait_released(self) -> None:
        await self._tasks.join()

    async def _read(self, writing: asyncio.Task[None]) -> None:
        try:
            while data := await self._websocket.receive():
                self.receiver.data_received(data)
                await asyncio.sleep(0)  # Reading does not yield while a flood keeps the buffer full.
        finally:
            writing.cancel()
            self.abort()
        self.receiver.stream_ended(self._failure())

    async def _write(self) -> None:
        with suppress(OSError):
            while self._queued or not self._closing:
                if data := bytes(self._queued):
                    await self._websocket.send(data)
                    del self._queued[: len(data)]
                else:
                    self._has_work.clear()
                    await self._has_work.wait()
            await self._websocket.close()
        self.abort()
