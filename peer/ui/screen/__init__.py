"""The full screen: it folds events into the view, shows the page that this calls for, and sends commands."""

import asyncio
from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import ClassVar

from textual import events as ui
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input

from peer.errors import Failure
from peer.protocol import commands, events
from peer.threads import in_thread
from peer.ui import streams, wording
from peer.ui.player import PlayerHandle, Receipt
from peer.ui.screen.colors import THEME
from peer.ui.screen.dialogs import Dialog, JoinForm, Menu
from peer.ui.screen.lettering import Headline
from peer.ui.screen.lobby import LobbyPage, WelcomePage
from peer.ui.screen.room import RoomPage
from peer.ui.screen.terminal import NonBlockingDriver
from peer.ui.screen.widgets import CommandRequest, IgnoresStaleResizes, Label, plain
from peer.ui.view import RoomView, View

FRAME_SECONDS = 0.05

_LOBBY_NEWS = events.LobbyChat | events.Notice | events.Invitation


async def run(
    player: PlayerHandle, opening: commands.EntryCommand | None = None, *, ask_code: bool = False
) -> None:
    """Show the app until the person quits or the events end.

    `opening` is the command that the player was started with. `ask_code` opens the form for a code.
    """
    app = PeerApp(player, opening, ask_code)
    unread_error = await app.run_async()
    if app.return_code:
        raise Failure("internal", "The full screen failed. --plain plays without it.")
    if unread_error:
        # A thread writes it, so that a stuck terminal cannot keep a signal from being handled.
        await in_thread(streams.write_now, f"{unread_error}\n".encode(errors="replace"), streams.STDERR)


class MainScreen(IgnoresStaleResizes, Screen[None]):
    """It holds the pages, and dialogs open over it."""


