"""TCP sockets: dialling, holding a port, and taking calls on it."""

import asyncio
import errno
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from peer.errors import Failure
from peer.net.addresses import Endpoint, subscriber
from peer.net.interfaces import MAX_ADDRESSES, path_to
from peer.protocol.events import Path
from peer.threads import in_thread

if sys.platform != "win32":
    import resource

DIAL_SECONDS = 5.0
BACKLOG = 256
OPEN_FILES = 4096
"""A full room with a busy share needs more than macOS or Linux allows a process until it asks."""
REPORT_RESETS = "_call_connection_lost", "accept_coro"
"""On Windows, the first shuts down a socket that is already reset, and the second is a task nobody awaits."""


class Carrier(Protocol):
    """What a socket rests on: a relay, or a port opened at the router."""

    @property
    def failure(self) -> Failure | None:
        """This says why the carrier ended the connection, if it did."""

    def send_warnings_to(self, on_warning: Callable[[Failure], None]) -> None: ...

    def release(self) -> asyncio.Task[None]:
        """Wind up, because the connection is over. The task ends when that is done."""


class PlainSocket(NamedTuple):
    """A socket that leads to another peer, by whatever path, and is not yet encrypted."""

    sock: socket.socket
    path: Path
    carrier: Carrier | None = None
    called: Endpoint | None = None


async def connect(endpoint: Endpoint, interface: str | None) -> PlainSocket:
    """Dial an IP address. Raises `OSError`."""
    six = ":" in endpoint.host
    sock = socket.socket(socket.AF_INET6 if six else socket.AF_INET)
    try:
        sock.setblocking(False)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if interface:
            sock.bind((interface, 0))
        # On Windows, asyncio tells the family from the length of the tuple.
        address = (*endpoint, 0, 0) if six else endpoint
        async with asyncio.timeout(DIAL_SECONDS):
            await asyncio.get_running_loop().sock_connect(sock, address)
    except BaseException:
        sock.close()
        raise
    return PlainSocket(sock, path_to(endpoint.host), called=endpoint)


async def resolve(named: Endpoint) -> list[Endpoint]:
    """Return the addresses that a name stands for, or none if it is unknown."""
    try:
        async with asyncio.timeout(DIAL_SECONDS):
            found = await in_thread(socket.getaddrinfo, named.host, named.port, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        return []
    return [Endpoint(str(address[0]), named.port) for *_, address in found[:MAX_ADDRESSES]]


def reserve(interface: str | None, port: int) -> socket.socket:
    """Hold a port on one address, or else on all, IPv4 and IPv6. Until `listen`, calls are refused."""
    both = interface is None and socket.has_dualstack_ipv6()
    try:
        sock = socket.socket(socket.AF_INET6 if both or ":" in (interface or "") else socket.AF_INET)
    except OSError as error:
        raise Failure("port_taken", f"No port can be opened on this machine: {error.strerror}.") from None
    try:
        if both:
            sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, False)
        if port:  # On Linux this lets others take the port until we listen, so it is done only here.
            _ignore_lingering_connections(sock)
        sock.bind((interface or "", port))
    except OSError as error:
        sock.close()
        if error.errno == errno.EADDRNOTAVAIL or isinstance(error, socket.gaierror):
            raise Failure(
                "bad_interface", f"PEER_INTERFACE is {interface}, which is not an address of this machine."
            ) from None
        raise _port_taken(port) from None
    sock.setblocking(False)
    return sock


def listen(reserved: socket.socket) -> socket.socket:
    try:
        _ignore_lingering_connections(reserved)
        reserved.listen(BACKLOG)
    except OSError:
        with reserved:
            raise _port_taken(port_of(reserved)) from None
    return reserved


def bind(interface: str | None, port: int) -> socket.socket:
    """Take a port, and listen on it at once."""
    return listen(reserve(interface, port))


def port_of(sock: socket.socket) -> int:
    return int(sock.getsockname()[1])


async def accept(listening: socket.socket) -> tuple[PlainSocket, str]:
    """Wait for the next call, and return it with the subscriber who makes it."""
    while True:
        try:
            sock, (address, *_) = await _accept(listening)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        except OSError:  # The caller gave up, or we are out of files for the moment.
            await asyncio.sleep(0.05)
        else:
            return PlainSocket(sock, path_to(address)), subscriber(address)


if sys.platform == "win32":

    async def _accept(listening: socket.socket) -> tuple[socket.socket, Any]:
        return await asyncio.get_running_loop().sock_accept(listening)

else:

    async def _accept(listening: socket.socket) -> tuple[socket.socket, Any]:
        # Here `sock_accept` prints a traceback if it is cancelled just as a caller arrives, and does not
        # yield to the loop while callers queue.
        loop, calling = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(listening, calling.set)
        try:
            await calling.wait()
        finally:
            loop.remove_reader(listening)
        sock, address = listening.accept()
        sock.setblocking(False)
        return sock, address


def raise_open_file_limit() -> None:
    """Windows has no such limit on sockets."""
    if sys.platform != "win32":
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            with suppress(OSError, ValueError):  # macOS has a further limit, which it does not report.
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def ignore_resets(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Handle the event loop's exceptions. On Windows it reports a reset connection, which is no fault."""
    where = f"{context.get('message')} {context.get('future')!r}"
    if not (isinstance(context.get("exception"), OSError) and any(each in where for each in REPORT_RESETS)):
        loop.default_exception_handler(context)


def _ignore_lingering_connections(sock: socket.socket) -> None:
    if os.name == "posix":  # Windows always does, and there this option would steal a port that is in use.
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)


def _port_taken(port: int) -> Failure:
    return Failure(
        "port_taken", f"Port {port} is in use, or not yours to use. Choose another --port, or leave it out."
    )
