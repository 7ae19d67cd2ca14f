"""A viewer's boards, as large as there is room for, with cells to click or steer to."""

from collections.abc import Mapping
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Offset, Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from games.match import Cell
from peer.protocol.commands import Answer
from peer.protocol.events import Ask, Show
from peer.ui.grid import open_cells
from peer.ui.screen import board_layout
from peer.ui.screen.figures import SMALLEST, Figure, GridFigure, Highlight, Highlights, Scale, figure_of
from peer.ui.screen.rich_text import segments
from peer.ui.screen.widgets import perform


class Boards(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "steer(-1, 0)", show=False),
        Binding("down", "steer(1, 0)", show=False),
        Binding("left", "steer(0, -1)", show=False),
        Binding("right", "steer(0, 1)", show=False),
        Binding("enter,space", "choose", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.cursor: Cell = (0, 0)
        self._figures: dict[str | None, Figure] = {}
        self._space = Size(0, 0)
        self._arrangement = board_layout.arrange([], self._space)
        self._ask: Ask | None = None
        self._open: dict[Cell, Cell | str] = {}
        self._highlights: Highlights = {}

    @property
    def grid(self) -> GridFigure | None:
        """The board that a question's cells are on."""
        figure = self._figures.get(None)
        return figure if isinstance(figure, GridFigure) else None

    def put(self, shows: Mapping[str | None, Show], ask: Ask | None) -> None:
        names = sorted(shows, key=lambda name: name is not None)
        figures = {name: figure_of(shows[name], self._figures.get(name)) for name in names}
        if figures != self._figures:
            self._figures = figures
            self._arrange()
        self._offer(ask)

    def fit(self, space: Size) -> None:
        """Draw for this much space. The widget's own size may differ, as captions come and go."""
        if space != self._space:
            self._space = space
            self._arrange()

    def least_width(self, space: Size) -> int:
        return board_layout.least_width(list(self._figures.values()), space)

    def region_of(self, cell: Cell) -> Region:
        """Where a cell is, before any scrolling."""
        corner, scale = self._grid_place()
        return self.grid.region_of(cell, scale).translate(corner) if self.grid else Region()

    def point_out(self, answer: object) -> None:
        """Move the cursor to a cell that gives this answer, if there is one."""
        if cell := next((cell for cell, given in self._open.items() if given == answer), None):
            self._point_at(cell)

    def on_focus(self) -> None:
        self.call_later(self._highlight)

    def on_blur(self) -> None:
        self.call_later(self._highlight)

    def on_mouse_move(self, mouse: events.MouseMove) -> None:
        if (cell := self._open_cell_at(mouse.offset)) and cell != self.cursor:
            self.cursor = cell
            self._highlight()

    def on_click(self, click: events.Click) -> None:
        if cell := self._open_cell_at(click.offset):
            self.cursor = cell
            self.action_choose()

    def action_choose(self) -> None:
        if self._ask and self.cursor in self._open:
            perform(self, Answer(self._open[self.cursor], self._ask.id))
            self._offer(None)  # A double click is one answer.

    def action_steer(self, down: int, right: int) -> None:
        """Go to the nearest open cell that lies that way, straight ahead if there is one; or else scroll."""
        row, column = self.cursor
        ahead = [
            (abs((cell[0] - row) * right + (cell[1] - column) * down), self._distance(cell), cell)
            for cell in self._open
            if (cell[0] - row) * down + (cell[1] - column) * right > 0
        ]
        if ahead:
            self._point_at(min(ahead)[-1])
        elif down > 0 and self.is_vertical_scroll_end and self._ask and self._ask.choices:
            self.screen.focus_next()
        else:
            self.scroll_relative(4 * right, down, animate=False)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        parts = [(region.x, segments(text)) for region, text in self._arrangement.labels if region.y == y]
        for figure, scale, region in self._arrangement.figures:
            if region.y <= y < region.bottom:
                highlights = self._highlights if figure is self.grid else {}
                parts.append((region.x, figure.line(y - region.y, scale, self._space.width, highlights)))
        line: list[Segment] = []
        for x, part in sorted(parts, key=lambda part: part[0]):
            line = Segment.adjust_line_length(line, x) + part
        left, base = self.scroll_offset.x, self.rich_style
        return Strip(line).apply_style(base).crop_extend(left, left + self.size.width, base)

    def _arrange(self) -> None:
        self._arrangement = board_layout.arrange(list(self._figures.values()), self._space)
        self.virtual_size = self._arrangement.size
        self.refresh()

    def _offer(self, ask: Ask | None) -> None:
        if (ask, answers := self._answers(ask)) != (self._ask, self._open):
            self._ask, self._open = ask, answers
            if self._open and self.cursor not in self._open:
                self._point_at(min(sorted(self._open), key=self._distance))
            self._highlight()

    def _answers(self, ask: Ask | None) -> dict[Cell, Cell | str]:
        """What each cell would answer. Where the choices are the columns' labels, whole columns do."""
        if not (ask and self.grid):
            return {}
        grid = self.grid.grid
        if ask.choices and not ask.cells and set(ask.choices) <= set(grid.labels):
            columns = {grid.labels.index(choice): choice for choice in ask.choices}
            return {(row, column): columns[column] for row in range(len(grid.rows)) for column in columns}
        return {cell: cell for cell in open_cells(ask)}

    def _highlight(self) -> None:
        pointed_at = self._open.get(self.cursor)
        cursor = Highlight.FOCUSED if self.has_focus else Highlight.POINTED
        self._highlights = {
            cell: cursor if answer == pointed_at else Highlight.OPEN for cell, answer in self._open.items()
        }
        self.refresh()

    def _grid_place(self) -> tuple[Offset, Scale]:
        places = (each for each in self._arrangement.figures if each.figure is self.grid)
        return next(((each.region.offset, each.scale) for each in places), (Offset(), SMALLEST))

    def _open_cell_at(self, position: Offset) -> Cell | None:
        corner, scale = self._grid_place()
        cell = self.grid.cell_at(position + self.scroll_offset - corner, scale) if self.grid else None
        return cell if cell in self._open else None

    def _distance(self, cell: Cell) -> int:
        return abs(cell[0] - self.cursor[0]) + abs(cell[1] - self.cursor[1])

    def _point_at(self, cell: Cell) -> None:
        self.cursor = cell
        self.scroll_to_region(self.region_of(cell).grow((2, 4, 1, 4)), animate=False)
        self._highlight()
