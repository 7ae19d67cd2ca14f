"""The log of events behind every feed, and the long polls that wait on it.

Every event goes into one table, with a topic and an id that rises in the order of commits. A reader holds a
cursor, which is a place in that log, so any instance can serve its next poll and nothing is lost or repeated.
A poll with nothing to read is parked at the `PollHub`, which reads each new event once for all who wait.
"""

import logging
import re
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, insert, select, update

from matchmaker.contract import FeedEvent
from matchmaker.database import UNAVAILABLE, Database, cause
from matchmaker.schema import directory, events

NOTICES = "notices"
CHAT = "chat"
QUIET = "quiet"
"""Notices on this topic wake nobody, and wait for the next page instead."""
LOBBY_WIDE = (NOTICES, CHAT, QUIET)

NOTICE_SECONDS = 600
CURSOR_SECONDS = NOTICE_SECONDS - 60
"""A cursor is good for less time than a notice is kept, so one that is accepted has missed nothing."""
PAGE_EVENTS = 200

_HEAD = select(directory.c.last_event)
_ADVANCE = update(directory).values(last_event=directory.c.last_event + 1).returning(directory.c.last_event)
_ENTRIES = select(events.c.id, events.c.topic, events.c.body, events.c.expires_at)

_BETWEEN = _ENTRIES.where(
    events.c.id > bindparam("after"), events.c.id <= bindparam("last"), events.c.expires_at > bindparam("now")
).order_by(events.c.id)
_PAGE = _BETWEEN.where(events.c.topic.in_(bindparam("topics", expanding=True))).limit(PAGE_EVENTS)

TICK_SECONDS = 0.25
"""An event from another instance is noticed within this time. This instance's own are noticed at once."""
POLLS_PER_SECOND = 1000
"""Lobby-wide events are batched so that they cause no more polls than this."""
UNBATCHED_POLLS = 100
MAX_POLLS_PER_READER = 8

log = logging.getLogger(__name__)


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
    """Return None for a cursor that is missing, from another database, or too old to continue from."""
    parts = re.fullmatch(rf"{identity}\.([0-9]{{1,18}})\.([0-9]{{1,12}})", text)
    if parts and int(parts[2]) > time.time() - CURSOR_SECONDS:
        return Cursor(identity, int(parts[1]), int(parts[2]))
    return None


def publish(
    connection: Connection,
    topic: str,
    event: FeedEvent,
    seconds: float = NOTICE_SECONDS,
    *,
    author: str | None = None,
    nonce: str | None = None,
) -> None:
    position = connection.execute(_ADVANCE).scalar_one()
    row = _row(topic, event, seconds) | {"id": position, "author": author, "nonce": nonce}
    connection.execute(insert(events).values(row))


def publish_alone(database: Database, topic: str, event: FeedEvent, seconds: float) -> None:
    """Publish outside any transaction. In PostgreSQL it is one statement, so no lock spans a round trip."""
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


def _row(topic: str, event: FeedEvent, seconds: float) -> dict[str, object]:
    return {"topic": topic, "body": msgspec.json.encode(event), "expires_at": time.time() + seconds}


def was_published(connection: Connection, author: str, nonce: str) -> bool:
    query = select(events.c.id).where(events.c.author == author, events.c.nonce == nonce)
    return connection.execute(query).first() is not None


def head(connection: Connection) -> int:
    """Return the last event's id. Every event up to it has been committed."""
    return int(connection.execute(_HEAD).scalar_one())


def between(
    connection: Connection, after: int, last: int, topics: Sequence[str] | None = None
) -> list[Entry]:
    """List the unexpired entries in order: all of them, or one page of those on `topics`."""
    if after >= last:
        return []
    bounds = {"after": after, "last": last, "now": time.time(), "topics": topics}
    return [Entry(*row) for row in connection.execute(_PAGE if topics else _BETWEEN, bounds)]


def latest(connection: Connection, topic: str, count: int) -> list[Entry]:
    query = _ENTRIES.where(events.c.topic == topic, events.c.expires_at > time.time())
    return [Entry(*row) for row in connection.execute(query.order_by(events.c.id.desc()).limit(count))][::-1]


