"""The name of a published game: `publisher/name`, or `publisher/name@version`."""

import re
from typing import Self

from msgspec import Struct

# The directory decides what a name may hold. This keeps out only what no file name could.
_PART = r'(?!\.+(?:/|@|$))[^\x00-\x20/\\@:*?"<>|]{1,40}'
_PUBLISHED = re.compile(rf"({_PART})/({_PART})(?:@([0-9]{{1,9}}))?")


class CatalogueName(Struct, frozen=True):
    publisher: str
    name: str
    version: int | None = None

    @classmethod
    def parse(cls, text: str) -> Self | None:
        match = _PUBLISHED.fullmatch(text)
        return cls(match[1], match[2], int(match[3]) if match[3] else None) if match else None

    def __str__(self) -> str:
        return f"{self.publisher}/{self.name}" + ("" if self.version is None else f"@{self.version}")


def bare_name(name: str) -> str:
    """A game's name without its publisher, version or hash."""
    return re.split("[@~]", name.rpartition("/")[2])[0]
