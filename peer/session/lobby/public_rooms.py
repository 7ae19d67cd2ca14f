"""Listing the public rooms, with no lobby to follow."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from peer.directory import Directory, patiently
from peer.errors import Failure
from peer.protocol import events
from peer.session.lobby.nearby import NearbyRooms
from peer.session.lobby.roster import listed, merged
from peer.settings import Settings

LAN_SECONDS = 0.5


async def public_rooms(
    settings: Settings, directory: Directory | None, emit: Callable[[events.Event], None]
) -> tuple[list[events.OpenRoom], Failure | None]:
    """Those on the LAN and online, and why the latter are missing, if they are."""

    def waiting(failure: Failure) -> None:
        emit(events.Status("directory", failure.message))

    online, trouble = [], None
    async with watch_nearby(settings) as nearby:
        heard_by = time.monotonic() + LAN_SECONDS
        try:
            if directory:
                online = [
                    listed(it) for it in await patiently(directory.open_rooms, waiting, unreachable_seconds=0)
                ]
        except Failure as failure:
            trouble = failure
        await asyncio.sleep(heard_by - time.monotonic())
        return list(merged(online, nearby()).values()), trouble


@asynccontextmanager
async def watch_nearby(settings: Settings) -> AsyncIterator[Callable[[], list[events.OpenRoom]]]:
    if settings.relay_only:
        yield list
        return
    browser = NearbyRooms(settings.interface, lambda: None)
    try:
        yield lambda: browser.rooms
    finally:
        await browser.close()
