"""TLS on a socket, as a secure stream. Whoever dialled, the host is the TLS server."""

import asyncio
import hashlib
import ssl
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from peer.net.connection import Connection
from peer.net.sockets import PlainSocket
from peer.net.stream import MAX_BACKLOG, SecureStream

if TYPE_CHECKING:
    from peer.net.certificate import Certificate

TLS_SECONDS = 5.0
RELAYED_TLS_SECONDS = 8.0
"""This includes the wait for the other side to hear of the meeting, and to come to it."""
READ_BYTES = 32 * 1024


class TlsStream(SecureStream, asyncio.BufferedProtocol):
    def __init__(self, plain: PlainSocket) -> None:
        super().__init__(plain.path)
        self.transport: asyncio.Transport
        self.called, self._carrier = plain.called, plain.carrier
        self._buffer = memoryview(bytearray(READ_BYTES))

    def write(self, data: bytes) -> None:
        self.transport.write(data)

    def close(self) -> None:
        self.transport.close()

    def abort(self) -> None:
        self.transport.abort()

    async def wait_released(self) -> None:
        if self._carrier:
            await asyncio.wait([self._carrier.release()])

    # For asyncio

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(MAX_BACKLOG)

    def pause_writing(self) -> None:
        self.receiver.stream_backlogged()

    def get_buffer(self, sizehint: int) -> memoryview:
        # Without a buffer of ours, asyncio allocates 256 KiB for every read.
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        self.receiver.data_received(self._buffer[:nbytes].tobytes())

    def connection_lost(self, exc: Exception | None) -> None:
        if self._carrier:
            self._carrier.release()
        self.receiver.stream_ended(self._carrier.failure if self._carrier else None)


async def secure_as_host(plain: PlainSocket, certificate: "Certificate") -> Connection:
    stream = TlsStream(plain)
    stream.fingerprint = certificate.fingerprint
    answer = asyncio.get_running_loop().connect_accepted_socket
    return await _secure(plain, stream, partial(answer, ssl=certificate.context))


async def secure_as_guest(plain: PlainSocket) -> Connection:
    # No authority vouches for a host. The handshake does, by binding the code to this certificate.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    stream = TlsStream(plain)
    call = asyncio.get_running_loop().create_connection
    connection = await _secure(plain, stream, partial(call, ssl=context, server_hostname=""))
    certificate = stream.transport.get_extra_info("ssl_object").getpeercert(binary_form=True)
    stream.fingerprint = hashlib.sha256(certificate).hexdigest()
    return connection


async def _secure(
    plain: PlainSocket, stream: TlsStream, start: Callable[..., Awaitable[object]]
) -> Connection:
    connection, carrier = Connection(stream), plain.carrier
    if carrier:
        carrier.send_warnings_to(connection.stream_warned)
    try:
        await start(
            lambda: stream,
            sock=plain.sock,
            ssl_handshake_timeout=RELAYED_TLS_SECONDS if plain.path == "relay" else TLS_SECONDS,
            ssl_shutdown_timeout=TLS_SECONDS,
        )
    except BaseException as error:
        if carrier:
            carrier.release()
            if carrier.failure and isinstance(error, OSError):
                raise carrier.failure from None
        raise
    return connection
