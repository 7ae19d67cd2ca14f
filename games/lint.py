"""Finds beginners' slips by reading a script. Those that show only as it runs are in `runner/slips.py`."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from games.options import declared
from games.script import Script
from games.syntax import assignments, literal, parse

_SPEAKING = ("say", "show", "ask", "ask_all", "ask_any", "print")
_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*+)[^{}]*\}")


def lint(script: Script) -> list[str]:
    module = parse(script)
    found = [*_in_settings(script, module), *_in_play(module), *_in_calls(module), *_in_answers(module)]
    return [f"{script.file}, line {line}: {advice}" for line, advice in sorted(found)]


def _in_settings(script: Script, module: ast.Module) -> Iterator[tuple[int, str]]:
    constants = assignments(module)
    used = {
        node.id for node in ast.walk(module) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    }
    for name, value in constants.items():
        is_setting = name.upper() in ("PLAYERS", "TITLE", "OPTIONS") and name.upper() not in constants
        if is_setting and name not in used and literal(value):
            yield value.lineno, f"Nothing reads {name}. To have it count, write {name.upper()}."
    for node in ast.walk(module):
        match node:
            case ast.Attribute(ast.Name("table"), "options", ast.Load()) if not declared(script):
                example = 'as in OPTIONS = {"rounds": 3}'
                yield (
                    node.lineno,
                    f"table.options is empty without plain numbers, booleans or text, {example}.",
                )
                return


def _in_play(module: ast.Module) -> Iterator[tuple[int, str]]:
    for node in module.body:
        match node:
            case ast.FunctionDef("play", ast.arguments(posonlyargs=[], args=[], vararg=None)):
                yield node.lineno, "play is handed the table: write def play(table)."
            case ast.Expr(ast.Call(ast.Name("play"))):
                yield node.lineno, "The room calls play when a match starts. Remove this call."


def _in_calls(module: ast.Module) -> Iterator[tuple[int, str]]:
    names = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
    for node in ast.walk(module):
        match node:
            case ast.Call(ast.Attribute(ast.Name("table"), "ask"), [ast.Constant() | ast.JoinedStr(), *_]):
                yield node.lineno, "Say who is asked first, as in table.ask(table.players[0], prompt)."
            case ast.Call(ast.Attribute(attr="ask_all" | "ask_any"), [ast.Attribute(attr="players"), *_]):
                yield node.lineno, "The prompt comes first. To ask only some players, add players=[...]."
            case ast.Call(ast.Attribute(attr=call) | ast.Name(call), arguments) if call in _SPEAKING:
                texts = (each for each in map(literal, arguments) if isinstance(each, str))
                for field in (found for text in texts for found in _PLACEHOLDER.finditer(text)):
                    if field[1] in names:
                        yield node.lineno, f"{field[0]} is shown as it stands. Put an f before the quotes."


def _in_answers(module: ast.Module) -> Iterator[tuple[int, str]]:
    """A computer player types nothing, so no match of the check would show this."""
    nodes = list(ast.walk(module))
    bindings = Counter(
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    )
    bindings.update(node.arg for node in nodes if isinstance(node, ast.arg))
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(attr="ask"), [_, _], keywords)):
                bindings[name] -= {keyword.arg for keyword in keywords} <= {"bot", "seconds", "secret"}
    texts = {name for name, others in bindings.items() if not others}
    for node in nodes:
        match node:
            case (
                ast.Compare(ast.Name(name), _, [ast.Constant(int() | float())])
                | ast.Compare(ast.Constant(int() | float()), _, [ast.Name(name), *_])
                | ast.BinOp(ast.Name(name), ast.Add() | ast.Sub() | ast.Div(), ast.Constant(int() | float()))
                | ast.AugAssign(op=ast.Sub(), value=ast.Name(name))
            ) if name in texts:
                yield (
                    node.lineno,
                    f"{name} is text. For a number, ask with check=int, or offer a range(1, 11).",
                )
