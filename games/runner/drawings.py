"""A drawing as a game holds it, and the limits that the runner and the peer both check it against."""

import math
import random
from collections.abc import Iterable, Sequence
from itertools import islice

from games.runner.limits import DRAWING_SIDE, MAX_DRAWING_POINTS, MAX_STROKE_WIDTH, MAX_STROKES
from games.runner.styles import COLORS, is_color

Point = tuple[int, int]
PlainStroke = tuple[str, int, tuple[Point, ...]]
"""A colour, a width, and the points that the line passes through."""

PAPER = "white", "#ffffff"
"""A stroke of these colours rubs out."""

_INKS = "black", "red", "green", "blue", "magenta"


class Drawing:
    """Lines on a white square, which is 1,000 across and down. It is false when blank.

    Each stroke is `(color, width, points)`, as in `("red", 8, [(0, 0), (500, 250)])`.
    """

    def __init__(self, strokes: Iterable[tuple[str, int, Iterable[tuple[float, float]]]] = ()) -> None:
        # One more than the limit is enough to refuse, however many follow.
        self._strokes = tuple(
            (str(color), round(width), tuple(map(_on_paper, islice(points, MAX_DRAWING_POINTS + 1))))
            for color, width, points in islice(strokes, MAX_STROKES + 1)
        )
        check_strokes(self._strokes)
        self._hash = hash(self._strokes)

    @property
    def strokes(self) -> tuple[PlainStroke, ...]:
        return self._strokes

    def __bool__(self) -> bool:
        return any(color not in PAPER for color, _, _ in self._strokes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Drawing) and self._strokes == other._strokes

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return "a drawing" if self else "a blank drawing"

    def message(self) -> dict[str, object]:
        keys = "color", "width", "points"
        return {"strokes": [dict(zip(keys, stroke, strict=True)) for stroke in self._strokes]}


def random_creature() -> Drawing:
    """What the computer draws when the game has no `bot`: a creature, with a face and some legs."""
    x, y, size = random.randint(420, 580), random.randint(380, 480), random.randint(170, 260)
    ink, lobes, smile = random.choice(_INKS), random.randint(3, 8), random.uniform(-0.15, 0.25)

    def place(across: float, down: float) -> tuple[float, float]:
        return x + size * across, y + size * down

    def outline(angle: float) -> tuple[float, float]:
        reach = 1 + 0.14 * math.sin(lobes * angle)
        return place(reach * math.cos(angle), reach * math.sin(angle))

    body = [outline(math.tau * step / 48) for step in range(49)]
    eyes = [[place(side * 0.35, -0.25)] for side in (-1, 1)]
    mouth = [place(step / 10, 0.3 + smile * (1 - (step / 4) ** 2)) for step in range(-4, 5)]
    hips = [outline(math.pi / 2 + turn) for turn in random.choice([(-0.3, 0.3), (-0.6, -0.2, 0.2, 0.6)])]
    legs = [[(left, top), (left, top + size * 0.6), (left + 40, top + size * 0.6)] for left, top in hips]
    lines = [(ink, 14, line) for line in (body, *legs)]
    return Drawing([*lines, ("black", 12, mouth), *(("black", 40, eye) for eye in eyes)])


def _on_paper(point: tuple[float, float]) -> Point:
    x, y = point
    return round(min(max(x, 0), DRAWING_SIDE)), round(min(max(y, 0), DRAWING_SIDE))


def check_strokes(strokes: Sequence[PlainStroke]) -> None:
    """Raises ValueError, saying what is wrong."""
    if len(strokes) > MAX_STROKES or sum(len(points) for _, _, points in strokes) > MAX_DRAWING_POINTS:
        raise ValueError(f"A drawing has at most {MAX_STROKES} strokes, and {MAX_DRAWING_POINTS:,} points.")
    for color, width, points in strokes:
        if not is_color(color):
            raise ValueError(f"A stroke's colour is one of {', '.join(COLORS)}, or like '#ff8800'.")
        if not 1 <= width <= MAX_STROKE_WIDTH:
            raise ValueError(f"A stroke's width is from 1 to {MAX_STROKE_WIDTH}.")
        if not points or not all(0 <= x <= DRAWING_SIDE and 0 <= y <= DRAWING_SIDE for x, y in points):
            raise ValueError(f"A stroke has one point or more, with x and y from 0 to {DRAWING_SIDE:,}.")
