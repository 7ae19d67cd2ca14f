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
from textual.reactive import reactive

from peer.protocol import commands, events
from peer.ui import host_choices, wording
from peer.ui.host_choices import Suggestion
from peer.ui.screen.boards import Boards
from peer.ui.screen.chat import MessageLog
from peer.ui.screen.draft import AnswerDraft
from peer.ui.screen.options import OptionsForm
from peer.ui.screen.question import QuestionPane, send_answer
from peer.ui.screen.widgets import ActionButton, Label, Redraw, perform, person, plain, set_visible
from peer.ui.text import safe
from peer.ui.view import RoomView, View

MIN_GAME_LOG_ROWS = 2
"""A text board leaves this many rows for the game's messages. A grid leaves one, rather than scroll."""
USUAL_QUESTION_ROWS = 4
MAX_RANKED = 3

TICK_SECONDS = 0.25
URGENT_SECONDS = 5


class BottomPane(VerticalGroup):
    """Holds the question, or what can be done after the match."""

    class Resized(Message):
        pass

    def on_resize(self) -> None:
        self.post_message(self.Resized())


class Suggestions(VerticalGroup):
    """Has a button for each thing that the host could do about those who are away."""

    offered: reactive[list[Suggestion]] = reactive(list, recompose=True)

    def compose(self) -> ComposeResult:
        for label, command in self.offered:
            yield Center(ActionButton(label, command, classes="small"))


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
        self.game_log = MessageLog(id="game-log")
        self.question = QuestionPane(self)
        self._view = view
        self._close_result = close_result
        self._banner = Banner()
        self._standings = Label(id="standings")
        self._bottom = BottomPane()
        self._next = ActionButton("Next", self._go_on, id="go-on", classes="small main")
        self._suggestions = Suggestions()
        self._draft: AnswerDraft | None = None
        self.boards_overflow = False
        self._tallest_question = 0
        self._has_traceback = False

    def compose(self) -> ComposeResult:
        yield self._banner
        yield self.boards
        yield self.game_log
        with self._bottom:
            yield self.question
            yield Center(self._next)
            yield self._suggestions
            yield self._standings
            with HorizontalGroup(id="after", classes="buttons"):
                yield ActionButton("Play again", commands.Start(), id="again", classes="small main")
                yield ActionButton("Take a seat", commands.Sit(), id="sit-next", classes="small main")
                yield ActionButton("Options", self._open_options, id="options-next", classes="small")
                yield ActionButton("Back to the room", self._close_result, id="back", classes="small")

    def clear(self) -> None:
        self.game_log.clear()
        self.question.refusal.set_content(Content())
        self.boards.set_boards({}, None)
        self._tallest_question, self._has_traceback, self._draft = 0, False, None

    def sent(self, answer: commands.Answer) -> None:
        self.question.refusal.set_content(Content())
        if self._draft:
            self._draft.sent = answer.value

    def hand_in(self) -> bool:
        """Send what is typed or ticked for the open question, and return whether there was anything."""
        room, draft = self._view.room, self._draft
        if room and room.ask and draft and draft.is_for(room.ask) and (value := draft.so_far):
            send_answer(self, value, room.ask.id)
            return True
        return False

    def show_traceback(self, status: events.Status) -> None:
        """Show a game's traceback in place of the boards, since it is what the game's author needs now."""
        self.game_log.add([wording.LogLine("error", safe(status.message).rstrip())])
        self._has_traceback = True

    def draw(self, room: RoomView) -> None:
        self._banner.draw(room)
        if room.ask and not (self._draft and self._draft.is_for(room.ask)):
            self._draft = AnswerDraft(room.ask)
        draft = self._draft if room.ask else None
        self.boards.set_boards(room.boards, draft)
        self.boards.display = bool(room.boards) and not self._has_traceback
        self.game_log.draw()
        gridded = bool(self.boards.grid)
        crowded = 2 * self.boards.virtual_size.height > self.app.size.height - 2
        self.question.draw(draft, beside_grid=gridded, compact=gridded or crowded)
        self._next.display = bool(room.wait)
        if room.wait:
            self._next.rename(room.wait.label.strip() or "Next")
        self._suggestions.offered = host_choices.suggestions(room)
        self._standings.set_content(_standings(room))
        set_visible(self, after=bool(room.result), again=room.hosting, back=not room.local)
        set_visible(
            self, sit_next=room.can_sit and not room.hosting, options_next=room.hosting and bool(room.options)
        )
        self._fit_boards()

    def width_wanted(self, usual: int, most: int) -> int:
        """Return the width that would keep the boards whole.

        It is above `usual` only for one wide board, which could be given as much as `most`.
        """
        gutter = self.styles.gutter.width + 1
        space = Size(usual - gutter, self._board_space().height)
        return self.boards.least_width(space, most - gutter) + gutter

    def take_focus(self, room: RoomView) -> None:
        """Put the keyboard on whatever comes next."""
        if self.question.controls and not self.question.controls.on_board:
            controls = self.question.controls.query("ActionButton, Input")
        elif room.result:
            controls = self.query("#after ActionButton")
        else:
            controls = self.query("#go-on" if room.wait else "Boards")
        self.screen.set_focus(next((each for each in controls if each.display), self))

    def scroll_page(self, pages: int) -> None:
        """Scroll the boards while they have more to show that way, and then the game's messages."""
        boards, game_log = self.boards, self.game_log
        if pages < 0:
            (boards if boards.scroll_y > 0 else game_log).scroll_page_up(animate=False)
        else:
            (boards if game_log.is_vertical_scroll_end else game_log).scroll_page_down(animate=False)

    def action_scroll_boards(self, right: int, down: int) -> None:
        self.boards.scroll_relative(right, down, animate=False)

    def on_resize(self) -> None:
        self._fit_boards()

    def on_bottom_pane_resized(self) -> None:
        self._fit_boards()

    def on_descendant_focus(self, focus: DescendantFocus) -> None:
        if isinstance(focus.widget, ActionButton) and isinstance(focus.widget.handler, commands.Answer):
            self.boards.point_out(focus.widget.handler.value)

    def _board_space(self) -> Size:
        """Space is set aside for a caption, messages and a question before there are any.

        So a grid keeps its scale, unless a question comes that is taller than all before it.
        """
        banner = 4 if self.screen.has_class("tall") else 1
        # The caption and a message get a row each.
        question = self._tallest_question if self.boards.grid else self._bottom.outer_size.height
        below = max(USUAL_QUESTION_ROWS, question) + 2
        return Size(self.size.width, self.size.height - banner - below)

    def _fit_boards(self) -> None:
        bottom = self._bottom.outer_size.height
        if self.boards.grid and self.question.controls:
            self._tallest_question = max(self._tallest_question, bottom)
        self.boards.fit(self._board_space())
        width, height = self.boards.virtual_size
        scrollbar = width > self.size.width
        taken = self._banner.virtual_region_with_margin.height + bottom
        game_log = clamp(self.game_log.virtual_size.height, 1, 1 if self.boards.grid else MIN_GAME_LOG_ROWS)
        free = self.size.height - taken - game_log
        self.boards.styles.height = max(min(height + scrollbar, free), 1)
        if self.boards_overflow != (overflow := self.boards.display and (scrollbar or height > free)):
            self.boards_overflow = overflow
            self.post_message(Redraw())

    def _open_options(self) -> None:
        self.app.push_screen(OptionsForm(self._view))

    def _go_on(self) -> None:
        if (room := self._view.room) and room.wait:
            perform(self, commands.Skip(room.wait.id))


