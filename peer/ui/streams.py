"""Reading and writing the standard streams, without ever holding up a room or an exit.

Each stream may turn out to be a terminal, a pipe whose other end has stalled, the null device, or closed.
"""

import asyncio
import errno
import io
import os
import select
import sys
import threading
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path

from peer.errors import Failure
from peer.threads import in_thread

STDIN, STDOUT, STDERR = 0, 1, 2

OUTPUT_FAILED = "output_unread"
"""This is the code of any failure of standard output itself, which cannot be reported there."""

# These mean a pipe with no reader, a closed descriptor, a closed terminal, and such a pipe on Windows.
_READER_GONE = errno.EPIPE, errno.EBADF, errno.EIO, errno.EINVAL

MAX_UNREAD_BYTES = 64 * 1024 * 1024

MAX_LINE_BYTES = 64 * 1024
_READ_AHEAD = 256


def prepare() -> None:
    """Make every standard stream safe to use, whatever the program was started with."""
    for descriptor in (STDIN, STDOUT, STDERR):
        try:
            os.fstat(descriptor)
        # If it stayed closed, its number would go to the first socket. Writing to it still fails.
        except OSError:
            os.open(os.devnull, os.O_RDONLY if descriptor == STDOUT else os.O_RDWR)
    if sys.stdout is None:  # click flushes it at the exit.
        sys.stdout = io.StringIO()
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
    """Return whether it is a terminal that obeys escape codes."""
    return is_terminal(descriptor) and os.environ.get("TERM", "").lower() not in ("dumb", "unknown")


@contextmanager
def until_reader_leaves() -> Iterator[None]:
    """End the block quietly if it fails because its pipe or its terminal was closed.

    Libraries write to the terminal too, and report its loss as any `OSError`, so the terminal is asked.
    """
    terminals = [descriptor for descriptor in (STDIN, STDOUT, STDERR) if os.isatty(descriptor)]
    try:
        yield
    except OSError as error:
        if not isinstance(error, BrokenPipeError) and all(map(os.isatty, terminals)):
            raise
    finally:
        for descriptor in terminals:
            if not os.isatty(descriptor):
                # Python flushes its streams as it exits, and would fail there again.
                with Path(os.devnull).open("r+b") as null:
                    os.dup2(null.fileno(), descriptor)


def write_now(data: bytes, descriptor: int = STDOUT) -> None:
    """Block until all is written. Raises `BrokenPipeError` if nobody will ever read it."""
    rest = memoryview(data)
    try:
        # This avoids sys.stdout, because the interpreter needs that stream's lock in order to exit.
        with open(descriptor, "wb", buffering=0, closefd=False) as stream:
            while rest:
                if written := stream.write(rest):
                    rest = rest[written:]
                else:  # Whoever made the pipe left it non-blocking, and it is full.
                    select.select((), (descriptor,), ())
    except OSError as error:
        if error.errno in _READER_GONE:
            raise BrokenPipeError(errno.EPIPE, error.strerror) from None
        raise Failure(OUTPUT_FAILED, f"Cannot write the output: {error.strerror}.") from None


def write_what_fits(data: bytes, descriptor: int) -> int:
    """Write what fits without blocking, and return its length. Windows cannot be asked, so there it is 0."""
    written = 0
    if sys.platform != "win32":
        try:
            while written < len(data) and select.select((), (descriptor,), (), 0)[1]:
                written += os.write(descriptor, data[written : written + select.PIPE_BUF])
        except OSError:
            return written  # `write_now` meets the same error with the rest, and names it.
    return written


class OutputQueue:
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
                raise Failure(OUTPUT_FAILED, f"{MAX_UNREAD_BYTES >> 20} MiB of output has not been read.")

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


async def read_lines() -> AsyncIterator[bytes | None]:
    """Yield each line of input without its ending, or None in place of one that is too long."""
    loop = asyncio.get_running_loop()
    queue: asyncio.Queue[bytes | EOFError | None] = asyncio.Queue()
    space = threading.Semaphore(_READ_AHEAD)

    def pump() -> None:
        with suppress(RuntimeError):  # The loop was closed while this thread was reading.
            with suppress(OSError):  # A closed input is an empty one.
                for line in _bounded_lines():
                    space.acquire()
                    loop.call_soon_threadsafe(queue.put_nowait, line)
            loop.call_soon_threadsafe(queue.put_nowait, EOFError())

    threading.Thread(target=pump, daemon=True).start()
    while not isinstance(line := await queue.get(), EOFError):
        space.release()
        yield line


def decode_line(line: bytes | None) -> str:
    if line is None:
        raise Failure("bad_command", f"That line is longer than {MAX_LINE_BYTES} bytes.")
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Failure("bad_command", "That line is not UTF-8, the encoding in which input is read.") from None


def read_line() -> str:
    """Block for one line, and leave those after it for `read_lines`."""
    with open(STDIN, "rb", buffering=0, closefd=False) as stream:
        return decode_line(stream.readline(MAX_LINE_BYTES).rstrip(b"\r\n"))


def _bounded_lines() -> Iterator[bytes | None]:
    # This avoids sys.stdin, because the interpreter needs that stream's lock in order to exit.
    with open(STDIN, "rb", closefd=False) as stream:
        while line := stream.readline(MAX_LINE_BYTES + len(b"\r\n")):
            if len(content := line.rstrip(b"\r\n")) <= MAX_LINE_BYTES:
                yield content
                continue
            yield None
            while line and not line.endswith(b"\n"):
                line = stream.readline(MAX_LINE_BYTES)
