"""On Windows, asyncio prints a traceback for a connection that the other side resets. That is no fault."""

import asyncio
from typing import Any

# Its transport shuts down a socket that is already reset, and its `accept` leaves a task that nobody awaits.
NOISY_PLACES = "_call_connection_lost", "accept_coro"


def ignore_resets(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """An exception handler for the event loop."""
    where = f"{context.get('message')} {context.get('future')!r}"
    if not (isinstance(context.get("exception"), OSError) and any(each in where for each in NOISY_PLACES)):
        loop.default_exception_handler(context)
