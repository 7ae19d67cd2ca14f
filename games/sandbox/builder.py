"""The child process that compiles the component into this machine's image: `builder.py IMAGE`.

It reports a line at a time. When its input closes it stops at once, and leaves nothing behind.
"""

import os
import signal
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock
from wasmtime.component import Component

from games.sandbox import component
from games.sandbox.worker import checksum, new_engine

IMAGES_KEPT = 4


def build(image: Path, cleanup: ExitStack) -> None:
    print("progress Building the sandbox for games. This happens once.", flush=True)
    image.parent.mkdir(parents=True, exist_ok=True)
    cleanup.enter_context(FileLock(image.parent / "build.lock", thread_local=False))
    if image.exists():
        return
    if not component.path().exists():
        print("progress The sandbox's source has changed, so this takes longer.", flush=True)
        component.make(cleanup)
    print("progress Compiling the sandbox for this machine.", flush=True)
    compiled = Component.from_file(new_engine(), component.path()).serialize()

    # The name is fixed, so that each build overwrites what a power cut may have left of an earlier one.
    partial = image.with_name("sandbox.partial")
    cleanup.callback(partial.unlink, missing_ok=True)
    with cleanup.enter_context(partial.open("wb")) as file:
        file.write(compiled)
        file.write(checksum([compiled]))
    partial.replace(image)
    _remove_unused_images(image.parent)


def _remove_unused_images(cache: Path) -> None:
    with suppress(OSError):  # Another process may be using them.
        for image in sorted(cache.glob("sandbox-*.cwasm"), key=os.path.getmtime)[:-IMAGES_KEPT]:
            image.unlink()


def main(image: Path) -> None:
    """The work has its own thread, because neither compiling nor waiting for the lock can be broken off."""
    cleanup, is_over = ExitStack(), threading.Event()

    def work() -> None:
        try:
            build(image, cleanup)
        except Exception as error:
            cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
            print("failed", *cause.split(), flush=True)
        finally:
            is_over.set()

    def watch_parent() -> None:
        os.read(0, 1)
        is_over.set()

    for job in (work, watch_parent):
        threading.Thread(target=job, daemon=True).start()
    is_over.wait()
    try:
        cleanup.close()
    finally:
        os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    main(Path(sys.argv[1]))
