"""Where the line-by-line front end reads and writes: plain streams, or a terminal with a prompt."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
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
        self._output.write(_encoded(text), STDERR if error else STDOUT)

    def refresh(self) -> None:
        """There is no prompt to draw again."""

    def clear(self) -> None:
        self._output.write(b"\n" * 100)


class PromptConsole:
    """Keeps the prompt, and whatever is half typed at it, below everything that is written."""

    def __init__(self, output: Output, prompt: Callable[[], str], completions: Iterable[str]) -> None:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import WordCompleter
        from prompt_toolkit.history import DummyHistory
        from prompt_toolkit.output import create_output
        from prompt_toolkit.shortcuts import CompleteStyle

        # Only pop-up menus need the cursor's position, and asking for it stalls on some terminals.
        os.environ["PROMPT_TOOLKIT_NO_CPR"] = "1"
        self._output, self._terminal = output, create_output(always_prefer_tty=True)
        self._lines = PromptSession[str](
            prompt,
            completer=WordCompleter(sorted(completions), sentence=True),
            complete_style=CompleteStyle.READLINE_LIKE,
            interrupt_exception=EOFError,
            output=self._terminal,
        )
        self._secrets = PromptSession[str](
            is_password=True, history=DummyHistory(), interrupt_exception=EOFError, output=self._terminal
        )

    async def read(self) -> str:
        """The next line. Raises EOFError on Ctrl-C and Ctrl-D."""
        return await self._lines.prompt_async(handle_sigint=False, set_exception_handler=False)

    async def read_secret(self, label: str) -> str:
        return await self._secrets.prompt_async(label, handle_sigint=False, set_exception_handler=False)

    async def write(self, text: str, error: bool = False) -> None:
        from prompt_toolkit.application import in_terminal

        async with in_terminal():
            descriptor = STDERR if error else STDOUT
            self._output.write(_encoded(text), descriptor)
            if is_terminal(descriptor):  # Or the prompt would be drawn before the text.
                await self._output.drain()

    def refresh(self) -> None:
        self._lines.app.invalidate()

    def clear(self) -> None:
        """Wipe the screen, and what can be scrolled back to."""
        self._lines.app.renderer.clear()
        self._terminal.write_raw("\x1b[3J")
        self._terminal.flush()


def _encoded(text: str) -> bytes:
    return text.encode() + b"\n" * bool(text)


@contextmanager
def _without_echo() -> Iterator[None]:
    assert sys.platform != "win32"  # Every console there has a prompt.
    import termios

    usual = termios.tcgetattr(STDIN)
    hidden = [*usual[:3], usual[3] & ~termios.ECHO | termios.ECHONL, *usual[4:]]
    termios.tcsetattr(STDIN, termios.TCSANOW, hidden)
    try:
        yield
    finally:
        termios.tcsetattr(STDIN, termios.TCSANOW, usual)
