"""The lobby's feed, presence, chat and invitations."""

from typing import Annotated

import msgspec

from matchmaker import feed, lobby, presence
from matchmaker.accounts import AccountSession
from matchmaker.api.polling import CursorText, WaitSeconds, first_page, next_page
from matchmaker.api.routing import ApiCall, Later, RouteGroup
from matchmaker.contract import Activity, ChatRequest, InvitationRequest, OnlineUser, Page, Presence, Who
from matchmaker.presence import OnlinePeer
from matchmaker.rates import Rate

api = RouteGroup("lobby")

CHAT_TRUST_SECONDS = 1800
"""A player who was banned from another machine may go on talking for this long at worst."""

PeerId = Annotated[
    str,
    msgspec.Meta(
        pattern="^[!-~]{0,64}$", description="Drawn by each running peer, as several may share a login."
    ),
]


@api.route("GET /lobby/feed")
def follow(
    call: ApiCall,
    login: AccountSession,
    cursor: CursorText = "",
    wait: WaitSeconds = 0,
    state: Activity = "idle",
    peer: PeerId = "",
) -> Later[Page]:
    """Come online in `state`, or stay online, and wait for the lobby's events."""
    account = login.account
    presence.keep_online(call.live, OnlinePeer(*login, peer), state)
    if page := next_page(
        call, cursor, [lobby.topic(account.key), *feed.LOBBY_WIDE], wait, lobby.current_body
    ):
        return page
    call.spend(Rate.SNAPSHOT, account.key)
    with call.live.read() as connection:
        head = feed.head(connection)
        snapshot = call.services.snapshots.at(connection, head)
        backlog = map(lobby.current_body, lobby.backlog(connection, account))
        return first_page(call, [snapshot, *backlog], head)


@api.route("GET /lobby/users")
def who(call: ApiCall, login: AccountSession) -> Who:
    """List who is online."""
    call.spend(Rate.SNAPSHOT, login.account.key)
    with call.live.read() as connection:
        return presence.who(connection)


@api.route("PUT /lobby/presence")
def set_presence(call: ApiCall, login: AccountSession, body: Presence, peer: PeerId = "") -> None:
    """Say what one is doing."""
    call.spend(Rate.PRESENCE, login.account.key)
    with call.live.write() as connection:
        presence.set_state(connection, OnlinePeer(*login, peer), body.state)


@api.route("DELETE /lobby/presence")
def go_offline(call: ApiCall, login: AccountSession, peer: PeerId = "") -> None:
    """Take this peer offline, and stay logged in."""
    call.spend(Rate.PRESENCE, login.account.key)
    with call.live.write() as connection:
        lobby.leave(connection, OnlinePeer(*login, peer))


@api.route("POST /lobby/chat")
def chat(call: ApiCall, login: AccountSession, body: ChatRequest) -> None:
    """Say something to everyone."""
    call.spend(Rate.CHAT, login.account.key)
    call.confirm(login, CHAT_TRUST_SECONDS)
    with call.live.write() as connection:
        lobby.chat(connection, login.account, body)


@api.route("POST /lobby/invitations", "user_unknown user_offline user_busy")
def invite(call: ApiCall, login: AccountSession, body: InvitationRequest) -> OnlineUser:
    """Pass a host's invitation to an idle player."""
    call.spend(Rate.INVITE, login.account.key)
    invitee = call.services.logins.named(body.to)
    with call.live.write() as connection:
        return lobby.invite(connection, login.account, invitee, body)
