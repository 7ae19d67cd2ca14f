"""A member's line to its host, and asking a host for a seat."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Protocol

from peer.errors import Failure
from peer.net.connection import Connection
from peer.protocol import events, messages
from peer.session.timing import at_most

ANSWER_SECONDS = 10
FLUSH_SECONDS = 0.5

OnMessage = Callable[[messages.ToGuest], None]
OnClose = Callable[[Failure | None], None]


class Channel(Protocol):
    @property
    def path(self) -> events.Path: ...

    def listen(self, on_message: OnMessage, on_close: OnClose) -> None: ...

    def send(self, message: messages.ToHost) -> None: ...


class RemoteChannel:
    """Holds what arrives until someone listens."""

    def __init__(self, connection: Connection) -> None:
        self.path = connection.path
        self._connection = connection
        self._held: list[messages.ToGuest] = []
        self._closed = False
        self._stirred = asyncio.Event()
        self._on_message: OnMessage = self._hold
        self._on_close: OnClose = lambda _: self._stirred.set()
        connection.start(self._on_line, self._on_lost)

    def listen(self, on_message: OnMessage, on_close: OnClose) -> None:
        self._on_message, self._on_close = on_message, on_close
        while self._held:
            on_message(self._held.pop(0))
        if self._closed:
            on_close(self._connection.closed_because)

    def send(self, message: messages.ToHost) -> None:
        self._connection.send(messages.encode(message))

    async def ask(self, *messages: messages.ToHost) -> messages.ToGuest:
        """The host's first message. If that is a refusal, or none comes, the channel closes."""
        for message in messages:
            self.send(message)
        try:
            await at_most(ANSWER_SECONDS, self._stirred.wait())
            match self._held:
                case [events.Error(code, reason) | events.Left(code, reason), *_]:
                    raise Failure(code, reason)
                case [first, *_]:
                    return first
            raise self._connection.closed_because or Failure("host_unreachable", "The host did not answer.")
        except BaseException:
            self._connection.close()
            raise

    async def enter(self, greeting: messages.Greeting) -> messages.Seated:
        seated = await self.ask(*greeting)
        if not isinstance(seated, messages.Seated):
            self._connection.close()
            raise Failure("bad_message", "The host's answer makes no sense.")
        return seated

    async def close(self) -> None:
        await hang_up(self._connection)

    def _on_line(self, line: bytes) -> None:
        if (message := messages.from_host(line)) is not None:
            self._on_message(message)

    def _on_lost(self) -> None:
        self._closed = True
        self._on_close(self._connection.closed_because)

    def _hold(self, message: messages.ToGuest) -> None:
        self._held.append(message)
        self._stirred.set()


async def take_seat(
    hosts: AsyncGenerator[Connection, None], greeting: Callable[[], messages.Greeting]
) -> RemoteChannel:
    """Enter at the first host of a search that has a seat for us."""
    stale = None
    try:
        async with aclosing(hosts):
            async for connection in hosts:
                channel = RemoteChannel(connection)
                try:
                    await channel.enter(greeting())
                except Failure as failure:
                    if failure.code != "stale_host":
                        raise
                    stale = failure
                else:
                    return channel
    except Failure as failure:
        raise stale or failure from None
    raise AssertionError("A search ends by raising")


async def hang_up(connection: Connection) -> None:
    """Close, and give the last line a moment to leave."""
    connection.close()
    await at_most(FLUSH_SECONDS, connection.wait_closed())
