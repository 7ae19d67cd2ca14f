"""Waiting out a directory that is asleep, restarting or out of reach."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from peer.errors import Failure

T = TypeVar("T")

PATIENCE_SECONDS = 90.0
"""A free tier takes about a minute to wake."""
LONGEST_PAUSE_SECONDS = 3.0
UNREACHABLE_PAUSE_SECONDS = 0.8


def is_passing(failure: Failure) -> bool:
    """Whether the same request may well succeed in a moment."""
    return failure.code in {"directory_unreachable", "directory_waking"}


class Backoff:
    """Growing pauses, and uneven, so that a restarted directory is not met by all its peers at once."""

    def __init__(self) -> None:
        self._pause = 0.1

    def after(self, failure: Failure) -> float:
        # A request that reaches nobody burdens nobody, and a link that comes back should be noticed soon.
        unreachable = failure.code == "directory_unreachable"
        self._pause = min(
            self._pause * 2, UNREACHABLE_PAUSE_SECONDS if unreachable else LONGEST_PAUSE_SECONDS
        )
        return self._pause * random.uniform(0.5, 1)


async def patiently(
    call: Callable[[], Awaitable[T]],
    waiting: Callable[[Failure], object] = lambda failure: None,
    seconds: float = PATIENCE_SECONDS,
    unreachable_seconds: float | None = None,
) -> T:
    """Repeat `call` through passing failures, telling `waiting` of the first. The last one is raised.

    `unreachable_seconds` gives up sooner when nothing answers at all, which a wrong URL looks like too.
    """
    began = time.monotonic()
    backoff = Backoff()
    told = False
    while True:
        try:
            return await call()
        except Failure as failure:
            silent = failure.code == "directory_unreachable" and unreachable_seconds is not None
            limit = (unreachable_seconds or 0) if silent else seconds
            if not is_passing(failure) or time.monotonic() - began >= limit:
                raise
            if not told:
                waiting(failure)
                told = True
            await asyncio.sleep(backoff.after(failure))
