"""A game's script, with what it says about itself, and the syntax tree that this is read from."""

import ast
import hashlib
import warnings

from msgspec import Struct

MAX_PLAYERS = 32
MAX_SCRIPT_BYTES = 256 * 1024


class GameError(Exception):
    """A game cannot be found, read or run. The message says why, in words for a player or author."""


class Script(Struct, frozen=True):
    name: str
    """A bundled game's name, a file's stem, or `publisher/name@version`."""
    title: str
    description: str
    min_players: int
    max_players: int
    source: str
    drop_in: bool = False
    """Whether people may join and leave during a match."""

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest()

    @property
    def file(self) -> str:
        """What an error calls the script."""
        return self.name if "/" in self.name else f"{self.name}.py"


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
    """What is last assigned to each name at the top level of the script."""
    found = {}
    for node in module.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            found.update({target.id: node.value for target in targets if isinstance(target, ast.Name)})
    return found


def literal(node: ast.expr) -> object:
    """The value of a plain literal, or None for any other expression."""
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, OverflowError, RecursionError):
        return None
