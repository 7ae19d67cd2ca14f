"""The browser tabs that drive one player: what they are told, and what they may do."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Protocol

import msgspec

from peer.protocol import commands, events
from peer.tasks import Tasks, alongside
from peer.ui.player import PlayerHandle
from peer.ui.web.door import USED_LINK, TabDoor
from peer.ui.web.recap import Recap

MAX_TABS = 16
MAX_LINE = 2 * commands.MAX_FILE_BYTES
"""A line may hold a whole file in base64."""
MAX_BACKLOG_EVENTS = 10_000
HELLO_SECONDS = 5.0
FLUSH_SECONDS = 1.0


TabCommand = commands.RoomCommand | commands.ListGames | commands.SetName | commands.FileCommand
StartCommand = (
    commands.Host
    | commands.Play
    | commands.Join
    | commands.Resume
    | commands.Accept
    | commands.Decline
    | commands.SearchGames
    | commands.RemoveGame
)
"""A page may also send these if it has a start page."""
_NamesGame = commands.Host | commands.Play | commands.SetGame | commands.DescribeGame

_encode = msgspec.json.Encoder().encode_lines


class TabSocket(Protocol):
    async def receive(self) -> bytes:
        """Return the next bytes, which are empty at the end."""

    async def send(self, data: bytes) -> None:
        """Raises `OSError` at the end."""

    async def close(self) -> None: ...

    def abort(self) -> None: ...


class StartPage(events.Event, frozen=True, tag="start_page"):
    """The player outlives its rooms, so outside one the page offers the ways into the next."""


async def serve_one_tab(player: PlayerHandle, tab: TabSocket) -> None:
    """Serve the start page of a player that runs in that same tab, until either ends."""

    async def pass_events() -> None:
        async for event in player.events():
            tabs.tell(event)

    async with aclosing(Tabs(player, start_page=True, guards_disk=False)) as tabs:
        await alongside(pass_events(), tabs.serve(tab, _lines(tab)))


class Tabs:
    def __init__(self, player: PlayerHandle, *, start_page: bool, guards_disk: bool = True) -> None:
        """With `guards_disk`, a tab may name only the games that the player has listed."""
        self.has_room, self.has_tab = asyncio.Event(), asyncio.Event()
        self._player, self._guards_disk = player, guards_disk
        self._greeting = [StartPage()] if start_page else []
        self._commands: msgspec.json.Decoder[commands.AnyCommand] = msgspec.json.Decoder(
            TabCommand | StartCommand if start_page else TabCommand
        )
        self._recap = Recap()
        self._listed_games: set[str] = set()
        self._outboxes: dict[TabSocket, list[object]] = {}
        self._readers, self._writers = Tasks(), Tasks()
        self._sending: set[TabSocket] = set()

    def adopt(self, tab: TabSocket, door: TabDoor) -> None:
        """Serve a tab in the background, if the door lets it in."""
        if len(self._readers) < MAX_TABS:
            self._readers.start(self._admit(tab, door)).add_done_callback(lambda _: tab.abort())
        else:
            tab.abort()

    def tell(self, event: events.Event) -> None:
        if isinstance(event, events.Games):
            self._listed_games.update(game.name for game in event.games)
        elif isinstance(event, events.GameDetails):
            self._listed_games.add(event.game.name)
        elif isinstance(event, events.Room):
            self.has_room.set()
        told = self._recap.fold(event)
        for tab in self._outboxes:
            self._send(tab, *told)

    async def aclose(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(FLUSH_SECONDS):
                await self._writers.join()
                await asyncio.gather(*(tab.close() for tab in self._outboxes))
        await self._readers.close()
        await self._writers.close()

    async def _admit(self, tab: TabSocket, door: TabDoor) -> None:
        lines = _lines(tab)

        async def send(message: object) -> None:
            await tab.send(_encode([message]))

        try:
            async with asyncio.timeout(HELLO_SECONDS):
                if not await door.admits(lambda: anext(lines, b""), send):
                    await send(USED_LINK)
                    await tab.close()
                    return
        except (OSError, ValueError, RecursionError):
            return
        await self.serve(tab, lines, door.welcome)

    async def serve(self, tab: TabSocket, lines: AsyncIterator[bytes], *welcome: object) -> None:
        self._outboxes[tab] = []
        self.has_tab.set()
        try:
            self._send(tab, *welcome, *self._greeting, *self._recap.replay())
            async for line in lines:
                await self._run_command(tab, line)
        finally:
            del self._outboxes[tab]

    async def _run_command(self, tab: TabSocket, line: bytes) -> None:
        try:
            command = self._commands.decode(line)
        except (ValueError, RecursionError) as error:
            self._send(tab, events.Error("bad_command", f"That is not a room's command: {error}"))
            return
        if refusal := self._refusal(command):
            self._send(tab, refusal)
        else:
            self._recap.sent(command)
            await self._player.send(command)

    def _refusal(self, command: commands.Command) -> events.Error | None:
        if isinstance(command, commands.Host) and command.share:
            return events.Error("bad_share", "Only `peer host --share` shares a port.", command.action)
        if self._guards_disk and isinstance(command, _NamesGame) and command.game not in self._listed_games:
            # Any other name could be a path, and hosting a file sends it to the guests.
            return events.Error("bad_game", "Choose one of the listed games.", command.action)
        return None

    def _send(self, tab: TabSocket, *messages: object) -> None:
        outbox = self._outboxes[tab]
        outbox += messages
        if len(outbox) > MAX_BACKLOG_EVENTS:
            tab.abort()
        elif tab not in self._sending:
            self._sending.add(tab)
            self._writers.start(self._flush(tab, outbox))

    async def _flush(self, tab: TabSocket, outbox: list[object]) -> None:
        with suppress(OSError):
            while outbox:
                data = _encode(outbox)
                outbox.clear()
                await tab.send(data)
        self._sending.discard(tab)


async def _lines(tab: TabSocket) -> AsyncIterator[bytes]:
    """Yield the tab's lines until its socket ends, or until a line is too long."""
    rest = b""
    while len(rest) <= MAX_LINE and (data := await tab.receive()):
        *lines, rest = (rest + data).split(b"\n")
        for line in lines:
            yield line
