"""The log of events behind every feed, and the cursors that mark a place in it."""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, insert, select, update

from matchmaker.contract import Event
from matchmaker.database import Database
from matchmaker.schema import directory, events

NOTICES = "notices"
CHAT = "chat"
QUIET = "quiet"
"""Notices that wake nobody, and wait for the next page instead."""
LOBBY_WIDE = (NOTICES, CHAT, QUIET)

NOTICE_SECONDS = 600
CURSOR_SECONDS = NOTICE_SECONDS - 60
"""Shorter than a notice is kept, so a cursor that is accepted has missed nothing."""
PAGE_EVENTS = 200

_HEAD = select(directory.c.last_event)
_ADVANCE = update(directory).values(last_event=directory.c.last_event + 1).returning(directory.c.last_event)
_ENTRIES = select(events.c.id, events.c.topic, events.c.body, events.c.expires_at)


class Entry(NamedTuple):
    id: int
    topic: str
    body: bytes
    expires_at: float


class Cursor(NamedTuple):
    identity: str
    position: int
    issued_at: int

    def __str__(self) -> str:
        return f"{self.identity}.{self.position}.{self.issued_at}"


def usable_cursor(text: str, identity: str) -> Cursor | None:
    """None for one that is missing, from another database, or too old to continue from."""
    parts = re.fullmatch(rf"{identity}\.([0-9]{{1,18}})\.([0-9]{{1,12}})", text)
    if parts and int(parts[2]) > time.time() - CURSOR_SECONDS:
        return Cursor(identity, int(parts[1]), int(parts[2]))
    return None


def publish(
    connection: Connection,
    topic: str,
    event: Event,
    seconds: float = NOTICE_SECONDS,
    *,
    author: str | None = None,
    nonce: str | None = None,
) -> None:
    position = connection.execute(_ADVANCE).scalar_one()
    row = _row(topic, event, seconds) | {"id": position, "author": author, "nonce": nonce}
    connection.execute(insert(events).values(row))


def publish_alone(database: Database, topic: str, event: Event, seconds: float) -> None:
    """Outside any transaction. PostgreSQL takes it as one statement, so no lock is held over a round trip."""
    if database.is_sqlite:
        with database.write() as connection:
            publish(connection, topic, event, seconds)
        return
    advanced = _ADVANCE.cte()
    position = select(advanced.c.last_event).scalar_subquery()
    with database.connect() as connection:
        connection.execute(
            insert(events).add_cte(advanced).values(id=position, **_row(topic, event, seconds))
        )
    database.after_write()


def _row(topic: str, event: Event, seconds: float) -> dict[str, object]:
    return {"topic": topic, "body": msgspec.json.encode(event), "expires_at": time.time() + seconds}


def was_published(connection: Connection, author: str, nonce: str) -> bool:
    query = select(events.c.id).where(events.c.author == author, events.c.nonce == nonce)
    return connection.execute(query).first() is not None


def head(connection: Connection) -> int:
    """The last event's id. Every event up to it has been committed."""
    return int(connection.execute(_HEAD).scalar_one())


_BETWEEN = _ENTRIES.where(
    events.c.id > bindparam("after"), events.c.id <= bindparam("last"), events.c.expires_at > bindparam("now")
).order_by(events.c.id)
_PAGE = _BETWEEN.where(events.c.topic.in_(bindparam("topics", expanding=True))).limit(PAGE_EVENTS)


def between(
    connection: Connection, after: int, last: int, topics: Sequence[str] | None = None
) -> list[Entry]:
    """Unexpired entries, in order: all of them, or one page of those on `topics`."""
    if after >= last:
        return []
    bounds = {"after": after, "last": last, "now": time.time(), "topics": topics}
    return [Entry(*row) for row in connection.execute(_PAGE if topics else _BETWEEN, bounds)]


def latest(connection: Connection, topic: str, count: int) -> list[Entry]:
    query = _ENTRIES.where(events.c.topic == topic, events.c.expires_at > time.time())
    return [Entry(*row) for row in connection.execute(query.order_by(events.c.id.desc()).limit(count))][::-1]
