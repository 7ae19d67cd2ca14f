"""TLS on a socket, as a secure stream. Whoever dialled, the host is the TLS server."""

import asyncio
import hashlib
import ssl
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from peer.net.connection import MAX_BACKLOG, Connection, SecureStream
from peer.net.sockets import PlainSocket

TLS_SECONDS = 5.0
RELAYED_TLS_SECONDS = 8.0
"""This includes the wait for the other side to hear of the meeting, and to come to it."""
CLOSE_SECONDS = 5.0


class Certificate:
    """A listener signs its own, and is known by its fingerprint for as long as it lives."""

    def __init__(self) -> None:
        # These are slow to import, and only a host or an heir needs them.
        from cryptography import x509
        from cryptography.hazmat.primitives.asymmetric import ec
        from cryptography.hazmat.primitives.hashes import SHA256
        from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

        key = ec.generate_private_key(ec.SECP256R1())
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "peerlobby")])
        certificate = x509.CertificateBuilder(
            issuer_name=name,
            subject_name=name,
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            # Guests go by the fingerprint alone, so no clock has to be right.
            not_valid_before=datetime(2000, 1, 1, tzinfo=UTC),
            not_valid_after=datetime(9999, 12, 31, tzinfo=UTC),
        ).sign(key, SHA256())
        self.fingerprint = certificate.fingerprint(SHA256()).hex()
        self.public_pem = certificate.public_bytes(Encoding.PEM)
        self.private_pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())

        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.minimum_version = ssl.TLSVersion.TLSv1_3
        self.context.num_tickets = 0
        with TemporaryDirectory() as folder:  # `ssl` reads keys from files only.
            pem = Path(folder, "key.pem")
            pem.write_bytes(self.private_pem + self.public_pem)
            self.context.load_cert_chain(pem)


class TlsStream(SecureStream, asyncio.Protocol):
    def __init__(self, plain: PlainSocket) -> None:
        super().__init__(plain.path)
        self.called, self._plain = plain.called, plain
        self.transport: asyncio.Transport
        """This is the TCP connection, on which `_tls` writes."""
        self._tls: asyncio.Transport
        self._closing = False

    async def start(self, context: ssl.SSLContext) -> ssl.SSLObject:
        """Make the TLS handshake. Raises `OSError`."""
        loop = asyncio.get_running_loop()
        self.transport, _ = await loop.create_connection(lambda: self, sock=self._plain.sock)
        # TLS then holds nothing back, so all that is unsent is in one buffer.
        self.transport.set_write_buffer_limits(MAX_BACKLOG)
        tls = await loop.start_tls(
            self.transport,
            self,
            context,
            server_side=context.protocol == ssl.PROTOCOL_TLS_SERVER,
            ssl_handshake_timeout=RELAYED_TLS_SECONDS if self.path == "relay" else TLS_SECONDS,
            ssl_shutdown_timeout=CLOSE_SECONDS,
        )
        if tls is None:
            raise ConnectionResetError
        self._tls = tls
        return cast(ssl.SSLObject, tls.get_extra_info("ssl_object"))

    def write(self, data: bytes) -> None:
        if self._is_open:
            self._tls.write(data)
            if self.transport.get_write_buffer_size() > MAX_BACKLOG:
                self.receiver.stream_backlogged()

    def close(self) -> None:
        if self._is_open:
            self._closing = True
            self._tls.close()
            self.transport.set_protocol(LingeringClose(self.transport.get_protocol()))
            with suppress(OSError):
                self.transport.write_eof()

    def abort(self) -> None:
        # asyncio raises if a transport is aborted after it has closed and then sent its last bytes.
        if self.transport.get_write_buffer_size() or not self.transport.is_closing():
            self.transport.abort()

    async def wait_released(self) -> None:
        if carrier := self._plain.carrier:
            await asyncio.wait([carrier.release()])

    @property
    def _is_open(self) -> bool:
        return not (self._closing or self.transport.is_closing())

    # asyncio calls these.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        """Nothing may be read before TLS takes the connection over."""
        cast(asyncio.Transport, transport).pause_reading()

    def data_received(self, data: bytes) -> None:
        self.receiver.data_received(data)

    def eof_received(self) -> None:
        self._closing = True

    def connection_lost(self, exc: Exception | None) -> None:
        if carrier := self._plain.carrier:
            carrier.release()
        self.receiver.stream_ended(carrier.failure if carrier else None)


class LingeringClose(asyncio.Protocol):
    """Discards what arrives after we have closed, until the other side closes too.

    asyncio's TLS would take a late line for an error, and drop the connection with our last lines unsent. A
    socket that is closed with bytes unread is also reset, and Windows then throws away what it had received.
    """

    def __init__(self, tls: asyncio.BaseProtocol) -> None:
        self._tls = tls

    def connection_lost(self, exc: Exception | None) -> None:
        self._tls.connection_lost(exc)


async def secure_as_host(plain: PlainSocket, certificate: Certificate) -> Connection:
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
    """Return the connection, and the other side's certificate if it showed one."""
    stream, carrier = TlsStream(plain), plain.carrier
    connection = Connection(stream)
    if carrier:
        carrier.send_warnings_to(connection.stream_warned)
    try:
        session = await stream.start(context)
    except BaseException as error:
        if carrier:
            carrier.release()
            if carrier.failure and isinstance(error, OSError):
                raise carrier.failure from None
        raise
    return connection, session.getpeercert(binary_form=True)
