"""How what people type is matched to games, whatever its case, accents and punctuation."""

import re
import unicodedata
from typing import NamedTuple, Self

from matchmaker import names

MAX_WORDS = 8
EXACT = MAX_WORDS + 1
"""A game scores this when the query is its very name or title. Each word found in either adds one."""

_ACCENTS = re.compile("[\u0300-\u036f]")
_VERSION = re.compile(r"@\d+")
_NUMBERS = "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"
_OTHER_SPELLING = {str(number): word for number, word in enumerate(_NUMBERS)}
_OTHER_SPELLING |= {word: digits for digits, word in _OTHER_SPELLING.items()}
_TRUE_OF_ALL = "game", "games"


class SearchIndex(NamedTuple):
    """A game is found by these texts."""

    heading: str
    """This holds its name, title and full name, each run together and set between spaces."""
    words: str

    @classmethod
    def of(cls, publisher: str, name: str, title: str, description: str) -> Self:
        heading = " ".join("".join(_words(each)) for each in (name, title, f"{publisher}/{name}"))
        return cls(f" {heading} ", f"{heading} {_plain(f'{title} {description}')}")


class SearchQuery(NamedTuple):
    words: list[str]

    @classmethod
    def parse(cls, typed: str) -> Self:
        # Punctuation is looked for only when there is nothing else.
        return cls((_words(_VERSION.sub(" ", typed)) or _plain(typed).split())[:MAX_WORDS])

    @property
    def needs(self) -> list[tuple[str, ...]]:
        """A game is found if it has one spelling out of each of these."""
        words = [word for word in self.words if word not in _TRUE_OF_ALL]
        return [(word, _OTHER_SPELLING[word]) if word in _OTHER_SPELLING else (word,) for word in words]

    @property
    def points(self) -> list[tuple[str, int]]:
        """A game earns so many points for each of these texts that its heading holds."""
        if not self.words:
            return []
        respelt = [_OTHER_SPELLING.get(word, word) for word in self.words]
        whole = dict.fromkeys(f" {''.join(words)} " for words in (self.words, respelt))
        return [*((text, EXACT) for text in whole), *((word, 1) for word in self.words)]

    def score(self, index: SearchIndex) -> int | None:
        """Return None for a game that lacks one of the words. The catalogue reckons the same in SQL."""
        if not all(any(word in index.words for word in spellings) for spellings in self.needs):
            return None
        return sum(points for text, points in self.points if text in index.heading)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", names.fold(text))))


def _words(text: str) -> list[str]:
    spaced = (" " if unicodedata.category(each)[0] in "PC" or each == "`" else each for each in _plain(text))
    return "".join(spaced).split()
