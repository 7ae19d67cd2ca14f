"""A connected socket, however it was come by, and the TLS that makes a connection of it."""

import asyncio
import errno
import hashlib
import socket
import ssl
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from peer.errors import Failure
from peer.net.addresses import MAX_ADDRESSES, Endpoint, Path, path_to, subscriber
from peer.net.connection import Carrier, Connection
from peer.threads import in_thread

DIAL_SECONDS = 5.0
TLS_SECONDS = 5.0
BACKLOG = 256

Secured = tuple[asyncio.Transport, Connection]


class Wire(NamedTuple):
    """Whoever dialled, the host is the TLS server."""

    sock: socket.socket
    path: Path
    carrier: Carrier | None = None

    async def secure_as_host(self, context: ssl.SSLContext) -> Connection:
        answer = asyncio.get_running_loop().connect_accepted_socket
        _, connection = await self._secure(partial(answer, ssl=context))
        return connection

    async def secure_as_guest(self) -> Connection:
        # No authority vouches for a host. The handshake does, by binding the code to this certificate.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.minimum_version = ssl.TLSVersion.TLSv1_3
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        call = asyncio.get_running_loop().create_connection
        transport, connection = await self._secure(partial(call, ssl=context, server_hostname=""))
        certificate = transport.get_extra_info("ssl_object").getpeercert(binary_form=True)
        connection.fingerprint = hashlib.sha256(certificate).hexdigest()
        return connection

    async def _secure(self, start: Callable[..., Awaitable[Secured]]) -> Secured:
        try:
            return await start(
                partial(Connection, self.path, self.carrier),
                sock=self.sock,
                ssl_handshake_timeout=TLS_SECONDS,
                ssl_shutdown_timeout=TLS_SECONDS,
            )
        except BaseException as error:
            if self.carrier:
                self.carrier.release()
                if self.carrier.failure and isinstance(error, OSError):
                    raise self.carrier.failure from None
            raise


async def connect(endpoint: Endpoint, interface: str | None) -> Wire:
    """Dial an IP address. Raises `OSError`."""
    sock = socket.socket(socket.AF_INET6 if ":" in endpoint.host else socket.AF_INET)
    try:
        sock.setblocking(False)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if interface:
            sock.bind((interface, 0))
        async with asyncio.timeout(DIAL_SECONDS):
            await asyncio.get_running_loop().sock_connect(sock, endpoint)
    except BaseException:
        sock.close()
        raise
    return Wire(sock, path_to(endpoint.host))


async def resolve(named: Endpoint) -> list[Endpoint]:
    """The addresses that a name stands for; none if it is unknown."""
    try:
        async with asyncio.timeout(DIAL_SECONDS):
            found = await in_thread(socket.getaddrinfo, named.host, named.port, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        return []
    return [Endpoint(str(address[0]), named.port) for *_, address in found[:MAX_ADDRESSES]]


def bind(interface: str | None, port: int) -> socket.socket:
    """Listen on one address, or else on all of them, IPv4 and IPv6."""
    both = interface is None and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if both or ":" in (interface or "") else socket.AF_INET
    try:
        sock = socket.create_server(
            (interface or "", port), family=family, dualstack_ipv6=both, backlog=BACKLOG
        )
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL or isinstance(error, socket.gaierror):
            raise Failure(
                "bad_interface", f"PEER_INTERFACE is {interface}, which is not an address of this machine."
            ) from None
        raise Failure(
            "port_taken",
            f"Port {port} is in use, or not yours to use. Choose another --port, or leave it out.",
        ) from None
    sock.setblocking(False)
    return sock


async def accept(listening: socket.socket) -> tuple[Wire, str]:
    """The next call, and who makes it."""
    while True:
        await asyncio.sleep(0)  # `sock_accept` does not yield to the loop while callers queue.
        try:
            sock, (address, *_) = await asyncio.get_running_loop().sock_accept(listening)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        except OSError:  # The caller gave up, or we are out of files: both pass.
            await asyncio.sleep(0.05)
        else:
            return Wire(sock, path_to(address)), subscriber(address)
