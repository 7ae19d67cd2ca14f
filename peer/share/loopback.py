"""Every socket that a share opens towards a game. No address but this machine's loopback is ever named."""

import asyncio
import socket
import struct
import sys
from collections.abc import AsyncIterator, Collection
from contextlib import ExitStack, suppress

from peer.net import udp

ADDRESS = "127.0.0.1"
FIRST_UNPRIVILEGED_PORT = 1024
FREE_PORT_TRIES = 20
CONNECT_SECONDS = 10
UDP_BUFFER_BYTES = 1024 * 1024

_KINDS = {"tcp": socket.SOCK_STREAM, "udp": socket.SOCK_DGRAM}
_NO_LINGER = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)


def listen(protocols: Collection[str], preferred: int | None) -> dict[str, socket.socket]:
    """Open a socket for each protocol, all on one port: the `preferred`, if it is free and unprivileged."""
    numbers = [preferred] if preferred and preferred >= FIRST_UNPRIVILEGED_PORT else []
    # A number that the system picks as free for one protocol may be taken for the other.
    for number in numbers + [0] * FREE_PORT_TRIES:
        with suppress(OSError):
            return _listen(protocols, number)
    return _listen(protocols, 0)


def _listen(protocols: Collection[str], number: int) -> dict[str, socket.socket]:
    sockets = {}
    with ExitStack() as on_failure:
        for protocol in protocols:
            sock = sockets[protocol] = on_failure.enter_context(new_socket(protocol))
            if protocol == "tcp" and sys.platform == "linux":
                # Elsewhere this would also take the port from a program that listens on every address.
                sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            sock.bind((ADDRESS, number))
            number = sock.getsockname()[1]
            if protocol == "tcp":
                sock.listen(socket.SOMAXCONN)
        on_failure.pop_all()
    return sockets


def new_socket(protocol: str) -> socket.socket:
    sock = socket.socket(socket.AF_INET, _KINDS[protocol])
    sock.setblocking(False)
    if protocol == "udp":
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, UDP_BUFFER_BYTES)
    return sock


async def connect(sock: socket.socket, port: int) -> None:
    async with asyncio.timeout(CONNECT_SECONDS):
        await asyncio.get_running_loop().sock_connect(sock, (ADDRESS, port))


def udp_socket_to(port: int) -> socket.socket:
    sock = new_socket("udp")
    with ExitStack() as on_failure:
        on_failure.enter_context(sock).connect((ADDRESS, port))
        on_failure.pop_all()
    return sock


async def datagrams(sock: socket.socket) -> AsyncIterator[tuple[bytes, tuple[str, int]] | None]:
    """Yield each datagram with its sender, or None when an earlier one of ours found nobody listening."""
    while True:
        try:
            received = await udp.receive(sock)
        except OSError:
            received = None
        yield received
        await asyncio.sleep(0)  # A read that finds data does not yield, so a flood would stop the room.


def reset(sock: socket.socket) -> None:
    """Close so that the game sees a failure, and cannot take what it got for the whole."""
    with sock, suppress(OSError):
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _NO_LINGER)


def address(port: int) -> str:
    return f"{ADDRESS}:{port}"
