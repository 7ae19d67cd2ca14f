"""Standard output and error, written so that a reader who stalls or leaves never holds up the program."""

import asyncio
import errno
import io
import os
import select
import sys
from collections import deque
from itertools import groupby

from peer.errors import Failure
from peer.threads import in_thread

STDIN, STDOUT, STDERR = 0, 1, 2
MAX_UNREAD_BYTES = 64 * 1024 * 1024

# A pipe with no reader, a closed descriptor, a closed terminal, and the first of these on Windows.
_READER_GONE = errno.EPIPE, errno.EBADF, errno.EIO, errno.EINVAL


def prepare() -> None:
    """Make every standard stream safe to use, whatever the program was started with."""
    for descriptor in (STDIN, STDOUT, STDERR):
        try:
            os.fstat(descriptor)
        except OSError:  # Left closed, its number would go to the first socket. Writing still fails.
            os.open(os.devnull, os.O_RDONLY if descriptor == STDOUT else os.O_RDWR)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def is_terminal(descriptor: int) -> bool:
    if not os.isatty(descriptor):
        return False
    # Windows says that NUL is a terminal too, but Python opens only a real console with a class of its own.
    with open(descriptor, "wb" if descriptor else "rb", buffering=0, closefd=False) as stream:
        return sys.platform != "win32" or not isinstance(stream, io.FileIO)


def can_draw(descriptor: int) -> bool:
    """Whether it is a terminal that obeys escape codes."""
    return is_terminal(descriptor) and os.environ.get("TERM", "").lower() not in ("dumb", "unknown")


def write_now(data: bytes, descriptor: int = STDOUT) -> None:
    """Blocks until all is written. Raises BrokenPipeError if nobody will ever read it."""
    try:
        # Not sys.stdout: the interpreter needs that one's lock in order to exit.
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)
    except OSError as error:
        raise BrokenPipeError(errno.EPIPE, error.strerror) if error.errno in _READER_GONE else error from None


class Output:
    """Writes in order. What cannot be written at once waits for `pump`, which must be running."""

    def __init__(self) -> None:
        self._unread: deque[tuple[int, bytes]] = deque()
        self._unread_bytes = 0
        self._stalled, self._drained = asyncio.Event(), asyncio.Event()

    def write(self, data: bytes, descriptor: int = STDOUT) -> None:
        if not self._unread_bytes and _has_space(descriptor, len(data)):
            write_now(data, descriptor)
        elif data:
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


def _has_space(descriptor: int, size: int) -> bool:
    if sys.platform == "win32":
        return False  # It cannot be asked.
    else:  # noqa: RET505 (mypy understands the platforms only in this form)
        return size <= select.PIPE_BUF and bool(select.select([], [descriptor], [], 0)[1])
