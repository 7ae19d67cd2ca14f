"""A script's syntax tree, and the constants in it."""

import ast
import warnings

from games.script import GameError, Script


def parse(script: Script) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(script.source)
    except SyntaxError as error:
        place = f"{script.file}, line {error.lineno}" if error.lineno else script.file
        raise GameError(f"{place}: {type(error).__name__}: {error.msg}") from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise GameError(
            f"{script.file} cannot be read as Python: {str(error) or 'nested too deeply'}."
        ) from error


def assignments(module: ast.Module) -> dict[str, ast.expr]:
    found = {}
    for node in module.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            found.update({target.id: node.value for target in targets if isinstance(target, ast.Name)})
    return found


def literal(node: ast.expr) -> object:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, OverflowError, RecursionError):
        return None
