"""Makes a stranger's text harmless to a terminal."""

import re
import unicodedata
from itertools import groupby, islice

MAX_MARKS = 8
"""Combining marks kept on one letter. Real scripts need a few; hundreds spill over other lines."""

_MARKS = {"Mn", "Me"}
_REPLACEMENTS: dict[int, str | None] = {
    # Escape codes stay visible as the symbols that Unicode has for them.
    **{code: chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\n\t"},
    **dict.fromkeys([*range(0x7F, 0xA0), *range(0xD800, 0xE000)], "\N{REPLACEMENT CHARACTER}"),
    # Direction overrides could reorder the text around them. Right-to-left letters need none.
    **dict.fromkeys([0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]),
}


def safe(text: str) -> str:
    """The text with nothing left in it that a terminal would obey. Line breaks are kept."""
    text = re.sub("\r\n|[\u2028\u2029]", "\n", text).translate(_REPLACEMENTS).expandtabs(4)
    if text.isascii():
        return text
    runs = groupby(text, lambda character: unicodedata.category(character) in _MARKS)
    return "".join("".join(islice(run, MAX_MARKS if marks else None)) for marks, run in runs)


def one_line(text: str) -> str:
    """Like `safe`, for names and chat, where a line break could pass for someone else's line."""
    return safe(text).replace("\n", " ")
