"""What ICE, QUIC and mDNS need of a UDP transport. On Windows it is ours, and elsewhere both are tried."""

import asyncio
import ctypes
import socket
import sys

import pytest

from peer.net import udp
from tests.support import eventually


class Recorder(asyncio.DatagramProtocol):
    def __init__(self):
        self.packets, self.errors, self.lost = [], [], False

    def datagram_received(self, data, addr):
        self.packets.append(data)

    def error_received(self, exc):
        self.errors.append(exc)

    def connection_lost(self, exc):
        self.lost = True


def bound(address=("127.0.0.1", 0)):
    sock = socket.socket(type=socket.SOCK_DGRAM)
    sock.bind(address)
    sock.settimeout(20)
    return sock


@pytest.fixture(params=["the loop's", "ours"])
async def open_to(request):
    """Opens a transport that is connected to an address, and returns it with its protocol."""
    opened = []

    async def open_to(address):
        if request.param == "ours":
            sock, protocol = bound(), Recorder()
            sock.connect(address)
            sock.setblocking(False)
            opened.append((udp.UdpTransport(sock, protocol), protocol))
        else:
            loop = asyncio.get_running_loop()
            opened.append(await loop.create_datagram_endpoint(Recorder, ("127.0.0.1", 0), address))
        return opened[-1]

    yield open_to
    for transport, _ in opened:
        transport.close()
    await eventually(lambda: all(protocol.lost for _, protocol in opened))


async def test_a_connected_socket_hears_of_a_refusal(open_to):
    with bound() as other:
        transport, protocol = await open_to(other.getsockname())
    await asyncio.sleep(0)
    transport.sendto(b"anyone?")
    assert isinstance((await eventually(lambda: protocol.errors))[0], ConnectionError)


async def test_packets_leave_at_once_and_closing_frees_the_port(open_to):
    with bound() as other:
        transport, protocol = await open_to(other.getsockname())
        await asyncio.sleep(0)
        for packet in b"1", b"2", b"3":
            transport.sendto(packet)
        transport.close()
        assert [other.recv(10) for _ in range(3)] == [b"1", b"2", b"3"]
    await eventually(lambda: protocol.lost)
    await asyncio.sleep(0)
    bound(transport.get_extra_info("sockname")).close()


@pytest.mark.parametrize(
    ("winerror", "is_refusal"), [(1234, True), (10052, False)], ids=["closed", "expired"]
)
async def test_reading_goes_on_after_what_windows_reports(winerror, is_refusal):
    """The errors are planted, since neither Linux nor Wine gives them."""
    loop, protocol, error = asyncio.get_running_loop(), Recorder(), OSError()
    error.winerror = winerror

    async def fail_once(*_):
        del loop.sock_recvfrom
        raise error

    loop.sock_recvfrom = fail_once
    with bound() as sock, bound() as other:
        sock.setblocking(False)
        transport = udp.UdpTransport(sock, protocol)
        other.sendto(b"later", sock.getsockname())
        assert await eventually(lambda: protocol.packets) == [b"later"]
        transport.close()
        await eventually(lambda: protocol.lost)
    assert [isinstance(each, ConnectionError) for each in protocol.errors] == [is_refusal]


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows has these reports")
async def test_windows_is_asked_to_report_only_what_unix_would(monkeypatch):
    winsock, loop, turned_off = ctypes.windll.ws2_32, asyncio.get_running_loop(), []
    ioctl = winsock.WSAIoctl

    def record(handle, code, *rest):
        turned_off.append(code.value)
        return ioctl(handle, code, *rest)

    monkeypatch.setattr(winsock, "WSAIoctl", record)
    with bound() as other:
        for remote, expected in (None, [0x9800000F, 0x9800000C]), (other.getsockname(), [0x9800000F]):
            turned_off.clear()
            transport, protocol = await loop.create_datagram_endpoint(Recorder, ("127.0.0.1", 0), remote)
            transport.close()
            assert turned_off == expected
    await eventually(lambda: protocol.lost)
