"""Output to a reader who falls behind."""

import asyncio
import os
import sys

import pytest

from peer.errors import Failure
from peer.threads import in_thread
from peer.ui.streams import OutputQueue, write_now


async def test_what_does_not_fit_arrives_later_and_in_order_up_to_a_limit(monkeypatch):
    monkeypatch.setattr("peer.ui.streams.MAX_UNREAD_BYTES", 1_000_000)
    lines = [b"%099d\n" % number for number in range(5000)]
    output, (reading, writing) = OutputQueue(), os.pipe()
    with os.fdopen(reading, "rb") as reader, os.fdopen(writing, "wb"):
        pumping = asyncio.create_task(output.pump())
        for line in lines:
            output.write(line, writing)
        assert await in_thread(reader.read, 500_000) == b"".join(lines)
        await output.drain()
        pumping.cancel()
        with pytest.raises(Failure, match="has not been read"):
            output.write(b"x" * 3_000_000, writing)


@pytest.mark.skipif(sys.platform == "win32", reason="Pipes there cannot be waited on")
async def test_a_full_pipe_that_was_left_non_blocking_is_waited_for():
    data, (reading, writing) = os.urandom(1_000_000), os.pipe()
    os.set_blocking(writing, False)
    with os.fdopen(reading, "rb") as reader, os.fdopen(writing, "wb"):
        _, arrived = await asyncio.gather(
            in_thread(write_now, data, writing), in_thread(reader.read, len(data))
        )
    assert arrived == data
