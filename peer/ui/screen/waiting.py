"""A room between matches: the code to pass on, who can reach it, and the host's controls."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, Vertical, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.reactive import reactive

from peer.protocol import commands
from peer.ui import clipboard, host_choices, links, wording
from peer.ui.screen.dialogs import Dialog, InviteDialog
from peer.ui.screen.games import ChangeGameDialog
from peer.ui.screen.lettering import Headline
from peer.ui.screen.match import Suggestions
from peer.ui.screen.options import OptionsForm
from peer.ui.screen.widgets import ActionButton, Handler, Label, person, plain, set_visible
from peer.ui.text import safe
from peer.ui.view import RoomView, View

# These are not the theme's colours, because some scanners read only dark on light.
_DARK_ON_LIGHT = "#000000 on #ffffff"


class WaitingPane(VerticalScroll, can_focus=False):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self._code = Headline()
        self._join_line = Label(id="join-line")
        self._copy = CopyButton(id="copy")
        self._shared_ports = SharedPorts()
        self._reach = Label(id="reach")
        self._game = Label(id="game")
        self._description = Label(id="description")
        self._present = Label(id="present")
        self._options = Label(id="option-values")
        self._reading = Label(id="reading")
        self._suggestions = Suggestions()
        self._copied: str | None = None

    def compose(self) -> ComposeResult:
        yield self._shared_ports
        yield self._code
        yield self._join_line
        yield HorizontalGroup(self._copy, classes="buttons")
        yield self._reach
        yield self._present
        yield self._game
        yield self._description
        yield self._options
        yield self._reading
        yield self._suggestions
        with HorizontalGroup(id="game-controls", classes="buttons"):
            yield ActionButton("Change game", self._opener(ChangeGameDialog), id="change", classes="small")
            yield ActionButton("Options", self._opener(OptionsForm), id="options", classes="small")
        with HorizontalGroup(id="next", classes="buttons"):
            yield ActionButton("Start", commands.Start(), id="start", classes="main")
            yield ActionButton("Take a seat", commands.Sit(), id="sit", classes="small")
            yield ActionButton("Just watch", commands.Stand(), id="stand", classes="small")
        with HorizontalGroup(id="controls", classes="buttons"):
            yield ActionButton("Invite", self._opener(InviteDialog), id="invite", classes="small")
            yield ActionButton("Add bot", commands.AddBot(), id="add-bot", classes="small")
            yield ActionButton("Lock", commands.Lock(), id="lock", classes="small")
            yield ActionButton("Unlock", commands.Unlock(), id="unlock", classes="small")

    def draw(self, room: RoomView, *, name_members: bool) -> None:
        """`name_members` is for when the list of them is out of sight."""
        join_line = links.join_line(room)
        self._copy.text = join_line
        self._shared_ports.draw(room)
        self._code.set_text(room.code)
        self._join_line.set_content(plain("" if room.local else join_line))
        if room.reach and join_line != self._copied:
            self._copied = join_line
            self._copy.copy()
        self._reach.set_content(Content("\n").join(map(plain, _reach_lines(room))))
        if (state := room.state) is None:
            return
        step = wording.next_step(room, state)
        self._game.set_content(Content.assemble(plain(wording.title(state), "bold"), "\n", plain(step)))
        # The host has read the description in the list of games, and has more to fit on the screen.
        self._description.set_content(plain("" if room.hosting else state.description.partition("\n\n")[0]))
        options = room.options if room.hosting else {}
        values = (f"{name}: {wording.option(value)}" for name, value in options.items())
        self._options.set_content(plain(" · ".join(values)))
        self._reading.set_content(Content(safe(room.reading)))
        self._suggestions.offered = host_choices.suggestions(room)
        # The newest come first, so that each sees their own name arrive.
        guests = [name for name in reversed(room.members) if name != room.you]
        heading = plain(f"{len(guests)} joined: ", "$muted")
        self._present.set_content(
            heading + Content(", ").join(map(person, guests)) if guests and name_members else Content()
        )
        set_visible(self, start=room.hosting, sit=room.can_sit, stand=room.seated, options=bool(options))
        set_visible(self, next=bool(state.game), add_bot=bool(state.game))
        set_visible(
            self, game_controls=room.hosting, controls=room.hosting and not room.local, copy=not room.local
        )
        set_visible(self, lock=not state.locked, unlock=state.locked)
        self.query_one("#start").disabled = bool(wording.missing_players(state)) or not state.game
        for button in ("#invite", "#add-bot"):
            self.query_one(button).disabled = len(state.players) >= state.seats

    def _opener(self, dialog: Callable[[View], Dialog]) -> Handler:
        return lambda: self.app.push_screen(dialog(self._view))


def _reach_lines(room: RoomView) -> list[str]:
    if room.reach is None:
        return []
    by_address = links.join_by_address(room)
    if room.reach.directory or room.lan_link or by_address in (None, links.join_line(room)):
        return [room.reach.message]
    return [room.reach.message, "If the code alone does not find you:", str(by_address)]


class SharedPorts(VerticalGroup):
    rows: reactive[tuple[tuple[str, str], ...]] = reactive((), recompose=True)
    """Each row is an address, and the host's port that it stands for."""
    note: reactive[str] = reactive("", recompose=True)

    def compose(self) -> ComposeResult:
        if self.note:
            yield _label(plain(self.note))
        for address, port in self.rows:
            lines = plain(address, "bold $accent"), plain(f"for the host's {port}", "$muted")
            yield HorizontalGroup(_label(Content("\n").join(lines)), CopyButton(address))

    def draw(self, room: RoomView) -> None:
        self.display = bool(room.shares)
        self.rows = () if room.hosting else tuple(wording.shared_ports(room.shares).items())
        self.note = wording.sharing(room) if room.hosting else "In your game, connect to:"


def _label(content: Content) -> Label:
    label = Label()
    label.set_content(content)
    return label


class CopyButton(ActionButton):
    def __init__(self, text: str = "", *, id: str | None = None) -> None:
        super().__init__("Copy", lambda: self.copy(by_request=True), id=id, classes="small")
        self.text = text

    def copy(self, *, by_request: bool = False) -> None:
        self.rename("Copy")
        self.run_worker(self._copy(by_request))

    async def _copy(self, by_request: bool) -> None:
        if await clipboard.copy(self.text):
            self.rename("✓ Copied")
        elif by_request:
            self.app.copy_to_clipboard(self.text)
            self.notify("Asked your terminal to copy it. If it would not, hold Shift and select it.")


class QrPanel(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._code = Label(id="modules")
        self._hint = Label(id="scan")

    def compose(self) -> ComposeResult:
        yield self._code
        yield self._hint

    def draw(self, room: RoomView, space: Size) -> int:
        """Draw the code, and return its width.

        That is 0 if there is no link, or if the whole code does not fit.
        """
        link = links.browser_link(room)
        rows = links.qr_text(link) if link else ()
        if not rows or len(rows) > space.height or len(rows[0]) > space.width:
            return 0
        self._code.set_content(Content.styled("\n".join(rows), _DARK_ON_LIGHT))
        hint = "Scan with a phone on this Wi-Fi" if link == room.lan_link else "Scan with a phone"
        self._hint.set_content(Content(hint if len(rows) < space.height else ""))
        self.styles.width = (width := len(rows[0]) + 1)
        return width
