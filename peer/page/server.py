"""Takes browsers' calls on a listening socket, and keeps their number within a limit."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from peer.callers import Callers

if TYPE_CHECKING:
    from peer.page.websocket import PageSocket

MAX_CALLS = 128
"""Open at once, WebSockets aside. A browser makes up to six."""
BACKLOG = 256


@dataclass(frozen=True)
class Site:
    """What one server of the page does in its own way."""

    index: str
    """A pattern for the paths at which the page itself is sent."""
    welcomes: Callable[[str], bool]
    """Whether a caller at this address is answered at all."""
    on_socket: Callable[["PageSocket", str], None]
    """Takes over a WebSocket that the page has opened, from this address."""
    look_up: Callable[[str], tuple[int, object]] | None = None
    """The status and the JSON that answer a question about this locator."""
    reaches: tuple[str, ...] = ()
    """What the page may connect to besides this server, as a content policy's sources."""


class PageServer:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._callers = Callers(MAX_CALLS)
        self._closed = False

    async def serve(self, listening: socket.socket) -> None:
        """Until cancelled. WebSockets that were handed over stay open."""
        server = await asyncio.start_server(self._take_call, sock=listening, backlog=BACKLOG)
        try:
            await asyncio.Future()
        finally:
            self._closed = True
            server.close()
            await self._callers.close()

    def _take_call(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        from peer.page.requests import answer  # It takes 50 ms, and many rooms never see a browser.

        caller = writer.get_extra_info("peername")
        if self._closed or not caller or not self._site.welcomes(caller[0]):
            writer.transport.abort()
            return
        # asyncio does this only for sockets of its own making. Without it, a second event waits 40 ms.
        with suppress(OSError):
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

        def hang_up_if_dropped(call: asyncio.Task[None]) -> None:
            if call.cancelled():
                writer.transport.abort()

        call = self._callers.start(answer(self._site, reader, writer), caller[0])
        call.add_done_callback(hang_up_if_dropped)
