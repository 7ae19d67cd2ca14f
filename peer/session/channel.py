"""A member's line to its host, and asking a host for a seat."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterable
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
        self.connection = connection
        self._offers: dict[str, asyncio.Future[messages.IceAnswer]] = {}
        """Those that await an answer, by their usernames."""
        self._held: list[messages.ToGuest] = []
        self._warnings: list[events.Status] = []
        self._closed = False
        self._answered = asyncio.Event()
        self._on_message: OnMessage | None = None
        self._on_close: OnClose = lambda _: self._answered.set()
        connection.start(self._on_line, self._on_lost, self._on_warning)

    @property
    def path(self) -> events.Path:
        return self.connection.path

    def listen(self, on_message: OnMessage, on_close: OnClose) -> None:
        self._on_message, self._on_close = on_message, on_close
        for message in (*self._held, *self._warnings):
            on_message(message)
        self._held.clear()
        if self._closed:
            on_close(self.connection.closed_because)

    def send(self, message: messages.ToHost) -> None:
        self.connection.send(messages.encode(message))

    async def ask(self, *sent: messages.ToHost) -> messages.ToGuest:
        """The host's first message. If that is a refusal, or none comes, the channel closes."""
        for message in sent:
            self.send(message)
        try:
            await at_most(ANSWER_SECONDS, self._answered.wait())
            match self._held:
                case [events.Error(code, reason) | events.Left(code, reason), *_]:
                    raise Failure(code, reason)
                case [first, *_]:
                    return first
            raise self.connection.closed_because or Failure("host_unreachable", "The host did not answer.")
        except BaseException:
            self.connection.close()
            raise

    async def enter(self, *greeting: messages.ToHost) -> None:
        if not isinstance(await self.ask(*greeting), messages.Seated):
            self.connection.close()
            raise Failure("bad_message", "The host's answer makes no sense.")

    async def exchange(self, offer: messages.IceOffer) -> messages.IceAnswer:
        """Raises `TimeoutError` if the host does not answer."""
        answer = self._offers[offer.ice.username] = asyncio.Future()
        self.send(offer)
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                return await answer
        finally:
            del self._offers[offer.ice.username]

    async def close(self) -> None:
        await hang_up(self.connection)

    def _on_line(self, line: bytes) -> None:
        if (message := messages.from_host(line)) is None:
            return
        if isinstance(message, messages.IceAnswer):
            if (answer := self._offers.get(message.offer)) and not answer.done():
                answer.set_result(message)
        elif self._on_message:
            self._on_message(message)
        else:
            self._held.append(message)
            self._answered.set()

    def _on_warning(self, warning: Failure) -> None:
        (self._on_message or self._warnings.append)(quota_notice(warning))

    def _on_lost(self) -> None:
        self._closed = True
        self._on_close(self.connection.closed_because)


def quota_notice(warning: Failure) -> events.Status:
    return events.Status("relay_quota", warning.message, done=True)


async def take_seat(
    hosts: AsyncGenerator[Connection, None], greeting: Callable[[], Iterable[messages.ToHost]] = tuple
) -> RemoteChannel:
    """Enter at the first host of a search that has a seat for us. The handshake may have greeted it."""
    stale = None
    try:
        async with aclosing(hosts):
            async for connection in hosts:
                channel = RemoteChannel(connection)
                try:
                    await channel.enter(*greeting())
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
