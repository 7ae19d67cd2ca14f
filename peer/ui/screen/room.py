"""The page for a room: its code or its match, beside the members and the chat."""

from textual.app import ComposeResult
from textual.containers import Horizontal, HorizontalGroup, Vertical
from textual.geometry import Size
from textual.widgets import Static

from peer.protocol import commands, events
from peer.ui import slash, wording
from peer.ui.grid import typed_cell
from peer.ui.screen.chat import ChatPanel
from peer.ui.screen.dialogs import Menu
from peer.ui.screen.match import KeyboardCover, MatchPane
from peer.ui.screen.members import Members
from peer.ui.screen.qr_code import QrPanel
from peer.ui.screen.seat_offer import SeatOffer
from peer.ui.screen.waiting import WaitingPane
from peer.ui.screen.widgets import Action, Label, Redraw, perform, plain, set_visible
from peer.ui.view import RoomView, View

SIDE_WIDTHS = 20, 29, 50
"""For the members and the chat: the least, the usual and the most."""
LEAST_MAIN_WIDTH, USUAL_MAIN_WIDTH = 36, 46
"""For the room's code or its match."""


class RoomPage(Vertical):
    def __init__(self, view: View, seat_offer: SeatOffer) -> None:
        super().__init__()
        self._view, self._seat_offer = view, seat_offer
        self.chat = ChatPanel("Chat", view, self._to_command)
        self.match = MatchPane(view, self._close_result)
        self._keyboard_cover = KeyboardCover(view)
        self._waiting = WaitingPane(view)
        self._qr = QrPanel()
        self._qr_switch = Action("QR code", self._switch_qr, id="qr", classes="small")
        self._members = Members(view)
        self._side = Vertical(self._members, self.chat, id="side")
        self._facts = Label(classes="context")
        self._warning = Label()
        self._closed_result: events.Over | None = None
        self._focused_for: object = None
        self._qr_chosen: bool | None = None
        self._chatting = False
        self._match_width = 0

    def compose(self) -> ComposeResult:
        with Horizontal(classes="bar"):
            yield Static("Peerlobby", classes="brand")
            yield self._facts
            yield self._qr_switch
            yield Action("Skip", commands.Skip(), id="skip", classes="small")
            yield Action("End match", self._confirm_end, id="end", classes="small")
            yield Action("Quit match", self._confirm_quit, id="quit", classes="small")
            yield Action("Leave", self._confirm_leave, id="leave", classes="small")
        with HorizontalGroup(id="warning"):
            yield self._warning
            yield Action("Dismiss", lambda: self._warn(""), classes="small")
        yield Horizontal(self._waiting, self.match, self._keyboard_cover, self._qr, self._side, id="panes")

    def enter(self) -> None:
        self._focused_for = None
        self.screen.set_focus(None)

    def hint(self) -> str:
        room = self._view.room
        if self.match.display and self.match.boards_overflow:
            return "PgUp, PgDn, or Tab to the board and arrows, to scroll it"
        if room and room.ask and room.ask.cells:
            return "Click a cell, or arrows and Enter · type to chat"
        return "Tab or arrows move · Enter press · type to chat"

    def handle_event(self, event: events.Event, lines: list[wording.Line]) -> None:
        """Put each line where it belongs. The view is still as it was before the event."""
        room = self._view.room
        match event:
            case events.Say():
                self.match.story.add(lines)
            case events.Error(action="answer"):
                self.match.question.refusal.put(plain(event.message))
            case events.Status(kind="traceback"):
                self.match.show_traceback(event)
            case events.Status(kind="pass_keyboard"):
                self.match.story.drop_private()
            case events.Left():
                self.chat.messages.clear()
                self._warn("")
                self._qr_chosen, self._chatting = None, False
                self._clear_match()
            case _:
                self.chat.messages.add(lines)
        match event:
            case events.Chat():
                self._chatting = True
            case events.Status(kind="relay_quota" | "share_quota"):
                self._warn(event.message)
            case events.Room(phase="playing") if not (room and room.state and room.state.phase == "playing"):
                self._qr_chosen, self._chatting = None, True
                self._clear_match()

    def draw(self) -> None:
        if (room := self._view.room) is None:
            return
        in_match = room.playing or (room.result is not None and room.result is not self._closed_result)
        self._waiting.display, self._keyboard_cover.display = not in_match, bool(room.pass_keyboard)
        self.match.display = in_match and not room.pass_keyboard
        self.match.draw(room)
        self._keyboard_cover.draw(room)
        self._share_width(room)
        self._waiting.draw(room, name_members=not self._side.display, wants_seat=self._seat_offer.waiting)
        self.chat.messages.draw()
        in_charge = room.playing and room.hosting and not room.local
        set_visible(self, quit=room.playing and room.seated, skip=in_charge, end=in_charge)
        self.set_class(in_charge, "in-charge")
        if state := room.state:
            facts = [wording.title(state), room.code, "public" * state.public, "locked" * state.locked]
            self._facts.put(plain(" · ".join(filter(None, facts))))
            self._members.draw(room, state)
            self._move_focus(room, len(state.players) >= state.min_players)

    def on_answer_controls_ready(self) -> None:
        self.refocus()

    def on_input_submitted(self) -> None:
        self.refocus()

    def focus_chat(self) -> None:
        if not self._side.display:
            self._qr_chosen = False
            self._qr.display, self._side.display = False, True
            self.post_message(Redraw())
        self.screen.set_focus(self.chat.entry)

    def refocus(self) -> None:
        """Put the keyboard on what comes next, unless a message is half typed."""
        if (room := self._view.room) is None or (self.chat.entry.has_focus and self.chat.entry.value):
            return
        start = self.query_one("#start")
        if self._keyboard_cover.display:
            self.screen.set_focus(self._keyboard_cover.ready)
        elif self.match.display:
            self.match.take_focus(room)
        elif room.hosting and not start.disabled:
            self.screen.set_focus(start)
        else:
            self.screen.set_focus(self.chat.entry if self._side.display else None)

    def _share_width(self, room: RoomView) -> None:
        """Divide the screen's width between the main pane, the QR code, and the members with the chat."""
        (width, height), (least, usual, most) = self.app.size, SIDE_WIDTHS
        qr_width = self._qr.draw(room, Size(width - LEAST_MAIN_WIDTH, height - 2))
        fits_all = width >= USUAL_MAIN_WIDTH + qr_width + usual
        # Where there is room for only one of them, the QR code stays until people talk or play.
        for_phones = bool(room.state and room.state.game)  # A phone cannot use a shared port.
        usually = self._waiting.display and for_phones and (fits_all or not self._chatting)
        self._qr.display = bool(qr_width) and (usually if self._qr_chosen is None else self._qr_chosen)
        self._side.display = fits_all or not self._qr.display
        if not self._side.display and self._side.has_focus_within:
            self.screen.set_focus(None)
        self._qr_switch.display = bool(qr_width)
        self._qr_switch.rename("Hide QR" if self._qr.display else "QR")
        width -= qr_width * self._qr.display

        # A wide board narrows the side, and then moves it underneath. Neither is undone within a match.
        self._match_width = max(self._match_width, self.match.width_wanted(width - least))
        spare = width - (self._match_width if self.match.display else USUAL_MAIN_WIDTH)
        stacked = self.match.display and spare < least and not self._qr.display
        self.set_class(stacked, "stacked")
        self._side.styles.width = (
            "100%" if stacked else max(min(max(usual, width * 3 // 10), most, spare), least)
        )

    def _switch_qr(self) -> None:
        self._qr_chosen = not self._qr.display
        self.post_message(Redraw())

    def _warn(self, message: str) -> None:
        self._warning.put(plain(message))
        set_visible(self, warning=bool(message))

    def _clear_match(self) -> None:
        self.match.clear()
        self._match_width = 0

    def _move_focus(self, room: RoomView, ready: bool) -> None:
        panes = self.match.display, self._keyboard_cover.display
        moment = panes, room.ask and room.ask.id, room.result, ready
        if moment != self._focused_for:
            self._focused_for = moment
            self.refocus()

    def _close_result(self) -> None:
        self._closed_result = self._view.room.result if self._view.room else None
        self.post_message(Redraw())

    def _to_command(self, line: str) -> commands.AnyCommand:
        """Chat, unless the line is exactly one of the answers on offer."""
        if (room := self._view.room) and (ask := room.ask):
            is_choice = line.casefold() in map(str.casefold, ask.choices or ())
            if is_choice or (ask.cells and typed_cell(line, room.board) in ask.cells):
                return commands.Answer(line, ask.id)
        return slash.SLASHES["chat"].build({"text": line})

    def _confirm_end(self) -> None:
        self.app.push_screen(
            Menu("End the match for everyone?", {"End": commands.EndMatch()}, "Nobody wins.")
        )

    def _confirm_quit(self) -> None:
        self.app.push_screen(Menu("Quit the match?", {"Quit": commands.QuitGame()}, "You stay in the room."))

    def _confirm_leave(self) -> None:
        if (room := self._view.room) and room.playing and room.seated and not room.local:
            self.app.push_screen(
                Menu("Leave the room?", {"Leave": commands.Leave()}, "You give up the match.")
            )
        else:
            perform(self, commands.Leave())
