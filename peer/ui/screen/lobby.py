"""The start page, with its ways into a room, its lists and its chat, and the welcome that asks for a name."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Center, Horizontal, HorizontalGroup, Vertical, VerticalScroll
from textual.content import Content
from textual.reactive import reactive
from textual.widgets import Input, Static

from peer.protocol import commands, events
from peer.protocol.commands import SetName
from peer.ui import slash, wording
from peer.ui.screen.chat import ChatPanel
from peer.ui.screen.dialogs import Dialog, JoinForm, Menu, account_forms, mute_handler
from peer.ui.screen.games import HostDialog, LibraryDialog, PlayDialog, QuickMatchDialog
from peer.ui.screen.lettering import Headline
from peer.ui.screen.widgets import (
    ActionButton,
    Handler,
    KeyedList,
    Label,
    ListRow,
    perform,
    person,
    plain,
    set_visible,
)
from peer.ui.text import one_line
from peer.ui.view import View


class WelcomePage(Vertical):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self._entry = Input()
        self._entry.border_title = "What should your friends call you?"

    def compose(self) -> ComposeResult:
        yield Headline("PEERLOBBY")
        yield Static("Play with friends by a short code. No account needed.", classes="tagline")
        yield Center(self._entry)
        yield Center(ActionButton("Continue", self.on_input_submitted, id="continue", classes="main"))

    def enter(self) -> None:
        if self._view.profile:
            self._entry.value = one_line(self._view.profile.name)
        self._entry.focus()

    def hint(self) -> str:
        return "Enter continue"

    def draw(self) -> None:
        """Nothing here follows the view."""

    def on_input_submitted(self) -> None:
        perform(self, SetName(self._entry.value.strip()))


class InvitationList(VerticalScroll, can_focus=False):
    held: reactive[list[events.Invitation]] = reactive(list, recompose=True)

    def compose(self) -> ComposeResult:
        self.display = bool(self.held)
        for invitation in self.held:
            yield HorizontalGroup(
                Static(plain(wording.invitation(invitation))),
                ActionButton("Accept", commands.Accept(invitation.id), classes="small main accept"),
                ActionButton("Decline", commands.Decline(invitation.id), classes="small decline"),
            )


class LobbyPage(Vertical):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self.chat = ChatPanel(
            "Lobby", view, lambda text: slash.SLASH_COMMANDS["lobby_chat"].build({"text": text})
        )
        self._where = Label(classes="context")
        self._account = ActionButton("Account", self._account_menu, id="account", classes="small")
        self._invitations = InvitationList()
        self._invitations.border_title = "Invitations"
        self._rooms = KeyedList(self._room_menu, empty="None yet. Host one!", id="rooms").add_class("panel")
        self._rooms.border_title = "Open rooms"
        self._users = KeyedList(self._user_menu, id="users").add_class("panel")

    def compose(self) -> ComposeResult:
        with Horizontal(classes="bar"):
            yield Static("Peerlobby", classes="brand")
            yield self._where
            yield ActionButton("Log in", partial(self._account_form, "Log in"), id="login", classes="small")
            yield ActionButton(
                "Register", partial(self._account_form, "Register"), id="register", classes="small"
            )
            yield self._account
            yield ActionButton("Quit", self.app.exit, id="exit", classes="small")
        yield Headline("PEERLOBBY")
        with HorizontalGroup(id="entrances"):
            yield ActionButton(
                "Host", self._opener(partial(HostDialog, self._view)), id="host", classes="main"
            )
            yield ActionButton("Join", self._opener(JoinForm), id="join", classes="main")
            yield ActionButton("Quick match", self._opener(partial(QuickMatchDialog, self._view)), id="quick")
            yield ActionButton("Play solo", self._opener(partial(PlayDialog, self._view)), id="play")
            yield ActionButton("Games", self._opener(partial(LibraryDialog, self._view)), id="games")
        with HorizontalGroup(id="paused"):
            yield Static("Your room is paused, and every seat is held.")
            yield ActionButton("Resume", commands.Resume(), classes="small main")
        yield self._invitations
        yield Horizontal(Vertical(self._rooms, self._users, id="lists"), self.chat)

    def on_mount(self) -> None:
        self.chat.messages.add(
            [wording.LogLine("notice", "Host a room and send friends its code, or join theirs.")]
        )

    def enter(self) -> None:
        self.query_one("#host").focus()

    def focus_chat(self) -> None:
        self.screen.set_focus(self.chat.entry)

    def hint(self) -> str:
        return "Tab or arrows move · Enter press · type to chat"

    def draw(self) -> None:
        lobby, profile = self._view.lobby, self._view.profile
        if profile is None:
            return
        self._where.set_content(
            plain(profile.directory.partition("://")[2] if profile.directory else "on this LAN")
        )
        self._account.rename(f"{profile.name} ▾")
        could_log_in = bool(profile.directory) and not profile.logged_in
        set_visible(self, login=could_log_in, register=could_log_in, paused=self._view.can_resume)
        if profile.logged_in:
            self.chat.entry.placeholder = "Type to chat"
        else:
            self.chat.entry.placeholder = "Log in to chat" if profile.directory else "/help"
        self._invitations.held = list(lobby.invitations.values())
        self._rooms.set_rows([ListRow(room.code, _room_row(room)) for room in lobby.rooms.values()])
        others = sorted(lobby.users.keys() - {profile.name}, key=str.casefold)
        self._users.empty = "Log in to see who is online." if could_log_in else "Nobody else is here."
        self._users.set_rows([ListRow(name, self._user_row(lobby.users[name])) for name in others])
        self._users.border_title = f"Online · {lobby.online}" if lobby.online else "Online"
        self.chat.messages.draw()

    def _user_row(self, user: events.User) -> Content:
        dot = plain("● ", "$text-success" if user.state == "idle" else "$muted")
        note = ", ".join(wording.user_notes(self._view, user))
        return Content.assemble(dot, person(user.name), " ", plain(note, "$muted"))

    def _opener(self, dialog: Callable[[], Dialog]) -> Handler:
        return lambda: self.app.push_screen(dialog())

    def _account_form(self, heading: str) -> None:
        if self._view.profile and (form := account_forms(self._view.profile).get(heading)):
            self.app.push_screen(form())

    def _account_menu(self) -> None:
        if (profile := self._view.profile) is None:
            return
        handlers = {heading: self._opener(form) for heading, form in account_forms(profile).items()}
        if profile.logged_in:
            handlers, note = {"Log out": commands.Logout(), **handlers}, f"Logged in at {profile.directory}."
        elif profile.directory:
            note = "Hosting and joining need no account. Lobby chat and publishing do."
        else:
            note = "To play beyond this LAN, join by a friend's link, or run: peer config directory URL"
        self.app.push_screen(Menu(profile.name, handlers, note))

    def _room_menu(self, code: str) -> None:
        if room := self._view.lobby.rooms.get(code):
            handlers = {"Join": commands.Join(code), "Watch": commands.Join(code, watch=True)}
            taken = f"{room.players} of {room.seats} seats taken"
            note = f"{room.host} hosts {room.title or room.game}, with {taken}."
            self.app.push_screen(Menu(f"Room {code}", handlers, note))

    def _user_menu(self, name: str) -> None:
        handlers = {"Invite": commands.Invite(name), **mute_handler(self._view, name)}
        self.app.push_screen(Menu(name, handlers, "Inviting opens a room, where you can change the game."))


def _room_row(room: events.OpenRoom) -> Content:
    seats = plain(f"{room.players}/{room.seats} ", "$text-success" if room.phase == "waiting" else "$muted")
    notes = "" if room.phase == "waiting" else " playing"
    if room.lan:
        notes += " LAN"
    game = plain(room.title or room.game)
    return Content.assemble(seats, game, " ", person(room.host), plain(notes, "$muted"))
