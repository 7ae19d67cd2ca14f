"""A game's grid as every front end lays it out: equal cells, lettered columns and numbered rows."""

from collections.abc import Sequence
from string import ascii_lowercase

from rich.cells import cell_len, set_cell_size

from games.match import Cell
from peer.protocol.events import Ask
from peer.ui.text import one_line

MAX_SIDE = 100
MAX_CELL_WIDTH = 40
EMPTY = "\N{MIDDLE DOT}"


def column_label(column: int) -> str:
    lap, letter = divmod(column, len(ascii_lowercase))
    return (column_label(lap - 1) if lap > 0 else "") + ascii_lowercase[letter]


def cell_label(cell: Cell) -> str:
    row, column = cell
    return f"{column_label(column)}{row + 1}"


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

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        texts = [[one_line(text).strip() for text in row[:MAX_SIDE]] for row in rows[:MAX_SIDE]]
        self.columns = max(map(len, texts), default=0)
        self.rows = [row + [""] * (self.columns - len(row)) for row in texts]
        self.labels = [column_label(column) for column in range(self.columns)]
        widths = (cell_len(text) for row in [self.labels, *self.rows] for text in row)
        self.cell_width = min(max(widths, default=1), MAX_CELL_WIDTH)
        self.margin = len(str(len(self.rows)))

    def __str__(self) -> str:
        def line(label: object, texts: list[str]) -> str:
            cells = "  ".join(centred(text or EMPTY, self.cell_width) for text in texts)
            return f"  {label:>{self.margin}}  {cells}".rstrip()

        return "\n".join([line("", self.labels), *(line(n, row) for n, row in enumerate(self.rows, 1))])
