"""The game's two ends, for `bench.share`.

share_probe.py serve ADDRESS PORT
share_probe.py tcp|udp ADDRESS PORT SECONDS     prints the round trips in milliseconds, as JSON
"""

import json
import random
import select
import socket
import struct
import sys
import threading
import time
from contextlib import suppress

HERTZ = 60
PING = struct.Struct("!cd91x")
DOWNLOAD = b"D%03d"
"""This asks for a number of mebibytes."""
LAST_ECHO_SECONDS = 0.5


def serve(address: str, port: int) -> None:
    """Echo what arrives, unless a TCP caller asks for a download."""
    noise = random.Random(0).randbytes(1 << 20)

    def answer(sock: socket.socket) -> None:
        with sock, suppress(OSError):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            data = sock.recv(65536)
            if data.startswith(b"D"):
                for _ in range(int(data[1:4])):
                    sock.sendall(noise)
                data = sock.recv(65536)
            while data:
                sock.sendall(data)
                data = sock.recv(65536)

    def accept() -> None:
        with socket.create_server((address, port)) as server:
            while True:
                threading.Thread(target=answer, args=[server.accept()[0]], daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        sock.bind((address, port))
        while True:
            sock.sendto(*sock.recvfrom(65536))


def round_trips(protocol: str, address: str, port: int, seconds: float) -> list[float]:
    """It sends on the beat, as a game does, whether or not the last has come back."""
    times = []
    with socket.socket(type=socket.SOCK_STREAM if protocol == "tcp" else socket.SOCK_DGRAM) as sock:
        if protocol == "tcp":
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.connect((address, port))
        began, beats = time.perf_counter(), int(seconds * HERTZ)
        for beat in range(1, beats + 1):
            sock.send(PING.pack(b"P", time.perf_counter()))
            until = began + beat / HERTZ + (LAST_ECHO_SECONDS if beat == beats else 0)
            while select.select([sock], [], [], max(until - time.perf_counter(), 0))[0]:
                _, sent_at = PING.unpack(sock.recv(PING.size, socket.MSG_WAITALL))
                times.append((time.perf_counter() - sent_at) * 1000)
    return times


if __name__ == "__main__":
    role, host, number, *rest = sys.argv[1:]
    if role == "serve":
        serve(host, int(number))
    else:
        print(json.dumps(round_trips(role, host, int(number), float(rest[0]))))
