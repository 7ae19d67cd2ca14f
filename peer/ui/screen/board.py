"""Any game's grid, as large as there is room for, with cells to click or steer to."""

from typing import ClassVar, NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Offset, Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from games.match import Cell
from peer.protocol.commands import Answer
from peer.protocol.events import Ask, Show
from peer.ui.grid import EMPTY, Grid, centred, open_cells
from peer.ui.screen import lettering
from peer.ui.screen.palette import NAME_COLORS
from peer.ui.screen.widgets import perform


class Tiling(NamedTuple):
    """A cell's size on the screen, and whether lines are ruled between cells."""

    width: int
    height: int
    ruled: bool

    @property
    def step(self) -> Offset:
        return Offset(self.width + self.ruled, self.height + self.ruled)

    def corner(self, grid: Grid) -> Offset:
        """Where the first cell starts, past the labels."""
        return Offset(grid.margin + 1 + self.ruled, 1 + self.ruled)

    def extent(self, grid: Grid) -> Size:
        corner = self.corner(grid)
        return Size(corner.x + self.step.x * grid.columns, corner.y + self.step.y * len(grid.rows))


def largest_tiling(grid: Grid, room: Size) -> Tiling:
    """The smallest is used even when it does not fit, and then the board scrolls."""
    least = grid.cell_width + 2
    ruled = [Tiling(max(least, width), height, True) for width, height in ((16, 7), (9, 3), (5, 1), (3, 1))]
    for tiling in [*ruled, Tiling(least, 1, False)]:
        extent = tiling.extent(grid)
        if extent.width <= room.width and extent.height <= room.height:
            return tiling
    return Tiling(least - 1, 1, False)


