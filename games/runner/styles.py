"""Styled text. Inside a game it has ANSI colours; it leaves as plain text, with spans beside it."""

import re
from collections.abc import Iterator
from typing import Any, SupportsIndex

from games.runner.limits import MAX_RANK

COLORS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white", "gray")
PIECES = ("disc", "ring", "cross", "block")
HEX_COLOR = re.compile(r"#[0-9a-f]{6}")

_CARD = re.compile(rf"\w{{1,{MAX_RANK}}}[♠♥♦♣]")
_FRAMED = 51
"""This code asks a terminal for a frame, which hardly any draws, so it is free to mark a card."""
_FIRST_PIECE = 60
"""The codes from here on ask for lines beside ideograms. Hardly any terminal draws those either."""
_RESET = "\x1b[0m"
_ESCAPE = re.compile(r"\x1b\[([0-?]*)[ -/]*([@-~])")
_CUBE = (0, 95, 135, 175, 215, 255)

Look = dict[str, object]


class Styled(str):
    """Text with escape codes that a game can use as its plain text: it compares and pads as that does."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return str.__eq__(self, other) is True or (type(other) is str and other == plain(self))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(plain(self))

    def __format__(self, spec: str) -> str:
        return self._restyled(format(plain(self), spec))

    def center(self, width: SupportsIndex, fill: str = " ", /) -> str:
        return self._restyled(plain(self).center(width, fill))

    def ljust(self, width: SupportsIndex, fill: str = " ", /) -> str:
        return self._restyled(plain(self).ljust(width, fill))

    def rjust(self, width: SupportsIndex, fill: str = " ", /) -> str:
        return self._restyled(plain(self).rjust(width, fill))

    def _restyled(self, padded: str) -> str:
        return padded.replace(plain(self), self, 1)


def style(
    thing: object,
    color: str | None = None,
    background: str | None = None,
    bold: bool = False,
    piece: str | None = None,
) -> str:
    codes = [*_color_code(color, 30), *_color_code(background, 40), *(["1"] if bold else [])]
    codes += _piece_code(piece)
    opening = f"\x1b[{';'.join(codes)}m" if codes else ""
    # Where an inner style ends, this one goes on.
    return Styled(opening + str(thing).replace(_RESET, _RESET + opening) + _RESET)


def card(rank: str, suit: str) -> str:
    return style(f"\x1b[{_FRAMED}m{rank}{suit}", "red" if suit in "♥♦" else None)


def is_card(text: str) -> bool:
    return _CARD.fullmatch(text) is not None


def is_color(name: str) -> bool:
    return name in COLORS or HEX_COLOR.fullmatch(name) is not None


def plain(text: str) -> str:
    return "".join(_ESCAPE.split(text)[::3])


def spans(text: str) -> list[Look]:
    """How `plain(text)` looks. Only the escape codes for colours, bold, cards and pieces have an effect."""
    found: list[Look] = []
    start, previous = 0, None
    for stretch, look in _stretches(text):
        end = start + len(stretch)
        if not is_card(stretch):
            # A game may have cut into a card's text, and what is left of it is no card.
            look = {key: value for key, value in look.items() if key != "card"}
        if look and look == previous and "card" not in look:
            found[-1]["end"] = end
        elif look:
            found.append({"start": start, "end": end, **look})
        start, previous = end, look
    return found


def _stretches(text: str) -> Iterator[tuple[str, Look]]:
    """Each stretch of text between two escape codes, with the look that the codes before it give it."""
    look: Look = {}
    parts = [*_ESCAPE.split(text), "", ""]
    for stretch, parameters, command in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if stretch:
            yield stretch, look
        if command == "m":
            look = _changed(look, parameters)


def _color_code(color: Any, base: int) -> list[str]:
    if color is None:
        return []
    name = str(color).lower().replace("grey", "gray")
    if name in COLORS:
        return [str(base + 60 if name == "gray" else base + COLORS.index(name))]
    if HEX_COLOR.fullmatch(name):
        return [str(base + 8), "2", *map(str, bytes.fromhex(name[1:]))]
    raise ValueError(f"A colour is one of {', '.join(COLORS)}, or like '#ff8800', and not {color!r}.")


def _piece_code(piece: object) -> list[str]:
    if piece is None:
        return []
    if piece not in PIECES:
        raise ValueError(f"A piece is one of {', '.join(PIECES)}, and not {piece!r}.")
    return [str(_FIRST_PIECE + PIECES.index(piece))]


def _changed(look: Look, parameters: str) -> Look:
    look = dict(look)
    codes = (int(code[:9]) if code.isdecimal() else 0 for code in re.split("[;:]+", parameters))
    for code in codes:
        tens, unit = divmod(code, 10)
        if code == 0:
            look = {}
        elif code in (1, 22):
            look["bold"] = code == 1
        elif code == _FRAMED:
            look["card"] = True
        elif 0 <= code - _FIRST_PIECE < len(PIECES):
            look["piece"] = PIECES[code - _FIRST_PIECE]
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
