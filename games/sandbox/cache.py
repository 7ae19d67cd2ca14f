"""Where the built sandbox is kept, and having it built."""

import functools
import hashlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from games.sandbox.child import Child
from games.script import GameError

_GAMES = Path(__file__).parents[1]


def image_path(cache: Path) -> Path:
    return cache / f"sandbox-{_fingerprint()}.cwasm"


def is_built(cache: Path) -> bool:
    return image_path(cache).is_file()


async def build(cache: Path, on_progress: Callable[[str], None] = lambda _message: None) -> None:
    """Build the sandbox unless it is there. Of several processes that ask at once, one does the work."""
    if is_built(cache):
        return
    cause = "the builder stopped"
    with closing(Child("builder.py", str(image_path(cache).absolute()))) as builder:
        while line := await builder.receive():
            kind, _, message = line.decode(errors="replace").strip().partition(" ")
            if kind == "progress":
                on_progress(message)
            elif kind == "failed":
                cause = message
    if not is_built(cache):
        raise GameError(f"The sandbox could not be built in {cache}: {cause}")


@functools.cache
def _fingerprint() -> str:
    """Changes with anything that goes into the sandbox."""
    from importlib.metadata import version

    digest = hashlib.sha256(f"{version('componentize-py')} {version('wasmtime')}".encode())
    for path in [_GAMES / "__init__.py", *sorted((_GAMES / "runner").glob("*.*"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
