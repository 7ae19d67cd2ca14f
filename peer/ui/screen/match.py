"""A match: whose turn it is, the boards, the game's messages, the question, and the result."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Center, HorizontalGroup, Vertical, VerticalGroup
from textual.content import Content
from textual.events import DescendantFocus
from textual.geometry import Size, clamp
from textual.message import Message

from peer.protocol import commands, events
from peer.ui import wording
from peer.ui.screen.banner import Banner
from peer.ui.screen.board import Boards
from peer.ui.screen.message_log import MessageLog
from peer.ui.screen.options import OptionsForm
from peer.ui.screen.question import QuestionPane
from peer.ui.screen.widgets import Action, Label, Redraw, person, plain, set_visible
from peer.ui.text import safe
from peer.ui.view import RoomView, View

MIN_STORY_ROWS = 2
"""What a text board leaves for the game's messages. A grid leaves one, rather than scroll."""
USUAL_QUESTION_ROWS = 4
MAX_RANKED = 3


class BottomPane(VerticalGroup):
    """The question, or what can be done after the match."""

    class Resized(Message):
        pass

    def on_resize(self) -> None:
        self.post_message(self.Resized())


class MatchPane(Vertical, can_focus=True):
    """It can hold the focus itself, so that one Enter too many between questions presses nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "scroll_boards(0, -1)", show=False),
        Binding("down", "scroll_boards(0, 1)", show=False),
        Binding("left", "scroll_boards(-4, 0)", show=False),
        Binding("right", "scroll_boards(4, 0)", show=False),
    ]

    def __init__(self, view: View, close_result: Callable[[], None]) -> None:
        super().__init__()
        self.boards = Boards()
        self.story = MessageLog(id="story")
        self.question = QuestionPane(self)
        self._view = view
        self._close_result = close_result
        self._banner = Banner()
        self._standings = Label(id="standings")
        self._bottom = BottomPane()
        self.boards_overflow = False
        self._tallest_question = 0
        self._has_traceback = False

    def compose(self) -> ComposeResult:
        yield self._banner
        yield self.boards
        yield self.story
        with self._bottom:
            yield self.question
            yield self._standings
            with HorizontalGroup(id="after", classes="buttons"):
                yield Action("Play again", commands.Start(), id="again", classes="small main")
                yield Action("Take a seat", commands.Sit(), id="sit-next", classes="small main")
                yield Action("Options", self._open_options, id="options-next", classes="small")
                yield Action("Back to the room", self._close_result, id="back", classes="small")

    def clear(self) -> None:
        self.story.clear()
        self.question.refusal.put(Content())
        self.boards.put({}, None)
        self._tallest_question, self._has_traceback = 0, False

    def show_traceback(self, status: events.Status) -> None:
        """It takes the boards' place, since it is what the game's author needs now."""
        self.story.add([wording.Line("error", safe(status.message).rstrip())])
        self._has_traceback = True

    def draw(self, room: RoomView) -> None:
        self._banner.draw(room)
        self.boards.put(room.boards, room.ask)
        self.boards.display = bool(room.boards) and not self._has_traceback
        self.story.draw()
        gridded = bool(self.boards.grid)
        crowded = 2 * self.boards.virtual_size.height > self.app.size.height - 2
        self.question.draw(room.ask, beside_grid=gridded, compact=gridded or crowded)
        self._standings.put(_standings(room))
        set_visible(self, after=bool(room.result), again=room.hosting, back=not room.local)
        set_visible(
            self, sit_next=room.can_sit and not room.hosting, options_next=room.hosting and bool(room.options)
        )
        self._fit_boards()

    def width_wanted(self, most: int) -> int:
        """The width that would keep the boards from scrolling. It is above `most` only for one wide board."""
        gutter = self.styles.gutter.width + 1
        return self.boards.least_width(Size(most - gutter, self._board_space().height)) + gutter

    def take_focus(self, room: RoomView) -> None:
        """Put the keyboard on whatever comes next."""
        if self.question.controls and not (room.ask and room.ask.cells and self.boards.grid):
            controls = self.question.controls.query("Action, Input")
        else:
            controls = self.query("#after Action" if room.result else "Boards")
        self.screen.set_focus(next((each for each in controls if each.display), self))

    def scroll_page(self, pages: int) -> None:
        """The boards, while they have more to show that way, and else the game's messages."""
        boards, story = self.boards, self.story
        if pages < 0:
            (boards if boards.scroll_y > 0 else story).scroll_page_up(animate=False)
        else:
            (boards if story.is_vertical_scroll_end else story).scroll_page_down(animate=False)

    def action_scroll_boards(self, right: int, down: int) -> None:
        self.boards.scroll_relative(right, down, animate=False)

    def on_resize(self) -> None:
        self._fit_boards()

    def on_bottom_pane_resized(self) -> None:
        self._fit_boards()

    def on_descendant_focus(self, focus: DescendantFocus) -> None:
        if isinstance(focus.widget, Action) and isinstance(focus.widget.handler, commands.Answer):
            self.boards.point_out(focus.widget.handler.value)

    def _board_space(self) -> Size:
        """Space is set aside for a caption, messages and a question before there are any.

        So a grid keeps its scale, unless a question comes that is taller than all before it.
        """
        banner = 4 if self.screen.has_class("tall") else 1
        # The caption and a message get a row each.
        below = max(USUAL_QUESTION_ROWS, self._tallest_question) + 2
        return Size(self.size.width, self.size.height - banner - below)

    def _fit_boards(self) -> None:
        bottom = self._bottom.outer_size.height
        if self.boards.grid and self.question.controls:
            self._tallest_question = max(self._tallest_question, bottom)
        self.boards.fit(self._board_space())
        width, height = self.boards.virtual_size
        scrollbar = width > self.size.width
        taken = self._banner.virtual_region_with_margin.height + bottom
        story = clamp(self.story.virtual_size.height, 1, 1 if self.boards.grid else MIN_STORY_ROWS)
        free = self.size.height - taken - story
        self.boards.styles.height = max(min(height + scrollbar, free), 1)
        if self.boards_overflow != (overflow := self.boards.display and (scrollbar or height > free)):
            self.boards_overflow = overflow
            self.post_message(Redraw())

    def _open_options(self) -> None:
        self.app.push_screen(OptionsForm(self._view))


class KeyboardCover(Vertical):
    """Stands in for the match while one keyboard goes from a player to the next."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self._request = Label()
        self.ready = Action("Ready", self._lift, classes="main")

    def compose(self) -> ComposeResult:
        yield self._request
        yield Center(self.ready)

    def draw(self, room: RoomView) -> None:
        self._request.put(plain(room.pass_keyboard or ""))

    def _lift(self) -> None:
        if room := self._view.room:
            room.pass_keyboard = None
            self.post_message(Redraw())


def _standings(room: RoomView) -> Content:
    ranked = wording.ranking(room.score)[:MAX_RANKED] if room.result else []
    return plain(" · ", "$muted").join(Content.assemble(person(name), " ", points) for name, points in ranked)
