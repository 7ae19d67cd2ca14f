"""Writes the runner's replies as JSON.

A drawing is large, and may be offered to every player and shown many times. So it is written out once in a
match, under the `drawings` of the first reply that uses it, and wherever it stands there is only its number.
`games.sandbox.replies` puts it back.
"""

import json

from games.runner.drawings import Drawing
from games.runner.limits import MAX_OUTPUT_BYTES, MAX_POINTS_DRAWN, TOO_MUCH_OUTPUT
from games.runner.outputs import Message

DRAWING_NUMBER = "#"
"""`{"#": [3]}` stands for a drawing. No dict of a game's own can look so, because none may hold a list."""


class ReplyTooLarge(Exception):
    """Its message names the limit that the reply passes."""


class ReplyEncoder:
    def __init__(self) -> None:
        self._numbers: dict[Drawing, int] = {}
        self._unsent: dict[Drawing, int] = {}
        self._points = 0
        self._encode = json.JSONEncoder(
            ensure_ascii=False, check_circular=False, separators=(",", ":"), default=self._refer_to
        ).encode

    def encode(self, reply: Message) -> str:
        """Raises ReplyTooLarge."""
        self._unsent = {}
        line = self._encode(reply)
        if self._unsent:
            line = self._encode(reply | {"drawings": [drawing.message() for drawing in self._unsent]})
        encoded = line.encode(errors="replace")
        points = self._points + sum(len(stroke[2]) for drawing in self._unsent for stroke in drawing.strokes)
        if len(encoded) > MAX_OUTPUT_BYTES:
            raise ReplyTooLarge(TOO_MUCH_OUTPUT)
        if points > MAX_POINTS_DRAWN:
            raise ReplyTooLarge(f"All the drawings of a match have at most {MAX_POINTS_DRAWN:,} points.")
        self._numbers |= self._unsent
        self._points = points
        return encoded.decode()

    def _refer_to(self, drawing: Drawing) -> Message:
        if drawing in self._numbers:
            return {DRAWING_NUMBER: [self._numbers[drawing]]}
        return {DRAWING_NUMBER: [self._unsent.setdefault(drawing, len(self._numbers) + len(self._unsent))]}
