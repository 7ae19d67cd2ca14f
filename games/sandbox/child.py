"""One of our programs in a child process, spoken to a line at a time."""

import asyncio
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from games.script import GameError

READER_SECONDS = 0.5


class Child:
    """Unlike asyncio's subprocesses, it can be closed at once and completely, with or without a loop."""

    def __init__(self, program: str, *arguments: str) -> None:
        # Without -P, a file of the user's could be imported in place of a module of ours.
        command = [sys.executable, "-P", "-X", "utf8", str(Path(__file__).with_name(program)), *arguments]
        try:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        except OSError as error:
            raise GameError(f"The sandbox could not be started: {error.strerror}.") from error
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        self._reader = threading.Thread(target=self._read, args=[asyncio.get_running_loop()], daemon=True)
        self._reader.start()

    def send(self, line: bytes) -> None:
        with suppress(OSError):  # A child that has died is noticed by `receive`.
            self._input.write(line + b"\n")
            self._input.flush()

    async def receive(self) -> bytes:
        """The next line, or nothing once the child has ended."""
        return await self._lines.get()

    def close(self, grace: float = 0) -> None:
        """The child has `grace` seconds to notice that its input has closed, and is then killed."""
        if grace:
            with suppress(OSError, subprocess.TimeoutExpired):
                self._input.close()
                self._process.wait(grace)
        self._process.kill()
        self._process.wait()
        # On Windows we have killed only a launcher, whose own child may survive that if it has only just
        # started. It ends when its input does, and must not be waited for.
        with suppress(OSError):
            self._input.close()
        self._reader.join(READER_SECONDS)

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        with self._output, suppress(RuntimeError):  # The loop may have closed first.
            for line in self._output:
                loop.call_soon_threadsafe(self._lines.put_nowait, line)
            loop.call_soon_threadsafe(self._lines.put_nowait, b"")
