import asyncio
import socket
from contextlib import suppress

import pytest

from peer.net import tls
from peer.net.connection import MAX_GUEST_LINE, MAX_HOST_LINE
from peer.net.sockets import PlainSocket
from peer.net.tls import Certificate
from tests.net.doors import End

CERTIFICATE = Certificate()


class Wire:
    """Between a guest and a host. What the guest sends passes through `meddle`, in pieces of `step` bytes."""

    def __init__(self):
        self.guest, self._near = socket.socketpair()
        self.host, self._far = socket.socketpair()
        self.step, self.meddle = 65536, lambda data: data
        self._near.setblocking(False)
        self._far.setblocking(False)
        self._pumps = asyncio.gather(self._pump(self._near, self._far), self._pump(self._far, self._near))

    async def _pump(self, source, sink):
        loop = asyncio.get_running_loop()
        with suppress(OSError):
            while data := await loop.sock_recv(source, self.step):
                await loop.sock_sendall(sink, self.meddle(data) if source is self._near else data)
                await asyncio.sleep(0)
            sink.shutdown(socket.SHUT_WR)

    async def ends(self):
        guest, host = await asyncio.gather(
            tls.secure_as_guest(PlainSocket(self.guest, "lan")),
            tls.secure_as_host(PlainSocket(self.host, "lan"), CERTIFICATE),
        )
        guest.trust(MAX_HOST_LINE)
        host.trust(MAX_GUEST_LINE)
        return End(guest), End(host)

    async def close(self):
        self._pumps.cancel()
        await asyncio.wait([self._pumps])
        self._pumps.exception()
        self._near.close()
        self._far.close()


@pytest.fixture
async def wire():
    wire = Wire()
    yield wire
    await wire.close()


@pytest.mark.parametrize(("step", "size"), [(1, 100), (5000, 100_000), (65536, 1_000_000)])
async def test_lines_arrive_however_the_records_are_cut_and_the_last_one_too(wire, step, size):
    wire.step = step
    guest, host = await wire.ends()
    assert guest.connection.fingerprint == host.connection.fingerprint == CERTIFICATE.fingerprint
    host.send(b"x" * size + b"\nbye\n")
    host.connection.close()
    assert [await guest.next() for _ in range(3)] == [b"x" * size, b"bye", None]
    assert await host.next() is None


async def test_the_last_lines_arrive_though_the_other_side_is_still_talking(wire):
    guest, host = await wire.ends()
    guest.connection.stream.transport.pause_reading()
    host.send(b"x" * 3_000_000 + b"\nbye\n")
    host.connection.close()
    crossed = asyncio.Event()
    wire.meddle = lambda data: crossed.set() or data
    guest.send(b"late\n")
    await crossed.wait()
    guest.connection.stream.transport.resume_reading()
    assert [await guest.next() for _ in range(3)] == [b"x" * 3_000_000, b"bye", None]
    assert await host.next() is None


async def test_two_who_close_at_once_wait_for_no_timeout(wire, monkeypatch):
    monkeypatch.setattr(tls, "CLOSE_SECONDS", 100)
    ends = await wire.ends()
    for end in ends:
        end.connection.close()
    assert [await end.next() for end in ends] == [None, None]


async def test_a_record_that_was_changed_on_the_way_ends_the_connection(wire):
    guest, host = await wire.ends()
    guest.send(b"whole\n")
    assert await host.next() == b"whole"
    wire.meddle = lambda data: data[:-1] + bytes([data[-1] ^ 1])
    guest.send(b"changed\n")
    assert [await host.next(), await guest.next()] == [None, None]


async def test_closing_does_not_wait_for_ever_for_the_other_side(wire, monkeypatch):
    monkeypatch.setattr(tls, "CLOSE_SECONDS", 0.05)
    guest, host = await wire.ends()
    guest.connection.stream.transport.pause_reading()
    host.connection.close()
    assert await host.next() is None
    guest.connection.stream.abort()


@pytest.mark.parametrize("meddle", [lambda data: b"GET / HTTP/1.1\r\n\r\n", lambda data: b""])
async def test_a_handshake_with_what_is_not_tls_or_with_silence_fails(wire, monkeypatch, meddle):
    monkeypatch.setattr(tls, "TLS_SECONDS", 0.2)
    wire.meddle = meddle
    outcomes = await asyncio.gather(
        tls.secure_as_guest(PlainSocket(wire.guest, "lan")),
        tls.secure_as_host(PlainSocket(wire.host, "lan"), CERTIFICATE),
        return_exceptions=True,
    )
    assert all(isinstance(outcome, OSError) for outcome in outcomes)
