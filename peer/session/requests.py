"""A player's commands on their way, and the stream that carries events and receipts to a front end."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator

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
    """A receipt is given only when the front end has taken every event before it, so its view is current."""

    def __init__(self) -> None:
        self.closed = False
        self._events: deque[Event] = deque()
        self._taken = 0
        self._finished: deque[tuple[int, Request]] = deque()
        self._changed = asyncio.Event()

    def __len__(self) -> int:
        return len(self._events)

    def put(self, event: Event) -> None:
        self._events.append(event)
        self._changed.set()

    def put_receipt(self, request: Request) -> None:
        self._finished.append((self._taken + len(self._events), request))
        self._changed.set()

    def close(self) -> None:
        self.closed = True
        self._changed.set()

    async def __aiter__(self) -> AsyncIterator[Event]:
        while True:
            while self._finished and self._finished[0][0] <= self._taken:
                _, request = self._finished.popleft()
                if not request.receipt.cancelled():
                    request.receipt.set_result(request.error)
            if self._events:
                self._taken += 1
                yield self._events.popleft()
            elif self.closed:
                return
            else:
                self._changed.clear()
                await self._changed.wait()
