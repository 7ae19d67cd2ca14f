"""The standard streams, whatever they turn out to be: a terminal, a pipe, the null device, or closed."""

import errno
import io
import os
import select
import sys

STDIN, STDOUT, STDERR = 0, 1, 2

# A pipe with no reader, a closed descriptor, a closed terminal, and the first of these on Windows.
_READER_GONE = errno.EPIPE, errno.EBADF, errno.EIO, errno.EINVAL


def prepare() -> None:
    """Make every standard stream safe to use, whatever the program was started with."""
    for descriptor in (STDIN, STDOUT, STDERR):
        try:
            os.fstat(descriptor)
        except OSError:  # Left closed, its number would go to the first socket. Writing still fails.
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
    """Whether it is a terminal that obeys escape codes."""
    return is_terminal(descriptor) and os.environ.get("TERM", "").lower() not in ("dumb", "unknown")


def write_now(data: bytes, descriptor: int = STDOUT) -> None:
    """Blocks until all is written. Raises BrokenPipeError if nobody will ever read it."""
    # Not sys.stdout: the interpreter needs that one's lock in order to exit.
    try:
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)
    except OSError as error:
        if error.errno in _READER_GONE:
            raise BrokenPipeError(errno.EPIPE, error.strerror) from None
        raise


def write_what_fits(data: bytes, descriptor: int) -> int:
    """Returns how much could be written without blocking. Windows cannot be asked, so there it is none."""
    written = 0
    if sys.platform != "win32":
        try:
            while written < len(data) and select.select((), (descriptor,), (), 0)[1]:
                written += os.write(descriptor, data[written : written + select.PIPE_BUF])
        except OSError:
            return written  # `write_now` meets the same error with the rest, and names it.
    return written
