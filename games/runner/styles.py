"""Styled text. Inside a game it has ANSI colours; it leaves as plain text, with spans beside it."""

import re
from collections.abc import Iterator
from typing import Any, SupportsIndex

COLORS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white", "gray")
HEX_COLOR = re.compile(r"#[0-9a-f]{6}")

_RESET = "\x1b[0m"
_ESCAPE = re.compile(r"\x1b\[([0-?]*)[ -/]*([@-~])")
_CUBE = (0, 95, 135, 175, 215, 255)

Look = dict[str, object]


class Styled(str):
    """It is padded by its visible width, and equals its plain text, so a game can use it as that text."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return str.__eq__(self, other) is True or (type(other) is str and other == plain(self))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(plain(self))

    def __format__(self, spec: str) -> str:
        return self._within(format(plain(self), spec))

    def center(self, width: SupportsIndex, fill: str = " ", /) -> str:
        return self._within(plain(self).center(width, fill))

    def ljust(self, width: SupportsIndex, fill: str = " ", /) -> str:
        return self._within(plain(self).ljust(width, fill))

    def rjust(self, width: SupportsIndex, fill: str = " ", /) -> str:
        return self._within(plain(self).rjust(width, fill))

    def _within(self, padded: str) -> str:
        return padded.replace(plain(self), self, 1)


def style(thing: object, color: str | None = None, background: str | None = None, bold: bool = False) -> str:
    codes = [*_color_code(color, 30), *_color_code(background, 40), *(["1"] if bold else [])]
    opening = f"\x1b[{';'.join(codes)}m" if codes else ""
    # Where an inner style ends, this one goes on.
    return Styled(opening + str(thing).replace(_RESET, _RESET + opening) + _RESET)


def plain(text: str) -> str:
    return "".join(_ESCAPE.split(text)[::3])


def spans(text: str) -> list[Look]:
    """How `plain(text)` looks. Escape codes that are not colours or bold have no effect."""
    found: list[Look] = []
    look: Look = {}
    start = 0
    parts = [*_ESCAPE.split(text), "", ""]
    for piece, parameters, command in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        end = start + len(piece)
        if piece and look:
            if found and found[-1] == {"start": found[-1]["start"], "end": start, **look}:
                found[-1]["end"] = end
            else:
                found.append({"start": start, "end": end, **look})
        if command == "m":
            look = _changed(look, parameters)
        start = end
    return found


def _color_code(color: Any, base: int) -> list[str]:
    if color is None:
        return []
    name = str(color).lower().replace("grey", "gray")
    if name in COLORS:
        return [str(base + 60 if name == "gray" else base + COLORS.index(name))]
    if HEX_COLOR.fullmatch(name):
        return [str(base + 8), "2", *map(str, bytes.fromhex(name[1:]))]
    raise ValueError(f"A colour is one of {', '.join(COLORS)}, or like '#ff8800', and not {color!r}.")


def _changed(look: Look, parameters: str) -> Look:
    look = dict(look)
    codes = (int(code[:9]) if code.isdecimal() else 0 for code in re.split("[;:]+", parameters))
    for code in codes:
        tens, unit = divmod(code, 10)
        if code == 0:
            look = {}
        elif code in (1, 22):
            look["bold"] = code == 1
        elif tens in (3, 4, 9, 10):
            look["color" if tens in (3, 9) else "background"] = _color(unit, tens > 4, codes)
    return {key: value for key, value in look.items() if value}


def _color(unit: int, bright: bool, following: Iterator[int]) -> str | None:
    if unit < 8:
        return "gray" if bright and unit == 0 else COLORS[unit]
    if unit == 9:
        return None
    if next(following, 0) == 2:
        levels = [next(following, 0) % 256 for _ in range(3)]
    elif (index := next(following, 0) % 256) < 16:
        return _color(index % 8, index >= 8, following)
    elif index < 232:
        levels = [_CUBE[(index - 16) // step % 6] for step in (36, 6, 1)]
    else:
        levels = [8 + 10 * (index - 232)] * 3
    return f"#{bytes(levels).hex()}"
