"""UDP that behaves on Windows as it does on Unix.

Windows reports the fate of a packet that was sent, such as a closed port or an expired TTL, as an error of
the next read. asyncio's transport there never reads again after an error. It also queues what it is given
to send, and never finishes closing if a packet is still queued. ICE, QUIC and mDNS all get their transports
from the event loop, so on Windows our loop hands out a transport of our own.
"""

import asyncio
import ctypes
import socket
import sys
from contextlib import suppress
from typing import Any

from peer.tasks import Tasks

MAX_PACKET_BYTES = 65536
"""Windows fails to read a packet that is larger than the buffer, so this has room for any."""
RETRY_SECONDS = 0.01
ERROR_PORT_UNREACHABLE = 1234
SIO_UDP_CONNRESET, SIO_UDP_NETRESET = 0x9800000C, 0x9800000F


async def receive(sock: socket.socket) -> tuple[bytes, Any]:
    """Return a packet and its sender. Raises `ConnectionError` if one of ours found nobody listening."""
    # Python on Windows reports that as an error of its own or, in later versions, as a packet from nobody.
    try:
        packet, sender = await asyncio.get_running_loop().sock_recvfrom(sock, MAX_PACKET_BYTES)
    except OSError as error:
        if getattr(error, "winerror", None) == ERROR_PORT_UNREACHABLE:
            raise ConnectionRefusedError from None
        raise
    if not sender:
        raise ConnectionRefusedError
    return packet, sender


class UdpTransport(asyncio.DatagramTransport):
    """Sends each packet at once or drops it, and reads on after an error."""

    def __init__(self, sock: socket.socket, protocol: asyncio.DatagramProtocol) -> None:
        super().__init__({"socket": sock, "sockname": sock.getsockname()})
        self._sock, self._protocol = sock, protocol
        self._closing = False
        protocol.connection_made(self)
        self._reading = Tasks().start(self._read())
        self._reading.add_done_callback(self._finish_closing)

    def sendto(self, data: bytes | bytearray | memoryview, addr: Any = None) -> None:  # noqa: ANN401
        if self._closing:
            return
        try:
            with suppress(BlockingIOError):
                if addr:
                    self._sock.sendto(data, addr)
                else:
                    self._sock.send(data)
        except OSError as error:
            self._protocol.error_received(error)

    def get_write_buffer_size(self) -> int:
        return 0

    def is_closing(self) -> bool:
        return self._closing

    def close(self) -> None:
        self._closing = True
        self._reading.cancel()

    def abort(self) -> None:
        self.close()

    async def _read(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            try:
                packet, sender = await receive(self._sock)
            except OSError as error:
                self._protocol.error_received(error)
                await asyncio.sleep(RETRY_SECONDS)
            else:
                loop.call_soon(self._deliver, packet, sender)  # Whatever it raises, the reading goes on.
                await asyncio.sleep(0)  # A read that finds data does not yield.

    def _deliver(self, packet: bytes, sender: tuple[str, int]) -> None:
        if not self._closing:
            self._protocol.datagram_received(packet, sender)

    def _finish_closing(self, _: object) -> None:
        self._closing = True
        self._sock.close()
        self._protocol.connection_lost(None)


if sys.platform == "win32":

    class EventLoop(asyncio.ProactorEventLoop):
        def _make_datagram_transport(
            self,
            sock: socket.socket,
            protocol: asyncio.DatagramProtocol,
            address: object,
            waiter: asyncio.Future[None],
        ) -> UdpTransport:
            """`create_datagram_endpoint` calls this, with an `address` if it has connected the socket."""
            _turn_off(sock, SIO_UDP_NETRESET)
            if not address:  # A connected socket keeps its refusals, which is how QUIC notices a crash.
                _turn_off(sock, SIO_UDP_CONNRESET)
            waiter.set_result(None)
            return UdpTransport(sock, protocol)

    def _turn_off(sock: socket.socket, report: int) -> None:
        """`socket.ioctl` does not know these. Where this fails, as under Wine, the transport reads on."""
        handle, off, returned = ctypes.c_size_t(sock.fileno()), ctypes.c_int(False), ctypes.c_ulong()
        given, taken = (ctypes.byref(off), ctypes.sizeof(off)), (None, 0, ctypes.byref(returned))
        ctypes.windll.ws2_32.WSAIoctl(handle, ctypes.c_ulong(report), *given, *taken, None, None)

else:
    EventLoop = asyncio.SelectorEventLoop
