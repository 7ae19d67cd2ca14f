"""Work for callers who have proved nothing yet, kept within a limit that no one of them can use up."""

import asyncio
from collections import Counter
from collections.abc import Coroutine
from typing import Any

from peer.tasks import Tasks


class Callers:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._calls: dict[asyncio.Task[None], str] = {}
        self._tasks = Tasks()

    def start(self, work: Coroutine[Any, Any, None], caller: str) -> asyncio.Task[None]:
        if len(self._calls) >= self._limit:
            self._make_room()
        call = self._tasks.start(work)
        self._calls[call] = caller
        call.add_done_callback(lambda _: self._calls.pop(call, None))
        return call

    async def close(self) -> None:
        await self._tasks.close()

    def _make_room(self) -> None:
        """Drop the busiest caller's oldest call. Refusing the newest would let a flood shut friends out."""
        [(busiest, _)] = Counter(self._calls.values()).most_common(1)
        oldest = next(call for call, caller in self._calls.items() if caller == busiest)
        del self._calls[oldest]
        oldest.cancel()