class LongPoll:
    """This is one reader's wait. The first of its `topics` is the reader's own."""

    def __init__(self, topics: Sequence[str], position: int, entries: list[Entry]) -> None:
        self.topics = topics
        self.position = position
        self.entries = entries
        # A bare lock is used, because under gevent an `Event` switches greenlets each time it is set.
        self.latch = threading.Lock()
        self.latch.acquire()

    def take(self, news: Mapping[str, list[Entry]], last: int) -> None:
        if last > self.position:
            for topic in self.topics:
                self.entries += (entry for entry in news.get(topic, ()) if entry.id > self.position)
            self.position = last

    def has_news(self) -> bool:
        return len(self.entries) >= PAGE_EVENTS or any(each.topic != QUIET for each in self.entries)

    def is_due(self, broadcast: int) -> bool:
        """A poll is due with news for its reader alone, or news that all were sent, up to `broadcast`."""
        return self.has_news() and any(
            each.topic == self.topics[0] or (each.id <= broadcast and each.topic != QUIET)
            for each in self.entries
        )


class PollHub:
    """The hub parks long polls, and reads new events once for all of them.

    Its thread runs only while a poll is parked, so an unused database is left to sleep.
    """

    def __init__(self, database: Database, each_tick: Callable[[], None]) -> None:
        self._database = database
        self._each_tick = each_tick
        self._parked: set[LongPoll] = set()
        self._batched: set[LongPoll] = set()
        """These parked polls have news, which is being held back for a batch."""
        self._earliest = 0
        """No parked poll is further behind than this."""
        self._broadcast = 0
        """Events up to this one have been sent to the whole lobby."""
        self._batching_until = 0.0
        self._readers: Counter[str] = Counter()
        self.running = False

    @property
    def parked(self) -> int:
        return len(self._parked)

    def is_at(self, position: int) -> bool:
        """If the next tick reads on from here, a poll that is about to park need not read for itself."""
        return self.running and position == self._earliest

    def has_room_for(self, reader: str) -> bool:
        return self._readers[reader] < MAX_POLLS_PER_READER

    def wait(self, poll: LongPoll, seconds: float) -> None:
        """Return when the poll has something to deliver, or after `seconds`."""
        if self._is_due(poll):
            return
        reader = poll.topics[0]
        with self._lock:
            self._earliest = min(self._earliest, poll.position) if self._parked else poll.position
            self._parked.add(poll)
            if poll.has_news():
                self._batched.add(poll)
            self._readers[reader] += 1
            if not self.running:
                self.running = True
                threading.Thread(target=self._run, daemon=True).start()
        # Idle polls end together, on a tick: answering each from a cold cache costs far more CPU.
        poll.latch.acquire(timeout=max(0, seconds - (time.monotonic() + seconds) % TICK_SECONDS))
        with self._lock:
            self._unpark(poll)
            self._readers[reader] -= 1
            if not self._readers[reader]:
                del self._readers[reader]

    def nudge(self) -> None:
        if self.running:
            self._nudged.set()

    # These are made on first use, because under `gunicorn --preload` gevent patches `threading` late.

    @cached_property
    def _lock(self) -> threading.Lock:
        return threading.Lock()

    @cached_property
    def _nudged(self) -> threading.Event:
        return threading.Event()

    def _is_due(self, poll: LongPoll) -> bool:
        return poll.is_due(self._broadcast) if time.monotonic() < self._batching_until else poll.has_news()

    def _run(self) -> None:
        while True:
            self._nudged.clear()
            with self._lock:
                if not self._parked:
                    self.running = False
                    return
            try:
                self._deliver()
                self._each_tick()
            except UNAVAILABLE as error:
                log.warning("The database is unavailable: %s", cause(error))
                time.sleep(1)
            except Exception:
                log.exception("Could not deliver events")
                time.sleep(1)
            self._nudged.wait(TICK_SECONDS)

    def _deliver(self) -> None:
        """When nothing has happened, this costs one read however many polls are parked."""
        earliest = self._earliest
        news = defaultdict(list)
        with self._database.connect() as connection:
            last = head(connection)
            for entry in between(connection, earliest, last):
                news[entry.topic].append(entry)
        with self._lock:
            # A poll that parked meanwhile may need older events than were read. The next tick serves it.
            if last > earliest and self._earliest >= earliest:
                self._earliest = last
                for poll in self._parked:
                    poll.take(news, last)
                    if poll.has_news():
                        self._batched.add(poll)
            due = [poll for poll in self._batched if self._is_due(poll)]
            if len(due) > UNBATCHED_POLLS:
                # They will all ask again, so what happens meanwhile waits until that is paid for.
                self._broadcast = last
                self._batching_until = time.monotonic() + len(due) / POLLS_PER_SECOND
            for poll in due:
                self._unpark(poll)
                poll.latch.release()

    def _unpark(self, poll: LongPoll) -> None:
        self._parked.discard(poll)
        self._batched.discard(poll)
