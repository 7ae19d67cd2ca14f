"""A game's `OPTIONS`: what a host may set, read without running the script."""

import functools
import inspect
from collections.abc import Mapping
from importlib import import_module

import msgspec

from games.match import Option
from games.script import GameError, Script
from games.syntax import assignments, literal, parse

MAX_OPTIONS = 50
MAX_NAME = 60
MAX_OPTION_BYTES = 200_000
"""Of all that a host sets, as JSON. It holds some two thousand questions of a quiz."""
MAX_NUMBER = 10**15
"""A browser still counts exactly up to here."""

_CHECK_THEIR_OPTIONS = ("quiz",)
"""The bundled games that have a `check_option`."""
_SWITCH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def declared(script: Script) -> dict[str, Option]:
    """Each option with its default. An `OPTIONS` of any other shape is the script's own, and gives none."""
    return dict(_declared(script))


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
    _check_with_game(script, name, converted)
    return converted


def convert_all(script: Script, values: Mapping[str, Option]) -> dict[str, Option]:
    """As `convert`, for everything that a host has set, which must also fit the limit together."""
    converted = {name: convert(script, name, value) for name, value in values.items()}
    _check_size("The options", list(converted.values()))
    return converted


@functools.lru_cache(maxsize=8)
def _declared(script: Script) -> Mapping[str, Option]:
    try:
        node = assignments(parse(script)).get("OPTIONS")
    except GameError:
        return {}  # The sandbox, whose Python may be newer, is the one to judge the script.
    options = literal(node) if node else None
    if not isinstance(options, dict) or len(options) > MAX_OPTIONS:
        return {}
    named = all(isinstance(name, str) and 0 < len(name) <= MAX_NAME for name in options)
    return options if named and all(map(_is_option, [*options, *options.values()])) else {}


def _is_option(value: object) -> bool:
    if isinstance(value, str):
        return value.encode(errors="replace").decode() == value
    return isinstance(value, int | float) and abs(value) <= MAX_NUMBER


def _as_kind(kind: type[Option], value: Option) -> Option:
    if kind is bool:
        return _SWITCH[str(value).strip().casefold()]
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(value)
    return kind(str(value))


def _check_with_game(script: Script, name: str, value: Option) -> None:
    """Only our own module is run here, outside the sandbox, and it speaks only for its own source."""
    if script.name in _CHECK_THEIR_OPTIONS:
        game = import_module(f"games.bundled.{script.name}")
        try:
            if inspect.getsource(game) == script.source:
                game.check_option(name, value)
        except ValueError as error:
            raise GameError(str(error)) from None


def _check_size(what: str, value: object) -> None:
    if (size := len(msgspec.json.encode(value))) > MAX_OPTION_BYTES:
        raise GameError(f"{what} would take {size:,} bytes, and the limit is {MAX_OPTION_BYTES:,}.")
