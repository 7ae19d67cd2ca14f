"""Output to a reader who falls behind."""

import asyncio
import os

import pytest

from peer.errors import Failure
from peer.threads import in_thread
from peer.ui.output import Output


async def test_what_does_not_fit_arrives_later_and_in_order_up_to_a_limit(monkeypatch):
    monkeypatch.setattr("peer.ui.output.MAX_UNREAD_BYTES", 1_000_000)
    lines = [b"%099d\n" % number for number in range(5000)]
    output, (reading, writing) = Output(), os.pipe()
    with os.fdopen(reading, "rb") as reader, os.fdopen(writing, "wb"):
        pumping = asyncio.create_task(output.pump())
        for line in lines:
            output.write(line, writing)
        assert await in_thread(reader.read, 500_000) == b"".join(lines)
        await output.drain()
        pumping.cancel()
        with pytest.raises(Failure, match="has not been read"):
            output.write(b"x" * 3_000_000, writing)
