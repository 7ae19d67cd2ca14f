"""How what people type is matched to games, whatever its case, accents and punctuation. No I/O."""

import re
import unicodedata
from typing import NamedTuple, Self

from matchmaker import names

MAX_WORDS = 8
EXACT = MAX_WORDS + 1
"""A game's score when the query is its very name or title. Each word found in either adds one."""

_ACCENTS = re.compile("[\u0300-\u036f]")
_VERSION = re.compile(r"@\d+")


class Index(NamedTuple):
    """What a game is found by."""

    heading: str
    """Its name, title and full name, each run together and set between spaces."""
    words: str

    @classmethod
    def of(cls, publisher: str, name: str, title: str, description: str) -> Self:
        heading = " ".join("".join(_words(each)) for each in (name, title, f"{publisher}/{name}"))
        return cls(f" {heading} ", f"{heading} {_plain(f'{title} {description}')}")


class Query(NamedTuple):
    words: list[str]

    @classmethod
    def parse(cls, typed: str) -> Self:
        # Punctuation is looked for only when there is nothing else.
        return cls((_words(_VERSION.sub(" ", typed)) or _plain(typed).split())[:MAX_WORDS])

    @property
    def points(self) -> list[tuple[str, int]]:
        """What a game earns for each text that its heading holds."""
        if not self.words:
            return []
        return [(f" {''.join(self.words)} ", EXACT), *((word, 1) for word in self.words)]

    def score(self, index: Index) -> int | None:
        """None for a game that lacks one of the words. The catalogue reckons the same in SQL."""
        if not all(word in index.words for word in self.words):
            return None
        return sum(points for text, points in self.points if text in index.heading)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", names.fold(text))))


def _words(text: str) -> list[str]:
    spaced = (" " if unicodedata.category(each)[0] in "PC" or each == "`" else each for each in _plain(text))
    return "".join(spaced).split()
