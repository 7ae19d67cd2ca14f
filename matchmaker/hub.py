"""Parks long polls, and reads new events once for all of them."""

import logging
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from matchmaker import feed
from matchmaker.database import UNAVAILABLE, Database, cause

TICK_SECONDS = 0.25
"""How soon an event from another instance is noticed. This instance's own are noticed at once."""
POLLS_PER_SECOND = 1000
"""Lobby-wide events are batched so that they cause no more polls than this."""
UNBATCHED_POLLS = 100
MAX_POLLS_PER_READER = 8

log = logging.getLogger(__name__)


class Poll:
    """One reader's wait. The first of its `topics` is the reader's own."""

    def __init__(self, topics: Sequence[str], position: int, entries: list[feed.Entry]) -> None:
        self.topics = topics
        self.position = position
        self.entries = entries
        # A bare lock, because under gevent a `threading.Event` switches greenlets each time it is set.
        self.latch = threading.Lock()
        self.latch.acquire()

    def take(self, news: Mapping[str, list[feed.Entry]], head: int) -> None:
        if head > self.position:
            for topic in self.topics:
                self.entries += (entry for entry in news.get(topic, ()) if entry.id > self.position)
            self.position = head

    def has_news(self) -> bool:
        return len(self.entries) >= feed.PAGE_EVENTS or any(each.topic != feed.QUIET for each in self.entries)

    def is_due(self, broadcast: int) -> bool:
        """Whether it has news of its reader's own, or news that everyone has been sent: up to `broadcast`."""
        return self.has_news() and any(
            each.topic == self.topics[0] or (each.id <= broadcast and each.topic != feed.QUIET)
            for each in self.entries
        )


class Hub:
    """Its thread runs only while a poll is parked, so an unused database is left to sleep."""

    def __init__(self, database: Database, each_tick: Callable[[], None]) -> None:
        self._database = database
        self._each_tick = each_tick
        self._parked: set[Poll] = set()
        self._holding: set[Poll] = set()
        """Those of them with news that is being batched."""
        self._earliest = 0
        """No parked poll is further behind than this."""
        self._broadcast = 0
        """The last event that was sent to the whole lobby."""
        self._batching_until = 0.0
        self._readers: Counter[str] = Counter()
        self.running = False

    @property
    def parked(self) -> int:
        return len(self._parked)

    def is_at(self, position: int) -> bool:
        """Whether the next tick reads on from here, which saves a poll that is about to park its own read."""
        return self.running and position == self._earliest

    def has_room_for(self, reader: str) -> bool:
        return self._readers[reader] < MAX_POLLS_PER_READER

    def wait(self, poll: Poll, seconds: float) -> None:
        """Return when the poll has something to deliver, or after `seconds`."""
        if self._is_due(poll):
            return
        reader = poll.topics[0]
        with self._lock:
            self._earliest = min(self._earliest, poll.position) if self._parked else poll.position
            self._parked.add(poll)
            if poll.has_news():
                self._holding.add(poll)
            self._readers[reader] += 1
            if not self.running:
                self.running = True
                threading.Thread(target=self._run, daemon=True).start()
        # Idle polls end together, on a tick: answering each from a cold cache costs twice the CPU.
        poll.latch.acquire(timeout=max(0, seconds - (time.monotonic() + seconds) % TICK_SECONDS))
        with self._lock:
            self._unpark(poll)
            self._readers[reader] -= 1
            if not self._readers[reader]:
                del self._readers[reader]

    def nudge(self) -> None:
        if self.running:
            self._nudged.set()

    # Made on first use: under `gunicorn --preload`, gevent has not yet patched `threading` at start-up.

    @cached_property
    def _lock(self) -> threading.Lock:
        return threading.Lock()

    @cached_property
    def _nudged(self) -> threading.Event:
        return threading.Event()

    def _is_due(self, poll: Poll) -> bool:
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
            head = feed.head(connection)
            for entry in feed.between(connection, earliest, head):
                news[entry.topic].append(entry)
        with self._lock:
            # A poll that parked meanwhile may need older events than were read. The next tick serves it.
            if head > earliest and self._earliest >= earliest:
                self._earliest = head
                for poll in self._parked:
                    poll.take(news, head)
                    if poll.has_news():
                        self._holding.add(poll)
            due = [poll for poll in self._holding if self._is_due(poll)]
            if len(due) > UNBATCHED_POLLS:
                # They will all ask again, so what happens meanwhile waits until that is paid for.
                self._broadcast = head
                self._batching_until = time.monotonic() + len(due) / POLLS_PER_SECOND
            for poll in due:
                self._unpark(poll)
                poll.latch.release()

    def _unpark(self, poll: Poll) -> None:
        self._parked.discard(poll)
        self._holding.discard(poll)
