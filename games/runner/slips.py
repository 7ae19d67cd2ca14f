"""Spots valid calls that are seldom what a beginner meant. Each function returns advice, or None."""

import re
from collections.abc import Mapping

NO_BOT = "A computer player cannot make up text: give this question a bot."

_WORD = re.compile(r"[A-Z][a-z]{2}|[a-z]{2} \w")


def in_view(view: object) -> str | None:
    if isinstance(view, Mapping):
        return (
            "A dict is shown here by the letters of its keys. For a line each, write table.show(dict(...))."
        )
    if isinstance(view, list | tuple) and all(isinstance(row, str) for row in view):
        is_ragged = len(set(map(len, view))) > 1
        if any(map(_WORD.search, view)) or (is_ragged and any(len(set(row)) > 3 for row in view)):
            return 'A list of texts is a grid, with a letter in each cell. For lines, show "\\n".join(lines).'
    return None


def in_choices(choices: object) -> str | None:
    if isinstance(choices, str) and re.search(r"\w(, ?|/| or )\w", choices):
        return f"Each letter of {choices[:40]!r} is a choice. For words, give a list, as in ['yes', 'no']."
    return None


def in_checked(answer: object, converted: object) -> str | None:
    if isinstance(converted, bool) and not isinstance(answer, bool):
        return (
            "check returned True or False, which then replaces the answer. To have the player asked again, "
            'raise ValueError("what is wrong") in it.'
        )
    return None
