"""A connection between two peers: lines of bytes over a secure stream, with pings to notice a dead peer.

Each path ends in a `SecureStream`, be it TLS, QUIC or a browser's WebSocket. Nothing above `Connection` knows
which. This module needs an event loop, and nothing else of the operating system.
"""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.protocol.events import Path
from peer.tasks import at_most

MAX_HANDSHAKE_LINE = 2 * 1024
MAX_GUEST_LINE = 16 * 1024
MAX_HOST_LINE = 6 * 1024 * 1024
MAX_HELD_LINES = 1000
MAX_BACKLOG = 8 * 1024 * 1024
"""At most this many bytes may wait for a slow reader."""

HOST_PING_SECONDS = 2.0
GUEST_PING_SECONDS = 3.0
"""This is longer than the host's, so a guest who answers pings sends none. A relay counts every byte."""
SILENCE_SECONDS = 8.0
FLUSH_SECONDS = 0.5

PING = b'{"ping":'
PONG = b'{"pong":'
MAX_PING = 32
MOVED = b'{"moved":true}'
"""This is the sender's last line on one stream, before it goes on over another."""

log = logging.getLogger(__name__)


class SecureStream(ABC):
    """An ordered stream of bytes that outsiders cannot read."""

    receiver: "Connection"
    """`Connection(stream)` sets this, so make the connection before the stream reads anything."""
    from_browser = False
    called: Endpoint | None = None
    """If we dialled the other side, this is where it takes calls."""

    def __init__(self, path: Path, fingerprint: str = "") -> None:
        self.path: Path = path
        self.fingerprint = fingerprint
        """It identifies the key that the host proved, and is the same at both ends."""

    @abstractmethod
    def write(self, data: bytes) -> None:
        """Queue bytes without blocking."""

    @abstractmethod
    def close(self) -> None:
        """Send what is queued, and end."""

    @abstractmethod
    def abort(self) -> None:
        """End now."""

    async def wait_released(self) -> None:  # noqa: B027
        """After the end, wait until whatever carried the stream is cleared away."""


class DatagramStream(SecureStream):
    """A stream that can also carry datagrams, of up to `max_datagram` bytes each."""

    max_datagram: int

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.on_datagram: Callable[[bytes], None] = lambda data: None

    @abstractmethod
    def send_datagram(self, data: bytes) -> None:
        """Like any datagram, it may be lost."""


