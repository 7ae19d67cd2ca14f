"""Who is online. Each running peer holds a lease, and an account is in the state that was set last."""

import time
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from matchmaker import feed
from matchmaker.contract import LEASE_SECONDS, State, User, UserNotice, Who
from matchmaker.database import Database
from matchmaker.names import Account
from matchmaker.schema import directory, presence

CROWD = 100
"""With more online than this, a count replaces notices about single users."""
MAX_LISTED = 200
MAX_PEERS = 16
"""Of one account. One more ends the lease that is nearest to its end."""
FRESH_SECONDS = 5
"""A lease renewed this recently is left alone, so that a busy feed is not a stream of writes."""


class Peer(NamedTuple):
    """One running program. Those that give no `id` count as one for each login."""

    account: Account
    token_hash: str
    id: str

    @property
    def key(self) -> dict[str, str]:
        return {"of": self.account.key, "by": self.token_hash, "id": self.id}


def _lease_of(account: object, token_hash: object, peer: object) -> ColumnElement[bool]:
    return (presence.c.account == account) & (presence.c.token_hash == token_hash) & (presence.c.peer == peer)


_OWN = _lease_of(bindparam("of"), bindparam("by"), bindparam("id"))
_LEASE = select(presence.c.expires_at).where(_OWN)
_RENEW = (
    update(presence)
    .where(_OWN, presence.c.expires_at < bindparam("stale"))
    .values(expires_at=bindparam("until"))
)
_ONLINE = select(presence.c.account).distinct()


def keep_online(database: Database, peer: Peer, state: State) -> None:
    """`state` counts only on coming online: a poll may have been on its way while the state changed."""
    until = time.time() + LEASE_SECONDS
    with database.connect() as connection:
        renewal = peer.key | {"until": until, "stale": until - FRESH_SECONDS}
        if connection.execute(_RENEW, renewal).rowcount or connection.execute(_LEASE, peer.key).first():
            return
    with database.write() as connection:
        if not connection.execute(_LEASE, peer.key).first():
            set_state(connection, peer, state)


def set_state(connection: Connection, peer: Peer, state: State) -> None:
    now, account = time.time(), peer.account
    before = _users(connection, presence.c.account == account.key)
    lease = {"state": state, "changed_at": now, "expires_at": now + LEASE_SECONDS}
    if not connection.execute(update(presence).where(_OWN).values(lease), peer.key).rowcount:
        own = presence.c.account == account.key
        ends = select(presence.c.expires_at).where(own).order_by(presence.c.expires_at.desc())
        surplus = ends.offset(MAX_PEERS - 1).limit(1).scalar_subquery()
        connection.execute(delete(presence).where(own, presence.c.expires_at <= surplus))
        names = {"account": account.key, "name": account.name, "token_hash": peer.token_hash, "peer": peer.id}
        connection.execute(insert(presence).values(names | lease))
    _tell_lobby(connection, before, {account.key: User(account.name, state)})


def state_of(connection: Connection, account: Account) -> State | None:
    users = _users(connection, (presence.c.account == account.key) & (presence.c.expires_at > time.time()))
    return users[account.key].state if users else None


def go_offline(connection: Connection, peer: Peer) -> None:
    end(connection, _lease_of(peer.account.key, peer.token_hash, peer.id))


def end(connection: Connection, which: ColumnElement[bool]) -> None:
    """End these leases. An account stays online for as long as it has another."""
    affected = presence.c.account.in_(select(presence.c.account).where(which))
    if before := _users(connection, affected):
        after = _users(connection, affected & ~which)
        connection.execute(delete(presence).where(which))
        _tell_lobby(connection, before, after)


def expire(connection: Connection) -> None:
    end(connection, presence.c.expires_at <= time.time())


def count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(_ONLINE.subquery())).scalar_one()


def is_crowded(connection: Connection) -> bool:
    return connection.execute(_ONLINE.offset(CROWD).limit(1)).first() is not None


def who(connection: Connection) -> Who:
    listed = presence.c.account.in_(_ONLINE.order_by(presence.c.account).limit(MAX_LISTED))
    return Who(list(_users(connection, listed).values()), count(connection))


def _users(connection: Connection, which: ColumnElement[bool]) -> dict[str, User]:
    query = select(presence.c.account, presence.c.name, presence.c.state).where(which)
    rows = connection.execute(query.order_by(presence.c.account, presence.c.changed_at))
    return {key: User(name, state) for key, name, state in rows}


def _tell_lobby(connection: Connection, before: dict[str, User], after: dict[str, User]) -> None:
    notices = [UserNotice("offline", user) for key, user in before.items() if key not in after]
    notices += (
        UserNotice("changed" if key in before else "online", user)
        for key, user in after.items()
        if user != before.get(key)
    )
    if len(notices) > CROWD or (notices and is_crowded(connection)):
        connection.execute(update(directory).values(untold=True))
        return
    for notice in notices:
        feed.publish(connection, feed.NOTICES, notice)
