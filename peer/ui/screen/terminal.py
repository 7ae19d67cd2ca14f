"""Keeps a slow, stuck or closed terminal from stopping the event loop, which also runs the room.

Textual's drivers wait for space in a short queue of output, and wait for ever if the terminal is gone.
"""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from typing import Any

from textual.app import App

from peer.ui import streams

if sys.platform == "win32":
    from textual.drivers.windows_driver import WindowsDriver as PlatformDriver
else:
    from textual.drivers.linux_driver import LinuxDriver as PlatformDriver

TERMINAL = streams.STDOUT if sys.platform == "win32" else streams.STDERR
"""This is where the platform's own driver draws."""

MAX_BACKLOG_BYTES = 1 << 20
"""This holds several whole screens. Frames beyond it are dropped, and the screen is drawn anew later."""
CLOSE_SECONDS = 1.0
HANGUP_CHECK_SECONDS = 1.0


class TerminalWriter:
    """Writes from a thread of its own, which is where `on_caught_up` and `on_closed` are called."""

    def __init__(self, fd: int, on_caught_up: Callable[[], None], on_closed: Callable[[], None]) -> None:
        self._fd, self._on_caught_up, self._on_closed = fd, on_caught_up, on_closed
        self._backlog = bytearray()
        self._changed = threading.Condition()
        self._dropping = self._closing = False
        self._thread = threading.Thread(target=self._run, name="terminal", daemon=True)
        self._thread.start()

    def write(self, text: str, *, droppable: bool) -> None:
        with self._changed:
            if droppable and (self._dropping or len(self._backlog) > MAX_BACKLOG_BYTES):
                self._dropping = True
            else:
                self._backlog += text.encode(errors="replace")
                self._changed.notify()

    def close(self) -> None:
        """Give the terminal a moment to take what is left."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(CLOSE_SECONDS)

    def _run(self) -> None:
        # It is unbuffered, because Python aborts at exit if a stuck thread holds a buffer's lock.
        with suppress(OSError), open(self._fd, "wb", buffering=0, closefd=False) as terminal:
            was_terminal = os.isatty(self._fd)
            while (data := self._next()) is not None and os.isatty(self._fd) == was_terminal:
                while data:
                    data = data[terminal.write(data) or 0 :]
        if not self._closing:
            self._on_closed()

    def _next(self) -> bytes | None:
        """Return what is to be written, or None at the end.

        It is empty when it is time to look for a hangup.
        """
        with self._changed:
            if self._dropping and not self._backlog:
                self._dropping = False
                self._on_caught_up()
            self._changed.wait_for(lambda: self._backlog or self._closing, HANGUP_CHECK_SECONDS)
            data, self._backlog = bytes(self._backlog), bytearray()
            return None if self._closing and not data else data


class NonBlockingDriver(PlatformDriver):
    def __init__(
        self, app: App[Any], *, debug: bool = False, mouse: bool = True, size: tuple[int, int] | None = None
    ) -> None:
        super().__init__(app, debug=debug, mouse=mouse, size=size)
        self._redraw = self._on_loop(lambda: app.refresh(layout=True))
        self._exit = self._on_loop(app.exit)
        self._writer: TerminalWriter | None = None
        self._drawing = False

    def start_application_mode(self) -> None:
        self._writer = self._writer or TerminalWriter(TERMINAL, self._redraw, self._exit)
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self._drawing = True

    def stop_application_mode(self) -> None:
        self._drawing = False  # The codes that restore the terminal are never dropped.
        super().stop_application_mode()

    def write(self, data: str) -> None:
        if self._writer:
            self._writer.write(data, droppable=self._drawing)

    def close(self) -> None:
        if writer := self._writer:
            self._writer = None
            writer.close()
        super().close()

    def _on_loop(self, callback: Callable[[], object]) -> Callable[[], None]:
        """Wrap a callback for the writer's thread, which may outlive the app and its loop."""
        loop, context = asyncio.get_running_loop(), copy_context()

        def call() -> None:
            if self._writer:
                loop.call_soon_threadsafe(callback, context=context)

        return call
