from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer.errors import Failure
from peer.net.connection import GUEST_PING_SECONDS, SILENCE_SECONDS, Heartbeat, LineReader

FRAMING_BYTES = 22 + 6
"""TLS's record, and the header of a WebSocket's frame: a relay counts both."""


@given(st.lists(st.binary(max_size=40).map(lambda line: line.replace(b"\n", b""))), st.data())
def test_lines_are_the_same_however_the_bytes_are_cut(lines, data):
    stream = b"".join(line + b"\n" for line in lines)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)))))
    reader = LineReader()
    pieces = (stream[start:end] for start, end in pairwise([0, *cuts, len(stream)]))
    assert [line for piece in pieces for line in reader.feed(piece)] == lines


@pytest.mark.parametrize(("guest_pings_too", "most"), [(False, 45), (True, 90)])
def test_an_idle_hour_costs_little_even_with_a_guest_who_pings_like_a_host(guest_pings_too, most):
    host, guest, sent = Heartbeat(is_host=True), Heartbeat(is_host=guest_pings_too), []
    for now in range(3600):
        for own, other in [(host, guest), (guest, host)]:
            if ping := own.tick(now):
                other.heard_at, own.heard_at = now + 0.3, now + 0.6
                pong = other.receive(ping[:-1], now + 0.3)
                own.receive(pong[:-1], now + 0.6)
                sent += [ping, pong]
    assert sum(len(line) + FRAMING_BYTES for line in sent) / 3600 < most
    assert host.round_trip_ms == 600


def test_a_guest_who_gets_no_ping_sends_its_own_and_then_gives_up():
    guest = Heartbeat(is_host=False)
    assert guest.tick(0)
    guest.receive(b'{"ping":1}', 1)
    assert guest.tick(GUEST_PING_SECONDS) is None
    assert guest.tick(guest.due_at) == b'{"ping":2}\n'
    assert guest.tick(SILENCE_SECONDS - 0.1)
    assert guest.due_at == SILENCE_SECONDS
    with pytest.raises(Failure, match="Nothing came"):
        guest.tick(guest.due_at)
