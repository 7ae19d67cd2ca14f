"""Reads Moodle's Aiken layout: a question, a line for each lettered option, and then `ANSWER: B`."""

import re
from itertools import pairwise
from string import ascii_uppercase

from games.quizzes.form import Quiz, QuizQuestion, fault, make_question

_OPTION = re.compile(r"([A-Za-z])[.)]\s+(.+)")
_KEY = re.compile(r"ANSWER\s*:\s*([A-Z](?:\s*,\s*[A-Z])*)\.?", re.IGNORECASE)
_CURE = 'A question is followed by lines that begin "A)" and "B)", and then by one like "ANSWER: B".'


def is_aiken(text: str) -> bool:
    lines = [line for _, line in _lines(text)]
    return any(_KEY.fullmatch(line) and _OPTION.fullmatch(above) for above, line in pairwise(lines))


def read(text: str) -> Quiz:
    questions = []
    block: list[tuple[int, str]] = []
    for number, line in _lines(text):
        if key := _KEY.fullmatch(line):
            questions.append(_question(block, number, re.findall("[A-Z]", key[1].upper())))
            block = []
        else:
            block.append((number, line))
    if block:
        raise fault(f"Line {block[0][0]}", "begins a question that has no answer", _CURE)
    return Quiz(tuple(questions), ("They are in Moodle's Aiken layout.",))


def _lines(text: str) -> list[tuple[int, str]]:
    return [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def _question(block: list[tuple[int, str]], key_line: int, key: list[str]) -> QuizQuestion:
    # The first line is the question, even if it begins as an option does, with an author's initial.
    first = next((index for index, (_, line) in enumerate(block) if index and _letter(line) == "A"), None)
    if first is None:
        raise fault(f"Line {key_line}", "gives an answer to no options", _CURE)
    options = {}
    for index, (number, line) in enumerate(block[first:]):
        if not (letter := _letter(line)) or letter != ascii_uppercase[index : index + 1]:
            raise fault(f"Line {number}", "is neither the next option nor the answer", _CURE)
        options[letter] = line[2:].strip()
    if not options.keys() >= set(key):
        raise fault(f"Line {key_line}", "does not name one of its options as correct", _CURE)
    text = "\n".join(line for _, line in block[:first])
    right = [options[letter] for letter in dict.fromkeys(key)]
    return make_question(f"Line {block[0][0]}", text, list(options.values()), right, lettered=True)


def _letter(line: str) -> str | None:
    option = _OPTION.fullmatch(line)
    return option[1].upper() if option else None
