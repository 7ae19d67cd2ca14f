"""The app: it folds events into the view, shows the page that the view calls for, and sends commands."""

import asyncio
from collections.abc import Sequence
from typing import ClassVar

from textual import events as ui
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input

from peer.protocol import commands, events
from peer.ui import wording
from peer.ui.player import Player
from peer.ui.screen.dialogs import Dialog, JoinForm
from peer.ui.screen.footer import Footer
from peer.ui.screen.lettering import Headline
from peer.ui.screen.lobby import LobbyPage
from peer.ui.screen.palette import THEME
from peer.ui.screen.room import RoomPage
from peer.ui.screen.terminal import NonBlockingDriver
from peer.ui.screen.welcome import WelcomePage
from peer.ui.screen.widgets import Send
from peer.ui.view import RoomView, View

FRAME_SECONDS = 0.05

_LOBBY_NEWS = events.LobbyChat | events.Notice | events.Invitation


class PeerApp(App[str]):
    """Its result is an error that the person has had no chance to read, if there is one."""

    TITLE = "Peerlobby"
    CSS_PATH = "style.tcss"
    AUTO_FOCUS = "Input, Action, Rows"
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

    def __init__(self, player: Player, ask_code: bool = False, earlier: Sequence[events.Event] = ()) -> None:
        super().__init__(NonBlockingDriver)
        self.register_theme(THEME)
        self.theme = THEME.name
        self.view = View()
        self._player = player
        self._ask_code = ask_code
        self._earlier = earlier
        self._unread_error = ""
        self._page: WelcomePage | LobbyPage | RoomPage | None = None
        self._changed = asyncio.Event()
        self._rung_for: tuple[str, int] | None = None
        self._outbox: asyncio.Queue[commands.AnyCommand] = asyncio.Queue()

    def compose(self) -> ComposeResult:
        self._welcome, self._lobby, self._room = (
            WelcomePage(self.view),
            LobbyPage(self.view),
            RoomPage(self.view),
        )
        self._footer = Footer(self.view)
        yield from (self._welcome, self._lobby, self._room, self._footer)

    def on_mount(self) -> None:
        # Textual makes every task on the loop start eagerly, and the loop is the player's too.
        asyncio.get_running_loop().set_task_factory(None)
        self.screen.set_focus(None)
        for job in (self._follow_events(), self._send_commands(), self._keep_drawn()):
            self.run_worker(job)

    def on_send(self, send: Send) -> None:
        if isinstance(send.command, commands.Answer):
            self._room.match.refusal.put(Content())
        self.view.sent(send.command)
        self._outbox.put_nowait(send.command)
        self._changed.set()

    async def on_event(self, event: ui.Event) -> None:
        # Before a key is routed, so that the ones right behind it follow it in order.
        if (
            isinstance(event, ui.Key)
            and event.is_printable
            and event.key != "space"
            and not event.is_forwarded
        ):
            self._focus_chat()
        elif isinstance(event, ui.Paste) and not event.is_forwarded:
            if self._page is self._lobby and not self._takes_text:
                self.push_screen(JoinForm(event.text))  # Here it is most likely a friend's link.
                return
            self._focus_chat()
        await super().on_event(event)

    @property
    def _takes_text(self) -> bool:
        return isinstance(self.screen, Dialog) or isinstance(self.focused, Input)

    def _focus_chat(self) -> None:
        """Typing goes to the chat from anywhere that takes no text itself."""
        if isinstance(self._page, LobbyPage | RoomPage) and not self._takes_text:
            self.screen.set_focus(self._page.chat.entry)

    def action_escape(self) -> None:
        if self.view.room:
            self.screen.set_focus(None)
            self._room.refocus()
        elif "finding" in self.view.waits:
            self.post_message(Send(commands.Leave()))
        elif self._page is self._lobby:
            self._lobby.enter()

    def action_scroll_back(self, pages: int) -> None:
        if not self.view.room:
            stream = self._lobby.chat.messages
        elif self._room.match.has_focus_within and self._room.match.story.display:
            stream = self._room.match.story
        else:
            stream = self._room.chat.messages
        (stream.scroll_page_up if pages < 0 else stream.scroll_page_down)(animate=False)

    async def _send_commands(self) -> None:
        """Apart from the message loop, which must go on drawing while the player's queue is full."""
        while True:
            await self._player.send(await self._outbox.get())

    async def _follow_events(self) -> None:
        for event in self._earlier:
            self._take(event)
        async for event in self._player.events():
            self._take(event)
        self.exit(self._unread_error)

    def _take(self, event: events.Event) -> None:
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

    def _log_lines(self, event: events.Event, lines: list[wording.Line]) -> None:
        """Add the event's lines to the room's streams or the lobby's."""
        if isinstance(event, events.Status) and not event.done:
            return  # The footer shows it for as long as it lasts.
        for_invitee = isinstance(event, events.InvitationEnded) and event.user is None
        if not self.view.room or for_invitee or isinstance(event, _LOBBY_NEWS | events.Left):
            self._lobby.chat.messages.add(lines)
        if self.view.room and not for_invitee and not isinstance(event, _LOBBY_NEWS):
            self._room.handle_event(event, lines)

    def _ring_for(self, event: events.Event) -> None:
        match event, self.view.room:
            case events.Invitation(), _:
                self.bell()
            case events.Ask(), RoomView(local=False) as room if (room.code, event.id) != self._rung_for:
                self._rung_for = room.code, event.id  # A refused answer brings the same question again.
                self.bell()

    def _announce(self, event: events.Event, lines: list[wording.Line]) -> None:
        """Tell the open dialogs, and raise a toast for what must not be missed."""
        heard = [dialog.handle_event(event) for dialog in self.screen_stack if isinstance(dialog, Dialog)]
        match event:
            case events.Error() if not any(heard) and event.action != "answer":
                self.notify(lines[0].text, severity="error", timeout=8, markup=False)
            case events.Left() if event.reason != "left":
                self.notify(lines[0].text, severity="warning", timeout=8, markup=False)
            case events.Invitation() if self.view.room or heard:
                self.notify(lines[0].text, markup=False)

    async def _keep_drawn(self) -> None:
        """A flood of events is drawn at a steady pace, since the room is hosted on this same loop."""
        while await self._changed.wait():
            self._changed.clear()
            self.call_later(self._draw)
            await asyncio.sleep(FRAME_SECONDS)

    def _draw(self) -> None:
        nameless = self.view.profile and not (self.view.profile.named or self.view.profile.logged_in)
        at_rest = not self.view.waits and self._page in (None, self._welcome)
        page = self._room if self.view.room else self._welcome if nameless and at_rest else self._lobby
        if page is not self._page:
            self._show_page(page)
        page.draw()
        self._footer.draw(page.hint())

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
