"""The page for a room: its code or its match, beside the members and the chat."""

import time

from textual.app import ComposeResult
from textual.containers import Horizontal, HorizontalGroup, Vertical
from textual.events import Key
from textual.geometry import Size, clamp
from textual.timer import Timer
from textual.widgets import Static

from peer.protocol import commands, events
from peer.ui import host_choices, slash, wording
from peer.ui.grid import is_on_offer
from peer.ui.screen.chat import ChatPanel
from peer.ui.screen.dialogs import DecisionMenu, Menu
from peer.ui.screen.match import KeyboardCover, MatchPane
from peer.ui.screen.members import MemberList
from peer.ui.screen.waiting import QrPanel, WaitingPane
from peer.ui.screen.widgets import (
    ActionButton,
    Label,
    Redraw,
    perform,
    plain,
    set_visible,
)
from peer.ui.text import one_line
from peer.ui.view import OVERRUN_SECONDS, RoomView, View

SIDE_WIDTHS = 20, 29, 50
"""These are the least, the usual and the greatest width of the members and the chat."""
LEAST_MAIN_WIDTH, USUAL_MAIN_WIDTH = 36, 46
"""The main pane holds the room's code or its match."""


class RoomPage(Vertical):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self.chat = ChatPanel("Chat", view, self._to_command, self._send_typed)
        self._skip = ActionButton("Skip", commands.Skip(), id="skip", classes="small")
        self._hand_in_timer: Timer | None = None
        self._timed_out: events.Ask | None = None
        self._overrun_until = 0.0
        self._retracted_names: set[str] = set()
        """These are about to leave the roster, and their going is not to be told."""
        self.match = MatchPane(view, self._close_result)
        self._keyboard_cover = KeyboardCover(view)
        self._waiting = WaitingPane(view)
        self._qr = QrPanel()
        self._qr_switch = ActionButton("QR code", self._switch_qr, id="qr", classes="small")
        self._members = MemberList(view)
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
            yield self._skip
            yield ActionButton("End match", self._confirm_end, id="end", classes="small")
            yield ActionButton("Quit match", self._confirm_quit, id="quit", classes="small")
            yield ActionButton("Leave", self._confirm_leave, id="leave", classes="small")
        with HorizontalGroup(id="warning"):
            yield self._warning
            yield ActionButton("Dismiss", lambda: self._warn(""), classes="small")
        yield Horizontal(self._waiting, self.match, self._keyboard_cover, self._qr, self._side, id="panes")

    def enter(self) -> None:
        self._focused_for = None
        self.screen.set_focus(None)

    def hint(self) -> str:
        room = self._view.room
        if self.match.display and self.match.boards_overflow:
            return "PgUp, PgDn, or Tab to the board and arrows, to scroll it"
        if room and room.ask and room.ask.moves:
            return "Click or Enter on a piece, then on a square · Esc puts it back"
        if room and room.ask and room.ask.many:
            return "Click or Enter ticks one · Tab goes to Send · type to chat"
        if room and room.ask and room.ask.cells:
            return "Click a cell, or arrows and Enter · type to chat"
        return "Tab or arrows move · Enter press · type to chat"

    def handle_event(self, event: events.Event, lines: list[wording.LogLine]) -> None:
        """Put each line where it belongs. The view is still as it was before the event."""
        room = self._view.room
        match event:
            case events.Say():
                self.match.game_log.add(lines)
            case events.Error(action="answer"):
                self.match.question.refusal.set_content(plain(event.message))
            case events.Status(kind="traceback"):
                self.match.show_traceback(event)
            case events.Status(kind="pass_keyboard"):
                self.match.game_log.drop(lambda line: line.private)
            case events.Retract():
                self._retract(event)
            case events.Room():
                self.chat.messages.add(line for line in lines if line.about not in self._retracted_names)
                self._retracted_names.intersection_update(event.players + event.watchers)
            case events.Error(text=str(text)):
                self._give_back(text, lines)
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
        self._divide_width(room)
        self._waiting.draw(room, name_members=not self._side.display)
        self.chat.set_audience(room.audience)
        self.chat.messages.draw()
        self._time_hand_in()
        self._skip.handler = commands.Skip(room.controls.skip_id)
        self._skip.disabled = room.controls.skip_id is None
        hosts_match = room.playing and room.hosting and not room.local
        set_visible(self, quit=room.playing and room.seated, skip=hosts_match, end=hosts_match)
        self.set_class(hosts_match, "hosts-match")
        if state := room.state:
            facts = [wording.title(state), room.code]
            if state.public:
                facts.append("public")
            if state.locked:
                facts.append("locked")
            self._facts.set_content(plain(" · ".join(filter(None, facts))))
            self._members.draw(room, state)
            self._move_focus(room, not wording.missing_players(state))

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

    def swallows(self, key: Key) -> bool:
        """The rest of an answer that the clock cut short must not reach the chat, or the next question."""
        if time.monotonic() > self._overrun_until or not (key.is_printable or key.key == "enter"):
            return False
        self._overrun_until = time.monotonic() + OVERRUN_SECONDS if key.is_printable else 0
        return True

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

    def _divide_width(self, room: RoomView) -> None:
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
        if self._qr.display:
            width -= qr_width

        # A wide board narrows the side, and then moves it underneath. Neither is undone within a match.
        self._match_width = max(self._match_width, self.match.width_wanted(width - least, width))
        spare = width - (self._match_width if self.match.display else USUAL_MAIN_WIDTH)
        stacked = self.match.display and spare < least and not self._qr.display
        self.set_class(stacked, "stacked")
        wanted = clamp(width * 3 // 10, usual, most)
        self._side.styles.width = "100%" if stacked else max(min(wanted, spare), least)

    def _switch_qr(self) -> None:
        self._qr_chosen = not self._qr.display
        self.post_message(Redraw())

    def _warn(self, message: str) -> None:
        self._warning.set_content(plain(message))
        set_visible(self, warning=bool(message))

    def _clear_match(self) -> None:
        self.match.clear()
        self._match_width = 0

    def _move_focus(self, room: RoomView, ready: bool) -> None:
        panes = self.match.display, self._keyboard_cover.display
        moment = panes, room.ask and room.ask.id, room.wait, room.result, ready
        if moment != self._focused_for:
            self._focused_for = moment
            self.refocus()

    def _close_result(self) -> None:
        self._closed_result = self._view.room.result if self._view.room else None
        self.post_message(Redraw())

    def _time_hand_in(self) -> None:
        if self._hand_in_timer:
            self._hand_in_timer.stop()
        seconds = self._view.seconds_to_hand_in
        # Textual's timers cannot be set for no time at all.
        self._hand_in_timer = None if seconds is None else self.set_timer(max(seconds, 0.001), self._hand_in)

    def _hand_in(self) -> None:
        """Send the answer that is typed or ticked, which may be a move that was typed into the chat."""
        room = self._view.room
        if not room or self._view.seconds_to_hand_in is None or room.ask is self._timed_out:
            return
        self._timed_out = room.ask
        if self.match.hand_in():
            self._overrun_until = time.monotonic() + OVERRUN_SECONDS
        elif answer := self._typed_answer(self.chat.entry.value.strip()):
            self.chat.entry.clear()
            perform(self, answer)

    def _retract(self, retract: events.Retract) -> None:
        self.chat.messages.drop(lambda line: line.id in retract.lines or line.about == retract.name)
        if retract.name and self._view.room and retract.name in self._view.room.members:
            self._retracted_names.add(retract.name)

    def _give_back(self, text: str, refusal: list[wording.LogLine]) -> None:
        """A newer line may be under way in the box, and then the refused one is kept in the log."""
        self.chat.messages.add(refusal)
        if self.chat.entry.value:
            self.chat.messages.add([wording.LogLine("notice", one_line(f"You wrote: {text}"))])
        elif room := self._view.room:
            self.chat.set_audience(room.audience)
            self.chat.entry.give_back(text)

    def _typed_answer(self, line: str) -> commands.Answer | None:
        room, fits = self._view.room, 0 < len(line) <= commands.MAX_TEXT
        if room and room.ask and fits and is_on_offer(line, room.ask, room.board):
            return commands.Answer(line, room.ask.id)
        return None

    def _to_command(self, line: str) -> commands.AnyCommand:
        """A line is chat, unless it is exactly one of the answers on offer."""
        return self._typed_answer(line) or slash.SLASH_COMMANDS["chat"].build({"text": line})

    def _send_typed(self, command: commands.AnyCommand) -> None:
        if not (room := self._view.room):
            return
        if isinstance(command, commands.Leave) and host_choices.how_to_leave(room):
            self._confirm_leave()
        else:
            perform(self, slash.tied(command, room, self.chat.entry.audience or room.audience, room.ask))

    def _confirm_end(self) -> None:
        self.app.push_screen(
            Menu("End the match for everyone?", {"End": commands.EndMatch()}, "Nobody wins.")
        )

    def _confirm_quit(self) -> None:
        self.app.push_screen(Menu("Quit the match?", {"Quit": commands.QuitGame()}, "You stay in the room."))

    def _confirm_leave(self) -> None:
        room = self._view.room
        if room and (decision := host_choices.how_to_leave(room)):
            self.app.push_screen(DecisionMenu(decision))
        elif room and room.playing and room.seated and not room.local:
            self.app.push_screen(
                Menu("Leave the room?", {"Leave": commands.Leave()}, "You give up the match.")
            )
        else:
            perform(self, commands.Leave())