class PeerApp(App[str]):
    """`run_async` returns the last error, if the app ended before the person could read it."""

    TITLE = "Peerlobby"
    CSS_PATH = "style.tcss"
    AUTO_FOCUS = None  # Textual would otherwise focus an input on a page that is hidden.
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (110, "wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "short"), (Headline.ROOMY_HEIGHT, "tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,ctrl+q", "quit", priority=True, show=False),
        Binding("escape", "escape", show=False),
        Binding("pageup", "scroll_back(-1)", show=False),
        Binding("pagedown", "scroll_back(1)", show=False),
    ]

    def __init__(
        self,
        player: PlayerHandle,
        opening: commands.EntryCommand | None = None,
        ask_code: bool = False,
    ) -> None:
        super().__init__(NonBlockingDriver)
        self.register_theme(THEME)
        self.theme = THEME.name
        self.view = View(entry=opening)
        self._player = player
        self._ask_code = ask_code
        self._unread_error = ""
        self._page: WelcomePage | LobbyPage | RoomPage | None = None
        self._changed = asyncio.Event()
        self._rung_for: tuple[str, int] | None = None
        self._unsent: asyncio.Queue[CommandRequest] = asyncio.Queue()

    def get_default_screen(self) -> MainScreen:
        return MainScreen(id="_default")

    def compose(self) -> ComposeResult:
        self._welcome = WelcomePage(self.view)
        self._lobby = LobbyPage(self.view)
        self._room = RoomPage(self.view)
        self._status_line = StatusLine(self.view)
        yield from (self._welcome, self._lobby, self._room, self._status_line)

    def on_mount(self) -> None:
        # Textual makes every task on the loop start eagerly, and the loop is the player's too.
        asyncio.get_running_loop().set_task_factory(None)
        for job in (self._follow_events(), self._send_commands(), self._keep_drawn()):
            self.run_worker(job)

    def on_command_request(self, request: CommandRequest) -> None:
        if isinstance(request.command, commands.Answer):
            self._room.match.sent(request.command)
        self.view.sent(request.command)
        self._unsent.put_nowait(request)
        self._changed.set()

    def on_redraw(self) -> None:
        self._changed.set()

    def on_resize(self) -> None:
        self._changed.set()

    async def on_event(self, event: ui.Event) -> None:
        if isinstance(event, ui.Key) and not event.is_forwarded:
            if self.view.room and self._room.swallows(event):
                return
            # The focus moves before the key is routed, so that quickly typed keys stay in order.
            if event.is_printable and event.key != "space":
                self._focus_chat()
        elif isinstance(event, ui.Paste) and not event.is_forwarded:
            if self._page is self._lobby and not self._takes_text:
                # What is pasted in the lobby is most likely a friend's link.
                self.push_screen(JoinForm(event.text))
                return
            self._focus_chat()
        await super().on_event(event)

    @property
    def _takes_text(self) -> bool:
        return isinstance(self.screen, Dialog) or isinstance(self.focused, Input)

    def _focus_chat(self) -> None:
        """Typing goes to the chat from anywhere that takes no text itself."""
        if isinstance(self._page, LobbyPage | RoomPage) and not self._takes_text:
            self._page.focus_chat()

    def action_escape(self) -> None:
        if self.view.room:
            self._room.match.boards.put_piece_back()
            self.screen.set_focus(None)
            self._room.refocus()
        elif "finding" in self.view.waits:
            self.post_message(CommandRequest(commands.Leave()))
        elif self._page is self._lobby:
            self._lobby.enter()

    def action_scroll_back(self, pages: int) -> None:
        if self.view.room and self._room.match.has_focus_within:
            self._room.match.scroll_page(pages)
        else:
            messages = (self._room if self.view.room else self._lobby).chat.messages
            (messages.scroll_page_up if pages < 0 else messages.scroll_page_down)(animate=False)

    async def _send_commands(self) -> None:
        """This has a worker of its own, so that drawing goes on while the player's queue is full."""
        while True:
            request = await self._unsent.get()
            receipt = await self._player.send(request.command)
            if request.on_done:
                receipt.add_done_callback(partial(self._report_done, request.on_done))

    def _report_done(self, on_done: Callable[[events.Error | None], None], receipt: Receipt) -> None:
        self._call_if_open(partial(on_done, receipt.result()))

    @property
    def _is_open(self) -> bool:
        """Once it closes, Textual mounts nothing and removes the widgets, but workers and calls still run."""
        return self.is_running and self._room.is_attached

    def _call_if_open(self, callback: Callable[[], object]) -> None:
        """Run the callback between the app's messages, unless the app is closing by then."""
        self.call_later(lambda: self._is_open and callback())

    async def _follow_events(self) -> None:
        async for event in self._player.events():
            self._handle_event(event)
        self.exit(self._unread_error)

    def _handle_event(self, event: events.Event) -> None:
        if not self._is_open:
            return
        lines = wording.narrate(event, self.view)
        self._log_lines(event, lines)
        self._ring_for(event)
        self.view.fold(event)
        self._announce(event, lines)
        self._changed.set()
        if isinstance(event, events.Error | events.Left):
            self._unread_error = lines[0].text
        elif isinstance(event, events.Joined):
            self._unread_error = ""

    def _log_lines(self, event: events.Event, lines: list[wording.LogLine]) -> None:
        """Add the event's lines to the room's messages or the lobby's."""
        if isinstance(event, events.Status) and not event.done:
            lines = []  # The status line shows a wait for as long as it lasts.
        for_invitee = isinstance(event, events.InvitationEnded) and event.user is None
        if not self.view.room or for_invitee or isinstance(event, _LOBBY_NEWS | events.Left):
            self._lobby.chat.messages.add(lines)
        if self.view.room and not for_invitee and not isinstance(event, _LOBBY_NEWS):
            self._room.handle_event(event, lines)

    def _ring_for(self, event: events.Event) -> None:
        match event, self.view.room:
            case events.Invitation() | events.Status(kind="relay_quota"), _:
                self.bell()
            # A bell for a secret question would give its player away to those who sit nearby.
            case events.Ask(secret=False), RoomView(local=False, code=code):
                # A refused answer brings the same question again.
                if self._rung_for != (code, event.id):
                    self._rung_for = code, event.id
                    self.bell()

    def _announce(self, event: events.Event, lines: list[wording.LogLine]) -> None:
        """Tell the open dialogs, and raise a toast for what must not be missed."""
        dialogs = [dialog for dialog in self.screen_stack if isinstance(dialog, Dialog)]
        for dialog in dialogs:
            dialog.handle_event(event)
        # These refusals are shown where their commands were given.
        shown = {"answer", *(dialog.pending.action for dialog in dialogs if dialog.pending)}
        match event:
            case events.Error(action="join") if offer := self.view.watch_offer:
                self._call_if_open(partial(self._open_dialog, _offer_to_watch(event, offer)))
            case events.Error() if event.action not in shown:
                self.notify(lines[0].text, severity="error", timeout=8, markup=False)
            case events.Left() if event.reason not in ("left", "paused"):
                self.notify(lines[0].text, severity="warning", timeout=8, markup=False)
            case events.Invitation() if self.view.room or dialogs:
                self.notify(lines[0].text, markup=False)

    def _open_dialog(self, dialog: Dialog) -> None:
        self._draw()  # A change of page closes all dialogs, so any that is due comes first.
        self.push_screen(dialog)

    async def _keep_drawn(self) -> None:
        """A flood of events is drawn at a steady pace, since the room is hosted on this same loop."""
        while await self._changed.wait():
            self._changed.clear()
            self._call_if_open(self._draw)
            await asyncio.sleep(FRAME_SECONDS)

    def _draw(self) -> None:
        if (page := self._page_for_view()) is not self._page:
            self._show_page(page)
        page.draw()
        self._status_line.draw(page.hint())

    def _page_for_view(self) -> WelcomePage | LobbyPage | RoomPage:
        if self.view.room:
            return self._room
        nameless = self.view.profile and not (self.view.profile.named or self.view.profile.logged_in)
        just_started = not self.view.waits and self._page in (None, self._welcome)
        return self._welcome if nameless and just_started else self._lobby

    def _show_page(self, page: WelcomePage | LobbyPage | RoomPage) -> None:
        while isinstance(self.screen, Dialog):
            self.pop_screen()
        if self._page:
            self._page.display = False
        self._page, page.display = page, True
        page.enter()
        if self._ask_code and page is self._lobby:
            self._ask_code = False
            self.push_screen(JoinForm())


def _offer_to_watch(refusal: events.Error, offer: commands.Join) -> Menu:
    heading = "A match is under way" if refusal.code == "room_started" else "Every seat is taken"
    note = "You can watch and chat meanwhile, and will get a seat as soon as one is free."
    return Menu(heading, {"Watch, and play next": offer}, note)


class StatusLine(Label):
    """Says on the bottom line what is being waited for, or else which keys work."""

    def __init__(self, view: View) -> None:
        super().__init__(" ")
        self._view = view
        self._spinner = cycle("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

    def on_mount(self) -> None:
        # The timer is paused whenever nothing is awaited, so that an idle app never wakes.
        self._timer = self.set_interval(0.15, self._spin, pause=True)

    def draw(self, hint: str) -> None:
        self.set_class(bool(self._view.waits), "waiting")
        if self._view.waits:
            self._timer.resume()
            self._spin()
        else:
            self._timer.pause()
            self.set_content(Content(f"{hint} · Ctrl-C quit"))

    def _spin(self) -> None:
        parts = [next(self._spinner), *reversed(self._view.waits.values())]
        if "finding" in self._view.waits and not self._view.room:
            parts.append("Esc cancels.")
        self.set_content(plain(" ".join(parts)))
