"""Players' names: tidy, short, and told apart within a room."""

import unicodedata
from collections.abc import Iterable
from itertools import count

MAX_NAME = 24


def tidy(name: str) -> str:
    """One line of printable characters, which may leave nothing."""
    words = unicodedata.normalize("NFC", name).split()
    return "".join(filter(str.isprintable, " ".join(words))).strip()[:MAX_NAME].rstrip()


def fold(name: str) -> str:
    """Equal for names that a person would take to be the same."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


def unique(wanted: str, taken: Iterable[str]) -> str:
    name = stem = tidy(wanted) or "player"
    folded, numbers = set(map(fold, taken)), count(2)
    while fold(name) in folded:
        suffix = f"-{next(numbers)}"
        name = stem[: MAX_NAME - len(suffix)] + suffix
    return name
