"""The public rooms, from the directory and the LAN as one list."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from matchmaker import contract
from peer.directory import Directory, patiently
from peer.errors import Failure
from peer.network import LISTEN_SECONDS, Lan
from peer.protocol import events


def as_open_room(room: contract.ListedRoom, *, lan: bool = False) -> events.OpenRoom:
    return events.OpenRoom(
        room.locator, room.game, room.host, room.players, room.seats, room.phase, lan, room.title
    )


def by_code(*rooms: events.OpenRoom) -> dict[str, events.OpenRoom]:
    """Of two with one code, the later is kept."""
    return {room.code: room for room in rooms}


async def public_rooms(
    lan: Lan, directory: Directory | None, emit: Callable[[events.Event], None]
) -> tuple[list[events.OpenRoom], Failure | None]:
    """List the rooms on the LAN and online, and say why those online are missing, if they are."""

    def waiting(failure: Failure) -> None:
        emit(events.Status("directory", failure.message))

    online, trouble = [], None
    async with watch_nearby(lan) as nearby:
        heard_by = time.monotonic() + LISTEN_SECONDS
        try:
            if directory:
                online = await patiently(directory.open_rooms, waiting, unreachable_seconds=0)
        except Failure as failure:
            trouble = failure
        await asyncio.sleep(heard_by - time.monotonic())
        return list(by_code(*map(as_open_room, online), *nearby()).values()), trouble


@asynccontextmanager
async def watch_nearby(lan: Lan | None) -> AsyncIterator[Callable[[], list[events.OpenRoom]]]:
    """Give a function that lists the rooms heard on the LAN so far."""
    if lan is None:
        yield lambda: []
        return
    nearby = lan.watch_rooms(lambda: None)
    try:
        yield lambda: nearby.rooms
    finally:
        await nearby.close()
