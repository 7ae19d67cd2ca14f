"""Room codes and links: drawing one, showing it, and reading it as people really type and paste it."""

import re
import unicodedata
from random import Random
from typing import Annotated

from msgspec import Meta, Struct

from peer.errors import Failure

# Crockford's base 32 without A and E, so that codes spell no words.
ALPHABET = "0123456789BCDFGHJKMNPQRSTVWXYZ"
HALF = 4
MAX_TYPED = 1000

_LOOK_ALIKES = str.maketrans("OIL", "011")
_DASH = re.compile("[\u2010-\u2015\u2212\u30fc]")
# A mail scanner or a redirect holds the link as a parameter of its own, escaped once or twice.
_ESCAPED_PUNCTUATION = re.compile(r"%(?:25)*(23|2F|3A|3F|5B|5D)", re.IGNORECASE)
_LINK = re.compile(
    r"""(?: (?P<scheme> https?:// ) | (?<![\w./-]) (?= localhost | [\w-]{1,63} \. ) )
        (?P<place> (?: \[ [\da-f:.]+ \] )? (?: (?!https?:) [^\s\#?<>()\[\]"|] ){0,300}? )
        /j/ (?P<locator> [a-z\d]+ ) /? (?: \? [^\s\#]{0,300} (?=\#) )?
        (?: (?: \\?\# \s* | [-*] ) (?P<secret> [a-z\d]+ ) )?""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_AT = re.compile(r"-at[\s=]+[^\w[]?((?:\[[^\s\]]+\]|[\w.-]+):\d+)", re.ASCII)
# What is left of a link whose site was cut off, or cannot be told from a word.
_SITELESS = re.compile(r"(?<!\S)\S*/j/", re.IGNORECASE)
_LABEL = re.compile(r"^\W*(?:(?:peer|join|room|code)[\s:]+)+", re.IGNORECASE)
# The forms that a code has among other words, the least mistakable first.
_IN_PROSE = [
    re.compile(rf"(?<![A-Z\d])(?<![A-Z\d][-./])(?={form}(?![-./]?[A-Z\d]))", re.ASCII)
    for form in (r"([A-Z\d]{4}[-#][A-Z\d]{4})", r"([A-Z\d]{8})", r"([A-Z\d]{4} [A-Z\d]{4})", r"([A-Z\d]{4})")
]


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
    """The one code in what was typed or pasted, and the directory that its link names, if it came as one."""
    if len(typed) > MAX_TYPED:
        raise Failure("bad_code", f"This has more than {MAX_TYPED:,} characters. Give only the code or link.")
    text = _plain(typed)
    if links := list(_LINK.finditer(_ESCAPED_PUNCTUATION.sub(lambda found: chr(int(found[1], 16)), text))):
        return _from_links(links)
    text = _LABEL.sub("", _AT.sub("", _SITELESS.sub("", text)))
    characters = "".join(filter(str.isalnum, text))
    if len(characters) <= 2 * HALF + 1 and characters.isascii():
        return _read(text), None
    for form in _IN_PROSE:
        if found := {_read(each) for each in form.findall(text.upper()) if _stands_out(each)}:
            return _only(found), None
    if len(characters) <= 3 * HALF:
        return _read(text), None
    raise Failure("bad_code", "There is no code in this. A code looks like K7MQ-4XPD.")


def address_in(typed: str) -> str | None:
    """The HOST:PORT of a whole `peer join CODE --at HOST:PORT`."""
    found = _AT.search(_plain(typed))
    return found[1] if found else None


def _plain(typed: str) -> str:
    """Remove the invisible marks and the typography that chat and mail add."""
    visible = "".join(character for character in typed if unicodedata.category(character) != "Cf")
    return _DASH.sub("-", unicodedata.normalize("NFKC", visible))


def _from_links(links: list[re.Match[str]]) -> tuple[Code, str]:
    """A link often comes twice, as a label that may be cut short and as its target."""
    links.sort(key=lambda link: (len(_code_in(link)), bool(link["scheme"])), reverse=True)
    best = links[0]
    whole = _code_in(best)
    code = _only(
        {_read(each) for each in map(_code_in, links) if each == whole or not whole.startswith(each)}
    )
    has_port = re.search(r":\d+(/|$)", best["place"])
    return code, (best["scheme"] or ("http://" if has_port else "https://")).lower() + best["place"]


def _code_in(link: re.Match[str]) -> str:
    return (link["locator"] + (link["secret"] or "")).upper()


def _stands_out(candidate: str) -> bool:
    """Whether this could be a code, and is neither a word nor a number."""
    groups = re.split("[-# ]", candidate)
    is_word = [group.isalpha() and not set(group) <= set(ALPHABET) for group in groups]
    return (
        set("".join(groups).translate(_LOOK_ALIKES)) <= set(ALPHABET)
        and not candidate[:HALF].isdigit()
        and not (any(is_word) if " " in candidate else all(is_word))
    )


def _only(found: set[Code]) -> Code:
    if len(found) > 1:
        raise Failure("bad_code", "There is more than one code in this. Give only the one that you want.")
    return found.pop()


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
