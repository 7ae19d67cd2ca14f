"""QUIC on a punched route: a secure stream for lines, and beside it datagrams."""

import asyncio
import hashlib
import logging
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import cast

from qh3.quic import events
from qh3.quic.configuration import QuicConfiguration
from qh3.quic.connection import QuicConnection

from peer.net.connection import MAX_BACKLOG, Connection, DatagramStream
from peer.net.ice import UdpRoute
from peer.net.interfaces import path_to
from peer.net.tls import Certificate

ALPN = "peerlobby/1"
PACKET_BYTES = 1200
"""QUIC asks every path to carry this size, so none needs probing."""
MAX_DATAGRAM_BACKLOG = 512 * 1024
"""qh3 holds no datagram back, and asyncio would queue packets without end while the network card is busy."""
RECEIVE_BUFFER_BYTES = 1024 * 1024
"""A game's burst arrives faster than we decrypt it."""
HANDSHAKE_SECONDS = 5.0
CLOSE_SECONDS = 5.0
PROBE_SECONDS = 0.5
"""UDP has no reset. A peer that has crashed is noticed only when its system refuses a packet."""
LAST_PACKETS_SECONDS = 0.1
"""The system reports a refusal ahead of packets that came before it."""

LINES_STREAM = 0
"""Lines travel on the guest's first QUIC stream, which has this ID. Any other is ignored."""

log = logging.getLogger(__name__)


class QuicStream(DatagramStream, asyncio.DatagramProtocol):
    max_datagram = 1150
    """This much surely fits in one packet."""

    def __init__(self, quic: QuicConnection, route: UdpRoute) -> None:
        super().__init__(path_to(route.remote.host))
        self._quic, self._route = quic, route
        self._loop = asyncio.get_running_loop()
        self._transport: asyncio.DatagramTransport
        self._is_guest = quic.configuration.is_client
        self._settled = asyncio.Event()
        """It is set when the handshake has succeeded or failed."""
        self._closing = self._ended = False
        self._sending: asyncio.Handle | None = None
        self._alarm: asyncio.TimerHandle | None = None

    def write(self, data: bytes) -> None:
        backlog = 0
        with self._ending_on_error():
            self._quic.send_stream_data(LINES_STREAM, data)
            backlog = self._quic.get_send_buffer_size(LINES_STREAM)
        self._transmit_soon()
        if backlog > MAX_BACKLOG:
            self.receiver.stream_backlogged()

    def close(self) -> None:
        """The other side's end of the stream, in answer to ours, shows that all has arrived."""
        if not self._closing:
            self._closing = True
            with self._ending_on_error():
                self._quic.send_stream_data(LINES_STREAM, b"", end_stream=True)
            self._transmit_soon()
            self._loop.call_later(CLOSE_SECONDS, self.abort)

    def abort(self) -> None:
        if self._ended:
            return
        self._ended = True
        with self._ending_on_error():
            self._send_packets()
            self._quic.close()
            self._send_packets()
        self._transport.close()
        self._settled.set()

    def send_datagram(self, data: bytes) -> None:
        if cast(asyncio.WriteTransport, self._transport).get_write_buffer_size() < MAX_DATAGRAM_BACKLOG:
            with self._ending_on_error():
                self._quic.send_datagram_frame(data)
            self._transmit_soon()

    # asyncio calls these.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)
        with suppress(OSError):  # Some systems refuse a size that is above their limit.
            sock = transport.get_extra_info("socket")
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)

    def datagram_received(self, data: bytes, addr: object) -> None:
        self._advance(self._quic.receive_datagram, data, self._route.remote)

    def error_received(self, exc: Exception) -> None:
        # Before the handshake, the other side may be between ICE's socket and its own.
        if self._settled.is_set() and isinstance(exc, ConnectionError):
            self._loop.call_later(LAST_PACKETS_SECONDS, self.abort)

    def connection_lost(self, exc: Exception | None) -> None:
        self.abort()
        self.receiver.stream_ended(None)

    async def start(self) -> Connection:
        connection, route = Connection(self), self._route
        await self._loop.create_datagram_endpoint(lambda: self, route.local, route.remote)
        try:
            if self._is_guest:
                self._advance(self._quic.connect, route.remote)
            for packet in route.arrived:
                self.datagram_received(packet, route.remote)
            async with asyncio.timeout(HANDSHAKE_SECONDS):
                await self._settled.wait()
            if self._ended:
                raise ConnectionResetError("QUIC's handshake failed.")
        except BaseException:
            self.abort()
            raise
        if self._is_guest:
            self._probe()
        return connection

    def _probe(self) -> None:
        if not self._ended:
            with self._ending_on_error():
                self._quic.send_ping(0)
            self._transmit_soon()
            self._loop.call_later(PROBE_SECONDS, self._probe)

    @contextmanager
    def _ending_on_error(self) -> Iterator[None]:
        """The other side can make qh3 raise anything, even Rust's panic, which is not an `Exception`."""
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:
            log.debug("QUIC failed: %s", type(error).__name__)
            self.abort()

    def _advance(self, operation: Callable[..., None], *arguments: object) -> None:
        """Tell QUIC of a packet or of the time, and act on what comes of it."""
        if self._ended:
            return
        with self._ending_on_error():
            operation(*arguments, now=self._loop.time())
        while not self._ended and (event := self._quic.next_event()):
            self._handle(event)
        self._transmit()

    def _transmit_soon(self) -> None:
        """All that is queued in one turn of the loop shares its packets."""
        self._sending = self._sending or self._loop.call_soon(self._transmit)

    def _transmit(self) -> None:
        self._sending = None
        if not self._ended:
            with self._ending_on_error():
                self._send_packets()
                self._set_alarm()

    def _send_packets(self) -> None:
        for packet, _ in self._quic.datagrams_to_send(self._loop.time()):
            self._transport.sendto(packet)

    def _set_alarm(self) -> None:
        due = self._quic.get_timer()
        # An alarm that rings early does no harm, and moving it for every packet is slow.
        if due is not None and (self._alarm is None or due < self._alarm.when()):
            if self._alarm:
                self._alarm.cancel()
            self._alarm = self._loop.call_at(due, self._ring)

    def _ring(self) -> None:
        self._alarm = None
        self._advance(self._quic.handle_timer)

    def _handle(self, event: events.QuicEvent) -> None:
        match event:
            case events.StreamDataReceived(data, end, stream_id) if stream_id == LINES_STREAM:
                self.receiver.data_received(data)
                if end:
                    self.close()
                    self.abort()
            case events.DatagramFrameReceived(data):
                # On a full path datagrams crowd the pings out, so they too count as a sign of life.
                self.receiver.data_received(b"")
                self.on_datagram(data)
            case events.HandshakeCompleted():
                self._settled.set()
            case events.ConnectionTerminated():
                self.abort()


