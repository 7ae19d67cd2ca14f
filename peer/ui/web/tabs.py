"""The browser tabs that drive one player: who may, and with which commands."""

import asyncio
import hmac
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from peer.protocol import commands, events
from peer.tasks import Tasks
from peer.ui.player import PlayerHandle
from peer.ui.web.recap import Recap

if TYPE_CHECKING:
    from peer.page.websocket import PageSocket

MAX_TABS = 16
MAX_LINE = 1024 * 1024
"""A text option may be a whole file of questions."""
MAX_BACKLOG_EVENTS = 10_000
HELLO_SECONDS = 5.0
FLUSH_SECONDS = 1.0

USED_LINK = events.Error(
    "bad_token", "This link has been used in another browser. The terminal shows a new one.", "join"
)

Allowed = commands.RoomCommand | commands.ListGames
_commands: msgspec.json.Decoder[Allowed] = msgspec.json.Decoder(Allowed)
_encode = msgspec.json.Encoder().encode_lines


class TabHello(msgspec.Struct):
    token: str = ""
    """From the link. It works once, since a link is seen in the history and in the list of processes."""
    key: str | None = None
    """What that browser was given in exchange."""


class Tabs:
    def __init__(self, player: PlayerHandle, on_new_token: Callable[[str], None]) -> None:
        self.token = secrets.token_urlsafe(16)
        self.has_room = asyncio.Event()
        self._player, self._on_new_token = player, on_new_token
        self._key = secrets.token_urlsafe(16)
        self._recap = Recap()
        self._listed_games: set[str] = set()
        self._outboxes: dict[PageSocket, list[object]] = {}
        self._readers, self._writers = Tasks(), Tasks()
        self._sending: set[PageSocket] = set()

    def adopt(self, tab: "PageSocket") -> None:
        if len(self._readers) < MAX_TABS:
            self._readers.start(self._serve(tab)).add_done_callback(lambda _: tab.abort())
        else:
            tab.abort()

    def tell(self, event: events.Event) -> None:
        if isinstance(event, events.Games):
            self._listed_games.update(game.name for game in event.games)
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

    async def _serve(self, tab: "PageSocket") -> None:
        lines = _lines(tab)
        try:
            async with asyncio.timeout(HELLO_SECONDS):
                if not self._admits(msgspec.json.decode(await anext(lines, b""), type=TabHello)):
                    await tab.send(_encode([USED_LINK]))
                    await tab.close()
                    return
        except (OSError, ValueError, RecursionError):
            return
        self._outboxes[tab] = []
        try:
            self._send(tab, {"key": self._key}, *self._recap.events())
            async for line in lines:
                await self._obey(tab, line)
        finally:
            del self._outboxes[tab]

    def _admits(self, hello: TabHello) -> bool:
        if hmac.compare_digest(hello.token.encode(), self.token.encode()):
            self.token = secrets.token_urlsafe(16)
            self._on_new_token(self.token)
            return True
        return hmac.compare_digest((hello.key or "").encode(), self._key.encode())

    async def _obey(self, tab: "PageSocket", line: bytes) -> None:
        try:
            command = _commands.decode(line)
        except (ValueError, RecursionError) as error:
            self._send(tab, events.Error("bad_command", f"That is not a room's command: {error}"))
            return
        if isinstance(command, commands.SetGame) and command.game not in self._listed_games:
            # Any other name could be a path, and hosting a file sends it to the guests.
            self._send(tab, events.Error("bad_game", "Choose one of the listed games.", command.action))
        else:
            self._recap.sent(command)
            await self._player.send(command)

    def _send(self, tab: "PageSocket", *messages: object) -> None:
        outbox = self._outboxes[tab]
        outbox += messages
        if len(outbox) > MAX_BACKLOG_EVENTS:
            tab.abort()
        elif tab not in self._sending:
            self._sending.add(tab)
            self._writers.start(self._flush(tab, outbox))

    async def _flush(self, tab: "PageSocket", outbox: list[object]) -> None:
        with suppress(OSError):
            while outbox:
                data = _encode(outbox)
                outbox.clear()
                await tab.send(data)
        self._sending.discard(tab)


async def _lines(tab: "PageSocket") -> AsyncIterator[bytes]:
    """They end with the socket, or at one that is too long."""
    rest = b""
    while len(rest) <= MAX_LINE and (data := await tab.receive()):
        *lines, rest = (rest + data).split(b"\n")
        for line in lines:
            yield line
