"""The image, which is the sandbox compiled for this machine: having it built, and starting a worker on it."""

import asyncio
import functools
import hashlib
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path

from games.sandbox import component
from games.sandbox.child import Child
from games.script import GameError

START_SECONDS = 60
CLEANUP_SECONDS = 5


def image_path(cache: Path) -> Path:
    return cache / f"sandbox-{_fingerprint()}.cwasm"


def is_built(cache: Path) -> bool:
    return image_path(cache).is_file()


async def build(cache: Path, on_progress: Callable[[str], None] = lambda _message: None) -> None:
    """Build the sandbox unless it is there. Of several processes that ask at once, one does the work."""
    if is_built(cache):
        return
    cause = "the builder stopped"
    builder = Child("builder.py", str(image_path(cache).absolute()))
    try:
        while line := await builder.receive():
            kind, message = _read(line)
            if kind == "progress":
                on_progress(message)
            elif kind == "failed":
                cause = message
    finally:
        builder.close(grace=CLEANUP_SECONDS)
    if not is_built(cache):
        raise GameError(f"The sandbox could not be built in {cache}: {cause}.")


async def start_worker(cache: Path, seconds: float, memory: int, reply_bytes: int) -> Child:
    """A worker that is ready for a match. An image that will not load is rebuilt, once."""
    image = image_path(cache)
    for _attempt in range(2):
        await build(cache)
        with ExitStack() as unless_ready:
            worker = Child("worker.py", *map(str, (image, seconds, memory, reply_bytes)))
            unless_ready.callback(worker.close)
            try:
                kind, cause = _read(await asyncio.wait_for(worker.receive(), START_SECONDS))
            except TimeoutError:
                raise GameError(f"The sandbox did not start within {START_SECONDS} seconds.") from None
            if kind == "ready":
                unless_ready.pop_all()
                with suppress(OSError):
                    os.utime(image)  # The builder keeps the images that were used last.
                return worker
        with suppress(OSError):
            image.unlink()
    raise GameError(f"The sandbox in {cache} does not start, even when rebuilt: {cause or 'it crashed'}.")


def _read(line: bytes) -> tuple[str, str]:
    kind, _, message = line.decode(errors="replace").strip().partition(" ")
    return kind, message.rstrip(".") if kind == "failed" else message


@functools.cache
def _fingerprint() -> str:
    """Changes with the component, the compiler, and the compiler's settings, which are in worker.py."""
    compiler = find_spec("wasmtime")
    assert compiler and compiler.origin
    # Every peer comes here as it starts, and importlib.metadata takes 30 ms to read the version in this name.
    installed = sorted(path.name for path in Path(compiler.origin).parents[1].glob("wasmtime-*.dist-info"))
    digest = hashlib.sha256(f"{component.path().name} {installed}".encode())
    digest.update(Path(__file__).with_name("worker.py").read_bytes())
    return digest.hexdigest()[:16]
