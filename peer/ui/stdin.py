"""Lines of standard input, read without ever holding up an exit."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

from peer.errors import Failure

MAX_LINE_BYTES = 64 * 1024
_READ_AHEAD = 256


async def read_lines() -> AsyncIterator[bytes | None]:
    """Each line without its ending, or None in place of one that is too long."""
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


def decode(line: bytes | None) -> str:
    if line is None:
        raise Failure("bad_command", f"That line is longer than {MAX_LINE_BYTES} bytes.")
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Failure("bad_command", "That line is not UTF-8, the encoding in which input is read.") from None


def read_line() -> str:
    """Blocks for one line, and leaves those after it for `read_lines`."""
    with open(0, "rb", buffering=0, closefd=False) as stream:
        return decode(stream.readline(MAX_LINE_BYTES).rstrip(b"\r\n"))


def _bounded_lines() -> Iterator[bytes | None]:
    # Not sys.stdin: the interpreter needs that one's lock in order to exit.
    with open(0, "rb", closefd=False) as stream:
        while line := stream.readline(MAX_LINE_BYTES + len(b"\r\n")):
            if len(content := line.rstrip(b"\r\n")) <= MAX_LINE_BYTES:
                yield content
                continue
            yield None
            while line and not line.endswith(b"\n"):
                line = stream.readline(MAX_LINE_BYTES)
