"""The app: it folds events into the view, shows the page that the view calls for, and sends commands."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual import events as ui
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input

from peer.protocol import commands, events
from peer.ui import wording
from peer.ui.player import PlayerHandle, Receipt
from peer.ui.screen.dialogs import Dialog, JoinForm
from peer.ui.screen.footer import Footer
from peer.ui.screen.lettering import Headline
from peer.ui.screen.lobby import LobbyPage
from peer.ui.screen.palette import THEME
from peer.ui.screen.room import RoomPage
from peer.ui.screen.seat_offer import SeatOffer
from peer.ui.screen.terminal import NonBlockingDriver
from peer.ui.screen.welcome import WelcomePage
from peer.ui.screen.widgets import CommandRequest, perform
from peer.ui.view import RoomView, View

FRAME_SECONDS = 0.05

_LOBBY_NEWS = events.LobbyChat | events.Notice | events.Invitation


class PeerApp(App[str]):
    """`run_async` returns the last error, if the app ended before the person could read it."""

    TITLE = "Peerlobby"
    CSS_PATH = "style.tcss"
    AUTO_FOCUS = None  # It would choose an input on a page that is hidden.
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
        earlier: Sequence[events.Event] = (),
    ) -> None:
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
        self._outbox: asyncio.Queue[CommandRequest] = asyncio.Queue()
        self._seat_offer = SeatOffer(self.view, partial(perform, self))
        self._seat_offer.sent(opening)

    def compose(self) -> ComposeResult:
        self._welcome, self._lobby, self._room = (
            WelcomePage(self.view),
            LobbyPage(self.view),
            RoomPage(self.view, self._seat_offer),
        )
        self._footer = Footer(self.view)
        yield from (self._welcome, self._lobby, self._room, self._footer)

    def on_mount(self) -> None:
        # Textual makes every task on the loop start eagerly, and the loop is the player's too.
        asyncio.get_running_loop().set_task_factory(None)
        for job in (self._follow_events(), self._send_commands(), self._keep_drawn()):
            self.run_worker(job)

    def on_command_request(self, request: CommandRequest) -> None:
        if isinstance(request.command, commands.Answer):
            self._room.match.question.refusal.put(Content())
        self.view.sent(request.command)
        self._seat_offer.sent(request.command)
        self._outbox.put_nowait(request)
        self._changed.set()

    def on_redraw(self) -> None:
        self._changed.set()

    def on_resize(self) -> None:
        self._changed.set()

    async def on_event(self, event: ui.Event) -> None:
        # The focus moves before the key is routed, so that quickly typed keys stay in order.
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
            self._page.focus_chat()

    def action_escape(self) -> None:
        if self.view.room:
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
            request = await self._outbox.get()
            receipt = await self._player.send(request.command)
            if request.on_done:
                receipt.add_done_callback(partial(self._deliver, request.on_done))

    def _deliver(self, on_done: Callable[[events.Error | None], None], receipt: Receipt) -> None:
        self._queue(partial(on_done, receipt.result()))

    @property
    def _is_open(self) -> bool:
        """Once it closes, Textual mounts nothing and removes the widgets, but workers and calls still run."""
        return self.is_running and self._room.is_attached

    def _queue(self, callback: Callable[[], object]) -> None:
        """Call it between the app's messages, unless the app is closing by then."""
        self.call_later(lambda: self._is_open and callback())

    async def _follow_events(self) -> None:
        for event in self._earlier:
            self._take(event)
        async for event in self._player.events():
            self._take(event)
        self.exit(self._unread_error)

    def _take(self, event: events.Event) -> None:
        if not self._is_open:
            return
        lines = wording.narrate(event, self.view)
        self._log_lines(event, lines)
        self._ring_for(event)
        self.view.fold(event)
        self._announce(event, lines)
        self._seat_offer.sit_if_free()
        self._changed.set()
        if isinstance(event, events.Error | events.Left):
            self._unread_error = lines[0].text
        elif isinstance(event, events.Joined):
            self._unread_error = ""

    def _log_lines(self, event: events.Event, lines: list[wording.Line]) -> None:
        """Add the event's lines to the room's messages or the lobby's."""
        if isinstance(event, events.Status) and not event.done:
            lines = []  # The footer shows it for as long as it lasts.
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

    def _announce(self, event: events.Event, lines: list[wording.Line]) -> None:
        """Tell the open dialogs, and raise a toast for what must not be missed."""
        dialogs = [dialog for dialog in self.screen_stack if isinstance(dialog, Dialog)]
        for dialog in dialogs:
            dialog.handle_event(event)
        # These refusals are shown where their commands were given.
        shown = {"answer", *(dialog.pending.action for dialog in dialogs if dialog.pending)}
        match event:
            case events.Error() if offer := self._seat_offer.offer(event):
                self._queue(partial(self._open_dialog, offer))
            case events.Error() if event.action not in shown:
                self.notify(lines[0].text, severity="error", timeout=8, markup=False)
            case events.Left() if event.reason != "left":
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
            self._queue(self._draw)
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
