"""Lines over a secure stream of any kind, for the event loop."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from peer.batching import write_batch
from peer.errors import Failure
from peer.net.addresses import Path
from peer.net.lines import MAX_GUEST_LINE, MAX_HOST_LINE, MAX_PING, MOVED, PING, PONG, Heartbeat, LineReader
from peer.net.stream import SecureStream

__all__ = ["MAX_GUEST_LINE", "MAX_HOST_LINE", "Connection"]

MAX_HELD_LINES = 1000

log = logging.getLogger(__name__)


class Callbacks(NamedTuple):
    on_line: Callable[[bytes], None]
    on_close: Callable[[], None]
    on_warning: Callable[[Failure], None]


class Connection:
    """Holds what arrives until it is started."""

    def __init__(self, stream: SecureStream) -> None:
        self.stream = stream
        self.closed_because: Failure | None = None
        stream.receiver = self

        self._loop, self._batch = asyncio.get_running_loop(), write_batch()
        self._reader = LineReader()
        self._heartbeat = Heartbeat(is_host=False)
        self._timer: asyncio.TimerHandle | None = None
        self._trusted = self._closing = False
        self._ended = asyncio.Event()
        self._outbox: list[bytes] = []
        self._successor: Connection | None = None
        """Whose stream takes the place of ours when the other side says `MOVED`."""
        self._move_over: asyncio.Event | None = None
        """While a guest waits for the host's `MOVED`. Its lines wait too."""

        self._wanted: Callbacks | None = None
        self._owner: Callbacks | None = None
        """The `_wanted` callbacks, once they have been given all that was held."""
        self._held: deque[bytes] = deque()
        self._held_bytes = 0
        self._held_warning: Failure | None = None
        self._arrived = asyncio.Event()

    @property
    def path(self) -> Path:
        return self.stream.path

    @property
    def fingerprint(self) -> str:
        return self.stream.fingerprint

    @property
    def round_trip_ms(self) -> float | None:
        return self._heartbeat.round_trip_ms

    def start(
        self,
        on_line: Callable[[bytes], None],
        on_close: Callable[[], None],
        on_warning: Callable[[Failure], None] = lambda warning: None,
    ) -> None:
        """Hand over each line, without its newline, then call `on_close` once, whichever side closed.

        None of them is called from inside `start`, `send` or `close`. Called again, even from `on_line`,
        it gives the very next line to the new callbacks.
        """
        self._owner, self._wanted = None, Callbacks(on_line, on_close, on_warning)
        self._loop.call_soon(self._hand_over, self._wanted)

    def pause(self) -> None:
        """Call nobody, and hold what arrives for the next `start`."""
        self._owner = self._wanted = None

    def swap_roles(self) -> None:
        """The host's end becomes a guest's, or the reverse. The new guest must swap first."""
        self.trust(MAX_HOST_LINE if self._heartbeat.is_host else MAX_GUEST_LINE)
        self.stream.fingerprint = ""  # It was the former host's, and the new one has shown none.

    async def move_to(self, successor: "Connection") -> bool:
        """Go on over the stream of a second connection to the same host. False if we were closed first.

        Each side ends the old stream with `MOVED`, and reads the new one only after the other's, so no line
        is lost, repeated or overtaken.
        """
        self.allow_move_to(successor)
        if not self._closing:
            self.send(MOVED + b"\n")
            self._flush()
            self._move_over = asyncio.Event()
            await self._move_over.wait()
        return not self._closing

    def allow_move_to(self, successor: "Connection") -> None:
        """The host's side of `move_to`. The successor must not be started."""
        self._forget_successor()
        self._successor = successor
        if self._closing:
            self._forget_successor()

    def send(self, line: bytes) -> None:
        """Queue one line, newline included. Lines that are sent together go in one write."""
        if not self._outbox:
            self._batch.add(self._flush)
        self._outbox.append(line)

    def close(self) -> None:
        """Send what is queued, and deliver nothing more."""
        self._held.clear()
        if self._move_over and self._successor:
            self._successor.send(b"".join(self._outbox))
        self._flush()
        if not self._closing:
            self._closing = True
            self.stream.close()

    async def wait_closed(self) -> None:
        """Wait until the last line has left and the path is cleared away. Bound it: peers may not answer."""
        await self._ended.wait()
        await self.stream.wait_released()

    # For a handshake

    async def receive(self) -> bytes:
        while not self._held:
            if self._ended.is_set():
                raise self.closed_because or ConnectionResetError()
            self._arrived.clear()
            await self._arrived.wait()
        return self._take_held()

    def trust(self, max_line: int) -> None:
        """From now on, answer pings and take lines this long: `MAX_GUEST_LINE` at the host's end."""
        self._trusted = True
        self._reader.max_line = max_line
        self._heartbeat.is_host = max_line == MAX_GUEST_LINE

    def keep_alive(self) -> None:
        self._heartbeat.heard_at = self._loop.time()
        self._tick()

    # For the stream

    def data_received(self, data: bytes) -> None:
        self._batch.run(self._read, data)

    def stream_warned(self, warning: Failure) -> None:
        if self._owner:
            self._owner.on_warning(warning)
        else:
            self._held_warning = warning

    def stream_backlogged(self) -> None:
        self._drop(Failure("too_slow", "The other side fell too far behind in reading."))

    def stream_ended(self, cause: Failure | None) -> None:
        self.closed_because = self.closed_because or cause
        log.debug("A %s connection ended: %s", self.path, getattr(self.closed_because, "code", "closed"))
        self._closing = True
        self._ended.set()
        self._arrived.set()
        self._forget_successor()
        if self._timer:
            self._timer.cancel()
        if self._owner:
            self._owner.on_close()

    def _read(self, data: bytes) -> None:
        now = self._heartbeat.heard_at = self._loop.time()
        try:
            for line in self._reader.feed(data):
                if self._closing:
                    return None
                if len(line) <= MAX_PING and line.startswith((PING, PONG)) and self._trusted:
                    if answer := self._heartbeat.receive(line, now):
                        self.send(answer)
                elif line == MOVED and self._trusted:
                    return self._move()
                else:
                    self._deliver(line)
        except Failure as failure:
            self._drop(failure)

    def _move(self) -> None:
        spare = self._successor
        if spare is None or spare._closing:
            raise Failure("connection_lost", "The other side moved to a connection that is gone.")
        if not self._move_over:
            self.send(MOVED + b"\n")
            self._flush()
        spare._flush()
        self.stream, spare.stream = spare.stream, self.stream
        self._reader, spare._reader = spare._reader, self._reader
        self._heartbeat, spare._heartbeat = spare._heartbeat, self._heartbeat
        self.stream.receiver, spare.stream.receiver = self, spare
        log.info("A %s connection moved to a %s path", spare.path, self.path)
        early = list(spare._held)
        self._forget_successor()
        self._flush()
        for line in early:
            if not self._closing:
                self._deliver(line)

    def _forget_successor(self) -> None:
        if self._successor:
            self._successor.close()
        if self._move_over:
            self._move_over.set()
        self._successor = self._move_over = None

    def _deliver(self, line: bytes) -> None:
        if self._owner:
            self._owner.on_line(line)
        else:
            self._hold(line)

    def _hold(self, line: bytes) -> None:
        self._held.append(line)
        self._held_bytes += len(line)
        self._arrived.set()
        if len(self._held) > MAX_HELD_LINES or self._held_bytes > 2 * self._reader.max_line:
            raise Failure("bad_message", "The other side sent too much, too early.")

    def _take_held(self) -> bytes:
        self._held_bytes -= len(self._held[0])
        return self._held.popleft()

    def _hand_over(self, callbacks: Callbacks) -> None:
        while self._held and self._wanted is callbacks:
            callbacks.on_line(self._take_held())
        if self._wanted is not callbacks:
            return
        self._owner = callbacks
        if warning := self._held_warning:
            self._held_warning = None
            callbacks.on_warning(warning)
        if self._ended.is_set():
            callbacks.on_close()

    def _flush(self) -> None:
        if self._move_over:
            return
        lines, self._outbox = self._outbox, []
        if lines and not self._closing:
            self.stream.write(b"".join(lines))

    def _tick(self) -> None:
        if self._ended.is_set():
            return
        try:
            if ping := self._heartbeat.tick(self._loop.time()):
                self.send(ping)
        except Failure as silence:
            self._drop(silence)
        else:
            self._timer = self._loop.call_at(self._heartbeat.due_at, self._tick)

    def _drop(self, cause: Failure) -> None:
        self.closed_because = self.closed_because or cause
        self._closing = True
        self.stream.abort()
