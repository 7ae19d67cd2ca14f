import asyncio
from functools import partial

import pytest

from peer import batching


@pytest.fixture
def written():
    return []


@pytest.fixture
async def read(written):
    """Reads some data, and answers it with one write."""
    batch = batching.write_batch()

    def answer(data):
        batch.add(partial(written.append, data))
        assert data not in written

    return partial(batch.run, answer)


async def test_a_quiet_loop_writes_as_soon_as_the_read_is_over_and_a_busy_one_on_its_next_turn(
    read, written, monkeypatch
):
    monkeypatch.setattr(batching, "BUSY_SECONDS", 60)
    for data in (b"first", b"second", b"third"):
        read(data)
    assert written == [b"first"]
    await asyncio.sleep(0)
    assert written == [b"first", b"second", b"third"]


async def test_a_write_that_fails_does_not_stop_later_ones(read, written):
    batch = batching.write_batch()
    with pytest.raises(ZeroDivisionError):
        batch.run(lambda _: batch.add(lambda: 1 / 0), b"")
    read(b"later")
    await asyncio.sleep(0)
    assert written == [b"later"]
