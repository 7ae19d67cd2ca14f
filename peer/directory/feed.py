"""Following one of the directory's feeds, through outages, with nothing lost or repeated."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from types import UnionType
from typing import Any

import msgspec

from matchmaker.contract import MAX_WAIT_SECONDS, Chat, Invitation
from peer.directory.patience import Backoff, is_passing
from peer.errors import Failure

SHORTEST_EMPTY_POLL_SECONDS = 0.5
REMEMBERED_MESSAGES = 500

Outage = Callable[[Failure | None], object]
"""Told why when a feed is interrupted, and None when it flows again."""


class RawPage(msgspec.Struct):
    """A page whose events are decoded one by one, so that a kind from a newer directory can be skipped."""

    events: list[msgspec.Raw]
    cursor: str
    pause: float


Poll = Callable[[str | None, int], Awaitable[RawPage]]


async def follow(poll: Poll, kinds: UnionType, outage: Outage) -> AsyncIterator[Any]:
    """Events of `kinds`, a union, until the directory refuses for good."""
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
            # A fresh snapshot brings the recent ones again.
            if isinstance(event, Chat | Invitation):
                if (mark := (type(event), event.sender, event.id)) in seen:
                    continue
                seen.append(mark)
            yield event
        floor = 0 if events else began + SHORTEST_EMPTY_POLL_SECONDS - time.monotonic()
        await asyncio.sleep(max(floor, min(page.pause, MAX_WAIT_SECONDS)))


async def _next_page(poll: Poll, cursor: str | None, outage: Outage) -> RawPage:
    backoff = Backoff()
    interrupted = False
    while True:
        try:
            # Without a wait after an outage, so that its end is known at once.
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
