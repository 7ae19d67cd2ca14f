"""Finds beginners' mistakes by reading a script. The runner hints at those that show only as it runs."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from games.options import declared, ranges
from games.script import Script, assignments, literal, parse

_SETTINGS = ("PLAYERS", "TITLE", "OPTIONS", "OPTION_RANGES", "QUESTIONS_OPTION", "PROMPTS_OPTION", "DROP_IN")
_SPEAKING = ("say", "show", "ask", "ask_all", "ask_any", "print", "Heading", "Text")
_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*+)[^{}]*\}")


def lint(script: Script) -> list[str]:
    module = parse(script)
    found = [
        *_in_settings(script, module),
        *_in_ranges(script, module),
        *_in_play(module),
        *_in_calls(module),
        *_in_answers(module),
    ]
    return [f"{script.file}, line {line}: {advice}" for line, advice in sorted(found)]


def _in_settings(script: Script, module: ast.Module) -> Iterator[tuple[int, str]]:
    constants = assignments(module)
    used = {
        node.id for node in ast.walk(module) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    }
    for name, value in constants.items():
        is_setting = name.upper() in _SETTINGS and name.upper() not in constants
        if is_setting and name not in used and literal(value):
            yield value.lineno, f"Nothing reads {name}. To have it count, write {name.upper()}."
    attributes = {node.attr for node in ast.walk(module) if isinstance(node, ast.Attribute)}
    if script.drop_in and "reseat" not in attributes:
        yield constants["DROP_IN"].lineno, "Nobody can join until the game calls table.reseat()."
    for node in ast.walk(module):
        match node:
            case ast.Attribute(ast.Name("table"), "options", ast.Load()) if not declared(script):
                advice = "table.options is empty without plain numbers, booleans or text"
                yield node.lineno, advice + ', as in OPTIONS = {"rounds": 3}.'
                return


def _in_ranges(script: Script, module: ast.Module) -> Iterator[tuple[int, str]]:
    if not (node := assignments(module).get("OPTION_RANGES")):
        return
    entries, bounds, defaults = literal(node), ranges(script), declared(script)
    if not isinstance(entries, dict) or entries.keys() - bounds.keys():
        example = 'as in {"rounds": (1, 10)}'
        yield node.lineno, f"OPTION_RANGES takes two plain numbers for each number in OPTIONS, {example}."
    for name, (low, high) in bounds.items():
        if not low <= float(defaults[name]) <= high:
            yield node.lineno, f"The default of {name} is outside its range, so a host cannot set it back."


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
    """Find typed text that is used as a number. The computer types nothing, so no match would show it."""
    texts = _names_of_typed_text(module)
    for node in ast.walk(module):
        match node:
            case (
                ast.Compare(ast.Name(name), _, [ast.Constant(int() | float())])
                | ast.Compare(ast.Constant(int() | float()), _, [ast.Name(name), *_])
                | ast.BinOp(ast.Name(name), ast.Add() | ast.Sub() | ast.Div(), ast.Constant(int() | float()))
                | ast.AugAssign(op=ast.Sub(), value=ast.Name(name))
            ) if name in texts:
                advice = "For a number, ask with check=int, or offer a range(1, 11)."
                yield node.lineno, f"{name} is text. {advice}"


def _names_of_typed_text(module: ast.Module) -> set[str]:
    """The variables that are never given anything but the answer to a question that takes any text."""
    bindings, asks = Counter[str](), Counter[str]()
    for node in ast.walk(module):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                bindings[name] += 1
            case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(attr="ask"), [_, _], keywords)):
                if {keyword.arg for keyword in keywords} <= {"bot", "seconds", "secret"}:
                    asks[name] += 1
    return {name for name in asks if asks[name] == bindings[name]}
