"""Puts writes off for a moment, so that all that one cause sends to one reader goes in one system call."""

import asyncio
from collections import deque
from collections.abc import Callable
from time import perf_counter
from weakref import WeakKeyDictionary

BUSY_SECONDS = 0.0001
"""A read that comes this soon after the last writes was already waiting, and more may be behind it."""


class WriteBatch:
    """Writes are made as soon as the read that caused them is over, or else on the loop's next turn.

    The first spares a quiet room a turn of the loop. The second lets a busy room answer many reads at once.
    """

    def __init__(self) -> None:
        self._writes: deque[Callable[[], None]] = deque()
        self._flush_is_due = False
        self._busy_until = 0.0

    def add(self, write: Callable[[], None]) -> None:
        self._writes.append(write)
        if not self._flush_is_due:
            self._flush_is_due = True
            asyncio.get_running_loop().call_soon(self._flush)

    def run(self, read: Callable[[bytes], None], data: bytes) -> None:
        if self._flush_is_due or perf_counter() < self._busy_until:
            read(data)
            return
        self._flush_is_due = True
        try:
            read(data)
        finally:
            self._flush()

    def _flush(self) -> None:
        try:
            while self._writes:
                self._writes.popleft()()
        finally:
            self._flush_is_due, self._busy_until = False, perf_counter() + BUSY_SECONDS


_batches: WeakKeyDictionary[asyncio.AbstractEventLoop, WriteBatch] = WeakKeyDictionary()


def write_batch() -> WriteBatch:
    """The running loop's."""
    return _batches.setdefault(asyncio.get_running_loop(), WriteBatch())
