"""What an account or a game may be called, and when two names are the same."""

import re
import unicodedata
from typing import NamedTuple

from matchmaker.errors import Refusal

# These count as letters and marks, yet are drawn as nothing: fillers, joiners and variation selectors.
INVISIBLE = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")


class AccountName(NamedTuple):
    key: str
    """The key is the name, folded."""
    name: str


def fold(text: str) -> str:
    """The result is the same for every case and Unicode form, and is safe to compare in either database."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return folded.replace("\0", "\ufffd")


def checked(name: str, longest: int) -> str:
    """Return the name as it will be shown, or refuse it."""
    name = unicodedata.normalize("NFKC", name)
    plain = all(each in "_-." or unicodedata.category(each)[0] in "LMN" for each in name)
    if (
        not plain
        or INVISIBLE.search(name)
        or not name[:1].isalnum()
        or name.endswith(".")
        or len(name) > longest
    ):
        raise Refusal(
            "bad_name",
            f"A name is up to {longest} letters, digits, `_`, `-` and `.`, with no spaces. "
            "It starts with a letter or digit, and does not end with a dot.",
        )
    return name
