"""Turns a game's objects into the texts of one message, and gathers their styles."""

import re
from enum import Enum

from games.runner import styles
from games.runner.limits import MAX_ANSWER, MAX_TEXT

Message = dict[str, object]

_ADDRESS = re.compile(r" at 0x[0-9a-f]+(?=>)")


class Texts:
    def __init__(self, version: int) -> None:
        # In version 1 an escape code is text like any other, and so is part of a label and of a digest.
        self._reads_styles = version > 1
        self._styles: dict[str, list[styles.Look]] = {}

    def text(self, thing: object, place: str | None = None, limit: int = MAX_TEXT) -> str:
        """`place` is where the text stands in the message. Without one, its style is dropped."""
        written = str(thing)
        if self._reads_styles and "\x1b" in written:
            if place and (spans := styles.spans(written)):
                self._styles[place] = spans
            written = styles.plain(written)
        if len(written) > limit:
            raise ValueError(f"This text has {len(written):,} characters, and the limit is {limit:,}.")
        return written

    def label(self, choice: object, place: str | None = None) -> str:
        if isinstance(choice, Enum) and type(choice).__str__ is Enum.__str__:
            return str(choice.name)
        if not isinstance(choice, str):
            # A label is logged, and an object's address would differ in a replay.
            choice = _ADDRESS.sub("", str(choice))
        return self.text(choice, place, MAX_ANSWER)

    def styled(self, message: Message) -> Message:
        return message | {"styles": self._styles} if self._styles else message
