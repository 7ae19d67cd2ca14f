"""A room between matches: the code to pass on, who can reach it, and the host's controls."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content

from peer.protocol import commands
from peer.ui import links, wording
from peer.ui.screen.copy_button import CopyButton
from peer.ui.screen.dialogs import Dialog, InviteList
from peer.ui.screen.games import ChangeList
from peer.ui.screen.lettering import Headline
from peer.ui.screen.options import OptionsForm
from peer.ui.screen.shared_ports import SharedPorts
from peer.ui.screen.widgets import Action, Handler, Label, person, plain, set_visible
from peer.ui.view import RoomView, View


class WaitingPane(VerticalScroll, can_focus=False):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self._code = Headline()
        self._way_in = Label(id="way-in")
        self._copy = CopyButton(id="copy")
        self._shared_ports = SharedPorts()
        self._reach = Label(id="reach")
        self._game = Label(id="game")
        self._description = Label(id="description")
        self._present = Label(id="present")
        self._options = Label(id="option-values")
        self._copied: str | None = None

    def compose(self) -> ComposeResult:
        yield self._shared_ports
        yield self._code
        yield self._way_in
        yield HorizontalGroup(self._copy, classes="buttons")
        yield self._reach
        yield self._present
        yield self._game
        yield self._description
        yield self._options
        with HorizontalGroup(id="game-controls", classes="buttons"):
            yield Action("Change game", self._opener(ChangeList), id="change", classes="small")
            yield Action("Options", self._opener(OptionsForm), id="options", classes="small")
        with HorizontalGroup(id="next", classes="buttons"):
            yield Action("Start", commands.Start(), id="start", classes="main")
            yield Action("Take a seat", commands.Sit(), id="sit", classes="small")
            yield Action("Just watch", commands.Stand(), id="stand", classes="small")
        with HorizontalGroup(id="controls", classes="buttons"):
            yield Action("Invite", self._opener(InviteList), id="invite", classes="small")
            yield Action("Add bot", commands.AddBot(), id="add-bot", classes="small")
            yield Action("Lock", commands.Lock(), id="lock", classes="small")
            yield Action("Unlock", commands.Unlock(), id="unlock", classes="small")

    def draw(self, room: RoomView, *, name_members: bool, wants_seat: bool) -> None:
        """`name_members` is for when the list of them is out of sight."""
        way_in = links.way_in(room)
        self._copy.text = way_in
        self._shared_ports.draw(room)
        self._code.put(room.code)
        self._way_in.put(plain("" if room.local else way_in))
        if room.reach and way_in != self._copied:
            self._copied = way_in
            self._copy.copy()
        self._reach.put(Content("\n").join(map(plain, _reach_lines(room))))
        if (state := room.state) is None:
            return
        step = wording.next_step(state, room.you) + " You will take the next free seat." * wants_seat
        self._game.put(Content.assemble(plain(wording.title(state), "bold"), "\n", plain(step)))
        # The host has read it in the list of games, and has more to fit on the screen.
        self._description.put(plain("" if room.hosting else state.description.partition("\n\n")[0]))
        options = room.options if room.hosting else {}
        values = (f"{name}: {wording.option(value)}" for name, value in options.items())
        self._options.put(plain(" · ".join(values)))
        # The newest come first, so that each sees their own name arrive.
        guests = [name for name in reversed(state.players + state.watchers) if name != room.you]
        heading = plain(f"{len(guests)} joined: ", "$muted")
        self._present.put(
            heading + Content(", ").join(map(person, guests)) if guests and name_members else Content()
        )
        set_visible(self, start=room.hosting, sit=room.can_sit, stand=room.seated, options=bool(options))
        set_visible(self, next=bool(state.game), add_bot=bool(state.game))
        set_visible(
            self, game_controls=room.hosting, controls=room.hosting and not room.local, copy=not room.local
        )
        set_visible(self, lock=not state.locked, unlock=state.locked)
        self.query_one("#start").disabled = len(state.players) < state.min_players or not state.game
        for button in ("#invite", "#add-bot"):
            self.query_one(button).disabled = len(state.players) >= state.seats

    def _opener(self, dialog: Callable[[View], Dialog]) -> Handler:
        return lambda: self.app.push_screen(dialog(self._view))


def _reach_lines(room: RoomView) -> list[str]:
    if room.reach is None:
        return []
    by_address = links.by_address(room)
    if room.reach.directory or room.lan_link or by_address in (None, links.way_in(room)):
        return [room.reach.message]
    return [room.reach.message, "If the code alone does not find you:", str(by_address)]
