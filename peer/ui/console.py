"""Where the line-by-line front end reads and writes when it can show no prompt."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from peer.ui import stdin
from peer.ui.output import Output
from peer.ui.streams import STDERR, STDIN, STDOUT, is_terminal


class PlainConsole:
    """For pipes, and for terminals that obey no escape codes."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._lines = stdin.read_lines()

    async def read(self) -> str:
        """The next line. Raises EOFError after the last."""
        try:
            return stdin.decode(await anext(self._lines))
        except StopAsyncIteration:
            raise EOFError from None

    async def read_secret(self, label: str) -> str:
        if not is_terminal(STDIN):
            return await self.read()
        with _without_echo():
            self._output.write(label.encode(), STDERR)
            return await self.read()

    async def write(self, text: str, error: bool = False) -> None:
        self._output.write(as_line(text), STDERR if error else STDOUT)

    def refresh(self) -> None:
        """There is no prompt to draw again."""

    def clear(self) -> None:
        self._output.write(b"\n" * 100)


def as_line(text: str) -> bytes:
    return text.encode() + b"\n" * bool(text)


@contextmanager
def _without_echo() -> Iterator[None]:
    assert sys.platform != "win32"  # Every console there has a prompt.
    import termios  # Windows has none.

    usual = termios.tcgetattr(STDIN)
    hidden = [*usual[:3], usual[3] & ~termios.ECHO | termios.ECHONL, *usual[4:]]
    termios.tcsetattr(STDIN, termios.TCSANOW, hidden)
    try:
        yield
    finally:
        termios.tcsetattr(STDIN, termios.TCSANOW, usual)
