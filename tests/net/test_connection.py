import asyncio

import pytest

from peer.net.connection import MAX_BACKLOG, MAX_GUEST_LINE, MAX_HELD_LINES, MAX_HOST_LINE
from tests.net.doors import End, call
from tests.support import eventually


@pytest.fixture
async def ends(listener, door):
    guest = End(await call(listener))
    host = await door.guest()
    yield guest, host
    guest.connection.close()
    host.connection.close()


async def test_lines_arrive_in_order_and_closing_sends_the_last_of_them(ends):
    guest, host = ends
    for number in range(1000):
        guest.send(b"%d\n" % number)
    guest.connection.close()
    guest.send(b"too late\n")
    assert [await host.next() for _ in range(1001)] == [*(b"%d" % number for number in range(1000)), None]
    assert await guest.next() is None
    assert host.connection.closed_because is None


async def test_lines_and_the_close_are_held_until_the_start(listener, door):
    early = await call(listener)
    host = await door.guest()
    host.send(b"one\ntwo\n")
    host.connection.close()
    await early.wait_closed()
    guest = End(early)
    assert [await guest.next() for _ in range(3)] == [b"one", b"two", None]
    assert guest.heard.empty()


@pytest.mark.parametrize(("lines", "code"), [(MAX_HELD_LINES, None), (MAX_HELD_LINES + 1, "bad_message")])
async def test_only_so_many_lines_are_held(listener, door, lines, code):
    early = await call(listener)
    host = await door.guest()
    host.send(b"{}\n" * lines)
    host.connection.close()
    await early.wait_closed()
    assert getattr(early.closed_because, "code", None) == code


@pytest.mark.parametrize("newline", [b"\n", b""])
@pytest.mark.parametrize(("sender", "limit"), [(0, MAX_GUEST_LINE), (1, MAX_HOST_LINE)])
async def test_a_line_may_be_as_long_as_the_limit_and_no_longer(ends, sender, limit, newline):
    writer, reader = ends[sender], ends[1 - sender]
    writer.send(b"x" * limit + b"\n")
    assert len(await reader.next()) == limit
    writer.send(b"x" * (limit + 1) + newline)
    assert await reader.next() is None
    assert reader.connection.closed_because.code == "bad_message"


async def test_a_reader_may_fall_behind_but_not_without_bound(ends):
    guest, host = ends
    line = b"x" * (64 * 1024 - 1) + b"\n"

    async def send(size):
        guest.connection.stream.transport.pause_reading()
        for _ in range(size // len(line)):
            host.send(line)
            await asyncio.sleep(0)

    await send(MAX_BACKLOG)
    guest.connection.stream.transport.resume_reading()
    await eventually(lambda: guest.heard.qsize() == MAX_BACKLOG // len(line))
    await send(4 * MAX_BACKLOG)  # The system's own buffers take a few megabytes.
    assert await host.next() is None
    assert host.connection.closed_because.code == "too_slow"


async def test_pings_keep_a_quiet_peer_alive_but_our_own_lines_do_not(listener, door, monkeypatch):
    monkeypatch.setattr("peer.net.connection.HOST_PING_SECONDS", 0.05)
    monkeypatch.setattr("peer.net.connection.SILENCE_SECONDS", 1.0)
    guest, host = End(await call(listener)), await door.guest()
    await eventually(lambda: host.connection._heartbeat._pings > 25)
    assert guest.heard.empty() and host.heard.empty()
    assert guest.connection.round_trip_ms > 0 and host.connection.round_trip_ms > 0

    guest.connection.send = lambda line: None
    await eventually(lambda: host.send(b"broadcast\n") or not host.heard.empty())
    assert await host.next() is None
    assert host.connection.closed_because.code == "connection_lost"


async def test_roles_swap_in_the_middle_of_a_packet_with_no_line_lost(listener, door):
    winner = End(await call(listener))
    loser, _ = await door.admitted.get()
    as_host, as_guest = [], []

    def step_down(line):
        as_host.append(line)
        loser.swap_roles()
        loser.start(as_guest.append, lambda: as_guest.append(None))
        loser.send(b"you win\n")

    loser.start(step_down, lambda: as_host.append(None))
    winner.send(b"challenge\none\ntwo\n")
    assert await winner.next() == b"you win"
    winner.connection.swap_roles()
    long = b"x" * (MAX_GUEST_LINE + 1)
    winner.send(long + b"\n")
    await eventually(lambda: long in as_guest)
    loser.pause()
    winner.send(b"held\n")
    assert await loser.receive() == b"held"
    loser.start(as_guest.append, lambda: as_guest.append(None))
    loser.send(long + b"\n")
    await eventually(lambda: None in as_guest)
    assert (as_host, as_guest) == ([b"challenge"], [b"one", b"two", long, None])
    assert winner.connection.closed_because.code == "bad_message"
