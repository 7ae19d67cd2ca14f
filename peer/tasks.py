"""Background work that ends with its owner, and never fails unseen."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

log = logging.getLogger(__name__)

# Tasks and callbacks inherit this, so each of the gateway's players hears of its own failures alone.
_supervisor: ContextVar[Callable[[BaseException], None] | None] = ContextVar("supervisor", default=None)


def supervise(on_failure: Callable[[BaseException], None]) -> None:
    """Hear of every failure in the work that the current task starts from now on, at any depth."""
    _supervisor.set(on_failure)


def report_failure(error: BaseException) -> None:
    log.error("Background work failed", exc_info=error)
    if supervisor := _supervisor.get():
        supervisor(error)
    else:
        asyncio.get_running_loop().call_exception_handler({"message": "A task failed", "exception": error})


class Tasks:
    """Unlike a `TaskGroup`, this needs no `async with`, so a plain callback can start work."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def __len__(self) -> int:
        return len(self._running)

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start work whose failure is reported to the supervisor."""
        task = self.start_awaited(work)
        task.add_done_callback(_report_if_failed)
        return task

    def start_awaited(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start work whose result, or failure, the caller takes from the task."""
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def join(self) -> None:
        if self._running:
            await asyncio.wait(self._running)

    def cancel(self) -> set[asyncio.Task[Any]]:
        """Cancel every task but the one that calls this, and return them."""
        running = self._running - {asyncio.current_task()}
        for task in running:
            task.cancel()
        return running

    async def close(self) -> None:
        if running := self.cancel():
            await asyncio.wait(running)


def _report_if_failed(task: asyncio.Task[Any]) -> None:
    if not task.cancelled() and (error := task.exception()):
        report_failure(error)


async def at_most(seconds: float, work: Awaitable[T]) -> T | None:
    """Return None if time runs out. Python 3.11's `wait_for` can swallow a cancellation, and this cannot."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await work
    return None


async def alongside(main: Coroutine[Any, Any, None], *side_jobs: Coroutine[Any, Any, None]) -> None:
    """Return when `main` does. The first failure of any job stops them all, and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in side_jobs]
            await main
            for task in tasks:
                task.cancel()
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


class Callers:
    """Work for callers who have proved nothing yet, kept within a limit that no one of them can use up."""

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
