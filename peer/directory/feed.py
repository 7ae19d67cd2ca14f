"""Following a feed with nothing lost or repeated, and waiting out a directory that is asleep or away."""

import asyncio
import random
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from types import UnionType
from typing import Any, TypeVar

import msgspec

from matchmaker.contract import MAX_WAIT_SECONDS, ChatNotice, InvitationNotice
from peer.errors import Failure

T = TypeVar("T")

PATIENCE_SECONDS = 90.0
"""A free tier takes about a minute to wake."""
LONGEST_PAUSE_SECONDS = 3.0
UNREACHABLE_PAUSE_SECONDS = 0.8
SHORTEST_EMPTY_POLL_SECONDS = 0.5
REMEMBERED_MESSAGES = 500

OnOutage = Callable[[Failure | None], object]
"""This is called with the cause when a feed is interrupted, and with None when it flows again."""


def is_passing(failure: Failure) -> bool:
    """After a passing failure, the same request may well succeed in a moment."""
    return failure.code in {"directory_unreachable", "directory_waking"}


class Backoff:
    """The pauses grow, and are uneven, so that a restarted directory is not met by all its peers at once."""

    def __init__(self) -> None:
        self._pause = 0.1

    def after(self, failure: Failure) -> float:
        # A request that reaches nobody burdens nobody, and a link that comes back should be noticed soon.
        unreachable = failure.code == "directory_unreachable"
        self._pause = min(
            self._pause * 2, UNREACHABLE_PAUSE_SECONDS if unreachable else LONGEST_PAUSE_SECONDS
        )
        return self._pause * random.uniform(0.5, 1)


async def patiently(
    call: Callable[[], Awaitable[T]],
    waiting: Callable[[Failure], object] = lambda failure: None,
    seconds: float = PATIENCE_SECONDS,
    unreachable_seconds: float | None = None,
) -> T:
    """Repeat `call` through passing failures, telling `waiting` of the first. The last one is raised.

    `unreachable_seconds` gives up sooner when nothing answers at all, which a wrong URL looks like too.
    """
    began = time.monotonic()
    backoff = Backoff()
    told = False
    while True:
        try:
            return await call()
        except Failure as failure:
            limit = seconds
            if failure.code == "directory_unreachable" and unreachable_seconds is not None:
                limit = unreachable_seconds
            if not is_passing(failure) or time.monotonic() - began >= limit:
                raise
            if not told:
                waiting(failure)
                told = True
            await asyncio.sleep(backoff.after(failure))


class RawPage(msgspec.Struct):
    """A page's events are decoded one by one, so that a kind from a newer directory can be skipped."""

    events: list[msgspec.Raw]
    cursor: str
    pause: float


PollFeed = Callable[[str | None, int], Awaitable[RawPage]]


async def follow(poll: PollFeed, kinds: UnionType, outage: OnOutage) -> AsyncIterator[Any]:
    """Yield the events of the union `kinds`, until the directory refuses for good."""
    decoder = msgspec.json.Decoder(kinds)
    seen: deque[tuple[type, str, str]] = deque(maxlen=REMEMBERED_MESSAGES)
    cursor = None
    while True:
        began = time.monotonic()
        page = await _next_page(poll, cursor, outage)
        cursor = page.cursor
        events = []
        for raw in page.events:
            with suppress(ValueError, RecursionError):
                events.append(decoder.decode(raw))
        for event in events:
            # A fresh snapshot brings recent messages and invitations again.
            if isinstance(event, ChatNotice | InvitationNotice):
                if (mark := (type(event), event.sender, event.id)) in seen:
                    continue
                seen.append(mark)
            yield event
        floor = 0 if events else began + SHORTEST_EMPTY_POLL_SECONDS - time.monotonic()
        await asyncio.sleep(max(floor, min(page.pause, MAX_WAIT_SECONDS)))


async def _next_page(poll: PollFeed, cursor: str | None, outage: OnOutage) -> RawPage:
    backoff = Backoff()
    interrupted = False
    while True:
        try:
            # After an outage the poll does not wait, so that the end of the outage is known at once.
            page = await poll(cursor, 0 if interrupted else MAX_WAIT_SECONDS)
        except Failure as failure:
            if not is_passing(failure) and failure.code != "rate_limited":
                raise
            if not interrupted:
                outage(failure)
                interrupted = True
            await asyncio.sleep(backoff.after(failure))
        else:
            if interrupted:
                outage(None)
            return page
