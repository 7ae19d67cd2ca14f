"""A player's commands on their way, and the stream that carries events and receipts to a front end."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial

from peer.batching import write_batch
from peer.protocol.commands import AnyCommand
from peer.protocol.events import Error, Event


class Request:
    """One command, from when it is sent until it is carried out or refused."""

    def __init__(self, command: AnyCommand, stream: "EventStream") -> None:
        self.command = command
        self.receipt: asyncio.Future[Error | None] = asyncio.get_running_loop().create_future()
        self.error: Error | None = None
        self.finished = False
        self._stream = stream

    def finish(self) -> None:
        if not self.finished:
            self.finished = True
            self._stream.put_receipt(self)


class EventStream:
    """A receipt is given only when the front end has taken every event before it, so its view is current.

    A front end either iterates over the events, or has them delivered.
    """

    def __init__(self) -> None:
        self.closed = False
        self._events: deque[Event] = deque()
        self._taken = 0
        self._finished: deque[tuple[int, Request]] = deque()
        self._wake: Callable[[], None] | None = None
        """Set while the front end has taken all that there is."""

    def put(self, event: Event) -> None:
        self._events.append(event)
        self._notify()

    def put_receipt(self, request: Request) -> None:
        self._finished.append((self._taken + len(self._events), request))
        self._notify()

    def close(self) -> None:
        self.closed = True
        self._notify()

    async def __aiter__(self) -> AsyncIterator[Event]:
        while True:
            self._give_receipts()
            if self._events:
                self._taken += 1
                yield self._events.popleft()
            elif self.closed:
                return
            else:
                changed = asyncio.Event()
                self._wake = changed.set
                await changed.wait()

    async def deliver(self, take: Callable[[Sequence[Event]], None]) -> None:
        over: asyncio.Future[None] = asyncio.Future()

        def hand_over() -> None:
            if over.done():
                return
            events, self._events, self._wake = self._events, deque(), wake
            self._taken += len(events)
            try:
                take(events)
            except Exception as error:  # It is the front end's, and not that of the read that we run in.
                over.set_exception(error)
                return
            self._give_receipts()
            if self.closed:
                over.set_result(None)

        wake = partial(write_batch().add, hand_over)
        hand_over()
        await over

    def _notify(self) -> None:
        if wake := self._wake:
            self._wake = None
            wake()

    def _give_receipts(self) -> None:
        while self._finished and self._finished[0][0] <= self._taken:
            _, request = self._finished.popleft()
            if not request.receipt.cancelled():
                request.receipt.set_result(request.error)