async def secure_as_guest(route: UdpRoute) -> Connection:
    """Raises `OSError`."""
    # As with TLS, the handshake vouches for the certificate, by binding the password to it.
    quic = QuicConnection(configuration=_configuration(is_client=True, verify_mode=ssl.CERT_NONE))
    connection = await QuicStream(quic, route).start()
    certificate = quic.get_peercert()
    assert certificate  # We offer no session to resume, so TLS cannot finish without one.
    connection.stream.fingerprint = hashlib.sha256(certificate.public_bytes()).hexdigest()
    return connection


async def secure_as_host(route: UdpRoute, certificate: Certificate) -> Connection:
    """Raises `OSError`."""
    configuration = _configuration(is_client=False)
    configuration.load_cert_chain(certificate.public_pem, certificate.private_pem)
    first_id = _destination_id(route.arrived[0])
    quic = QuicConnection(configuration=configuration, original_destination_connection_id=first_id)
    stream = QuicStream(quic, route)
    stream.fingerprint = certificate.fingerprint
    return await stream.start()


def _configuration(*, is_client: bool, verify_mode: int | None = None) -> QuicConfiguration:
    return QuicConfiguration(
        is_client=is_client,
        verify_mode=verify_mode,
        alpn_protocols=[ALPN],
        initial_rtt=0.1,
        max_datagram_size=PACKET_BYTES,
        max_datagram_frame_size=PACKET_BYTES,
        probe_datagram_size=False,
    )


def _destination_id(packet: bytes) -> bytes:
    """A first packet has a byte of flags and four of version, then this, after its length."""
    return packet[6 : 6 + int.from_bytes(packet[5:6])]
