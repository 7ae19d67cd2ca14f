"""Players' names: tidy, short, never blank, and told apart within a room.

Unicode's tables come from `disarm`, which takes 25 ms to import. A guest with a plain name needs none.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import accumulate, count

MAX_NAME = 24

# These have no shape of their own, but Persian words, emoji and flags are spelt with them.
_SHAPERS = re.compile("[\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e007f]")


def tidy(name: str) -> str:
    """One line of characters that can be seen, which may leave nothing."""
    line = " ".join(name.split())
    characters = line if line.isascii() and line.isprintable() else _visible_characters(line)
    # A character is kept whole or not at all.
    fitting = [start for start in accumulate(characters[:MAX_NAME], initial="") if len(start) <= MAX_NAME]
    return fitting[-1].rstrip()


def fold(name: str) -> str:
    """Equal for every way of typing one name."""
    return unicodedata.normalize("NFKC", _SHAPERS.sub("", name)).casefold().strip()


def unique(wanted: str, taken: Iterable[str]) -> str:
    """A name that is neither typed like one that is taken, nor looks like one."""
    name = stem = tidy(wanted) or "player"
    keys, numbers = {key for other in taken for key in _keys(other)}, count(2)
    while keys and keys & _keys(name):
        suffix = f"-{next(numbers)}"
        name = tidy(stem[: MAX_NAME - len(suffix)]) + suffix
    return name


def load_tables() -> None:
    """Spares the first guest of a room the wait."""
    _keys("a")


def _keys(name: str) -> set[str]:
    import disarm

    return {fold(name), disarm.skeleton_key(name, digit_policy="tr39")}


def _visible_characters(line: str) -> list[str]:
    """Each is what a reader takes for one character, and may be several code points."""
    import disarm

    # Unassigned code points stay, because the newest emoji are unknown to an older Python.
    kept = (c for c in line if unicodedata.category(c) not in ("Cc", "Cf", "Co", "Cs") or _SHAPERS.match(c))
    characters = disarm.grapheme_split(unicodedata.normalize("NFC", "".join(kept)))
    visible = "".join(" " if each[0] == " " else each for each in characters if not _is_blank(each))
    return disarm.grapheme_split(unicodedata.normalize("NFC", " ".join(visible.split())))


def _is_blank(character: str) -> bool:
    import disarm

    base = character[0]
    return base != " " and (unicodedata.category(base)[0] == "M" or not disarm.skeleton_key(base))
