"""Waiting for a while, and no longer."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")


async def at_most(seconds: float, work: Awaitable[T]) -> T | None:
    """None if time ran out. On Python 3.11, `asyncio.wait_for` can swallow a cancellation; this cannot."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await work
    return None
