"""Getting into a public room with no code, or else opening one."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from peer.errors import Failure
from peer.net.handshake import Credential
from peer.protocol import commands, events
from peer.room.member import Member
from peer.session import entrances
from peer.session.channel import RemoteChannel
from peer.session.context import Context
from peer.session.lobby.public_rooms import LAN_SECONDS, watch_nearby
from peer.session.lobby.roster import listed, merged
from peer.session.membership import Membership
from peer.session.timing import at_most

DIRECTORY_SECONDS = 2
LOOK_SECONDS = 1
MAX_TRIES = 3
# Of two lone hosts, the one with the higher locator moves. If it has not in this time, it never will.
DEFER_SECONDS = 6
RETRY_SECONDS = 30


class QuickMatch:
    def __init__(self, context: Context, command: commands.Quick, name: str) -> None:
        self._context, self._ref, self._name = context, command.game, name
        self._game: str | None = None

    async def enter(self) -> Membership:
        context = self._context
        game = self._ref or commands.DEFAULT_GAME
        hosting = commands.Host(game, public=True)
        script = await context.game_store.find(game)
        self._game = script.name if self._ref else None
        context.emit(events.Status("finding", "Looking for a room that is waiting for players."))
        async with watch_nearby(context.settings) as nearby:
            online, _ = await asyncio.gather(self._online(), asyncio.sleep(LAN_SECONDS))
            rooms = self._waiting(online, nearby())
        for room in rooms[:MAX_TRIES]:
            if seat := await self._try(room):
                return entrances.take_up(context, *seat)
        return entrances.host(context, script, self._name, hosting)

    async def keep_looking(self, ours: Membership, move: Callable[[Membership], None]) -> None:
        """Someone else may have opened a room at the same moment. While alone in ours, go to theirs."""
        due: dict[str, float] = {}
        async with watch_nearby(self._context.settings) as nearby:
            while not ours.left and not (ours.view and ours.view.phase == "playing"):
                await asyncio.sleep(LOOK_SECONDS)
                for room in self._waiting(await self._online(), nearby()) if ours.alone else ():
                    now, code = time.monotonic(), ours.code or ""
                    due.setdefault(room.code, now + (DEFER_SECONDS if room.code > code else 0))
                    if room.code == code or now < due[room.code] or not ours.alone:
                        continue
                    due[room.code] = now + RETRY_SECONDS
                    if seat := await self._try(room):
                        if ours.left:
                            seat[1].send(commands.Leave())
                            await seat[1].close()
                        else:
                            move(ours := entrances.take_up(self._context, *seat))

    async def _online(self) -> list[events.OpenRoom]:
        if directory := self._context.directory:
            with suppress(Failure):
                return [
                    listed(room) for room in await at_most(DIRECTORY_SECONDS, directory.open_rooms()) or ()
                ]
        return []

    def _waiting(self, online: list[events.OpenRoom], nearby: list[events.OpenRoom]) -> list[events.OpenRoom]:
        rooms = [
            room
            for room in merged(online, nearby).values()
            if room.phase == "waiting" and room.players < room.seats and self._game in (None, room.game)
        ]
        return sorted(rooms, key=lambda room: (-room.players, room.code))

    async def _try(self, room: events.OpenRoom) -> tuple[Member, RemoteChannel] | None:
        member = Member(self._name)
        with suppress(Failure):
            return member, await entrances.find_seat(self._context, room.code, Credential(None, ""), member)
        return None
