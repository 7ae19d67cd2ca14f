"""What logged-in players share: the snapshot, chat and invitations."""

import time
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, delete, select, update

from matchmaker import feed, presence, rooms, schema
from matchmaker.contract import (
    Chat,
    ChatRequest,
    Headcount,
    Invitation,
    InvitationRequest,
    Snapshot,
    User,
    key_hash,
)
from matchmaker.errors import Refusal
from matchmaker.names import Account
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
    """Encoded snapshots. Those who arrive in a crowd share one until the next event, which for a change in
    their number comes within a sweep."""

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


def backlog(connection: Connection, account: Account) -> list[feed.Entry]:
    """What follows a snapshot: recent chat, and invitations that are still open."""
    history = feed.latest(connection, feed.CHAT, CHAT_HISTORY)
    return history + feed.latest(connection, topic(account.key), MAX_INVITATIONS)


def as_of_now(entry: feed.Entry) -> bytes:
    """An entry's body, with the time that an invitation spent waiting taken off its lifetime."""
    if entry.topic in feed.LOBBY_WIDE:
        return entry.body
    invitation = msgspec.json.decode(entry.body, type=Invitation)
    left = min(invitation.lifetime, max(0, round(entry.expires_at - time.time(), 1)))
    return msgspec.json.encode(replace(invitation, lifetime=left))


def chat(connection: Connection, sender: Account, message: ChatRequest) -> None:
    nonce = key_hash(f"chat:{message.id}")
    if not feed.was_published(connection, sender.key, nonce):
        event = Chat(message.id, sender.name, message.text)
        feed.publish(connection, feed.CHAT, event, CHAT_SECONDS, author=sender.key, nonce=nonce)


def invite(connection: Connection, sender: Account, invitee: Account, request: InvitationRequest) -> User:
    nonce = key_hash(f"invitation:{invitee.key}:{request.id}")
    state = presence.state_of(connection, invitee)
    if feed.was_published(connection, sender.key, nonce):
        return User(invitee.name, state or "idle")
    if state is None:
        raise Refusal("user_offline", f"{invitee.name} is not online.")
    if state != "idle":
        raise Refusal("user_busy", f"{invitee.name} is {'playing' if state == 'playing' else 'in a room'}.")
    event = Invitation(
        request.id,
        sender.name,
        request.ticket,
        request.locator,
        request.game,
        request.lifetime,
        request.directory,
    )
    feed.publish(connection, topic(invitee.key), event, request.lifetime, author=sender.key, nonce=nonce)
    return User(invitee.name, state)


def leave(connection: Connection, peer: presence.Peer) -> None:
    presence.go_offline(connection, peer)
    _drop_invitations(connection, [peer.account.key])


def expel(connection: Connection, keys: Sequence[str]) -> None:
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
    """Of those among these accounts who are offline."""
    online = connection.scalars(select(schema.presence.c.account).where(schema.presence.c.account.in_(keys)))
    topics = [topic(key) for key in set(keys) - set(online)]
    connection.execute(delete(events).where(events.c.topic.in_(topics)))


def catch_up(connection: Connection) -> None:
    """Make up for notices withheld from a crowd: with a count, or the whole list once the crowd has gone."""
    if connection.execute(update(directory).where(directory.c.untold).values(untold=False)).rowcount:
        online = presence.count(connection)
        if online > presence.CROWD:
            feed.publish(connection, feed.QUIET, Headcount(online))
        else:
            feed.publish(connection, feed.NOTICES, snapshot(connection))
