"""The Python that a game sees.

A system call kills the sandbox and names no line, so what would make one raises an exception instead.
"""

import builtins
import importlib
import io
import random
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from importlib.machinery import BuiltinImporter, FrozenImporter
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

from games.runner import rewrite, sets

MODULES = (
    *("abc", "array", "base64", "bisect", "cmath", "collections", "contextlib", "copy", "csv"),
    *("dataclasses", "datetime", "decimal", "difflib", "enum", "fractions", "functools", "graphlib"),
    *("hashlib", "heapq", "io", "itertools", "json", "math", "numbers", "operator", "pprint", "random"),
    *("re", "statistics", "string", "struct", "sys", "textwrap", "time", "types", "typing", "unicodedata"),
)
# What those import only when first used.
_LATE_MODULES = (
    *("__future__", "_strptime", "annotationlib", "collections.abc", "encodings.ascii", "encodings.latin_1"),
    *("encodings.unicode_escape", "encodings.utf_16", "inspect", "string.templatelib", "weakref"),
)

_NO_FILES = "A game has no files: keep its data in the script."
_NO_NETWORK = "A game has no network: reach the players with table.say, table.show and table.ask."
_NO_CLOCK = "A game has no clock, so that a match can be replayed: count turns instead."
_NO_ENTROPY = "Use the functions of random, which is seeded afresh for each match."
_NO_SCREEN = "A game has no window or terminal: draw with table.show."
_ADVICE = {
    **dict.fromkeys(("os", "pathlib", "pickle", "shutil", "sqlite3"), _NO_FILES),
    **dict.fromkeys(("asyncio", "http", "requests", "socket", "threading", "urllib"), _NO_NETWORK),
    **dict.fromkeys(("colorama", "curses", "pygame", "rich", "tkinter", "turtle"), _NO_SCREEN),
    **dict.fromkeys(("secrets", "uuid"), _NO_ENTROPY),
    "getpass": "Use table.ask: only the player who is asked sees the answer.",
}
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")


def prepare() -> None:
    """Run while the sandbox is built: only what is imported by then exists afterwards."""
    # Without its C half, datetime asks `time` for the time.
    sys.modules["_datetime"] = None  # type: ignore[assignment]
    for name in MODULES + _LATE_MODULES:
        importlib.import_module(name)


def new_module(looping: Callable[[int], None], pause: Callable[[object], None]) -> ModuleType:
    """Close the ways out, and make the module that the game will run in."""
    sys.addaudithook(_refuse_files)
    sys.meta_path[:] = [BuiltinImporter, FrozenImporter]
    no_input = _refusal("A game cannot call input(): use table.ask(player, prompt).")
    sys.stdin, sys.stderr = SimpleNamespace(read=no_input, readline=no_input), io.StringIO()
    warnings.simplefilter("ignore")
    vars(random)["_urandom"] = _refusal(_NO_ENTROPY)
    _stop_clocks(pause)

    module = sys.modules["game"] = ModuleType("game")
    vars(module)["__builtins__"] = vars(builtins) | {
        "__import__": _import,
        "input": no_input,
        "exit": sys.exit,
        "quit": sys.exit,
        "set": sets.OrderedSet,
        "frozenset": sets.OrderedFrozenSet,
        rewrite.MAKE_SET: sets.OrderedSet,
        rewrite.MAKE_VIEW: sets.ordered_view,
        rewrite.LOOPING: looping,
    }
    return module


def _stop_clocks(pause: Callable[[object], None]) -> None:
    no_clock, strftime = _refusal(_NO_CLOCK), time.strftime
    clocks = (*_CLOCKS, *(f"{name}_ns" for name in _CLOCKS), "asctime", "ctime", "gmtime", "localtime")
    vars(time).update(
        dict.fromkeys(clocks, no_clock),
        sleep=pause,
        strftime=lambda pattern, moment=None: strftime(pattern, moment or no_clock()),
    )


def _refusal(message: str) -> Callable[..., NoReturn]:
    def refuse(*_args: object, **_keywords: object) -> NoReturn:
        raise RuntimeError(message)

    return refuse


def _refuse_files(event: str, _args: tuple[object, ...]) -> None:
    if event == "open":
        raise PermissionError(_NO_FILES)


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] | None = (), level: int = 0
) -> ModuleType:
    package = name.partition(".")[0]
    # The interpreter's own imports come through here too. Only they pass a list.
    if package not in (*MODULES, "__future__", "games") and not isinstance(fromlist, list):
        advice = _ADVICE.get(package, f"A game is one file, and may import {', '.join(MODULES)}.")
        raise ModuleNotFoundError(f"The sandbox has no {name}. {advice}", name=name)
    return builtins.__import__(name, globals, locals, fromlist, level)
