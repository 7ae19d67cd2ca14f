"""Players' names: tidy, short, never blank, and told apart within a room."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib import resources
from itertools import accumulate, count

import msgspec
from grapheme import graphemes

MAX_NAME = 24

# These have no shape of their own, but Persian words, emoji and flags are spelt with them.
_SHAPERS = re.compile("[\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e007f]")
# These count as letters or symbols, yet are drawn as nothing: Hangul's fillers, and braille with no dots.
_FILLERS = "\u115f\u1160\u3164\uffa0\u2800"


def tidy(name: str) -> str:
    """One line of characters that can be seen, which may leave nothing."""
    line = " ".join(name.split())
    characters = line if line.isascii() and line.isprintable() else _visible_characters(line)
    # A character is kept whole or not at all.
    fitting = [start for start in accumulate(characters[:MAX_NAME], initial="") if len(start) <= MAX_NAME]
    return fitting[-1].rstrip()


def fold(name: str) -> str:
    """A key that is the same for every way of typing one name."""
    return unicodedata.normalize("NFKC", _SHAPERS.sub("", name)).casefold().strip()


def unique(wanted: str, taken: Iterable[str]) -> str:
    """A name that is neither typed like one that is taken, nor looks like one."""
    name = stem = tidy(wanted) or "player"
    keys, numbers = {key for other in taken for key in _keys(other)}, count(2)
    while keys and keys & _keys(name):
        suffix = f"-{next(numbers)}"
        name = tidy(stem[: MAX_NAME - len(suffix)]) + suffix
    return name


def _keys(name: str) -> set[str]:
    # Some letters look alike only as capitals, and others only when they are small.
    return {fold(name), _skeleton(fold(_skeleton(name)))}


def _skeleton(text: str) -> str:
    """Put one character in the place of all that look like it, as Unicode's standard on security does."""
    return "".join(map(_prototype, unicodedata.normalize("NFKD", text)))


def _prototype(character: str) -> str:
    """The table lists each likeness both ways round, so a prototype is known by having the most."""
    likenesses = _likenesses()
    # The table sets right-to-left characters between two marks.
    listed = [each for each in (f"\u200e{character}\u200e", character) if each in likenesses]
    if not listed:
        return character
    family = [listed[0], *(each.c for each in likenesses[listed[0]])]
    return max(family, key=lambda each: (len(likenesses[each]), len(each), each)).strip("\u200e")


class _Likeness(msgspec.Struct, gc=False):
    c: str


@cache
def _likenesses() -> dict[str, list[_Likeness]]:
    # The library's own modules would load an HTTP client along with the table.
    table = resources.files("confusable_homoglyphs").joinpath("confusables.json").read_bytes()
    return msgspec.json.decode(table, type=dict[str, list[_Likeness]])


def _visible_characters(line: str) -> list[str]:
    """Split a line into what a reader takes for single characters, leaving out those that show nothing."""
    # Unassigned code points stay, because the newest emoji are unknown to an older Python.
    kept = (c for c in line if unicodedata.category(c) not in ("Cc", "Cf", "Co", "Cs") or _SHAPERS.match(c))
    characters = graphemes(unicodedata.normalize("NFC", "".join(kept)))
    visible = "".join(" " if each[0] == " " else each for each in characters if not _is_blank(each))
    return list(graphemes(unicodedata.normalize("NFC", " ".join(visible.split()))))


def _is_blank(character: str) -> bool:
    base = character[0]
    return base in _FILLERS or unicodedata.category(base) in ("Mn", "Mc", "Me", "Cf")