class Board(ScrollView, can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"board--rule", "board--label", "board--open", "board--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "steer(-1, 0)", show=False),
        Binding("down", "steer(1, 0)", show=False),
        Binding("left", "steer(0, -1)", show=False),
        Binding("right", "steer(0, 1)", show=False),
        Binding("enter,space", "choose", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.grid = Grid([])
        self.cursor: Cell = (0, 0)
        self._show: Show | None = None
        self._ask: Ask | None = None
        self._open: dict[Cell, Cell | str] = {}
        self._tiling = Tiling(1, 1, False)
        self._inks: dict[str, Style] = {}

    def put(self, show: Show | None, ask: Ask | None) -> None:
        if show != self._show:
            self._show, self.grid = show, Grid(show.grid or () if show else ())
            self._choose_inks()
            self._fit()
        if (ask, answers := self._answers(ask)) != (self._ask, self._open):
            self._ask, self._open = ask, answers
            if self._open and self.cursor not in self._open:
                self._point_at(min(sorted(self._open), key=self._distance))
            self.refresh()

    def _answers(self, ask: Ask | None) -> dict[Cell, Cell | str]:
        """What each cell would answer. Where the choices are column letters, whole columns do."""
        if ask and ask.choices and set(ask.choices) <= set(self.grid.labels):
            columns = {self.grid.labels.index(choice): choice for choice in ask.choices}
            return {
                (row, column): columns[column] for row in range(len(self.grid.rows)) for column in columns
            }
        return {cell: cell for cell in open_cells(ask)} if ask else {}

    def region_of(self, cell: Cell) -> Region:
        """Where a cell is, before any scrolling."""
        (row, column), tiling = cell, self._tiling
        x, y = self._indent + tiling.corner(self.grid)
        return Region(x + column * tiling.step.x, y + row * tiling.step.y, tiling.width, tiling.height)

    def point_out(self, answer: object) -> None:
        """Move the cursor to a cell that gives this answer, if there is one."""
        if cell := next((cell for cell, given in self._open.items() if given == answer), None):
            self._point_at(cell)

    def on_resize(self) -> None:
        self._fit()

    def on_mouse_move(self, mouse: events.MouseMove) -> None:
        if (cell := self._cell_at(mouse.offset)) in self._open and cell != self.cursor:
            self.cursor = cell
            self.refresh()

    def on_click(self, click: events.Click) -> None:
        if (cell := self._cell_at(click.offset)) in self._open:
            self.cursor = cell
            self.action_choose()

    def action_choose(self) -> None:
        if self._ask and self.cursor in self._open:
            perform(self, Answer(self._open[self.cursor], self._ask.id))
            self.put(self._show, None)  # A double click is one answer.

    def action_steer(self, down: int, right: int) -> None:
        """Go to the nearest open cell that lies that way, straight ahead if there is one."""
        row, column = self.cursor
        ahead = [
            (abs((cell[0] - row) * right + (cell[1] - column) * down), self._distance(cell), cell)
            for cell in self._open
            if (cell[0] - row) * down + (cell[1] - column) * right > 0
        ]
        if ahead:
            self._point_at(min(ahead)[-1])
        else:
            self.scroll_relative(right * self._tiling.step.x, down * self._tiling.step.y, animate=False)

    def render_line(self, y: int) -> Strip:
        segments = [Segment(" " * self._indent.x), *self._line(y + self.scroll_offset.y - self._indent.y)]
        left, base = self.scroll_offset.x, self.rich_style
        return Strip(segments).apply_style(base).crop_extend(left, left + self.size.width, base)

    def _line(self, y: int) -> list[Segment]:
        grid, tiling = self.grid, self._tiling
        if not grid.columns or not 0 <= y < tiling.extent(grid).height:
            return []
        rule, label = self._style("rule"), self._style("label")
        gutter = " " * (grid.margin + 1)
        if y == 0:
            labels = (" " * tiling.ruled + centred(text, tiling.width) for text in grid.labels)
            return [Segment(gutter + "".join(labels), label)]
        row, line = divmod(y - tiling.corner(grid).y, tiling.step.y)
        if line == tiling.height:
            left, cross, right = "╭┬╮" if row < 0 else "╰┴╯" if row == len(grid.rows) - 1 else "├┼┤"
            return [Segment(gutter + left + cross.join(["─" * tiling.width] * grid.columns) + right, rule)]
        bar = Segment("│" * tiling.ruled, rule)
        segments = [
            Segment(f"{row + 1:>{grid.margin}} " if line == tiling.height // 2 else gutter, label),
            bar,
        ]
        for column in range(grid.columns):
            segments += [self._slice((row, column), line), bar]
        return segments

    def _slice(self, cell: Cell, line: int) -> Segment:
        """One line of one cell."""
        tiling, text = self._tiling, self.grid.rows[cell[0]][cell[1]]
        style = self._inks.get(text, Style())
        if cell in self._open:
            pointed_at = self._open[cell] == self._open.get(self.cursor)
            style += self._style("cursor" if pointed_at else "open")
        if tiling.height > 1 and text in lettering.GLYPHS and text in self._inks:
            art = lettering.large(text, doubled=tiling.height > 3)
        else:
            art = [text or ("" if tiling.ruled else EMPTY)]
        index = line - (tiling.height - len(art)) // 2
        return Segment(centred(art[index] if 0 <= index < len(art) else "", tiling.width), style)

    def _choose_inks(self) -> None:
        """Each one-letter mark keeps the colour that it got when it first appeared in this match."""
        if self._show is None:
            self._inks.clear()
        for text in (text for row in self.grid.rows for text in row if len(text) == 1):
            if text not in self._inks and text not in f".-_{EMPTY}":
                self._inks[text] = Style(color=NAME_COLORS[len(self._inks) % len(NAME_COLORS)], bold=True)

    def _style(self, part: str) -> Style:
        style = self.get_component_rich_style(f"board--{part}")
        return style if part in ("rule", "label") else Style(bgcolor=style.bgcolor)

    def _fit(self) -> None:
        self._tiling = largest_tiling(self.grid, self.outer_size)
        self.virtual_size = self._tiling.extent(self.grid)
        self.refresh()

    @property
    def _indent(self) -> Offset:
        spare = self.size - self._tiling.extent(self.grid)
        return Offset(spare.width // 2, spare.height // 2)

    def _cell_at(self, position: Offset) -> Cell:
        x, y = position + self.scroll_offset - self.region_of((0, 0)).offset
        return y // self._tiling.step.y, x // self._tiling.step.x

    def _distance(self, cell: Cell) -> int:
        return abs(cell[0] - self.cursor[0]) + abs(cell[1] - self.cursor[1])

    def _point_at(self, cell: Cell) -> None:
        self.cursor = cell
        self.scroll_to_region(self.region_of(cell).grow((2, 4, 1, 4)), animate=False)
        self.refresh()
