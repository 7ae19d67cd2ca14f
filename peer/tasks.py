"""Background work that ends with its owner, and never fails unseen."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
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
        """If it fails, the supervisor is told."""
        task = self.start_awaited(work)
        task.add_done_callback(_report_if_failed)
        return task

    def start_awaited(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """For work whose result, or failure, the caller takes from the task."""
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def join(self) -> None:
        if self._running:
            await asyncio.wait(self._running)

    def cancel(self) -> set[asyncio.Task[Any]]:
        """All but the one that asks."""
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
