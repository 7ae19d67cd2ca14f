"""Where the line-by-line front end reads and writes: a prompt on a terminal, or else the bare streams."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from prompt_toolkit import PromptSession
from prompt_toolkit.application import in_terminal
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import DummyHistory
from prompt_toolkit.output import create_output
from prompt_toolkit.shortcuts import CompleteStyle
from rich.console import COLOR_SYSTEMS, Console
from rich.style import Style

from peer.ui import streams
from peer.ui.streams import STDERR, STDIN, STDOUT, OutputQueue, can_draw, is_terminal
from peer.ui.text import TextRun
from peer.ui.transcript import Paint

if sys.platform != "win32":
    import termios


class PlainConsole:
    """Reads and writes with no prompt, for pipes and for terminals that obey no escape codes."""

    typed = ""
    """Nothing of a line can be seen until it is entered."""

    def __init__(self, output: OutputQueue) -> None:
        self._output = output
        self._lines = streams.read_lines()

    async def read(self) -> str:
        """Return the next line, or raise `EOFError` after the last."""
        try:
            return streams.decode_line(await anext(self._lines))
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
    return f"{text}\n".encode() if text else b""


@contextmanager
def _without_echo() -> Iterator[None]:
    assert sys.platform != "win32"  # Every console there has a prompt.
    usual = termios.tcgetattr(STDIN)
    hidden = [*usual[:3], usual[3] & ~termios.ECHO | termios.ECHONL, *usual[4:]]
    termios.tcsetattr(STDIN, termios.TCSANOW, hidden)
    try:
        yield
    finally:
        termios.tcsetattr(STDIN, termios.TCSANOW, usual)


class PromptConsole:
    """Keeps the prompt, and whatever is half typed at it, below everything that is written."""

    def __init__(
        self,
        output: OutputQueue,
        prompt: Callable[[], str],
        completions: Iterable[str],
        on_edit: Callable[[], None],
    ) -> None:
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
        self._lines.default_buffer.on_text_changed += lambda _: on_edit()

    @property
    def typed(self) -> str:
        """This is the line that is being typed."""
        return self._lines.default_buffer.text if self._lines.app.is_running else ""

    def enter(self) -> None:
        """End the line that is being typed, as Enter would."""
        if not self._lines.app.is_done:
            self._lines.default_buffer.validate_and_handle()

    async def read(self) -> str:
        """Return the next line, or raise `EOFError` on Ctrl-C and Ctrl-D."""
        return await self._lines.prompt_async(handle_sigint=False, set_exception_handler=False)

    async def read_secret(self, label: str) -> str:
        return await self._secrets.prompt_async(label, handle_sigint=False, set_exception_handler=False)

    async def write(self, text: str, error: bool = False) -> None:
        async with in_terminal():
            descriptor = STDERR if error else STDOUT
            self._output.write(as_line(text), descriptor)
            if is_terminal(descriptor):  # Without this wait, the prompt would be drawn before the text.
                await self._output.drain()

    def refresh(self) -> None:
        self._lines.app.invalidate()

    def clear(self) -> None:
        """Wipe the screen, and what can be scrolled back to."""
        self._lines.app.renderer.clear()
        self._terminal.write_raw("\x1b[3J")
        self._terminal.flush()


def terminal_paint() -> Paint | None:
    """Return None for a pipe, for a terminal without colours, and for a person who has set NO_COLOR."""
    if not can_draw(STDOUT):
        return None
    console = Console()
    if console.no_color or console.legacy_windows or not console.color_system:
        return None
    colors = COLOR_SYSTEMS[console.color_system]

    def painted(run: TextRun) -> str:
        style = Style(color=_named(run.color), bgcolor=_named(run.background), bold=run.bold or None)
        # Each line is painted by itself, so that a background never runs into the next line's margin.
        return "\n".join(style.render(line, color_system=colors) for line in run.text.split("\n"))

    return lambda runs: "".join(map(painted, runs))


def _named(color: str | None) -> str | None:
    return "bright_black" if color == "gray" else color
