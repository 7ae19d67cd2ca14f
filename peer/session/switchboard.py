"""A host's connections, by number: those of its guests, and those of members on its own machine."""

import asyncio
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from itertools import count
from typing import TypeVar

from peer.batching import write_batch
from peer.errors import Failure
from peer.net.connection import Connection
from peer.protocol import events, messages
from peer.room import effects, inputs
from peer.session.channel import OnClose, OnMessage, hang_up, quota_notice
from peer.tasks import Tasks, report_failure

T = TypeVar("T")


class LocalChannel:
    """The in-memory connection of a member on the host's own machine."""

    path: events.Path = "lan"

    def __init__(self, number: int, step: Callable[[inputs.Input], None]) -> None:
        self.number, self._step = number, step
        self._on_message: OnMessage
        self._on_close: OnClose
        self._batch, self._context = write_batch(), copy_context()

    def listen(self, on_message: OnMessage, on_close: OnClose) -> None:
        self._on_message, self._on_close = on_message, on_close

    def send(self, message: messages.ToHost) -> None:
        # Later, because the rules may be in the middle of the step that this answers.
        asyncio.get_running_loop().call_soon(_reported, self._step, inputs.Received(self.number, message))

    def deliver(self, message: messages.ToGuest) -> None:
        """It takes its turn with the writes to guests, whose lines then travel while this one is shown."""
        self._batch.add(partial(self._context.run, _reported, self._on_message, message))

    def hang_up(self) -> None:
        self._batch.add(partial(self._context.run, _reported, self._on_close, None))


def _reported(function: Callable[[T], None], argument: T) -> None:
    try:
        function(argument)
    except Exception as error:  # Otherwise a sender would wait for its receipt for ever.
        report_failure(error)


class Switchboard:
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
        """The connection is then the caller's to close."""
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
            self._hang_ups.start(hang_up(connection))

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
        """Once, although each relayed guest's connection says it."""
        if notice.message not in self._quota_notices:
            self._quota_notices.add(notice.message)
            self._emit(quota_notice(notice))
