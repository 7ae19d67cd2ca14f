"""Room codes and links: drawing one, showing it, and reading it as people really type it."""

import re
import unicodedata
from random import Random
from typing import Annotated
from urllib.parse import unquote

from msgspec import Meta, Struct

from peer.errors import Failure

# Crockford's base 32 without A and E, so that codes spell no words.
ALPHABET = "0123456789BCDFGHJKMNPQRSTVWXYZ"
HALF = 4

_LOOK_ALIKES = str.maketrans("OIL", "011")
_LINK = re.compile(r"(https?://[^\s#?]+)/j/([^\s#?/]+)/?(?:\?[^\s#]*)?(?:#(\S*))?", re.IGNORECASE)


class Code(Struct, frozen=True):
    locator: Annotated[str, Meta(pattern=rf"\A[{ALPHABET}]{{{HALF}}}\Z")]
    """The half that the directory and the LAN see."""
    secret: Annotated[str, Meta(pattern=rf"\A([{ALPHABET}]{{{HALF}}})?\Z")] = ""
    """Empty for a public room."""

    def __str__(self) -> str:
        return f"{self.locator}-{self.secret}" if self.secret else self.locator

    def link(self, directory: str) -> str:
        # Browsers keep a fragment to themselves, so the directory never learns the secret.
        return f"{directory}/j/{self.locator}" + (f"#{self.secret}" if self.secret else "")


def draw(random: Random, *, public: bool) -> Code:
    locator, secret = ("".join(random.choices(ALPHABET, k=HALF)) for _ in range(2))
    if locator.isdigit():  # That is what the codes of `/register` look like.
        return draw(random, public=public)
    return Code(locator, "" if public else secret)


def parse(typed: str) -> tuple[Code, str | None]:
    """A code, and the directory that its link names, if it came as one."""
    text = unicodedata.normalize("NFKC", typed)
    if link := _LINK.search(text):
        return _read(unquote(link[2] + (link[3] or ""))), link[1]
    return _read(re.sub(r"(?i)^\W*peer\s+join\s", "", text)), None


def _read(text: str) -> Code:
    characters = "".join(filter(str.isalnum, text)).upper().translate(_LOOK_ALIKES)
    if len(characters) not in (HALF, 2 * HALF):
        raise Failure(
            "bad_code",
            f"A code has 8 characters, like K7MQ-4XPD, or 4 for a public room. This has {len(characters)}.",
        )
    if strays := [character for character in characters if character not in ALPHABET]:
        raise Failure("bad_code", f"No code has the character {strays[0]} in it. Check it with the host.")
    if len(characters) == HALF and characters.isdigit():
        raise Failure(
            "engine_code",
            "Four digits are the code of a game made with another engine, such as Godot. "
            "Type it into that game. A code for `peer join` looks like K7MQ-4XPD.",
        )
    return Code(characters[:HALF], characters[HALF:])
