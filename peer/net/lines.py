"""Lines and pings, with no I/O: bytes and the time go in, and lines come out."""

from collections.abc import Iterator

from peer.errors import Failure

MAX_HANDSHAKE_LINE = 2 * 1024
MAX_GUEST_LINE = 16 * 1024
MAX_HOST_LINE = 4 * 1024 * 1024

HOST_PING_SECONDS = 2.0
GUEST_PING_SECONDS = 3.0
"""Longer than the host's, so that a guest who is answering pings need send none: a relay counts each byte."""
SILENCE_SECONDS = 8.0

PING = b'{"ping":'
PONG = b'{"pong":'
MAX_PING = 32
MOVED = b'{"moved":true}'
"""The sender's last line on this stream: it goes on over another."""


class LineReader:
    def __init__(self) -> None:
        self.max_line = MAX_HANDSHAKE_LINE
        self._partial = bytearray()

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Each line that is now whole, without its newline. Raises `Failure` at one that is too long."""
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
        """When `tick` next has something to do."""
        return min(self._ping_due_at, self.heard_at + SILENCE_SECONDS)

    def tick(self, now: float) -> bytes | None:
        """A ping, if one is due. Raises `Failure` once the other side has been silent for too long."""
        if now >= self.heard_at + SILENCE_SECONDS:
            raise Failure("connection_lost", f"Nothing came from the other side for {SILENCE_SECONDS:g} s.")
        if now < self._ping_due_at:
            return None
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
