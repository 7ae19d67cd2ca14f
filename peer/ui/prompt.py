"""The line-by-line front end's console on a terminal."""

import os
from collections.abc import Callable, Iterable

from prompt_toolkit import PromptSession
from prompt_toolkit.application import in_terminal
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import DummyHistory
from prompt_toolkit.output import create_output
from prompt_toolkit.shortcuts import CompleteStyle

from peer.ui.console import as_line
from peer.ui.output import Output
from peer.ui.streams import STDERR, STDOUT, is_terminal


class PromptConsole:
    """Keeps the prompt, and whatever is half typed at it, below everything that is written."""

    def __init__(self, output: Output, prompt: Callable[[], str], completions: Iterable[str]) -> None:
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
        async with in_terminal():
            descriptor = STDERR if error else STDOUT
            self._output.write(as_line(text), descriptor)
            if is_terminal(descriptor):  # Or the prompt would be drawn before the text.
                await self._output.drain()

    def refresh(self) -> None:
        self._lines.app.invalidate()

    def clear(self) -> None:
        """Wipe the screen, and what can be scrolled back to."""
        self._lines.app.renderer.clear()
        self._terminal.write_raw("\x1b[3J")
        self._terminal.flush()
