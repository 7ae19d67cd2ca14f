"""A game's grid as every front end lays it out: equal cells, with labels for columns and rows."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Self

from rich.cells import cell_len, set_cell_size

from games.labels import Labels
from games.match import Cell, Styles
from peer.protocol.events import Ask, Show
from peer.ui.text import Piece, clipped, one_line, pieces, unstyled

MAX_SIDE = 100
MAX_CELL_WIDTH = 40
EMPTY = "\N{MIDDLE DOT}"


def column_label(column: int) -> str:
    lap, letter = divmod(column, len(ascii_lowercase))
    return (column_label(lap - 1) if lap > 0 else "") + ascii_lowercase[letter]


def cell_label(cell: Cell, board: Show | None = None) -> str:
    """What a person types for one of the `open_cells`."""
    if board and (board.rows or board.columns):
        return one_line(_labels(board).name(cell))
    return f"{column_label(cell[1])}{cell[0] + 1}"


def typed_cell(text: str, board: Show | None) -> Cell | None:
    """The cell that a person means, read as the host will read it."""
    return (_labels(board) if board else Labels()).find(text)


def _labels(board: Show) -> Labels:
    rows, columns = (
        tuple(label[:MAX_CELL_WIDTH] for label in (labels or ())[:MAX_SIDE])
        for labels in (board.rows, board.columns)
    )
    return Labels(rows, columns)


def _label(labels: Sequence[str] | None, index: int, usual: str) -> str:
    return one_line(labels[index][:MAX_CELL_WIDTH]).strip() if labels and index < len(labels) else usual


def open_cells(ask: Ask) -> list[Cell]:
    """The cells on offer, less any that a host placed where no grid reaches."""
    return [cell for cell in ask.cells or () if min(cell) >= 0 and max(cell) < MAX_SIDE]


def centred(text: str, width: int) -> str:
    """Exactly `width` columns of the terminal, where CJK and emoji take two each."""
    if cell_len(text) > width:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(" " * ((width - cell_len(text)) // 2) + text, width)


class Grid:
    """Rows made rectangular, bounded and safe to print."""

    def __init__(
        self,
        rows: Sequence[Sequence[str]],
        styles: Styles | None = None,
        row_labels: Sequence[str] | None = None,
        column_labels: Sequence[str] | None = None,
    ) -> None:
        self._pieces = {
            (row, column): pieces(text, (styles or {}).get(f"grid/{row}/{column}"), single_line=True)
            for row, texts in enumerate(rows[:MAX_SIDE])
            for column, text in enumerate(texts[:MAX_SIDE])
        }
        self.columns = max((column + 1 for _, column in self._pieces), default=0)
        self.rows = [
            [unstyled(self._pieces.get((row, column), ())).strip() for column in range(self.columns)]
            for row in range(len(rows[:MAX_SIDE]))
        ]
        self.labels = [_label(column_labels, column, column_label(column)) for column in range(self.columns)]
        self.row_labels = [_label(row_labels, row, str(row + 1)) for row in range(len(self.rows))]
        widths = (cell_len(text) for row in [self.labels, *self.rows] for text in row)
        self.cell_width = min(max([1, *widths]), MAX_CELL_WIDTH)
        self.margin = max(map(cell_len, self.row_labels), default=1)

    @classmethod
    def of(cls, board: Show) -> Self:
        return cls(board.grid or (), board.styles, board.rows, board.columns)

    def pieces(self, cell: Cell) -> tuple[Piece, ...]:
        """The text that `rows` has for the cell, with its looks."""
        text = unstyled(styled := self._pieces.get(cell, ()))
        return clipped(styled, len(text) - len(text.lstrip()), len(text.rstrip()))

    def background(self, cell: Cell) -> str | None:
        """The colour that fills the cell, when all of its text has the same one. A blank may have one too."""
        colors = {piece.background for piece in self._pieces.get(cell, ())}
        return colors.pop() if len(colors) == 1 else None

    def filled(self, cell: Cell, width: int, empty: str = EMPTY) -> tuple[Piece, ...]:
        """The cell, centred in exactly `width` columns of its background."""
        background = self.background(cell)
        styled = self.pieces(cell) or (Piece(empty, background=background),)
        text = unstyled(styled)
        shown = centred(text, width)
        spare = width - cell_len(text)
        start, kept = (spare // 2, len(text)) if spare >= 0 else (0, len(shown[:-1].rstrip()))
        before, after = (Piece(pad, background=background) for pad in (shown[:start], shown[start + kept :]))
        return tuple(piece for piece in (before, *clipped(styled, 0, kept), after) if piece.text)

    def lines(self) -> list[list[Piece]]:
        """The whole grid at its smallest, for a front end that prints lines."""

        def margin(label: str) -> Piece:
            return Piece(" " * (2 + self.margin - cell_len(label)) + label + " ")

        width = self.cell_width
        drawn = [[margin(""), *(Piece(f" {centred(label, width)} ") for label in self.labels)]]
        for row, label in enumerate(self.row_labels):
            drawn.append(line := [margin(label)])
            for column in range(self.columns):
                pad = Piece(" ", background=self.background((row, column)))
                line += [pad, *self.filled((row, column), width), pad]
        return drawn

    def __str__(self) -> str:
        return "\n".join(unstyled(line).rstrip() for line in self.lines())
