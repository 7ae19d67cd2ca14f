"""A viewer's boards, as large as there is room for, with cells to click or steer to."""

from collections.abc import Mapping
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Offset, Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from games.match import Cell, Move
from peer.protocol.commands import Answer
from peer.protocol.events import Show
from peer.ui.grid import open_cells
from peer.ui.screen.arrangement import arrange, least_width
from peer.ui.screen.colors import segments
from peer.ui.screen.draft import AnswerDraft
from peer.ui.screen.figures import SMALLEST, Figure, GridFigure, Highlight, Highlights, Scale, figure_of
from peer.ui.screen.widgets import Redraw, perform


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
        self._arrangement = arrange([], self._space)
        self._draft: AnswerDraft | None = None
        self._open: dict[Cell, Cell | str] = {}
        self._highlights: Highlights = {}

    @property
    def grid(self) -> GridFigure | None:
        """This is the board that a question's cells are on."""
        figure = self._figures.get(None)
        return figure if isinstance(figure, GridFigure) else None

    def set_boards(self, shows: Mapping[str | None, Show], draft: AnswerDraft | None) -> None:
        names = sorted(shows, key=lambda name: name is not None)
        figures = {name: figure_of(shows[name], self._figures.get(name)) for name in names}
        if figures != self._figures:
            self._figures = figures
            self._arrange()
        self._open_cells_for(draft)

    def fit(self, space: Size) -> None:
        """Draw for this much space. The widget's own size may differ, as captions come and go."""
        if space != self._space:
            self._space = space
            self._arrange()

    def least_width(self, space: Size, most: int) -> int:
        return least_width(list(self._figures.values()), space, most)

    def region_of(self, cell: Cell) -> Region:
        """Return where a cell is, before any scrolling."""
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

    def on_mouse_down(self, mouse: events.MouseDown) -> None:
        """A piece is picked up by the press, so that it can be dragged. The release is a click."""
        draft, cell = self._draft, self._cell_at(mouse.offset)
        if draft and cell and cell not in draft.destinations and cell in draft.origins:
            self.cursor, draft.origin = cell, cell
            self._open_cells_for(draft)

    def on_click(self, click: events.Click) -> None:
        if not (draft := self._draft):
            return
        cell = self._open_cell_at(click.offset)
        if cell and (cell != draft.origin or cell in draft.destinations):
            self.cursor = cell
            self.action_choose()
        elif not cell:
            self.put_piece_back()

    def put_piece_back(self) -> None:
        if self._draft and (origin := self._draft.origin):
            self.cursor, self._draft.origin = origin, None
            self._open_cells_for(self._draft)

    def action_choose(self) -> None:
        draft, cell = self._draft, self.cursor
        if not draft or cell not in self._open:
            return
        if draft.ask.many:
            draft.toggle(cell)
            self._highlight()
            self.post_message(Redraw())
        elif not draft.ask.moves:
            self._answer(draft, self._open[cell])
        elif not draft.origin:
            draft.origin = cell
            self.cursor = min(draft.destinations, key=self._distance)
            self._open_cells_for(draft)
        elif cell in draft.destinations:
            move, draft.origin = (draft.origin, cell), None
            self._answer(draft, move)
        else:
            self.put_piece_back()

    def action_steer(self, down: int, right: int) -> None:
        """Go to an open cell that lies that way, or else scroll.

        Sideways, no column with an open cell is passed over. Up and down stay in their column while they can.
        So every open cell can be reached.
        """
        row, column = self.cursor
        ahead = [
            (abs(cell[1] - column), abs(cell[0] - row), cell)
            for cell in self._open
            if (cell[0] - row) * down + (cell[1] - column) * right > 0
        ]
        ask = self._draft and self._draft.ask
        if ahead:
            self._point_at(min(ahead)[-1])
        elif down > 0 and self.is_vertical_scroll_end and ask and (ask.choices or ask.many):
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
        self._arrangement = arrange(list(self._figures.values()), self._space)
        self.virtual_size = self._arrangement.size
        self.refresh()

    def _answer(self, draft: AnswerDraft, value: Cell | Move | str) -> None:
        perform(self, Answer(value, draft.ask.id))
        self._open_cells_for(None)  # A double click is one answer.

    def _open_cells_for(self, draft: AnswerDraft | None) -> None:
        answers = self._answers(draft)
        if draft is not self._draft or answers != self._open:
            self._draft, self._open = draft, answers
            if self._open and self.cursor not in self._open:
                self._point_at(min(sorted(self._open), key=self._distance))
            self._highlight()

    def _answers(self, draft: AnswerDraft | None) -> dict[Cell, Cell | str]:
        """Return what choosing each cell would stand for.

        Where the choices are the columns' labels, every cell of a column gives that column's label.
        """
        if not (draft and self.grid):
            return {}
        ask, grid = draft.ask, self.grid.grid
        if ask.moves and not ask.many:
            cells = [draft.origin, *draft.destinations] if draft.origin else draft.origins
            return {cell: cell for cell in cells}
        if ask.choices and not (ask.cells or ask.many) and set(ask.choices) <= set(grid.labels):
            columns = {grid.labels.index(choice): choice for choice in ask.choices}
            return {(row, column): columns[column] for row in range(len(grid.rows)) for column in columns}
        return {cell: cell for cell in open_cells(ask)}

    def _highlight(self) -> None:
        pointed_at = self._open.get(self.cursor)
        picked = [self._draft.origin, *self._draft.picks] if self._draft else []

        def look(cell: Cell, answer: Cell | str) -> Highlight:
            focused = answer == pointed_at and self.has_focus
            if cell in picked:
                return Highlight.FOCUSED_PICK if focused else Highlight.PICKED
            if answer == pointed_at:
                return Highlight.FOCUSED if focused else Highlight.POINTED
            return Highlight.OPEN

        self._highlights = {cell: look(cell, answer) for cell, answer in self._open.items()}
        self.refresh()

    def _grid_place(self) -> tuple[Offset, Scale]:
        places = (each for each in self._arrangement.figures if each.figure is self.grid)
        return next(((each.region.offset, each.scale) for each in places), (Offset(), SMALLEST))

    def _cell_at(self, position: Offset) -> Cell | None:
        corner, scale = self._grid_place()
        return self.grid.cell_at(position + self.scroll_offset - corner, scale) if self.grid else None

    def _open_cell_at(self, position: Offset) -> Cell | None:
        return cell if (cell := self._cell_at(position)) in self._open else None

    def _distance(self, cell: Cell) -> int:
        return abs(cell[0] - self.cursor[0]) + abs(cell[1] - self.cursor[1])

    def _point_at(self, cell: Cell) -> None:
        self.cursor = cell
        self.scroll_to_region(self.region_of(cell).grow((2, 4, 1, 4)), animate=False)
        self._highlight()
