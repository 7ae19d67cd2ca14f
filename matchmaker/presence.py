"""Who is online: one lease for each account."""

import time
from typing import Literal

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from matchmaker import feed
from matchmaker.contract import LEASE_SECONDS, State, User, UserNotice, Who
from matchmaker.database import Database
from matchmaker.names import Account
from matchmaker.schema import directory, presence

CROWD = 100
"""With more online than this, a count replaces notices about single users."""
MAX_LISTED = 200
FRESH_SECONDS = 5
"""A lease renewed this recently is left alone, so that a busy feed is not a stream of writes."""

_OWN = presence.c.account == bindparam("key")
_LEASE = select(presence.c.state, presence.c.expires_at).where(_OWN)
_RENEW = (
    update(presence)
    .where(_OWN, presence.c.expires_at < bindparam("stale"))
    .values(expires_at=bindparam("until"))
)


def keep_online(database: Database, account: Account, state: State) -> None:
    """`state` counts only on coming online: a poll may have been on its way while the state changed."""
    until, own = time.time() + LEASE_SECONDS, {"key": account.key}
    with database.connect() as connection:
        renewal = own | {"until": until, "stale": until - FRESH_SECONDS}
        if connection.execute(_RENEW, renewal).rowcount or connection.execute(_LEASE, own).first():
            return
    with database.write() as connection:
        if not connection.execute(_LEASE, own).first():
            set_state(connection, account, state)


def set_state(connection: Connection, account: Account, state: State) -> None:
    lease = {"state": state, "expires_at": time.time() + LEASE_SECONDS}
    if before := connection.execute(_LEASE, {"key": account.key}).first():
        connection.execute(update(presence).where(presence.c.account == account.key).values(lease))
        if before.state != state:
            _tell_lobby(connection, "changed", [User(account.name, state)])
    else:
        connection.execute(insert(presence).values(account=account.key, name=account.name, **lease))
        _tell_lobby(connection, "online", [User(account.name, state)])


def state_of(connection: Connection, account: Account) -> State | None:
    lease = connection.execute(_LEASE, {"key": account.key}).first()
    return lease.state if lease and lease.expires_at > time.time() else None


def go_offline(connection: Connection, account: Account) -> None:
    _remove(connection, presence.c.account == account.key)


def expire(connection: Connection) -> None:
    _remove(connection, presence.c.expires_at <= time.time())


def count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(presence)).scalar_one()


def is_crowded(connection: Connection) -> bool:
    return count(connection) > CROWD


def who(connection: Connection) -> Who:
    query = select(presence.c.name, presence.c.state).order_by(presence.c.account).limit(MAX_LISTED)
    return Who([User(*row) for row in connection.execute(query)], count(connection))


def _remove(connection: Connection, which: ColumnElement[bool]) -> None:
    gone = connection.execute(delete(presence).where(which).returning(presence.c.name, presence.c.state))
    _tell_lobby(connection, "offline", [User(*row) for row in gone])


def _tell_lobby(
    connection: Connection, kind: Literal["online", "changed", "offline"], users: list[User]
) -> None:
    if not users:
        return
    if len(users) > CROWD or is_crowded(connection):
        connection.execute(update(directory).values(untold=True))
        return
    for user in users:
        feed.publish(connection, feed.NOTICES, UserNotice(kind, user))
