"""The parts that a game builds a board from. Each makes the message of its struct in `games.match`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from games.runner import styles
from games.runner.drawings import Drawing
from games.runner.limits import MAX_DRAWINGS_AT_ONCE, MAX_ENTRIES, MAX_GRID_SIDE, MAX_PARTS, MAX_RANK
from games.runner.outputs import Message, Texts, points

Notes = Mapping[Any, object] | Iterable[object]

SUITS = {"spades": "♠", "hearts": "♥", "diamonds": "♦", "clubs": "♣"}


class Card(str):
    """A playing card. It is text such as `Q♥`, and is drawn as a card wherever its `str` is shown."""

    __slots__ = ()

    def __new__(cls, rank: str | int, suit: str) -> Self:
        """`suit` is one of ♠ ♥ ♦ ♣, or its name."""
        # A keyboard may follow a suit with the mark that makes it an emoji.
        symbol = SUITS.get(str(suit).lower(), str(suit).removesuffix("\N{VARIATION SELECTOR-16}"))
        if symbol not in SUITS.values():
            raise ValueError(f"A suit is one of ♠ ♥ ♦ ♣, or {', '.join(SUITS)}, and not {suit!r}.")
        if not styles.is_card(f"{rank}{symbol}"):
            raise ValueError(
                f"A rank is 1 to {MAX_RANK} letters or digits, as in 'Q' or 10, and not {rank!r}."
            )
        return super().__new__(cls, f"{rank}{symbol}")

    @property
    def rank(self) -> str:
        return self[:-1]

    @property
    def suit(self) -> str:
        return self[-1]

    def __str__(self) -> str:
        return styles.card(self.rank, self.suit)

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        """This is how `copy` makes another."""
        return self.rank, self.suit


class BoardPart(ABC):
    @abstractmethod
    def message(self, texts: Texts) -> Message: ...


class Heading(BoardPart):
    """Large prose, which wraps."""

    def __init__(self, text: object) -> None:
        self._text = text

    def message(self, texts: Texts) -> Message:
        return {"type": "heading", "text": texts.text(self._text, "text")}


class Text(BoardPart):
    """Ordinary prose, which wraps."""

    def __init__(self, text: object) -> None:
        self._text = text

    def message(self, texts: Texts) -> Message:
        return {"type": "text", "text": texts.text(self._text, "text")}


class Items(BoardPart):
    """A list, or tiles, of texts or drawings.

    `notes` are small print, such as who wrote each: a dict by thing, or a list in the same order. The things
    in `marked` stand out.
    """

    def __init__(
        self, things: Iterable[object], notes: Notes | None = None, marked: Iterable[object] = ()
    ) -> None:
        self._things = _entries(things, "Items")
        self._remarks = _Remarks(self._things, notes, marked)

    def message(self, texts: Texts) -> Message:
        items = [
            self._item(texts, index, thing) | self._remarks.message(texts, index)
            for index, thing in enumerate(self._things)
        ]
        return {"type": "items", "items": items}

    def _item(self, texts: Texts, index: int, thing: object) -> Message:
        if isinstance(thing, Drawing):
            return {"text": "", "drawing": thing}
        return {"text": texts.label(thing, f"items/{index}")}


class Rows(BoardPart):
    """A table whose cells wrap."""

    def __init__(self, rows: Iterable[Iterable[object]], header: Iterable[object] | None = None) -> None:
        self._rows = [_entries(row, "A row", MAX_GRID_SIDE) for row in _entries(rows, "Rows")]
        self._header = _entries(header or (), "A header", MAX_GRID_SIDE)

    def message(self, texts: Texts) -> Message:
        rows = [_each(texts, row, f"rows/{index}") for index, row in enumerate(self._rows)]
        return {"type": "rows", "rows": rows, "header": _each(texts, self._header, "header")}


class Bars(BoardPart):
    """A chart of `{label: number}`. When it is shown again with other numbers, its bars move.

    `most` is the number that fills a bar, or else the highest does. `notes` and `marked` are as for `Items`.
    """

    def __init__(
        self,
        values: Mapping[Any, float],
        notes: Notes | None = None,
        marked: Iterable[object] = (),
        most: float | None = None,
    ) -> None:
        if not isinstance(values, Mapping):
            raise TypeError("Give Bars a dict, as in {'yes': 3, 'no': 1}.")
        self._labels = _entries(values, "Bars")
        self._values = [points(value, "A bar's value") for value in values.values()]
        self._remarks = _Remarks(self._labels, notes, marked)
        self._most = max([points(most or 0, "most"), *self._values, 0]) or 1

    def message(self, texts: Texts) -> Message:
        bars = [
            {"text": texts.label(label, f"bars/{index}"), "value": value}
            | self._remarks.message(texts, index)
            for index, (label, value) in enumerate(zip(self._labels, self._values, strict=True))
        ]
        return {"type": "bars", "bars": bars, "most": self._most}


class Cards(BoardPart):
    """A hand or a pile. A thing that is not a `Card` is a card with that text on its face."""

    def __init__(self, cards: Iterable[object]) -> None:
        self._cards = _entries(cards, "Cards")

    def message(self, texts: Texts) -> Message:
        cards = [texts.label(card, f"cards/{index}") for index, card in enumerate(self._cards)]
        return {"type": "cards", "cards": cards}


class _Remarks:
    """The note and the mark of each item or bar."""

    def __init__(self, things: list[object], notes: Notes | None, marked: Iterable[object]) -> None:
        if isinstance(notes, Mapping):
            self._notes = [notes.get(thing) for thing in things]
        else:
            self._notes = [None] * len(things) if notes is None else _entries(notes, "notes")
        if len(self._notes) != len(things):
            raise ValueError(f"There are {len(things)} things, and {len(self._notes)} notes for them.")
        chosen = list(marked) if isinstance(marked, Iterable) and not isinstance(marked, str) else [marked]
        self._marks = [thing in chosen for thing in things]

    def message(self, texts: Texts, index: int) -> Message:
        message: Message = {}
        if self._notes[index] is not None and (note := texts.text(self._notes[index], f"notes/{index}")):
            message["note"] = note
        if self._marks[index]:
            message["marked"] = True
        return message


def parts_in(view: object) -> list[BoardPart | Drawing] | None:
    """The parts that a view is made of, or None for text or a grid. Text beside a part is `Text`."""
    things: Sequence[object] = view if isinstance(view, list | tuple) else [view]
    if things and all(isinstance(thing, Card) for thing in things):
        return [Cards(things)]
    if not any(isinstance(thing, BoardPart | Drawing) for thing in things):
        return None
    if not all(isinstance(thing, BoardPart | Drawing | str) for thing in things):
        raise TypeError("A list of parts holds only parts and text. Show a grid as a board of its own.")
    return [thing if isinstance(thing, BoardPart | Drawing) else Text(thing) for thing in things]


def show(texts: Texts, parts: list[BoardPart | Drawing], caption: object) -> Message:
    if len(parts) > MAX_PARTS:
        raise ValueError(f"A board has at most {MAX_PARTS} parts.")
    board: Message = {
        "type": "show",
        "view": "",
        "parts": [*map(_message, parts)],
        "caption": texts.text(caption, "caption"),
    }
    if count_drawings(board) > MAX_DRAWINGS_AT_ONCE:
        raise ValueError(f"A board has at most {MAX_DRAWINGS_AT_ONCE} drawings.")
    return texts.styled(board)


def count_drawings(output: Mapping[str, Any]) -> int:
    return sum(
        1 if isinstance(part, Drawing) else sum("drawing" in item for item in part.get("items", ()))
        for part in output.get("parts", ())
    )


def _message(part: BoardPart | Drawing) -> Message | Drawing:
    """A drawing is left for `ReplyEncoder` to write."""
    texts = Texts()
    return part if isinstance(part, Drawing) else texts.styled(part.message(texts))


def _each(texts: Texts, things: list[object], place: str) -> list[str]:
    return [texts.text(thing, f"{place}/{index}") for index, thing in enumerate(things)]


def _entries(things: Iterable[Any], owner: str, limit: int = MAX_ENTRIES) -> list[Any]:
    if isinstance(things, str) or not isinstance(things, Iterable):
        raise TypeError(f"{owner} takes a list, and not {things!r:.40}.")
    entries = list(things)
    if len(entries) > limit:
        raise ValueError(f"{owner} takes at most {limit} things, and not {len(entries):,}.")
    return entries
