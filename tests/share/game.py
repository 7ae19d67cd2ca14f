"""Stands in for a game's server and its clients, on loopback."""

import asyncio
import socket
import threading
from contextlib import suppress

from peer.net.udp import UdpTransport
from peer.share import loopback
from tests.peers import PATIENCE_SECONDS


class EchoServer(asyncio.DatagramProtocol):
    """Echoes TCP and UDP on one port, in a thread. After a half-close it says `bye`, and closes."""

    def __init__(self):
        self._sockets = loopback.listen(["tcp", "udp"], None)
        self.port = self._sockets["tcp"].getsockname()[1]
        self.senders, self.connections = set(), 0
        self._stop = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve()])

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        for sock in self._sockets.values():
            sock.close()

    def datagram_received(self, data, sender):
        self.senders.add(sender)
        self._sockets["udp"].sendto(data, sender)

    async def _serve(self):
        accepting = asyncio.create_task(self._accept())
        transport = UdpTransport(self._sockets["udp"], self)  # On Windows, asyncio's drops an empty datagram.
        await asyncio.to_thread(self._stop.wait)
        accepting.cancel()
        transport.close()

    async def _accept(self):
        async with asyncio.TaskGroup() as echoes:
            while True:
                sock, _ = await asyncio.get_running_loop().sock_accept(self._sockets["tcp"])
                self.connections += 1
                echoes.create_task(_echo(sock))


async def _echo(sock):
    """It uses no asyncio streams, which lost a whole read now and then under Wine."""
    loop = asyncio.get_running_loop()
    with sock, suppress(OSError):
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := await loop.sock_recv(sock, 65536):
            await loop.sock_sendall(sock, data)
        await loop.sock_sendall(sock, b"bye")


def _in_background(work, *arguments):
    def run():
        with suppress(OSError):
            work(*arguments)

    threading.Thread(target=run, daemon=True).start()


def port_in(shares):
    """The local port in a `shares` event."""
    return int(shares["shares"][0]["address"].removeprefix("127.0.0.1:"))


def tcp(port):
    return socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS)


def udp(port):
    sock = socket.socket(type=socket.SOCK_DGRAM)
    sock.connect(("127.0.0.1", port))
    sock.settimeout(PATIENCE_SECONDS)
    return sock


def echo(sock, data):
    sock.sendall(data)
    return sock.recv(65536)


def read_to_end(sock):
    return b"".join(iter(lambda: sock.recv(65536), b""))


def echo_all(port, data):
    """Send it all and half-close, while reading to the end."""
    with tcp(port) as sock:
        _in_background(lambda: (sock.sendall(data), sock.shutdown(socket.SHUT_WR)))
        return read_to_end(sock)


def is_listening(port):
    try:
        tcp(port).close()
    except ConnectionError:
        return False
    return True
