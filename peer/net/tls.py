"""TLS on a socket, as a secure stream. Whoever dialled, the host is the TLS server.

asyncio's own TLS layer would do, but a host would spend a tenth longer on each line of chat. It is mostly
flow control, which a room has no use for: a reader who falls behind is dropped.
"""

import asyncio
import hashlib
import ssl
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, cast

from peer.net.connection import Connection
from peer.net.sockets import PlainSocket
from peer.net.stream import MAX_BACKLOG, SecureStream

if TYPE_CHECKING:
    from peer.net.certificate import Certificate

TLS_SECONDS = 5.0
RELAYED_TLS_SECONDS = 8.0
"""This includes the wait for the other side to hear of the meeting, and to come to it."""
READ_BYTES = 64 * 1024
RECORD_BYTES = 16 * 1024


class TlsStream(SecureStream, asyncio.BufferedProtocol):
    def __init__(self, plain: PlainSocket, context: ssl.SSLContext) -> None:
        super().__init__(plain.path)
        self.transport: asyncio.Transport
        self.called, self._carrier = plain.called, plain.carrier
        self._loop = asyncio.get_running_loop()
        self._buffer = memoryview(bytearray(READ_BYTES))
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        is_server = context.protocol == ssl.PROTOCOL_TLS_SERVER
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side=is_server)
        self.secured: asyncio.Future[bytes | None] = self._loop.create_future()
        """Gives the other side's certificate, if it showed one."""
        self._writable = False
        self._last_chance: asyncio.TimerHandle | None = None

    def write(self, data: bytes) -> None:
        if self._writable:
            self._tls.write(data)
            self.transport.write(self._outgoing.read())

    def close(self) -> None:
        # The socket stays open until the other side has closed too. If it were closed with bytes unread, it
        # would be reset, and Windows would throw our last lines away at the other end.
        if self._writable:
            self._writable = False
            with suppress(ssl.SSLError):  # The other side has yet to answer.
                self._tls.unwrap()
            self._send_pending()
            self._last_chance = self._loop.call_later(TLS_SECONDS, self.abort)

    def abort(self) -> None:
        self._writable = False
        self.transport.abort()

    async def wait_released(self) -> None:
        if self._carrier:
            await asyncio.wait([self._carrier.release()])

    # For asyncio

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(MAX_BACKLOG)
        self.buffer_updated(0)  # A client speaks first.

    def pause_writing(self) -> None:
        self.receiver.stream_backlogged()

    def get_buffer(self, sizehint: int) -> memoryview:
        # Without a buffer of ours, asyncio allocates 256 KiB for every read.
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        self._incoming.write(self._buffer[:nbytes])
        data, ended = b"", False
        try:
            if not self.secured.done():
                self._tls.do_handshake()
                self._writable = True
                self.secured.set_result(self._tls.getpeercert(binary_form=True))
            while self._incoming.pending and not ended:
                record = self._tls.read(RECORD_BYTES)
                data, ended = data + record, not record
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLError as error:
            self._fail(error)
            ended = True
        self._send_pending()
        if data:
            self.receiver.data_received(data)
        if ended:
            self.eof_received()

    def eof_received(self) -> None:
        self.close()
        self.transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self._fail(exc or ConnectionResetError())
        if self._last_chance:
            self._last_chance.cancel()
        if self._carrier:
            self._carrier.release()
        self.receiver.stream_ended(self._carrier.failure if self._carrier else None)

    def _send_pending(self) -> None:
        if self._outgoing.pending:
            self.transport.write(self._outgoing.read())

    def _fail(self, error: Exception) -> None:
        self._writable = False
        if not self.secured.done():
            self.secured.set_exception(error)


async def secure_as_host(plain: PlainSocket, certificate: "Certificate") -> Connection:
    connection, _ = await _secure(plain, certificate.context)
    connection.stream.fingerprint = certificate.fingerprint
    return connection


async def secure_as_guest(plain: PlainSocket) -> Connection:
    # No authority vouches for a host. The handshake does, by binding the code to this certificate.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    connection, certificate = await _secure(plain, context)
    assert certificate, "TLS 1.3 makes a server show one"
    connection.stream.fingerprint = hashlib.sha256(certificate).hexdigest()
    return connection


async def _secure(plain: PlainSocket, context: ssl.SSLContext) -> tuple[Connection, bytes | None]:
    stream, carrier = TlsStream(plain, context), plain.carrier
    connection = Connection(stream)
    if carrier:
        carrier.send_warnings_to(connection.stream_warned)
    try:
        with ExitStack() as on_failure:
            on_failure.callback(stream.secured.cancel)
            await asyncio.get_running_loop().create_connection(lambda: stream, sock=plain.sock)
            on_failure.callback(stream.abort)
            async with asyncio.timeout(RELAYED_TLS_SECONDS if plain.path == "relay" else TLS_SECONDS):
                certificate = await stream.secured
            on_failure.pop_all()
    except BaseException as error:
        if carrier:
            carrier.release()
            if carrier.failure and isinstance(error, OSError):
                raise carrier.failure from None
        raise
    return connection, certificate
