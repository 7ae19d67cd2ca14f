"""Who is online. Each running peer holds a lease, and an account is in the state that was set last."""

import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from matchmaker import feed
from matchmaker.contract import LEASE_SECONDS, Activity, OnlineUser, UserNotice, Who
from matchmaker.database import Database
from matchmaker.names import AccountName
from matchmaker.schema import directory, presence

CROWD = 100
"""With more online than this, a count replaces notices about single users."""
MAX_LISTED = 200
MAX_PEERS = 16
"""An account may run this many peers. One more ends the lease that is nearest to its end."""
FRESH_SECONDS = 5
"""A lease renewed this recently is left alone, so that a busy feed is not a stream of writes."""


class OnlinePeer(NamedTuple):
    """This is one running program. Those that give no `id` count as one for each login."""

    account: AccountName
    token_hash: str
    id: str

    @property
    def key(self) -> dict[str, str]:
        return {"of": self.account.key, "by": self.token_hash, "id": self.id}


# Building a statement costs more than running it, so those that every player causes are built once.
_OF_ACCOUNT = presence.c.account == bindparam("of")
_OWN = _OF_ACCOUNT & (presence.c.token_hash == bindparam("by")) & (presence.c.peer == bindparam("id"))
_LEASE = select(presence.c.expires_at).where(_OWN)
_RENEW = (
    update(presence)
    .where(_OWN, presence.c.expires_at < bindparam("stale"))
    .values(expires_at=bindparam("until"))
)
_SET = update(presence).where(_OWN)
_ENDS = select(presence.c.expires_at).where(_OF_ACCOUNT).order_by(presence.c.expires_at.desc())
_DROP_OLDEST_PEER = delete(presence).where(
    _OF_ACCOUNT, presence.c.expires_at <= _ENDS.offset(MAX_PEERS - 1).limit(1).scalar_subquery()
)
_ONLINE = select(presence.c.account).distinct()
_COUNT = select(func.count()).select_from(_ONLINE.subquery())
_BEYOND_THE_CROWD = _ONLINE.offset(CROWD).limit(1)
_USERS = select(presence.c.account, presence.c.name, presence.c.state).order_by(
    presence.c.account, presence.c.changed_at
)
_USER = _USERS.where(_OF_ACCOUNT)
_LISTED = _USERS.where(presence.c.account.in_(_ONLINE.order_by(presence.c.account).limit(MAX_LISTED)))


def keep_online(database: Database, peer: OnlinePeer, state: Activity) -> None:
    """`state` counts only on coming online: a poll may have been on its way while the state changed."""
    until = time.time() + LEASE_SECONDS
    with database.connect() as connection:
        renewal = peer.key | {"until": until, "stale": until - FRESH_SECONDS}
        if connection.execute(_RENEW, renewal).rowcount or connection.execute(_LEASE, peer.key).first():
            return
    with database.write() as connection:
        if not connection.execute(_LEASE, peer.key).first():
            set_state(connection, peer, state)


def set_state(connection: Connection, peer: OnlinePeer, state: Activity) -> None:
    now, account = time.time(), peer.account
    before = _users(connection.execute(_USER, peer.key))
    lease = {"state": state, "changed_at": now, "expires_at": now + LEASE_SECONDS}
    if not connection.execute(_SET, peer.key | lease).rowcount:
        if before:
            connection.execute(_DROP_OLDEST_PEER, peer.key)
        names = {"account": account.key, "name": account.name, "token_hash": peer.token_hash, "peer": peer.id}
        connection.execute(insert(presence), names | lease)
    _publish_notices(connection, before, {account.key: OnlineUser(account.name, state)})


def state_of(connection: Connection, account: AccountName) -> Activity | None:
    live = _USER.where(presence.c.expires_at > time.time())
    users = _users(connection.execute(live, {"of": account.key}))
    return users[account.key].state if users else None


def go_offline(connection: Connection, peer: OnlinePeer) -> None:
    before = _users(connection.execute(_USER, peer.key))
    connection.execute(delete(presence).where(_OWN), peer.key)
    _publish_notices(connection, before, _users(connection.execute(_USER, peer.key)))


def end(connection: Connection, which: ColumnElement[bool]) -> None:
    """End these leases. An account stays online for as long as it has another."""
    affected = _USERS.where(presence.c.account.in_(select(presence.c.account).where(which)))
    if before := _users(connection.execute(affected)):
        after = _users(connection.execute(affected.where(~which)))
        connection.execute(delete(presence).where(which))
        _publish_notices(connection, before, after)


def expire(connection: Connection) -> None:
    end(connection, presence.c.expires_at <= time.time())


def count(connection: Connection) -> int:
    return connection.execute(_COUNT).scalar_one()


def is_crowded(connection: Connection) -> bool:
    return connection.execute(_BEYOND_THE_CROWD).first() is not None


def who(connection: Connection) -> Who:
    return Who(list(_users(connection.execute(_LISTED)).values()), count(connection))


def _users(rows: Iterable[Sequence[Any]]) -> dict[str, OnlineUser]:
    """Key the users by account. Of one account's leases, the last wins."""
    return {key: OnlineUser(name, state) for key, name, state in rows}


def _publish_notices(
    connection: Connection, before: dict[str, OnlineUser], after: dict[str, OnlineUser]
) -> None:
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