class LineReader:
    """Cuts a stream of bytes into lines of a limited length."""

    def __init__(self) -> None:
        self.max_line = MAX_HANDSHAKE_LINE
        self._partial = bytearray()

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Yield each whole line, without its newline. Raises `Failure` at one that is too long."""
        *lines, rest = data.split(b"\n")
        if lines and self._partial:
            lines[0] = bytes(self._partial + lines[0])
            self._partial.clear()
        self._partial += rest
        for line in lines:
            if len(line) > self.max_line:
                raise self._too_long()
            yield line
        if len(self._partial) > self.max_line:
            raise self._too_long()

    def _too_long(self) -> Failure:
        return Failure("bad_message", f"The other side sent a line of more than {self.max_line} bytes.")


class Heartbeat:
    """Tells a quiet peer from a dead one, and measures the round trip."""

    def __init__(self, *, is_host: bool) -> None:
        self.is_host = is_host
        self.heard_at = 0.0
        self.round_trip_ms: float | None = None
        self._pings = 0
        self._pinged_at = self._answered_at = float("-inf")

    @property
    def due_at(self) -> float:
        """At this time, `tick` next has something to do."""
        return min(self._ping_due_at, self.heard_at + SILENCE_SECONDS)

    def tick(self, now: float) -> bytes | None:
        """Return a ping, if one is due. Raises `Failure` once the other side has been silent for too long."""
        if now >= self.heard_at + SILENCE_SECONDS:
            raise Failure("connection_lost", f"Nothing came from the other side for {SILENCE_SECONDS:g} s.")
        if now < self._ping_due_at:
            return None
        return self.ping(now)

    def ping(self, now: float) -> bytes:
        self._pings += 1
        self._pinged_at = now
        return b"%s%d}\n" % (PING, self._pings)

    def receive(self, line: bytes, now: float) -> bytes | None:
        """Take a ping or a pong, and return the answer, if it needs one."""
        if line.startswith(PING):
            self._answered_at = now
            return PONG + line.removeprefix(PING) + b"\n"
        if line == b"%s%d}" % (PONG, self._pings):
            self.round_trip_ms = round((now - self._pinged_at) * 1000, 2)
        return None

    @property
    def _ping_due_at(self) -> float:
        if self.is_host or not self._pings:
            return self._pinged_at + HOST_PING_SECONDS
        return max(self._pinged_at, self._answered_at) + GUEST_PING_SECONDS


class Callbacks(NamedTuple):
    on_line: Callable[[bytes], None]
    on_close: Callable[[], None]
    on_warning: Callable[[Failure], None]


class Connection:
    """It holds the lines that arrive until `start` names someone to take them."""

    def __init__(self, stream: SecureStream) -> None:
        self.stream = stream
        self.closed_because: Failure | None = None
        self.naming: str | None = None
        """At a guest's end, this is set if the host proved only that it is the heir of this naming."""
        stream.receiver = self

        self._loop = asyncio.get_running_loop()
        self._reader = LineReader()
        self._heartbeat = Heartbeat(is_host=False)
        self._timer: asyncio.TimerHandle | None = None
        self._trusted = self._closing = False
        self._ended = asyncio.Event()
        self._outbox: list[bytes] = []
        self._successor: Connection | None = None
        """Its stream takes the place of ours when the other side says `MOVED`."""
        self._move_over: asyncio.Event | None = None
        """This exists while a guest waits for the host's `MOVED`. The lines that it sends wait too."""

        self._wanted: Callbacks | None = None
        self._owner: Callbacks | None = None
        """The `_wanted` callbacks become the owner once they have been given all that was held."""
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
    def from_browser(self) -> bool:
        return self.stream.from_browser

    @property
    def round_trip_ms(self) -> float | None:
        return self._heartbeat.round_trip_ms

    @property
    def heard_at(self) -> float:
        """At this monotonic time, anything last arrived."""
        return self._heartbeat.heard_at

    def ping(self) -> None:
        """Ask for a sign of life now. The answer moves `heard_at`."""
        self.send(self._heartbeat.ping(self._loop.time()))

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
        """Go on over the stream of a second connection to the same host, and return whether that worked.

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
        """This is the host's side of `move_to`. The successor must not be started."""
        self._forget_successor()
        self._successor = successor
        if self._closing:
            self._forget_successor()

    def send(self, line: bytes) -> None:
        """Queue one line, newline included. Lines that are sent together go in one write."""
        if not self._outbox:
            self._loop.call_soon(self._flush)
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

    async def hang_up(self) -> None:
        """Close, and give the last line a moment to leave."""
        self.close()
        await at_most(FLUSH_SECONDS, self.wait_closed())

    async def wait_closed(self) -> None:
        """Wait until the last line has left and the path is cleared away. Bound it: peers may not answer."""
        await self._ended.wait()
        await self.stream.wait_released()

    # The handshake calls these.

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

    # The stream calls these.

    def data_received(self, data: bytes) -> None:
        """The bytes may be cut anywhere. An empty chunk still shows that the other side is alive."""
        now = self._heartbeat.heard_at = self._loop.time()
        try:
            for line in self._reader.feed(data):
                if self._closing:
                    return
                if len(line) <= MAX_PING and line.startswith((PING, PONG)) and self._trusted:
                    if answer := self._heartbeat.receive(line, now):
                        self.send(answer)
                elif line == MOVED and self._trusted:
                    self._move()
                    return
                else:
                    self._deliver(line)
        except Failure as failure:
            self._drop(failure)

    def stream_warned(self, warning: Failure) -> None:
        """Something on the way, such as a relay, says that it will end the stream before long."""
        if self._owner:
            self._owner.on_warning(warning)
        else:
            self._held_warning = warning

    def stream_backlogged(self) -> None:
        """More than `MAX_BACKLOG` bytes wait to be sent."""
        self._drop(Failure("too_slow", "The other side fell too far behind in reading."))

    def stream_ended(self, cause: Failure | None) -> None:
        """The stream calls this once, whichever side ended it, and never from inside its own methods."""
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
