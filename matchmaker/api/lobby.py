"""The lobby's feed, presence, chat and invitations."""

import msgspec

from matchmaker import accounts, feed, lobby, presence
from matchmaker.accounts import Login
from matchmaker.api.call import Call
from matchmaker.api.polling import CursorText, Wait, first_page, next_page
from matchmaker.api.routing import Later, Subject
from matchmaker.contract import ChatRequest, InvitationRequest, Page, Presence, State, User, Who
from matchmaker.rates import Rate

api = Subject("lobby")


@api.route("GET /lobby/feed")
def follow(
    call: Call, login: Login, cursor: CursorText = "", wait: Wait = 0, state: State = "idle"
) -> Later[Page]:
    """Come online in `state`, or stay online, and wait for the lobby's events."""
    account = login.account
    presence.keep_online(call.database, account, state)
    if page := next_page(call, cursor, [lobby.topic(account), *feed.LOBBY_WIDE], wait, lobby.as_of_now):
        return page
    call.spend(Rate.SNAPSHOT, account.key)
    with call.database.read() as connection:
        snapshot = msgspec.json.encode(lobby.snapshot(connection))
        backlog = map(lobby.as_of_now, lobby.backlog(connection, account))
        return first_page(call, [snapshot, *backlog], feed.head(connection))


@api.route("GET /lobby/users")
def who(call: Call, login: Login) -> Who:
    """List who is online."""
    call.spend(Rate.SNAPSHOT, login.account.key)
    with call.database.read() as connection:
        return presence.who(connection)


@api.route("PUT /lobby/presence")
def set_presence(call: Call, login: Login, body: Presence) -> None:
    """Say what one is doing."""
    call.spend(Rate.PRESENCE, login.account.key)
    with call.database.write() as connection:
        presence.set_state(connection, login.account, body.state)


@api.route("DELETE /lobby/presence")
def go_offline(call: Call, login: Login) -> None:
    """Go offline, and stay logged in."""
    call.spend(Rate.PRESENCE, login.account.key)
    with call.database.write() as connection:
        lobby.leave(connection, login.account)


@api.route("POST /lobby/chat")
def chat(call: Call, login: Login, body: ChatRequest) -> None:
    """Say something to everyone."""
    call.spend(Rate.CHAT, login.account.key)
    with call.database.write() as connection:
        lobby.chat(connection, login.account, body)


@api.route("POST /lobby/invitations", "user_unknown user_offline user_busy")
def invite(call: Call, login: Login, body: InvitationRequest) -> User:
    """Pass a host's invitation to an idle player."""
    call.spend(Rate.INVITE, login.account.key)
    with call.database.write() as connection:
        return lobby.invite(connection, login.account, accounts.named(connection, body.to), body)
