"""What logged-in players share: the snapshot, chat and invitations."""

import time
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, delete, select, update

from matchmaker import feed, presence, rooms, schema
from matchmaker.contract import (
    ChatNotice,
    ChatRequest,
    Headcount,
    InvitationNotice,
    InvitationRequest,
    OnlineUser,
    Snapshot,
    key_hash,
)
from matchmaker.errors import Refusal
from matchmaker.names import AccountName
from matchmaker.schema import accounts, directory, events, sessions

CHAT_SECONDS = 24 * 3600
CHAT_HISTORY = 50
MAX_INVITATIONS = 20


def topic(account_key: str) -> str:
    return f"user:{account_key}"


def snapshot(connection: Connection) -> Snapshot:
    who = presence.who(connection)
    return Snapshot(who.users, rooms.open_rooms(connection), who.online)


class Snapshots:
    """Those who arrive in a crowd share one encoded snapshot, until the next event.

    Its count is never stale for long, because the next sweep publishes any change in it.
    """

    def __init__(self) -> None:
        self._shared: tuple[int, bytes] | None = None

    def at(self, connection: Connection, head: int) -> bytes:
        if (shared := self._shared) and shared[0] == head:
            return shared[1]
        taken = snapshot(connection)
        body = msgspec.json.encode(taken)
        if taken.online > presence.MAX_LISTED:
            self._shared = head, body
        return body


def backlog(connection: Connection, account: AccountName) -> list[feed.Entry]:
    """List what follows a snapshot: recent chat, and invitations that are still open."""
    history = feed.latest(connection, feed.CHAT, CHAT_HISTORY)
    return history + feed.latest(connection, topic(account.key), MAX_INVITATIONS)


def current_body(entry: feed.Entry) -> bytes:
    """Return an entry's body, with the time that an invitation spent waiting taken off its lifetime."""
    if entry.topic in feed.LOBBY_WIDE:
        return entry.body
    invitation = msgspec.json.decode(entry.body, type=InvitationNotice)
    left = min(invitation.lifetime, max(0, round(entry.expires_at - time.time(), 1)))
    return msgspec.json.encode(replace(invitation, lifetime=left))


def chat(connection: Connection, sender: AccountName, message: ChatRequest) -> None:
    nonce = key_hash(f"chat:{message.id}")
    if not feed.was_published(connection, sender.key, nonce):
        event = ChatNotice(message.id, sender.name, message.text)
        feed.publish(connection, feed.CHAT, event, CHAT_SECONDS, author=sender.key, nonce=nonce)


def invite(
    connection: Connection, sender: AccountName, invitee: AccountName, request: InvitationRequest
) -> OnlineUser:
    nonce = key_hash(f"invitation:{invitee.key}:{request.id}")
    state = presence.state_of(connection, invitee)
    if feed.was_published(connection, sender.key, nonce):
        return OnlineUser(invitee.name, state or "idle")
    if state is None:
        raise Refusal("user_offline", f"{invitee.name} is not online.")
    if state != "idle":
        raise Refusal("user_busy", f"{invitee.name} is {'playing' if state == 'playing' else 'in a room'}.")
    event = InvitationNotice(
        request.id,
        sender.name,
        request.ticket,
        request.locator,
        request.game,
        request.lifetime,
        request.directory,
    )
    feed.publish(connection, topic(invitee.key), event, request.lifetime, author=sender.key, nonce=nonce)
    return OnlineUser(invitee.name, state)


def leave(connection: Connection, peer: presence.OnlinePeer) -> None:
    presence.go_offline(connection, peer)
    _drop_invitations(connection, [peer.account.key])


def enforce_revocations(connection: Connection, keys: Sequence[str]) -> None:
    """Among these accounts, take revoked logins offline, and erase what banned or deleted ones said."""
    leases = schema.presence
    valid = select(sessions.c.token_hash).where(sessions.c.account.in_(keys))
    presence.end(connection, leases.c.account.in_(keys) & leases.c.token_hash.not_in(valid))
    _drop_invitations(connection, keys)
    welcome = select(accounts.c.key).where(
        accounts.c.key.in_(keys), accounts.c.password_hash.is_not(None), ~accounts.c.banned
    )
    connection.execute(delete(events).where(events.c.author.in_(keys), events.c.author.not_in(welcome)))


def _drop_invitations(connection: Connection, keys: Sequence[str]) -> None:
    """Drop the invitations of those among these accounts who are offline."""
    online = connection.scalars(select(schema.presence.c.account).where(schema.presence.c.account.in_(keys)))
    topics = [topic(key) for key in set(keys) - set(online)]
    connection.execute(delete(events).where(events.c.topic.in_(topics)))


def publish_withheld_news(connection: Connection) -> None:
    """Make up for notices withheld from a crowd: with a count, or the whole list once the crowd has gone."""
    if connection.execute(update(directory).where(directory.c.untold).values(untold=False)).rowcount:
        online = presence.count(connection)
        if online > presence.CROWD:
            feed.publish(connection, feed.QUIET, Headcount(online))
        else:
            feed.publish(connection, feed.NOTICES, snapshot(connection))
