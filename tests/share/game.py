"""Stands in for a game's server and its clients, on loopback."""

import socket
import threading
from contextlib import suppress

from peer.share import loopback
from tests.peers import PATIENCE_SECONDS


class EchoServer:
    """Echoes TCP and UDP on one port. After a half-close it says `bye`, and closes."""

    def __init__(self):
        self._sockets = loopback.listen(["tcp", "udp"], None)
        self.port = self._sockets["tcp"].getsockname()[1]
        self.senders = set()
        for sock in self._sockets.values():
            sock.setblocking(True)
        _in_background(self._accept)
        _in_background(self._echo_datagrams)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for sock in self._sockets.values():
            with sock, suppress(OSError):
                sock.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        while True:
            _in_background(self._echo, self._sockets["tcp"].accept()[0])

    def _echo(self, sock):
        with sock:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := sock.recv(65536):
                sock.sendall(data)
            sock.sendall(b"bye")

    def _echo_datagrams(self):
        while (received := self._sockets["udp"].recvfrom(65536))[1]:
            self.senders.add(received[1])
            self._sockets["udp"].sendto(*received)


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
