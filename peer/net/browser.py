"""A browser's connection to its host, and how it proves the code or a seat.

A browser has no PAKE, so it sends the secret itself. In an encrypted channel a seat's token is never sent:
each side proves it with an HMAC of the channel's handshake hash, which is of no use in any other channel.
"""

import asyncio
import hmac
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from msgspec import Struct

from peer.errors import Failure
from peer.net import handshake
from peer.net.addresses import Path
from peer.net.connection import Connection
from peer.net.lines import MAX_GUEST_LINE
from peer.net.stream import MAX_BACKLOG, SecureStream
from peer.tasks import Tasks

CLOSE_SECONDS = 5.0


class WebSocket(Protocol):
    async def receive(self) -> bytes:
        """The next bytes, or none at the end."""

    async def send(self, data: bytes) -> None:
        """Waits while the other end is not reading. Raises `OSError` at the end."""

    async def close(self) -> None: ...

    def abort(self) -> None: ...


class BrowserStream(SecureStream):
    def __init__(
        self, websocket: WebSocket, path: Path, failure: Callable[[], Failure | None] = lambda: None
    ) -> None:
        """`failure` gives the reason, if there is one, why the WebSocket ended."""
        super().__init__(path)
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


class BrowserHello(handshake.Version):
    seat: handshake.Seat | None = None
    password: str = ""
    proof: bytes = b""


class Welcome(Struct, omit_defaults=True):
    proof: bytes = b""


async def answer(
    connection: Connection, door: handshake.Door, handshake_hash: bytes | None = None
) -> tuple[Connection, str | None]:
    """A browser's opening, for `Listener.adopt`. Only an encrypted channel has a `handshake_hash`."""
    try:
        line = await connection.receive()
        handshake.check_protocol(line)
        hello = handshake.decode(line, BrowserHello)
        welcome = _check(hello, door, handshake_hash)
    except BaseException as error:
        if isinstance(error, Failure):
            handshake.send(connection, handshake.Rejection(error.code, error.message))
        connection.close()
        raise
    connection.trust(MAX_GUEST_LINE)
    handshake.send(connection, welcome)
    connection.keep_alive()
    return connection, hello.seat


def _check(hello: BrowserHello, door: handshake.Door, handshake_hash: bytes | None) -> Welcome:
    password = door.password_for(hello.seat).encode()
    if hello.seat is not None and handshake_hash:
        if hmac.compare_digest(hello.proof, hmac.digest(password, b"guest" + handshake_hash, "sha256")):
            return Welcome(hmac.digest(password, b"host" + handshake_hash, "sha256"))
    elif hmac.compare_digest(hello.password.encode(), password):
        return Welcome()
    door.wrong_password(hello.seat)
    raise handshake.wrong_password_failure(hello.seat)
