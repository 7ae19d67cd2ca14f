"""One of our programs in a child process, spoken to a line at a time."""

import asyncio
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from games.script import GameError


class Child:
    """Unlike asyncio's subprocesses, it can be closed at once and completely, with or without a loop."""

    def __init__(self, program: str, *arguments: str) -> None:
        python, environment = _interpreter()
        # Without -P, a file of the user's could be imported in place of a module of ours.
        command = [python, "-P", "-X", "utf8", str(Path(__file__).with_name(program)), *arguments]
        try:
            self._process = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except OSError as error:
            raise GameError(f"The sandbox could not be started: {error.strerror}.") from error
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        threading.Thread(target=self._read, args=[asyncio.get_running_loop()], daemon=True).start()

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
        with suppress(OSError):
            self._input.close()

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        with self._output, suppress(RuntimeError):  # The loop may have closed first.
            for line in self._output:
                loop.call_soon_threadsafe(self._lines.put_nowait, line)
            loop.call_soon_threadsafe(self._lines.put_nowait, b"")


def _interpreter() -> tuple[str, dict[str, str] | None]:
    """The program and the environment that give this Python in a single process.

    On Windows a virtual environment's python.exe is a launcher. Killed as it starts the real one, it leaves
    that suspended for ever, with our pipes open. multiprocessing goes round it in the same way.
    """
    if sys.platform == "win32":
        return vars(sys)["_base_executable"], os.environ | {"__PYVENV_LAUNCHER__": sys.executable}
    return sys.executable, None
