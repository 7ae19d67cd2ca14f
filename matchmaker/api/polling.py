"""What the two feeds share: waiting for entries, and making a page of them."""

import time
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Annotated, Any

import msgspec
from flask import request

from matchmaker import feed
from matchmaker.api.routing import ApiCall, Later
from matchmaker.contract import Page
from matchmaker.feed import LongPoll

SHORT_POLL_SECONDS = 2

CursorText = Annotated[str, msgspec.Meta(max_length=100, description="From the last page; none at first.")]
WaitSeconds = Annotated[int, msgspec.Meta(ge=0, le=3600, description="Seconds; the directory may wait less.")]

_as_stored = attrgetter("body")


def next_page(
    call: ApiCall,
    cursor_text: str,
    topics: Sequence[str],
    wait: int,
    render: Callable[[feed.Entry], bytes] = _as_stored,
) -> Later[Page] | None:
    """Give what has happened since a cursor, waiting if need be, or None if the cursor is of no use."""
    config, hub = call.services.config, call.services.hub
    if not (cursor := feed.usable_cursor(cursor_text, call.services.identity)):
        return None
    # On a server that takes one request at a time, a parked poll would hold up everyone.
    concurrent = config.standalone or request.environ.get("wsgi.multithread")
    can_park = concurrent and config.max_wait and hub.has_room_for(topics[0])
    seconds = min(wait, config.max_wait) if can_park else 0
    poll = LongPoll(topics, cursor.position, [])
    if not (seconds and hub.is_at(cursor.position)):
        with call.live.connect() as connection:
            poll.position = feed.head(connection)
            poll.entries = feed.between(connection, cursor.position, poll.position, topics)
        if poll.position < cursor.position:
            return None  # The database was put back to an earlier copy.

    def page() -> Page:
        if seconds:
            hub.wait(poll, seconds)
        entries = sorted(poll.entries)[: feed.PAGE_EVENTS]
        if len(entries) == feed.PAGE_EVENTS:
            # There may be more, and they are as old as the cursor was.
            return _page(map(render, entries), cursor._replace(position=entries[-1].id), 0)
        return _page(
            map(render, entries), _cursor(call, poll.position), 0 if can_park else SHORT_POLL_SECONDS
        )

    return page


def first_page(call: ApiCall, bodies: Iterable[bytes], position: int) -> Later[Page]:
    page = _page(bodies, _cursor(call, position), 0)
    return lambda: page


def _cursor(call: ApiCall, position: int) -> feed.Cursor:
    return feed.Cursor(call.services.identity, position, int(time.time()))


def _page(bodies: Iterable[bytes], cursor: feed.Cursor, pause: float) -> Page:
    # Each event was encoded once, when it was published.
    events: list[Any] = [msgspec.Raw(body) for body in bodies]
    return Page(events, str(cursor), pause)
