"""The public rooms on the local network, as they open, change and close."""

from collections.abc import Callable
from contextlib import suppress

import msgspec

from matchmaker import contract
from peer.net.lan import Browser
from peer.protocol import events
from peer.session.lobby.roster import listed


class NearbyRooms:
    def __init__(self, interface: str | None, on_change: Callable[[], None]) -> None:
        self._browser = Browser("room", interface, on_change)

    @property
    def rooms(self) -> list[events.OpenRoom]:
        """One for each code: while a dead host's record lingers, its heir's is the later."""
        rooms = {}
        for record in self._browser.records:
            with suppress(msgspec.ValidationError):  # A private room has no summary.
                said = record.properties | {"locator": record.name}
                room = msgspec.convert(said, contract.OpenRoom, strict=False)
                rooms[room.locator] = listed(room, lan=True)
        return list(rooms.values())

    async def close(self) -> None:
        await self._browser.close()
