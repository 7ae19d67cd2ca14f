"""The sandbox's runtime on a computer: wasmtime, in a child process.

The component is compiled once for each machine, by builder.py, into an image in the cache. worker.py runs it.
"""

import asyncio
import functools
import hashlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path

from games.sandbox import component
from games.sandbox.sandbox import WorkerLimits
from games.script import GameError

START_SECONDS = 60
CLEANUP_SECONDS = 5


class ProcessRuntime:
    """A `SandboxRuntime` that keeps its image in the folder `cache`."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache

    @property
    def image(self) -> Path:
        return self._cache / f"sandbox-{_fingerprint()}.cwasm"

    def is_built(self) -> bool:
        return self.image.is_file()

    async def build(self, on_progress: Callable[[str], None] = lambda _message: None) -> None:
        """Of several processes that ask at once, one does the work."""
        if self.is_built():
            return
        cause = "the builder stopped"
        builder = ChildProcess("builder.py", str(self.image.absolute()))
        try:
            while line := await builder.receive():
                kind, message = _read_report(line)
                if kind == "progress":
                    on_progress(message)
                elif kind == "failed":
                    cause = message
        finally:
            builder.close(grace=CLEANUP_SECONDS)
        if not self.is_built():
            raise GameError(f"The sandbox could not be built in {self._cache}: {cause}.")

    async def start_worker(self, limits: WorkerLimits) -> "ChildProcess":
        """An image that will not load is rebuilt, once."""
        arguments = self.image, limits.seconds, limits.memory_bytes, limits.reply_bytes
        for _attempt in range(2):
            await self.build()
            with ExitStack() as unless_ready:
                worker = ChildProcess("worker.py", *map(str, arguments))
                unless_ready.callback(worker.close)
                try:
                    kind, cause = _read_report(await asyncio.wait_for(worker.receive(), START_SECONDS))
                except TimeoutError:
                    raise GameError(f"The sandbox did not start within {START_SECONDS} seconds.") from None
                if kind == "ready":
                    unless_ready.pop_all()
                    with suppress(OSError):
                        os.utime(self.image)  # The builder keeps the images that were used last.
                    return worker
            with suppress(OSError):
                self.image.unlink()
        cause = cause or "it crashed"
        raise GameError(f"The sandbox in {self._cache} does not start, even when rebuilt: {cause}.")


def _read_report(line: bytes) -> tuple[str, str]:
    kind, _, message = line.decode(errors="replace").strip().partition(" ")
    return kind, message.rstrip(".") if kind == "failed" else message


@functools.cache
def _fingerprint() -> str:
    """This changes with the component, the compiler, and the compiler's settings, which are in worker.py."""
    digest = hashlib.sha256(f"{component.path().name} {version('wasmtime')}".encode())
    digest.update(Path(__file__).with_name("worker.py").read_bytes())
    return digest.hexdigest()[:16]


class ChildProcess:
    """One of our programs, spoken to a line at a time.

    Unlike asyncio's subprocesses, it can be closed at once and completely, with or without a loop.
    """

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
                if line.endswith(b"\n"):  # A child that is killed as it writes leaves part of a line.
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
