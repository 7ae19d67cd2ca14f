"""Stands in for a game's server and its clients, on loopback."""

import asyncio
import socket
import threading
from contextlib import closing, suppress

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

    def datagram_received(self, data, sender):
        self.senders.add(sender)
        self._sockets["udp"].sendto(data, sender)

    async def _serve(self):
        server = await asyncio.start_server(self._echo, sock=self._sockets["tcp"], backlog=1024)
        loop = asyncio.get_running_loop()
        transport, _ = await loop.create_datagram_endpoint(lambda: self, sock=self._sockets["udp"])
        await asyncio.to_thread(self._stop.wait)
        server.close()
        transport.close()

    async def _echo(self, reader, writer):
        self.connections += 1
        with closing(writer), suppress(OSError, asyncio.CancelledError):
            while data := await reader.read(65536):
                writer.write(data)
                await writer.drain()
            writer.write(b"bye")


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
