"""A game's grid as every front end lays it out: equal cells, with labels for columns and rows."""

from collections.abc import Sequence
from typing import Self

from rich.cells import cell_len, set_cell_size

from games.answers import COLUMN_LABELS, ROW_LABELS, Labels, interpret
from games.match import Cell, Move, Question, Refused, Styles
from games.runner.limits import MAX_GRID_SIDE
from peer.protocol.events import Ask, Show
from peer.ui.text import TextRun, clipped, one_line, text_runs, unstyled

MAX_CELL_WIDTH = 40
EMPTY = "\N{MIDDLE DOT}"


def cell_label(cell: Cell, board: Show | None = None) -> str:
    """Return what a person types for one of the `open_cells`."""
    return one_line(_labels(board).name(cell))


def is_on_offer(text: str, ask: Ask, board: Show | None) -> bool:
    """Return whether the text names choices, cells or a move that answer the question, as a host reads it."""
    cells, moves = tuple(open_cells(ask)), tuple(open_moves(ask))
    if not (ask.choices or cells or moves):
        return False
    many = ask.many and (max(ask.many[0], 1), ask.many[1])
    question = Question(ask.player, ask.prompt, ask.choices, cells, many=many, moves=moves)
    return not isinstance(interpret(question, text, _labels(board)), Refused)


def takes_any_text(ask: Ask) -> bool:
    return not (ask.choices or ask.cells or ask.moves)


def _labels(board: Show | None) -> Labels:
    if board is None:
        return Labels()
    rows, columns = (
        tuple(label[:MAX_CELL_WIDTH] for label in (labels or ())[:MAX_GRID_SIDE])
        for labels in (board.rows, board.columns)
    )
    return Labels(rows, columns)


def _label(labels: Sequence[str] | None, index: int, usual: Sequence[str]) -> str:
    if labels and index < len(labels):
        return one_line(labels[index][:MAX_CELL_WIDTH]).strip()
    return usual[index]


def open_cells(ask: Ask) -> list[Cell]:
    """Return the cells on offer, without any that a host placed beyond the largest grid."""
    return [cell for cell in ask.cells or () if _is_on_a_grid(cell)]


def open_moves(ask: Ask) -> list[Move]:
    return [move for move in ask.moves or () if all(map(_is_on_a_grid, move))]


def _is_on_a_grid(cell: Cell) -> bool:
    return min(cell) >= 0 and max(cell) < MAX_GRID_SIDE


def centred(text: str, width: int) -> str:
    """Pad or cut the text to exactly `width` columns of the terminal, where CJK and emoji take two each."""
    if cell_len(text) > width:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(" " * ((width - cell_len(text)) // 2) + text, width)


class Grid:
    """A grid holds a board's rows, made rectangular, limited in size and safe to print."""

    def __init__(
        self,
        rows: Sequence[Sequence[str]],
        styles: Styles | None = None,
        row_labels: Sequence[str] | None = None,
        column_labels: Sequence[str] | None = None,
    ) -> None:
        self._runs = {
            (row, column): text_runs(text, (styles or {}).get(f"grid/{row}/{column}"), single_line=True)
            for row, texts in enumerate(rows[:MAX_GRID_SIDE])
            for column, text in enumerate(texts[:MAX_GRID_SIDE])
        }
        self.columns = max((column + 1 for _, column in self._runs), default=0)
        self.rows = [
            [unstyled(self._runs.get((row, column), ())).strip() for column in range(self.columns)]
            for row in range(len(rows[:MAX_GRID_SIDE]))
        ]
        self.labels = [_label(column_labels, column, COLUMN_LABELS) for column in range(self.columns)]
        self.row_labels = [_label(row_labels, row, ROW_LABELS) for row in range(len(self.rows))]
        widths = (cell_len(text) for row in [self.labels, *self.rows] for text in row)
        self.cell_width = min(max([1, *widths]), MAX_CELL_WIDTH)
        self.margin = max(map(cell_len, self.row_labels), default=1)

    @classmethod
    def of(cls, board: Show) -> Self:
        return cls(board.grid or (), board.styles, board.rows, board.columns)

    def runs(self, cell: Cell) -> tuple[TextRun, ...]:
        """Return the text that `rows` has for the cell, with its styles."""
        text = unstyled(styled := self._runs.get(cell, ()))
        return clipped(styled, len(text) - len(text.lstrip()), len(text.rstrip()))

    def background(self, cell: Cell) -> str | None:
        """Return the colour that fills the cell, if all of its text has the same one.

        Even a blank cell may have one.
        """
        colors = {run.background for run in self._runs.get(cell, ())}
        return colors.pop() if len(colors) == 1 else None

    def filled(self, cell: Cell, width: int, empty: str = EMPTY) -> tuple[TextRun, ...]:
        """Return the cell's text, centred in exactly `width` columns of its background."""
        background = self.background(cell)
        styled = self.runs(cell) or (TextRun(empty, background=background),)
        text = unstyled(styled)
        shown = centred(text, width)
        spare = width - cell_len(text)
        start, kept = (spare // 2, len(text)) if spare >= 0 else (0, len(shown[:-1].rstrip()))
        before, after = (
            TextRun(pad, background=background) for pad in (shown[:start], shown[start + kept :])
        )
        return tuple(run for run in (before, *clipped(styled, 0, kept), after) if run.text)

    def lines(self) -> list[list[TextRun]]:
        """Draw the whole grid at its smallest, for a front end that prints lines."""

        def margin(label: str) -> TextRun:
            return TextRun(" " * (2 + self.margin - cell_len(label)) + label + " ")

        width = self.cell_width
        drawn = [[margin(""), *(TextRun(f" {centred(label, width)} ") for label in self.labels)]]
        for row, label in enumerate(self.row_labels):
            drawn.append(line := [margin(label)])
            for column in range(self.columns):
                pad = TextRun(" ", background=self.background((row, column)))
                line += [pad, *self.filled((row, column), width), pad]
        return drawn

    def __str__(self) -> str:
        return "\n".join(unstyled(line).rstrip() for line in self.lines())
