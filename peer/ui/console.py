"""Where the line-by-line front end reads and writes: a pipe, or a terminal with a prompt."""

import os
import sys
from collections.abc import Callable, Iterable

from peer.errors import Failure
from peer.ui import stdin


class Pipe:
    def __init__(self) -> None:
        self._lines = stdin.read_lines()

    async def read(self) -> str:
        """The next line. Raises EOFError after the last."""
        try:
            line = await anext(self._lines)
        except StopAsyncIteration:
            raise EOFError from None
        if line is None:
            raise Failure("bad_command", stdin.TOO_LONG)
        return line.decode(errors="replace")

    async def read_secret(self, label: str) -> str:
        return await self.read()

    async def write(self, text: str, error: bool = False) -> None:
        _print(text, error)


class Terminal:
    """Keeps the prompt, and whatever is half typed at it, below everything that is written."""

    def __init__(self, prompt: Callable[[], str], completions: Iterable[str]) -> None:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import WordCompleter
        from prompt_toolkit.history import DummyHistory
        from prompt_toolkit.output import create_output
        from prompt_toolkit.shortcuts import CompleteStyle

        # Only pop-up menus need the cursor's position, and asking for it stalls on some terminals.
        os.environ["PROMPT_TOOLKIT_NO_CPR"] = "1"
        output = create_output(always_prefer_tty=True)
        self._lines = PromptSession[str](
            prompt,
            completer=WordCompleter(sorted(completions), sentence=True),
            complete_style=CompleteStyle.READLINE_LIKE,
            interrupt_exception=EOFError,
            output=output,
        )
        self._secrets = PromptSession[str](
            is_password=True, history=DummyHistory(), interrupt_exception=EOFError, output=output
        )

    async def read(self) -> str:
        """The next line. Raises EOFError on Ctrl-C and Ctrl-D."""
        return await self._lines.prompt_async(handle_sigint=False, set_exception_handler=False)

    async def read_secret(self, label: str) -> str:
        return await self._secrets.prompt_async(label, handle_sigint=False, set_exception_handler=False)

    async def write(self, text: str, error: bool = False) -> None:
        from prompt_toolkit.application import in_terminal

        async with in_terminal():
            _print(text, error)


def _print(text: str, error: bool) -> None:
    stream = (sys.stderr if error else sys.stdout).buffer
    stream.write(text.encode() + b"\n" * bool(text))
    stream.flush()
