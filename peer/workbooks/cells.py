"""What a cell shows: a number in its format, and text that is raised or lowered."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from xlfmt import format_value
from xlrd.formatting import std_format_strings

from games.quizzes.form import UNKNOWN_FORMAT

MAX_CELLS = 2_000_000
"""This counts the empty cells too, from the top left corner of each sheet to its last cell."""
MAX_FORMAT_LENGTH = 255
"""Excel allows no more."""
DAY_SECONDS = 24 * 60 * 60
GREGORIAN_SINCE = date(1582, 10, 15)
"""Spreadsheets disagree on how to count the days before it."""
DAYS_IN_400_YEARS = 146_097
"""After so many days the calendar repeats, weekdays and all."""

FilledCell = tuple[int, int, str]
"""Its row and column, counting from 0, and its text."""
Worksheet = tuple[str, Iterator[FilledCell]]

PLAIN_DATE = "d mmm yyyy"
"""With its month named, a date is misread in no region."""
REGIONAL_DATES = {14: PLAIN_DATE, 15: PLAIN_DATE, 22: f"{PLAIN_DATE} hh:mm", 31: "yyyy年m月d日"}
"""Each computer shows these built-in formats in its own way."""
BUILT_IN_FORMATS: dict[int, str] = {
    **std_format_strings,
    **REGIONAL_DATES,
    # Only some regions put these in brackets when they are negative, and a minus is understood in all.
    **dict.fromkeys((37, 38), "#,##0"),
    **dict.fromkeys((39, 40), "#,##0.00"),
}

_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_STOP_IN_DATE = re.compile(rf"({_LITERAL.pattern})|(?<=[dmyhs])\.(?!0)", re.IGNORECASE)
_LANGUAGE = re.compile(r"\[\$-([^\]]*)\]")
_ENGLISH = re.compile(r"[0-9a-f]+09|en\b.*", re.IGNORECASE)
_DRAWN_AS = {
    "superscript": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ ",
    "subscript": "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ ",
}
_SMALL_LETTERS = {
    position: {unicodedata.normalize("NFKC", letter): letter for letter in letters}
    for position, letters in _DRAWN_AS.items()
}


class TooManyCells(Exception):
    pass


def show_number(value: float, code: str | None, *, from_1904: bool) -> str:
    """`code` is the cell's number format, or None if the file leaves that to the computer."""
    plain = f"{value:.15g}"
    if code == "General" and plain.removeprefix("-").isdecimal():
        return plain  # Only Excel would shorten a long one to a power of ten.
    if code and len(code) <= MAX_FORMAT_LENGTH:
        with suppress(ArithmeticError, ValueError):
            shown = _format(float(plain), _portable(code), from_1904)
            # Excel fills a cell with this sign when its date is before the calendar begins.
            if not shown.startswith("###"):
                return " ".join(shown.split())
    return f"{UNKNOWN_FORMAT} {plain}"


def show_run(text: str, position: str | None) -> str:
    """A piece of a cell's text. Without its position, ten cubed would become 103."""
    if position not in _SMALL_LETTERS:
        return text
    small = [_SMALL_LETTERS[position].get(letter) for letter in text.replace("-", "\N{MINUS SIGN}")]
    if all(small):
        return "".join(filter(None, small))
    if not any(map(str.isalnum, text)):
        return text
    return f"{'^' if position == 'superscript' else '_'}({text})"


def _portable(code: str) -> str:
    """The format for the library, which knows only English and the Gregorian calendar, or a `ValueError`."""
    units, languages = _units(code), _LANGUAGE.findall(code)
    if set(units) & set("0#?") or "general" in units:
        return code
    if re.search("aaa|[beg]", units) or not all(map(_is_gregorian, languages)):
        raise ValueError("It counts in eras, or by another calendar.")
    if all(map(_ENGLISH.fullmatch, languages)) or not re.search("mmm|ddd", units):
        return code
    if not re.search("(?<!d)dd?(?!d)", units) or "y" not in units:
        raise ValueError("It is little more than a name in another language.")
    return f"{PLAIN_DATE} hh:mm" if "h" in units else PLAIN_DATE


def _is_gregorian(language: str) -> bool:
    """The calendar is a byte that follows a comma, or comes before the language's own four hex digits."""
    found = re.fullmatch(r".*,\w*?(\w\w?)|[0-9a-f]*?([0-9a-f]{1,2})[0-9a-f]{4}", language, re.IGNORECASE)
    return not found or int(found[1] or found[2], 16) <= 2


def _units(code: str) -> str:
    """What is left of a format without its words, colours and language."""
    return re.sub(r"am/pm|\[(?!h+\])[^\]]*\]", "", _LITERAL.sub(" ", code).casefold())


def _format(value: float, code: str, from_1904: bool) -> str:
    """The library's formatter, steered around the places where it differs from a spreadsheet."""
    # It takes a format's language for a dollar sign, and drops the full stops in a date.
    code = _STOP_IN_DATE.sub(lambda found: found[1] or r"\.", _LANGUAGE.sub("", code))
    units = _units(code)
    # It has no dates before 1900, which every spreadsheet but Excel has.
    if value < 0 and "y" in units:
        day = (date(1904, 1, 1) if from_1904 else date(1899, 12, 30)) + timedelta(days=value)
        if day >= GREGORIAN_SINCE:
            value, code = value + DAYS_IN_400_YEARS, re.sub("(?i)y{3,}", f'"{day.year}"', code)
    # It rounds a time to the last unit that is shown, where a clock would cut it short.
    if "h" in units and "s" not in units:
        step = 60 if "m" in units.partition("h")[2] else 3600
        value = round(value * DAY_SECONDS) // step * step / DAY_SECONDS
    # It drops whatever follows optional decimals when there are none, unless a space stands for them.
    if ".#" in code:
        return re.sub(r"(?<=\d)\. ", "", format_value(value, code.replace(".#", ".?"), from_1904))
    return str(format_value(value, code, from_1904))
