"""Messages between a member and its host: a member's channel, and the host's table of connections.

A guest's channel is a `Connection`. A member on the host's own machine has one in memory.
"""

import asyncio
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from itertools import count
from typing import Protocol, TypeVar

from peer.errors import Failure
from peer.net.connection import Connection
from peer.protocol import events, messages
from peer.room import effects, inputs
from peer.room.reconnection import quota_notice
from peer.tasks import Tasks, at_most, report_failure

T = TypeVar("T")


ANSWER_SECONDS = 10

OnMessage = Callable[[messages.ToGuest], None]
OnClose = Callable[[Failure | None], None]


class Channel(Protocol):
    @property
    def path(self) -> events.Path: ...

    def listen(self, on_message: OnMessage, on_close: OnClose) -> None: ...

    def send(self, message: messages.ToHost) -> None: ...


class RemoteChannel:
    """A guest's channel to a host on another machine. It holds what arrives until someone listens."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._offers: dict[str, asyncio.Future[messages.IceAnswer]] = {}
        """These offers to punch await an answer, and are known by their usernames."""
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
        """Return the host's first message. If that is a refusal, or none comes, the channel closes."""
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
        await self.connection.hang_up()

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
        if self._on_message:
            self._on_message(quota_notice(warning))
        else:
            self._warnings.append(quota_notice(warning))

    def _on_lost(self) -> None:
        self._closed = True
        self._on_close(self.connection.closed_because)


class LocalChannel:
    """The in-memory connection of a member on the host's own machine."""

    path: events.Path = "lan"

    def __init__(self, number: int, step: Callable[[inputs.Input], None]) -> None:
        self.number, self._step = number, step
        self._on_message: OnMessage
        self._on_close: OnClose
        self._loop, self._context = asyncio.get_running_loop(), copy_context()

    def listen(self, on_message: OnMessage, on_close: OnClose) -> None:
        self._on_message, self._on_close = on_message, on_close

    def send(self, message: messages.ToHost) -> None:
        # This waits for the loop, because the rules may be in the middle of the step that it answers.
        self._loop.call_soon(_reported, self._step, inputs.Received(self.number, message))

    def deliver(self, message: messages.ToGuest) -> None:
        self._loop.call_soon(_reported, self._on_message, message, context=self._context)

    def hang_up(self) -> None:
        self._loop.call_soon(_reported, self._on_close, None, context=self._context)


def _reported(function: Callable[[T], None], argument: T) -> None:
    try:
        function(argument)
    except Exception as error:  # Otherwise a sender would wait for its receipt for ever.
        report_failure(error)


class HostConnections:
    """A host's connections, by the numbers under which the rules know them."""

    def __init__(self, step: Callable[[inputs.Input], None], emit: Callable[[events.Event], None]) -> None:
        self.numbers = count()
        self._step, self._emit = step, emit
        self._locals: dict[int, LocalChannel] = {}
        self._remotes: dict[int, Connection] = {}
        self._hang_ups = Tasks()
        self._quota_notices: set[str] = set()

    @property
    def routes(self) -> dict[int, events.Route]:
        return {number: events.Route(each.path, each.round_trip_ms) for number, each in self._remotes.items()}

    @property
    def heard_at(self) -> dict[int, float]:
        return {number: each.heard_at for number, each in self._remotes.items()}

    def add_local(self) -> LocalChannel:
        channel = LocalChannel(next(self.numbers), self._step)
        self._locals[channel.number] = channel
        return channel

    def add(self, number: int, connection: Connection) -> None:
        self._remotes[number] = connection
        connection.start(partial(self._on_line, number), partial(self._on_lost, number), self._tell_of_quota)

    def get(self, number: int) -> Connection | None:
        return self._remotes.get(number)

    def take(self, number: int) -> Connection | None:
        """Remove a connection from the table. It is then the caller's to close."""
        return self._remotes.pop(number, None)

    def send(self, effect: effects.Send) -> None:
        line = messages.encode(effect.message)
        for remote in map(self._remotes.get, effect.to):
            if remote:
                remote.send(line)
        for number, local in self._locals.items():
            if number in effect.to:
                local.deliver(effect.message)

    def hang_up(self, number: int) -> None:
        if local := self._locals.pop(number, None):
            local.hang_up()
        elif connection := self.take(number):
            self._hang_ups.start(connection.hang_up())

    async def close(self) -> None:
        for number in list(self._remotes):
            self.hang_up(number)
        await self._hang_ups.join()

    def _on_line(self, number: int, line: bytes) -> None:
        if (message := messages.from_guest(line)) is not None:
            self._step(inputs.Received(number, message))

    def _on_lost(self, number: int) -> None:
        if connection := self.take(number):
            if (cause := connection.closed_because) and cause.code.startswith("relay_quota"):
                self._tell_of_quota(cause)
            self._step(inputs.Disconnected(number))

    def _tell_of_quota(self, notice: Failure) -> None:
        """Every relayed guest's connection brings the same notice, and the host is told once."""
        if notice.message not in self._quota_notices:
            self._quota_notices.add(notice.message)
            self._emit(quota_notice(notice))
