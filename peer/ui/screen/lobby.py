"""The start page: ways into a room, invitations, open rooms, who is online, and lobby chat."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, HorizontalGroup, Vertical, VerticalScroll
from textual.content import Content
from textual.reactive import reactive
from textual.widgets import Static

from peer.protocol import commands, events
from peer.ui import slash, wording
from peer.ui.screen.chat import ChatPanel
from peer.ui.screen.dialogs import Dialog, JoinForm, Menu, account_forms
from peer.ui.screen.games import BrowseList, HostList, PlayList, QuickList
from peer.ui.screen.lettering import Headline
from peer.ui.screen.members import mute_handler
from peer.ui.screen.widgets import Action, Handler, Label, Row, Rows, person, plain, set_visible
from peer.ui.view import View


class Invitations(VerticalScroll, can_focus=False):
    held: reactive[list[events.Invitation]] = reactive(list, recompose=True)

    def compose(self) -> ComposeResult:
        self.display = bool(self.held)
        for invitation in self.held:
            yield HorizontalGroup(
                Static(plain(wording.invitation(invitation))),
                Action("Accept", commands.Accept(invitation.id), classes="small main accept"),
                Action("Decline", commands.Decline(invitation.id), classes="small decline"),
            )


class LobbyPage(Vertical):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self.chat = ChatPanel("Lobby", view, lambda text: slash.SLASHES["lobby_chat"].build({"text": text}))
        self._where = Label(classes="context")
        self._account = Action("Account", self._account_menu, id="account", classes="small")
        self._invitations = Invitations()
        self._invitations.border_title = "Invitations"
        self._rooms = Rows(self._room_menu, empty="None yet. Host one!", id="rooms").add_class("panel")
        self._rooms.border_title = "Open rooms"
        self._users = Rows(self._user_menu, id="users").add_class("panel")

    def compose(self) -> ComposeResult:
        with Horizontal(classes="bar"):
            yield Static("Peerlobby", classes="brand")
            yield self._where
            yield Action("Log in", partial(self._account_form, "Log in"), id="login", classes="small")
            yield Action("Register", partial(self._account_form, "Register"), id="register", classes="small")
            yield self._account
            yield Action("Quit", self.app.exit, id="exit", classes="small")
        yield Headline("PEERLOBBY")
        with HorizontalGroup(id="entrances"):
            yield Action("Host", self._opener(partial(HostList, self._view)), id="host", classes="main")
            yield Action("Join", self._opener(JoinForm), id="join", classes="main")
            yield Action("Quick match", self._opener(partial(QuickList, self._view)), id="quick")
            yield Action("Play solo", self._opener(partial(PlayList, self._view)), id="play")
            yield Action("Games", self._opener(partial(BrowseList, self._view)), id="games")
        yield self._invitations
        yield Horizontal(Vertical(self._rooms, self._users, id="lists"), self.chat)

    def on_mount(self) -> None:
        self.chat.messages.add(
            [wording.Line("notice", "Host a room and send friends its code, or join theirs.")]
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
        self._where.put(plain(profile.directory.partition("://")[2] if profile.directory else "on this LAN"))
        self._account.rename(f"{profile.name} ▾")
        could_log_in = bool(profile.directory) and not profile.logged_in
        set_visible(self, login=could_log_in, register=could_log_in)
        self.chat.entry.placeholder = (
            "Type to chat" if profile.logged_in else "Log in to chat" if profile.directory else "/help"
        )
        self._invitations.held = list(lobby.invitations.values())
        self._rooms.put([Row(room.code, _room_row(room)) for room in lobby.rooms.values()])
        others = sorted(lobby.users.keys() - {profile.name}, key=str.casefold)
        self._users.empty = "Log in to see who is online." if could_log_in else "Nobody else is here."
        self._users.put([Row(name, self._user_row(lobby.users[name])) for name in others])
        self._users.border_title = f"Online · {lobby.online}" if lobby.online else "Online"
        self.chat.messages.draw()

    def _user_row(self, user: events.User) -> Content:
        dot = plain("● ", "$text-success" if user.state == "idle" else "$muted")
        note = wording.presence(user) + ", muted" * self._view.is_muted(user.name)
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
    notes = " playing" * (room.phase != "waiting") + " LAN" * room.lan
    game = plain(room.title or room.game)
    return Content.assemble(seats, game, " ", person(room.host), plain(notes, "$muted"))
