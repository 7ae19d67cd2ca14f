"""Turns what a player sent into the one spelling that is logged, or says what is wrong with it."""

from collections.abc import Sequence

from games.labels import Labels, fold
from games.match import Cell, Question, Refused, Value
from games.runner.limits import MAX_ANSWER

Raw = str | int | float | bool | Cell

_OFFERS_LISTED = 12
_UNLABELLED = Labels()


def interpret(question: Question, raw: Raw, labels: Labels = _UNLABELLED) -> Value | Refused:
    """`labels` are those of the board that the player sees."""
    choices, cells = question.choices or (), question.cells or ()
    if isinstance(raw, tuple) and raw in cells:
        return raw
    text = str(raw).encode(errors="replace").decode()
    if not choices and not cells:
        if isinstance(raw, tuple) or len(text) > MAX_ANSWER:
            return Refused(f"Answer with text, of at most {MAX_ANSWER:,} characters.")
        return text
    choice = _find_choice(choices, text)
    if choice is None and isinstance(raw, float) and raw.is_integer():
        choice = _find_choice(choices, str(int(raw)))
    if choice is not None:
        return choice
    if cells and (cell := labels.find(text[:MAX_ANSWER])) and cell in cells:
        return cell
    listed = (*_shortened(cells), *_shortened(choices))
    offers = ", ".join(offer if isinstance(offer, str) else labels.name(offer) for offer in listed)
    return Refused(f"Choose one of: {offers}"[:MAX_ANSWER])


def _find_choice(choices: Sequence[str], text: str) -> str | None:
    if text in choices:
        return text
    folded = fold(text)
    return next((choice for choice in choices if fold(choice) == folded), None)


def _shortened(offers: Sequence[Value]) -> Sequence[Value]:
    return offers if len(offers) <= _OFFERS_LISTED else [*offers[:3], "...", offers[-1]]
