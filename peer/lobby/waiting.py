"""Telling a player what is being waited for. A front end shows a wait until it is told of its end."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from peer.directory import patiently
from peer.network import Emit
from peer.protocol.events import Status

T = TypeVar("T")


@contextmanager
def shown_wait(emit: Emit, kind: str) -> Iterator[Callable[[str], None]]:
    """Give a function that shows a wait. If it was used, the wait is ended, however the block is left."""
    shown = False

    def show(message: str) -> None:
        nonlocal shown
        shown = True
        emit(Status(kind, message))

    try:
        yield show
    finally:
        if shown:
            emit(Status(kind, "", done=True))


async def wait_for_directory(
    call: Callable[[], Awaitable[T]], emit: Emit, kind: str, unreachable_seconds: float
) -> T:
    """Repeat `call` while the directory is waking or out of reach, and show that as a wait of this `kind`."""
    with shown_wait(emit, kind) as show:
        return await patiently(
            call, lambda _: show("Waiting for the directory."), unreachable_seconds=unreachable_seconds
        )
