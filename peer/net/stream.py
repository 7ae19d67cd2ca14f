"""The seam between a path and everything above it: an ordered stream of bytes that outsiders cannot read."""

from abc import ABC, abstractmethod
from typing import Protocol

from peer.errors import Failure
from peer.net.addresses import Endpoint, Path

MAX_BACKLOG = 6 * 1024 * 1024
"""The most that may wait for a slow reader."""


class Receiver(Protocol):
    def data_received(self, data: bytes) -> None:
        """The next bytes, cut anywhere. None at all is still a sign of life."""

    def stream_warned(self, warning: Failure) -> None:
        """Something on the way, such as a relay, says that it will end the stream before long."""

    def stream_backlogged(self) -> None:
        """More than `MAX_BACKLOG` bytes wait to be sent."""

    def stream_ended(self, cause: Failure | None) -> None:
        """Called once, whichever side ended it, and never from inside one of the stream's own methods."""


class SecureStream(ABC):
    receiver: Receiver
    """`Connection(stream)` sets this, so make the connection before the stream reads anything."""
    is_quic = False
    called: Endpoint | None = None
    """Where the other side takes calls, if we dialled it."""

    def __init__(self, path: Path, fingerprint: str = "") -> None:
        self.path: Path = path
        self.fingerprint = fingerprint
        """Of the key that the answering side proved, and the same at both ends."""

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
