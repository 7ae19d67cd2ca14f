"""The Python that a game sees, which does the same thing on every machine.

A system call kills the sandbox and names no line, so what would make one raises an exception instead.
`random` depends on the match's seed and its accepted answers, and on nothing else. The script is rewritten as
it is compiled, so that its sets keep their order and a loop that never ends can be found.
"""

import ast
import builtins
import importlib
import io
import random
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import BuiltinImporter, FrozenImporter
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any, NoReturn
from weakref import WeakKeyDictionary

from games.runner import sets

MODULES = (
    *("abc", "array", "base64", "bisect", "cmath", "collections", "contextlib", "copy", "csv"),
    *("dataclasses", "datetime", "decimal", "difflib", "enum", "fractions", "functools", "graphlib"),
    *("hashlib", "heapq", "io", "itertools", "json", "math", "numbers", "operator", "pprint", "random"),
    *("re", "statistics", "string", "struct", "sys", "textwrap", "time", "types", "typing", "unicodedata"),
)
# Those modules import these only when they first need them.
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

# The rewritten script calls these. They are not identifiers, so no name in a game can hide them.
_MAKE_SET = "<set>"
_MAKE_VIEW = "<view>"
_LOOPING = "<looping>"

_native_seed = random.Random.seed
_generators: WeakKeyDictionary[random.Random, None] = WeakKeyDictionary()


def prepare() -> None:
    """This runs while the sandbox is built. Only what is imported by then exists afterwards."""
    # Without its C half, datetime asks `time` for the time.
    sys.modules["_datetime"] = None  # type: ignore[assignment]
    for name in MODULES + _LATE_MODULES:
        importlib.import_module(name)


def new_module(looping: Callable[[int], None], pause: Callable[[object], None]) -> ModuleType:
    """Close the ways out, and make the module that the game will run in."""
    sys.addaudithook(_refuse_files)
    sys.meta_path[:] = [BuiltinImporter, FrozenImporter]
    no_input = _forbidden("A game cannot call input(): use table.ask(player, prompt).")
    sys.stdin, sys.stderr = SimpleNamespace(read=no_input, readline=no_input), io.StringIO()
    warnings.simplefilter("ignore")
    vars(random)["_urandom"] = _forbidden(_NO_ENTROPY)
    _stop_clocks(pause)

    module = sys.modules["game"] = ModuleType("game")
    vars(module)["__builtins__"] = vars(builtins) | {
        "__import__": _import,
        "input": no_input,
        "exit": sys.exit,
        "quit": sys.exit,
        "set": sets.OrderedSet,
        "frozenset": sets.OrderedFrozenSet,
        _MAKE_SET: sets.OrderedSet,
        _MAKE_VIEW: sets.ordered_view,
        _LOOPING: looping,
    }
    return module


def _stop_clocks(pause: Callable[[object], None]) -> None:
    no_clock, strftime = _forbidden(_NO_CLOCK), time.strftime
    clocks = (*_CLOCKS, *(f"{name}_ns" for name in _CLOCKS), "asctime", "ctime", "gmtime", "localtime")
    vars(time).update(
        dict.fromkeys(clocks, no_clock),
        sleep=pause,
        strftime=lambda pattern, moment=None: strftime(pattern, moment or no_clock()),
    )


def _forbidden(message: str) -> Callable[..., NoReturn]:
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
    # The interpreter's own imports come through here too, and only they pass a list as `fromlist`.
    if package not in (*MODULES, "__future__", "games") and not isinstance(fromlist, list):
        advice = _ADVICE.get(package, f"A game is one file, and may import {', '.join(MODULES)}.")
        raise ModuleNotFoundError(f"The sandbox has no {name}. {advice}", name=name)
    return builtins.__import__(name, globals, locals, fromlist, level)


def seed_random(seed: str) -> None:
    shared: random.Random = vars(random)["_inst"]
    random.Random.seed = _seed_from_the_match  # type: ignore[method-assign, assignment]
    random.seed = shared.seed
    random.seed(seed)


def _seed_from_the_match(generator: random.Random, a: Any = None, version: int = 2) -> None:
    _native_seed(generator, random.getrandbits(128) if a is None else a, version)
    _generators[generator] = None


@contextmanager
def separate_random(seed: str) -> Iterator[None]:
    """Lend `random` to code that a replay may not run, and then put every generator back as it was."""
    states = [(generator, generator.getstate()) for generator in _generators]
    for index, (generator, _) in enumerate(states):
        # Without a seed of its own, a computer player would draw the very numbers that the game is about to.
        _native_seed(generator, f"{seed} {index}")
    try:
        yield
    finally:
        for generator, state in states:
            generator.setstate(state)


def compile_game(source: str, filename: str) -> CodeType:
    tree = _Rewriter().visit(ast.parse(source, filename))
    return compile(tree, filename, "exec", dont_inherit=True)


class _Rewriter(ast.NodeTransformer):
    def visit_Set(self, node: ast.Set) -> ast.expr:
        self.generic_visit(node)
        return _call(_MAKE_SET, ast.Tuple(node.elts, ast.Load()), node)

    def visit_SetComp(self, node: ast.SetComp) -> ast.expr:
        self.generic_visit(node)
        return _call(_MAKE_SET, ast.ListComp(node.elt, node.generators), node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr in ("keys", "items"):
            return _call(_MAKE_VIEW, node, node)
        return node

    def visit_While(self, node: ast.While) -> ast.stmt:
        self.generic_visit(node)
        return _watched(node)

    def visit_For(self, node: ast.For) -> ast.stmt:
        self.generic_visit(node)
        # Watching every `for` would slow down the computer players.
        match node.iter:
            case ast.Call(ast.Name("cycle" | "count") | ast.Attribute(attr="cycle" | "count")):
                return _watched(node)
        return node


def _watched(loop: ast.While | ast.For) -> ast.stmt:
    loop.body.insert(0, ast.copy_location(ast.Expr(_call(_LOOPING, ast.Constant(loop.lineno), loop)), loop))
    return loop


def _call(name: str, argument: ast.expr, place: ast.AST) -> ast.expr:
    call = ast.Call(ast.Name(name, ast.Load()), [argument], [])
    for node in (call, call.func, argument):
        ast.copy_location(node, place)
    return call
