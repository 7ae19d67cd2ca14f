"""The page for a room: its code or its match, beside the members and the chat."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from peer.protocol import commands, events
from peer.ui import slash, wording
from peer.ui.grid import cell_label, open_cells
from peer.ui.screen.chat import ChatPanel
from peer.ui.screen.dialogs import Menu
from peer.ui.screen.match import MatchPane
from peer.ui.screen.waiting import WaitingPane
from peer.ui.screen.widgets import Action, Handler, Label, Row, Rows, perform, person, plain, set_visible
from peer.ui.view import RoomView, View


class RoomPage(Vertical):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self.chat = ChatPanel("Chat", view, self._to_command)
        self.match = MatchPane(self._put_result_away)
        self._waiting = WaitingPane(view)
        self._facts = Label(classes="context")
        self._members = Rows(self._member_menu, id="members").add_class("panel")
        self._seen_result: events.Over | None = None
        self._focused_for: object = None

    def compose(self) -> ComposeResult:
        with Horizontal(classes="bar"):
            yield Static("Peerlobby", classes="brand")
            yield self._facts
            yield Action("Quit match", self._confirm_quit, id="quit", classes="small")
            yield Action("Leave", self._confirm_leave, id="leave", classes="small")
        yield Horizontal(self._waiting, self.match, Vertical(self._members, self.chat, id="side"))

    def enter(self) -> None:
        self._focused_for = None
        self.screen.set_focus(None)

    def hint(self) -> str:
        if (room := self._view.room) and room.ask and room.ask.cells:
            return "Click a cell, or arrows and Enter · type to chat"
        return "Tab or arrows move · Enter press · type to chat"

    def handle_event(self, event: events.Event, lines: list[wording.Line]) -> None:
        """Put each line where it belongs. The view is still as it was before the event."""
        room = self._view.room
        match event:
            case events.Say():
                self.match.story.add(lines)
            case events.Error(action="answer"):
                self.match.refusal.put(plain(event.message))
            case events.Left():
                self.chat.messages.clear()
                self.match.clear()
            case events.Room(phase="playing") if not (room and room.state and room.state.phase == "playing"):
                self.match.clear()
                self.chat.messages.add(lines)
            case _:
                self.chat.messages.add(lines)

    def draw(self) -> None:
        if (room := self._view.room) is None:
            return
        in_match = room.playing or (room.result is not None and room.result is not self._seen_result)
        self.match.display, self._waiting.display = in_match, not in_match
        self.match.draw(room)
        self._waiting.draw(room)
        self.chat.messages.draw()
        set_visible(self, quit=room.playing and room.seated)
        if state := room.state:
            facts = [wording.title(state), room.code, "public" * state.public, "locked" * state.locked]
            self._facts.put(plain(" · ".join(filter(None, facts))))
            self._members.border_title = f"Players · {len(state.players)}/{state.seats}"
            self._members.put(_member_rows(room, state))
            self._move_focus(room, len(state.players) >= state.min_players)

    def on_reply_ready(self) -> None:
        self.refocus()

    def on_input_submitted(self) -> None:
        self.refocus()

    def refocus(self) -> None:
        """Put the keyboard on what comes next, unless a message is half typed."""
        if (room := self._view.room) is None or (self.chat.entry.has_focus and self.chat.entry.value):
            return
        if self.match.display:
            self.match.take_focus(room)
        else:
            start = self.query_one("#start")
            self.screen.set_focus(start if room.hosting and not start.disabled else self.chat.entry)

    def _move_focus(self, room: RoomView, ready: bool) -> None:
        moment = (self.match.display, room.ask, room.result, ready)
        if moment != self._focused_for:
            self._focused_for = moment
            self.refocus()

    def _put_result_away(self) -> None:
        self._seen_result = self._view.room.result if self._view.room else None
        self.draw()

    def _to_command(self, line: str) -> commands.AnyCommand:
        """Chat, unless the line is exactly one of the answers on offer."""
        if (room := self._view.room) and (ask := room.ask):
            offered = [*(ask.choices or ()), *map(cell_label, open_cells(ask))]
            if line.casefold() in map(str.casefold, offered):
                return commands.Answer(line, ask.id)
        return slash.SLASHES["chat"].build({"text": line})

    def _confirm_quit(self) -> None:
        self.app.push_screen(Menu("Quit the match?", {"Quit": commands.QuitGame()}, "You stay in the room."))

    def _confirm_leave(self) -> None:
        if (room := self._view.room) and room.playing and room.seated and not room.local:
            self.app.push_screen(
                Menu("Leave the room?", {"Leave": commands.Leave()}, "You give up the match.")
            )
        else:
            perform(self, commands.Leave())

    def _member_menu(self, name: str) -> None:
        room = self._view.room
        if not room or not (state := room.state) or name == room.you or room.local or name in state.invited:
            return
        handlers: dict[str, Handler] = {}
        if name not in state.bots:
            handlers |= {"Mute": commands.Mute(name), "Unmute": commands.Unmute(name)}
            if room.hosting and name in state.players:
                handlers["Make host"] = commands.GiveHost(name)
        if room.hosting:
            handlers["Kick"] = commands.Kick(name)
        self.app.push_screen(Menu(name, handlers, wording.standing(room, name)))


def _member_rows(room: RoomView, state: events.Room) -> list[Row]:
    def row(name: str, standing: str) -> Row:
        pointer = plain("▸ " if name in state.waiting_for else "  ", "$accent")
        you = "(you) " * (name == room.you and not room.local)
        note = plain(f" {you}{standing}", "$text-warning" if name in state.away else "$muted")
        return Row(name, Content.assemble(pointer, person(name), note))

    members = [row(name, wording.standing(room, name)) for name in state.players + state.watchers]
    return members + [row(name, "invited") for name in state.invited]
