"""Menus and forms that open over a page."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from peer.errors import Failure
from peer.protocol import commands, events
from peer.ui.host_choices import Decision
from peer.ui.screen.widgets import (
    ActionButton,
    CommandRequest,
    Handler,
    IgnoresStaleResizes,
    KeyedList,
    Label,
    ListRow,
    perform,
    person,
    plain,
)
from peer.ui.slash import SlashCommand
from peer.ui.text import one_line, safe
from peer.ui.view import View


class Dialog(IgnoresStaleResizes, ModalScreen[None]):
    """A dialog is a box over the page, which shows what becomes of the command that it sent.

    It can be sent events before its parts are mounted, and be closed before they ever are. So `on_mount` and
    `handle_event` use the parts that it holds, and never a query.
    """

    AUTO_FOCUS = "Input, ActionButton, KeyedList"
    CLOSE_LABEL = "Close"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", show=False)]

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading
        self._feedback = Label(id="feedback")
        self.pending: commands.AnyCommand | None = None
        """This is the latest command that was sent from here, until it is done."""
        self._keep_feedback = False

    def compose(self) -> ComposeResult:
        with VerticalGroup(id="box") as box:
            box.border_title = plain(self._heading)
            yield from self.body()
            yield self._feedback
            with HorizontalGroup(classes="buttons"):
                yield from self.buttons()
                yield ActionButton(self.CLOSE_LABEL, self.action_close, id="close")

    def body(self) -> ComposeResult:
        yield from ()

    def buttons(self) -> ComposeResult:
        yield from ()

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def close_and(self, handler: Handler) -> None:
        if self.is_active:
            self.dismiss()
            perform(self, handler)

    def send_command(self, command: commands.AnyCommand, then: Callable[[], object] | None = None) -> None:
        """Send the command. `then` is called if it works while this dialog is still open."""

        def on_done(error: events.Error | None) -> None:
            if self.pending is not command or self not in self.app.screen_stack:
                return
            self.pending = None
            if error:
                self.show_error(error.message)
                return
            if not self._keep_feedback:
                self._feedback.set_content(Content())
            if then:
                then()

        self.pending, self._keep_feedback = command, False
        self._feedback.set_content(plain("Working…", "$muted"))
        self.app.post_message(CommandRequest(command, on_done))

    def show_error(self, message: str) -> None:
        self._feedback.set_content(Content.styled(safe(message), "$text-error"))

    def handle_event(self, event: events.Event) -> None:
        """Follow an event, which the view has taken in already."""
        if self.pending and isinstance(event, events.Status) and event.message:
            self._keep_feedback = event.done
            self._feedback.set_content(plain(event.message, "$text-success" if event.done else "$muted"))


class Menu(Dialog):
    def __init__(self, heading: str, handlers: Mapping[str, Handler], note: str = "") -> None:
        super().__init__(heading)
        self._handlers = handlers
        self._note = note

    def body(self) -> ComposeResult:
        yield Label(plain(self._note), classes="note")

    def buttons(self) -> ComposeResult:
        for label, handler in self._handlers.items():
            yield ActionButton(label, partial(self.close_and, handler))


class ListMenu(Menu):
    """Has its entries one below another, for when they are too many for a row."""

    def body(self) -> ComposeResult:
        yield from super().body()
        yield from super().buttons()

    def buttons(self) -> ComposeResult:
        yield from ()


class DecisionMenu(Menu):
    CLOSE_LABEL = "Stay"

    def __init__(self, decision: Decision) -> None:
        handlers = {label: partial(self._send_all, each) for label, each in decision.options.items()}
        super().__init__(decision.question, handlers, decision.note)

    def _send_all(self, chosen: tuple[commands.AnyCommand, ...]) -> None:
        for command in chosen:
            perform(self, command)


class TextDialog(Dialog):
    """Shows a text to read, which must already be safe to print."""

    def __init__(self, heading: str, text: str) -> None:
        super().__init__(heading)
        self._text = text

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static(Content(self._text)))


class Form(Dialog):
    """Fills in one command, and stays open with what was typed until that command has worked."""

    def __init__(
        self, heading: str, kind: type[commands.AnyCommand], labels: Mapping[str, str], note: str = ""
    ) -> None:
        super().__init__(heading)
        self._slash = SlashCommand(kind)
        self._note = note
        self._entries = {
            field: Input(id=field, password=field == "again" or field in self._slash.secrets)
            for field in labels
        }
        for field, label in labels.items():
            self._entries[field].border_title = label

    def body(self) -> ComposeResult:
        yield Label(plain(self._note), classes="note")
        yield from self._entries.values()

    def buttons(self) -> ComposeResult:
        yield ActionButton(self._heading, self.submit, id="submit", classes="main")

    def on_input_submitted(self) -> None:
        self.submit()

    def submit(self, **more: object) -> None:
        entries = self._entries.values()
        if self.pending:
            return
        if blank := next((entry for entry in entries if not entry.value.strip()), None):
            blank.focus()
            return
        fields = {str(entry.id): entry.value if entry.password else entry.value.strip() for entry in entries}
        again = fields.pop("again", None)
        if again is not None and again != fields[self._slash.secrets[-1]]:
            self.show_error("The two passwords differ.")
            return
        try:
            self.send_command(self._slash.build({**fields, **more}), self.action_close)
        except Failure as failure:
            self.show_error(failure.message)


class JoinForm(Form):
    def __init__(self, pasted: str = "") -> None:
        note = "Type the code that your friend read out, or paste what they sent you."
        super().__init__("Join", commands.Join, {"code": "Code or link"}, note)
        self._pasted = pasted

    def on_mount(self) -> None:
        self._entries["code"].value = one_line(self._pasted).strip()

    def buttons(self) -> ComposeResult:
        yield from super().buttons()
        yield ActionButton("Watch", partial(self.submit, watch=True), id="watch")

    def action_close(self) -> None:
        if self.pending and self.is_active:
            perform(self, commands.Leave())
        super().action_close()


class RenameForm(Form):
    def __init__(self, member: str) -> None:
        super().__init__("Rename", commands.Rename, {"name": "New name"}, f"What should {member} be called?")
        self._member = member

    def submit(self, **more: object) -> None:
        super().submit(user=self._member)


class InviteDialog(Dialog):
    AUTO_FOCUS = "Input"

    def __init__(self, view: View) -> None:
        super().__init__("Invite")
        self._view = view
        self._idle = KeyedList(self._invite, empty="Nobody is idle in the lobby right now.")

    def body(self) -> ComposeResult:
        yield self._idle
        yield Input(placeholder="Choose someone above, or type a name")

    def on_mount(self) -> None:
        self._list()

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if name := submitted.value.strip():
            self._invite(name)

    def handle_event(self, event: events.Event) -> None:
        self._list()

    def _list(self) -> None:
        you = self._view.profile and self._view.profile.name
        users = [
            user for user in self._view.lobby.users.values() if user.state == "idle" and user.name != you
        ]
        self._idle.set_rows([ListRow(user.name, person(user.name)) for user in users])

    def _invite(self, name: str) -> None:
        self.close_and(commands.Invite(name))


def account_forms(profile: events.Profile) -> dict[str, Callable[[], Dialog]]:
    """Return the forms that make sense for this profile, by their headings."""
    again = {"again": "The same again"}
    forms: dict[str, tuple[type[commands.AnyCommand], dict[str, str]]] = {}
    if profile.logged_in:
        both = {"password": "Password", "new_password": "New password"}
        forms["Change password"] = commands.ChangePassword, both | again
        forms["Delete account"] = commands.DeleteAccount, {"password": "Password, to delete it for good"}
    else:
        forms["Change name"] = commands.SetName, {"name": "Name"}
        if profile.directory:
            forms["Log in"] = commands.Login, {"name": "Name", "password": "Password"}
            forms["Register"] = commands.Register, {"name": "Name", "password": "Password"} | again
    # No password can be sent to a directory that has a warning, so none is asked for.
    return {
        heading: partial(Menu, heading, {}, profile.warning)
        if profile.warning and "password" in labels
        else partial(Form, heading, kind, labels)
        for heading, (kind, labels) in forms.items()
    }


def mute_handler(view: View, name: str) -> dict[str, Handler]:
    """Return the entry for a person's menu that mutes them, or that unmutes them."""
    return {"Unmute": commands.Unmute(name)} if view.is_muted(name) else {"Mute": commands.Mute(name)}
