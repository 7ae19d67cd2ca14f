"""Lines over one encrypted socket, with pings to tell a quiet peer from a dead one."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from typing import Protocol, cast

from peer.errors import Failure
from peer.net.addresses import Path

MAX_HANDSHAKE_LINE = 2 * 1024
MAX_GUEST_LINE = 16 * 1024
MAX_HOST_LINE = 4 * 1024 * 1024
MAX_BACKLOG = 6 * 1024 * 1024
"""The most that may wait for a slow reader."""
READ_BYTES = 32 * 1024
MAX_EARLY_LINES = 1000
PING_SECONDS = 2.0
SILENCE_SECONDS = 8.0

PING = b'{"ping":'
PONG = b'{"pong":'
MAX_PING = 32


class Carrier(Protocol):
    """What a connection rests on besides its socket: a relay, or a port opened at the router."""

    @property
    def failure(self) -> Failure | None:
        """Why it ended the connection, if it did."""

    def release(self) -> asyncio.Task[None]:
        """Wind up, for the connection is over. The task ends when that is done."""


class Connection(asyncio.BufferedProtocol):
    def __init__(self, path: Path, carrier: Carrier | None = None) -> None:
        self.path: Path = path
        self.fingerprint = ""
        """Of the host's certificate, on both sides."""
        self.round_trip_ms: float | None = None
        self.closed_because: Failure | None = None

        self._loop = asyncio.get_running_loop()
        self._transport: asyncio.Transport
        self._carrier = carrier
        self._closing = False
        self._lost = asyncio.Event()

        self._trusted = False
        self._max_line = MAX_HANDSHAKE_LINE
        self._buffer = memoryview(bytearray(READ_BYTES))
        self._partial = bytearray()
        self._early: deque[bytes] = deque()
        self._early_size = 0
        self._stirred = asyncio.Event()
        self._on_line: Callable[[bytes], None] = self._hold
        self._on_close: Callable[[], None] = self._stirred.set
        self._outbox: list[bytes] = []

        self._heard_at = 0.0
        self._pinged_at = 0.0
        self._pings = 0
        self._timer: asyncio.TimerHandle | None = None

    def start(self, on_line: Callable[[bytes], None], on_close: Callable[[], None]) -> None:
        """Hand over each line, without its newline, then call `on_close` once, whichever side closed.

        Neither is ever called from inside `start`, `send` or `close`.
        """
        self._loop.call_soon(self._hand_over, on_line, on_close)

    def send(self, line: bytes) -> None:
        """Queue one line, newline included. All that is sent in one turn of the loop goes in one write."""
        self.broadcast([self], line)

    @staticmethod
    def broadcast(connections: Iterable["Connection"], line: bytes) -> None:
        """`send` to each, with one callback for them all."""
        fresh = []
        for connection in connections:
            if not connection._outbox:
                fresh.append(connection)
            connection._outbox.append(line)
        if fresh:
            fresh[0]._loop.call_soon(Connection._flush_each, fresh)

    def close(self) -> None:
        """Send what is queued, and deliver nothing more."""
        self._early.clear()
        self._flush()
        if not self._closing:
            self._closing = True
            self._transport.close()

    async def wait_closed(self) -> None:
        """Wait until the last line has left and the path is cleared away. Bound it: peers may not answer."""
        await self._lost.wait()
        if self._carrier:
            await asyncio.wait([self._carrier.release()])

    # For the handshake

    async def receive(self) -> bytes:
        while not self._early:
            if self._lost.is_set():
                raise self.closed_because or ConnectionResetError()
            self._stirred.clear()
            await self._stirred.wait()
        self._early_size -= len(self._early[0])
        return self._early.popleft()

    def trust(self, max_line: int) -> None:
        """From now on, take long lines and answer pings."""
        self._trusted = True
        self._max_line = max_line

    def keep_alive(self) -> None:
        self._heard_at = self._loop.time()
        self._tick()

    # For asyncio

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(MAX_BACKLOG)

    def pause_writing(self) -> None:
        self._drop("too_slow", "The other side fell too far behind in reading.")

    def get_buffer(self, sizehint: int) -> memoryview:
        # Without a buffer of ours, asyncio allocates 256 KiB for every read.
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        self.data_received(self._buffer[:nbytes].tobytes())

    def data_received(self, data: bytes) -> None:
        self._heard_at = self._loop.time()
        *lines, rest = data.split(b"\n")
        if lines and self._partial:
            lines[0] = bytes(self._partial + lines[0])
            self._partial.clear()
        self._partial += rest
        for line in lines:
            if self._closing:
                return
            if len(line) > self._max_line:
                self._drop_for_long_line()
            elif len(line) <= MAX_PING and line.startswith((PING, PONG)) and self._trusted:
                self._on_ping_or_pong(line)
            else:
                self._on_line(line)
        if len(self._partial) > self._max_line:
            self._drop_for_long_line()

    def connection_lost(self, exc: Exception | None) -> None:
        self._closing = True
        self._lost.set()
        if self._timer:
            self._timer.cancel()
        if self._carrier:
            self.closed_because = self.closed_because or self._carrier.failure
            self._carrier.release()
        self._on_close()

    def _hold(self, line: bytes) -> None:
        self._early.append(line)
        self._early_size += len(line)
        self._stirred.set()
        if len(self._early) > MAX_EARLY_LINES or self._early_size > 2 * self._max_line:
            self._drop("bad_message", "The other side sent too much, too early.")

    def _hand_over(self, on_line: Callable[[bytes], None], on_close: Callable[[], None]) -> None:
        self._on_line, self._on_close = on_line, on_close
        while self._early:
            on_line(self._early.popleft())
        if self._lost.is_set():
            on_close()

    def _flush(self) -> None:
        lines, self._outbox = self._outbox, []
        if lines and not self._closing:
            self._transport.write(b"".join(lines))

    @staticmethod
    def _flush_each(connections: list["Connection"]) -> None:
        for connection in connections:
            connection._flush()

    def _tick(self) -> None:
        now = self._loop.time()
        patience = self._heard_at + SILENCE_SECONDS - now
        if patience <= 0:
            self._drop("connection_lost", f"Nothing came from the other side for {SILENCE_SECONDS:g} s.")
        elif not self._closing:
            self._pings += 1
            self._pinged_at = now
            self.send(b"%s%d}\n" % (PING, self._pings))
            self._timer = self._loop.call_later(min(PING_SECONDS, patience), self._tick)

    def _on_ping_or_pong(self, line: bytes) -> None:
        if line.startswith(PING):
            self.send(PONG + line.removeprefix(PING) + b"\n")
        elif line == b"%s%d}" % (PONG, self._pings):
            self.round_trip_ms = round((self._loop.time() - self._pinged_at) * 1000, 2)

    def _drop_for_long_line(self) -> None:
        self._drop("bad_message", f"The other side sent a line of more than {self._max_line} bytes.")

    def _drop(self, code: str, message: str) -> None:
        self.closed_because = self.closed_because or Failure(code, message)
        self._closing = True
        self._transport.abort()
