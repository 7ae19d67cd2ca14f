"""Which version of the log a script needs, told by reading it.

Version 1 is the table of Peerlobby 1.0, whose peers can therefore take such a match over. Version 2 adds
clocks, races, styles, scores, named boards, chat groups and options. Where there is doubt, the answer is 2.
"""

import ast
import functools
from collections import defaultdict

from games.runner.additions import ADDED_IN_VERSION_2
from games.script import GameError, Script
from games.syntax import parse

LATEST = 2

# For each call of version 1: its keywords, and the place and name of an argument whose meaning has widened.
_ASK = {"player", "prompt", "choices", "cells", "check", "bot", "players"}
_CALLS = {
    "ask": (_ASK, 1, "prompt"),
    "ask_all": (_ASK, 0, "prompt"),
    "show": ({"view", "to", "caption"}, 0, "view"),
}
_REFLECTION = {"getattr", "hasattr", "vars", "dir", "eval", "exec", "attrgetter", "methodcaller"}
_MAKE_TEXT_OR_LIST = {"str", "repr", "list", "sorted", "zip", "join", "format", "strip", "upper", "dedent"}


@functools.lru_cache(maxsize=8)
def log_version(script: Script) -> int:
    try:
        return LATEST if _Source(parse(script)).needs_version_2() else 1
    except (GameError, RecursionError):
        return LATEST


class _Source:
    def __init__(self, module: ast.Module) -> None:
        self._nodes = list(ast.walk(module))
        self._called = {node.func for node in self._nodes if isinstance(node, ast.Call)}
        # Scopes are ignored: a name may stand for anything that is bound to it anywhere.
        self._bound: dict[str, list[ast.AST]] = defaultdict(list)
        self._plain_names: dict[tuple[str, bool], bool] = {}
        for node in self._nodes:
            match node:
                case ast.FunctionDef(name=name):
                    self._bound[name].append(node)
                case ast.AnnAssign(target=ast.Name(name), value=ast.expr() as value):
                    self._bound[name].append(value)
                case ast.Assign(targets, value):
                    for name in (target.id for target in targets if isinstance(target, ast.Name)):
                        self._bound[name].append(value)

    def needs_version_2(self) -> bool:
        return any(map(self._is_new, self._nodes))

    def _is_new(self, node: ast.AST) -> bool:
        match node:
            case ast.Constant(str() | bytes() as text):
                return r"\x1b" in repr(text)
            case ast.Call(ast.Name("chr"), [ast.Constant(27)]):
                return True
            case ast.keyword("check", ast.Attribute(ast.Name("str"), method)):
                return method.startswith("is")
            case ast.Call(ast.Attribute(attr=name)) if name in _CALLS:
                return self._is_new_call(node, name)
            case ast.Name(name):
                return name in _REFLECTION
            case ast.Attribute(ast.Name("self"), name) if name in ADDED_IN_VERSION_2:
                return False
            case ast.Attribute(attr=name):
                # A call that is made under another name cannot be read.
                is_aliased = name in _CALLS and node not in self._called
                return is_aliased or name in ADDED_IN_VERSION_2 or name in _REFLECTION
        return False

    def _is_new_call(self, call: ast.Call, name: str) -> bool:
        known, place, widened = _CALLS[name]
        arguments = {keyword.arg: keyword.value for keyword in call.keywords}
        if not known.issuperset(arguments) or any(isinstance(each, ast.Starred) for each in call.args):
            return True
        arguments |= dict(zip((widened, "choices"), call.args[place:], strict=False))
        return {"choices", "cells"} <= arguments.keys() or not self._is_plain(arguments.get(widened, call))

    def _is_plain(self, node: ast.AST) -> bool:
        """Whether it is text or a list, and so neither a function as a prompt nor a dict as a board."""
        match node:
            case ast.Constant() | ast.JoinedStr() | ast.List() | ast.Tuple() | ast.ListComp():
                return True
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in _MAKE_TEXT_OR_LIST:
                return True
            case ast.BinOp(left, _, right):
                return self._is_plain(left) or self._is_plain(right)
            case ast.IfExp(_, either, other):
                return self._is_plain(either) and self._is_plain(other)
            case ast.Name(name):
                return self._is_plain_name(name, called=False)
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
                return self._is_plain_name(name, called=True)
        return False

    def _is_plain_name(self, name: str, *, called: bool) -> bool:
        key = name, called
        if key not in self._plain_names:
            self._plain_names[key] = False  # This ends a chain of names that leads back to itself.
            sources = self._bound[name]
            if called:
                inside = (inner for function in sources for inner in ast.walk(function))
                sources = [inner.value for inner in inside if isinstance(inner, ast.Return) and inner.value]
            self._plain_names[key] = bool(sources) and all(map(self._is_plain, sources))
        return self._plain_names[key]