class KeyboardCover(Vertical):
    """Stands in for the match while one keyboard goes from a player to the next."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self._request = Label()
        self.ready = ActionButton("Ready", self._uncover, classes="main")

    def compose(self) -> ComposeResult:
        yield self._request
        yield Center(self.ready)

    def draw(self, room: RoomView) -> None:
        self._request.set_content(plain(room.pass_keyboard or ""))

    def _uncover(self) -> None:
        if room := self._view.room:
            room.pass_keyboard = None
            self.post_message(Redraw())


def _standings(room: RoomView) -> Content:
    ranked = wording.ranking(room.score)[:MAX_RANKED] if room.result else []
    return plain(" · ", "$muted").join(Content.assemble(person(name), " ", points) for name, points in ranked)


class Banner(Label):
    """Says above a match whose turn it is and for how long, or else the result."""

    def __init__(self) -> None:
        super().__init__()
        self._room = RoomView()

    def on_mount(self) -> None:
        self._timer = self.set_interval(TICK_SECONDS, lambda: self.draw(self._room), pause=True)

    def draw(self, room: RoomView) -> None:
        self._room, text = room, _banner_text(room)
        left = room.wait_seconds_left if room.wait else room.seconds_left
        if left is None:
            self._timer.pause()
        else:
            self._timer.resume()
            text += f" · {wording.countdown(left)}"
        self.set_content(Content(text))
        if self.classes != {style := _banner_style(room)}:
            self.set_classes(style)


def _banner_text(room: RoomView) -> str:
    if room.result:
        return wording.outcome(room.result, room)
    if room.ask and not room.paused:
        whose = f"{wording.listed([room.ask.player])}, your turn" if room.local else "Your turn"
        return f"{whose}, in secret" if room.ask.secret else whose
    if room.wait:
        return "Go on when you are ready"
    # Nobody is named while others answer a secret question, or while the game sleeps.
    news = filter(None, [wording.waiting_for(room), wording.place_in_line(room)])
    return " · ".join(news) or ("Playing" if room.seated else "Watching")


def _banner_style(room: RoomView) -> str:
    if room.result and room.result.reason == "error":
        return "failed"
    if room.result:
        return "won" if room.you in room.result.winners else "ended"
    if room.paused or (room.state and room.state.stalled and not room.ask):
        return "held"
    left = room.seconds_left
    if not room.ask:
        return "idle" if left is None else "timed"
    if room.ask.secret:
        return "secret"
    return "urgent" if left is not None and left <= URGENT_SECONDS else "asked"
