"""Reads what a script says about itself, without running it."""

import ast
from importlib.util import decode_source
from pathlib import Path, PurePath

from msgspec.structs import replace

from games.script import MAX_PLAYERS, MAX_SCRIPT_BYTES, GameError, Script, assignments, literal, parse

MAX_TITLE = 60
MAX_DESCRIPTION = 500


def read_file(path: Path) -> Script:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SCRIPT_BYTES + 1)
    except OSError as error:
        raise GameError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise GameError(f"Cannot read {path}: {error}.") from error
    return read_bytes(path.name, content)


def read_bytes(file_name: str, content: bytes) -> Script:
    _check_size(file_name, content)
    try:
        source = decode_source(content)
    except (SyntaxError, ValueError, LookupError) as error:
        raise GameError(
            f"{file_name} is not text that Python can read ({error}). Save it as UTF-8."
        ) from error
    return read_source(_valid_unicode(PurePath(file_name).stem), source)


def read_source(name: str, source: str) -> Script:
    script = Script(name, title=name, description="", min_players=2, max_players=2, source=source)
    _check_size(script.file, source.encode(errors="replace"))
    module = parse(script)
    constants = assignments(module)
    if "play" not in constants and not any(
        isinstance(node, ast.FunctionDef) and node.name == "play" for node in module.body
    ):
        raise GameError(
            f"{script.file} has no `def play(table):`. Put the game in one, "
            "with table.ask(player, prompt) in place of input()."
        )
    if node := constants.get("TITLE"):
        script = replace(script, title=_title(script, node))
    if node := constants.get("PLAYERS"):
        fewest, most = _players(script, node)
        script = replace(script, min_players=fewest, max_players=most)
    if node := constants.get("DROP_IN"):
        # Any other value is no error, because a script may use the name for something of its own.
        script = replace(script, drop_in=literal(node) is True)
    return replace(script, description=_valid_unicode(ast.get_docstring(module) or "")[:MAX_DESCRIPTION])


def _valid_unicode(text: str) -> str:
    return text.encode(errors="replace").decode()


def _check_size(file: str, content: bytes) -> None:
    if len(content) > MAX_SCRIPT_BYTES:
        raise GameError(f"{file} is too large: a game is at most {MAX_SCRIPT_BYTES // 1024} KiB.")


def _title(script: Script, node: ast.expr) -> str:
    match literal(node):
        case str(title) if title.strip() and len(title) <= MAX_TITLE:
            return " ".join(_valid_unicode(title).split())
    raise GameError(
        f"{script.file}, line {node.lineno}: TITLE must be 1 to {MAX_TITLE} characters in plain quotes."
    )


def _players(script: Script, node: ast.expr) -> tuple[int, int]:
    counts = literal(node)
    match counts if isinstance(counts, tuple | list) else (counts, counts):
        case [int(fewest), int(most)] if 1 <= fewest <= most <= MAX_PLAYERS:
            return int(fewest), int(most)
    raise GameError(
        f"{script.file}, line {node.lineno}: PLAYERS must be a plain number from 1 to {MAX_PLAYERS}, "
        "or the fewest and the most, as in `PLAYERS = 2, 6`."
    )
