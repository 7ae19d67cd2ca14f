"""What the cells of a grid are called: by its own labels, or else by letters across and numbers down."""

import unicodedata
from string import ascii_lowercase

from msgspec import Struct

from games.match import Cell
from games.runner.limits import MAX_GRID_SIDE

_NUMBERS = tuple(str(row + 1) for row in range(MAX_GRID_SIDE))
_LETTERS = tuple(first + second for first in ("", "a", "b", "c") for second in ascii_lowercase)


def fold(text: str) -> str:
    """The form in which what a player typed is compared."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class Labels(Struct, frozen=True):
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()

    def name(self, cell: Cell) -> str:
        row, column = self._all_rows()[cell[0]], self._all_columns()[cell[1]]
        return column + row if self.find(column + row) == cell else f"{column} {row}"

    def find(self, typed: str) -> Cell | None:
        """The column's label and then the row's, or failing that the other way round."""
        text, rows, columns = fold(typed), self._all_rows(), self._all_columns()
        # A grid's own labels come first, since those beyond its edge may repeat them.
        for down, across in ((self.rows or rows, self.columns or columns), (rows, columns)):
            found = [pair[::-1] for pair in _splits(text, across, down)] or _splits(text, down, across)
            if found:
                return found[0] if len(found) == 1 else None
        return None

    def _all_rows(self) -> tuple[str, ...]:
        return self.rows + _NUMBERS[len(self.rows) :]

    def _all_columns(self) -> tuple[str, ...]:
        return self.columns + _LETTERS[len(self.columns) :]


def _splits(text: str, firsts: tuple[str, ...], seconds: tuple[str, ...]) -> list[tuple[int, int]]:
    """Each way to read `text` as one of `firsts` and then one of `seconds`, as their two indexes."""
    return [
        (first, second)
        for first, start in enumerate(map(fold, firsts))
        if text.startswith(start)
        for second, end in enumerate(map(fold, seconds))
        if text[len(start) :].lstrip(" ,") in (end, f"0{end}")
    ]
