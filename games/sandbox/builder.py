"""The child process that builds the sandbox: `builder.py IMAGE`. It reports a line at a time."""

import os
import shutil
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

import componentize_py  # type: ignore[import-untyped]
import wasmtime
from filelock import FileLock
from wasmtime.component import Component

GAMES = Path(__file__).parents[1]
IMAGES_KEPT = 3


def build(image: Path) -> None:
    print("progress Building the sandbox for games. This happens once.", flush=True)
    image.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(image.parent / "build.lock"):
        if image.exists():
            return
        # One fixed name, so that each build clears up after any that was killed.
        scratch = image.parent / "build"
        shutil.rmtree(scratch, ignore_errors=True)
        component = _componentize(scratch)
        print("progress Compiling the sandbox for this machine.", flush=True)
        _compile(component, scratch / image.name).replace(image)
        shutil.rmtree(scratch, ignore_errors=True)
        _remove_old_images(image.parent)


def _componentize(scratch: Path) -> Path:
    source, component = scratch / "source", scratch / "runner.wasm"
    shutil.copytree(GAMES / "runner", source / "games/runner", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copyfile(GAMES / "__init__.py", source / "games/__init__.py")
    os.environ["TMPDIR"] = os.environ["TMP"] = str(scratch)
    sys.argv = [
        *("componentize-py", "--quiet", "--wit-path", str(GAMES / "runner/runner.wit"), "componentize"),
        *("--stub-wasi", "--python-path", str(source), "--output", str(component), "games.runner.main"),
    ]
    componentize_py.script()
    return component


def _compile(component: Path, image: Path) -> Path:
    with image.open("wb") as file:
        file.write(Component.from_file(wasmtime.Engine(), str(component)).serialize())
        file.flush()
        os.fsync(file.fileno())
    return image


def _remove_old_images(cache: Path) -> None:
    for image in sorted(cache.glob("sandbox-*.cwasm"), key=os.path.getmtime)[:-IMAGES_KEPT]:
        with suppress(OSError):  # Windows keeps a file that is in use.
            image.unlink()


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        build(Path(sys.argv[1]))
    except Exception as error:
        print("failed", *str(error).split())
