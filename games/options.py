"""A game's `OPTIONS`: what a host may set, read without running the script."""

import functools
from collections.abc import Mapping

import msgspec

from games.match import Option
from games.prompts import read_prompts
from games.quizzes import read_quiz
from games.script import GameError, Script, assignments, literal, parse

MAX_OPTIONS = 50
MAX_NAME = 60
MAX_OPTION_BYTES = 200_000
"""This limits all that a host sets, as JSON, and leaves room for a long quiz."""
MAX_NUMBER = 10**15
"""A browser still counts exactly up to here."""

_BOOLEAN_WORDS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def declared(script: Script) -> dict[str, Option]:
    """Each option with its default. An `OPTIONS` of any other shape is the script's own, and gives none."""
    return dict(_declared(script))


def questions_option(script: Script) -> str | None:
    return _text_option(script, "QUESTIONS_OPTION")


def for_game(script: Script, chosen: Mapping[str, Option]) -> dict[str, object]:
    """What a game finds in `table.options`, where its questions or prompts have been read for it."""
    return {name: _read(script, name, value) for name, value in {**_declared(script), **chosen}.items()}


def ranges(script: Script) -> dict[str, tuple[float, float]]:
    """The lowest and highest value of each number in `OPTION_RANGES`. Any other entry is ignored."""
    entries = _literal(script, "OPTION_RANGES")
    if not isinstance(entries, dict):
        return {}
    numbers = {name for name, default in _declared(script).items() if type(default) in (int, float)}
    found = {}
    for name, bounds in entries.items():
        match bounds:
            case [int() | float() as low, int() | float() as high]:
                if name in numbers and -MAX_NUMBER <= low <= high <= MAX_NUMBER:
                    found[name] = low, high
    return found


def convert(script: Script, name: str, value: Option) -> Option:
    """`value`, which may be text for any option, as the type of that option's default."""
    defaults = _declared(script)
    if name not in defaults:
        known = f"Its options are: {', '.join(defaults)}." if defaults else "It has no options."
        raise GameError(f"{script.title} has no option called {name[:MAX_NAME]!r}. {known}")
    kind = type(defaults[name])
    try:
        converted = _as_kind(kind, value)
    except (KeyError, ValueError, OverflowError):
        raise GameError(f"{name} must be {_KINDS[kind]}, and not {str(value)[:40]!r}.") from None
    if not _is_option(converted):
        bounds = "Unicode text" if kind is str else f"between -{MAX_NUMBER:,} and {MAX_NUMBER:,}"
        raise GameError(f"{name} must be {bounds}.")
    _check_size(name, converted)
    _check_range(script, name, converted)
    _read(script, name, converted)
    return converted


def convert_all(script: Script, values: Mapping[str, Option]) -> dict[str, Option]:
    """Convert everything that a host has set, which must also fit the limit together."""
    converted = {name: convert(script, name, value) for name, value in values.items()}
    _check_size("The options", list(converted.values()))
    return converted


@functools.lru_cache(maxsize=8)
def _literal(script: Script, name: str) -> object:
    try:
        node = assignments(parse(script)).get(name)
    except GameError:
        return None  # The sandbox, whose Python may be newer, is the one to judge the script.
    return literal(node) if node else None


def _declared(script: Script) -> Mapping[str, Option]:
    options = _literal(script, "OPTIONS")
    if not isinstance(options, dict) or len(options) > MAX_OPTIONS:
        return {}
    named = all(isinstance(name, str) and 0 < len(name) <= MAX_NAME for name in options)
    return options if named and all(map(_is_option, [*options, *options.values()])) else {}


def _text_option(script: Script, setting: str) -> str | None:
    """The text option that a setting names. Any other value is the script's own."""
    name = _literal(script, setting)
    return name if isinstance(name, str) and isinstance(_declared(script).get(name), str) else None


def _read(script: Script, name: str, value: Option) -> object:
    """An option as the game is handed it. Raises `GameError` if its text cannot be read."""
    if name == questions_option(script):
        return read_quiz(str(value)).questions
    if name == _text_option(script, "PROMPTS_OPTION"):
        return read_prompts(str(value))
    return value


def _is_option(value: object) -> bool:
    if isinstance(value, str):
        return value.encode(errors="replace").decode() == value
    return isinstance(value, int | float) and abs(value) <= MAX_NUMBER


def _as_kind(kind: type[Option], value: Option) -> Option:
    if kind is bool:
        return _BOOLEAN_WORDS[str(value).strip().casefold()]
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(value)
    return kind(str(value))


def _check_range(script: Script, name: str, value: Option) -> None:
    if isinstance(value, str) or not (bounds := ranges(script).get(name)):
        return
    low, high = bounds
    if not low <= value <= high:
        raise GameError(f"{name} must be from {low:,} to {high:,}, and not {value:,}.")


def _check_size(what: str, value: object) -> None:
    if (size := len(msgspec.json.encode(value))) > MAX_OPTION_BYTES:
        raise GameError(f"{what} would take {size:,} bytes, and the limit is {MAX_OPTION_BYTES:,}.")
