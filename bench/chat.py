"""Chat to the last of 2, 8 and 32 members, beside Colyseus over TLS.

python -m bench.chat. Needs node, npm and openssl.

One loop drives both servers through the same kind of client: a TLS socket that answers pings and counts a
marker in what arrives, parsing nothing. A Peerlobby host is itself a member, so its `--json` output is one
of the receivers. Its limit on the rate of chat is raised for the run; the check is still made.
"""

import http.client
import json
import os
import re
import selectors
import socket
import ssl
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.rig import COUNTING, Rig, cpu_seconds, print_row, rig
from tests.client import Client, insecure_context

TEXT = "~" + "x" * 199
MEMBERS = 2, 8, 32
ROUNDS, TURNS, PACED, BURSTS, BURST = 3, 30, 50, 4, 50
COLYSEUS = Path(__file__).with_name("colyseus")
UNLIMITED = """
from unittest.mock import patch
import peer.cli
with patch.multiple("peer.room.model", COMMANDS_PER_SECOND=10**9, BURST=10**9):
    peer.cli.main()
"""


class Timings(NamedTuple):
    latency_ms: float
    paced_cpu_us: float
    burst_cpu_us: float


class Audience:
    def __init__(self, pid: int, message: bytes, pong: Callable[[bytes], bytes]) -> None:
        self.pid, self._message, self._pong = pid, message, pong
        self._selector = selectors.DefaultSelector()
        self._sockets: list[ssl.SSLSocket] = []

    def add_socket(self, sock: ssl.SSLSocket) -> None:
        self._sockets.append(sock)
        sock.setblocking(False)
        self._selector.register(sock, selectors.EVENT_READ, partial(self._read, sock))

    def add_pipe(self, descriptor: int) -> None:
        self._selector.register(descriptor, selectors.EVENT_READ, partial(os.read, descriptor, 65536))

    def send_and_time(self, count: int) -> float:
        """Send this many messages, and time their arrival at every member."""
        owed = count * len(self._selector.get_map())
        began = time.perf_counter()
        for _ in range(count):
            self._sockets[0].sendall(self._message)
        while owed:
            for key, _ in self._selector.select():
                owed -= key.data().count(b"~x")
        return time.perf_counter() - began

    def warm_up(self) -> None:
        """Run for long enough for Node to compile its hot code."""
        for count in [BURST] * 100 + [1] * 2000:
            self.send_and_time(count)

    def take_turn(self) -> Timings:
        start, latencies = cpu_seconds(self.pid), []
        for _ in range(PACED):
            latencies.append(self.send_and_time(1))
            time.sleep(0.001)
        paced = cpu_seconds(self.pid)
        for _ in range(BURSTS):
            self.send_and_time(BURST)
        bursts = cpu_seconds(self.pid) - paced
        return Timings(median(latencies) * 1e3, (paced - start) / PACED * 1e6, bursts / BURSTS / BURST * 1e6)

    def _read(self, sock: ssl.SSLSocket) -> bytes:
        try:
            data = sock.recv(65536)
        except ssl.SSLWantReadError:
            return b""
        if pong := self._pong(data):
            sock.sendall(pong)
        return data


@contextmanager
def peerlobby(bench: Rig, members: int) -> Iterator[Audience]:
    def pong(data: bytes) -> bytes:
        return b"".join(b'{"pong":%s}\n' % number for number in re.findall(rb'\{"ping":(\d+)', data))

    host = bench.peer("host", "host", COUNTING, program=[sys.executable, "-c", UNLIMITED])
    code = host.until("hosting")["code"]
    [address] = host.until("reach")["addresses"]
    audience = Audience(host.process.pid, json.dumps({"action": "chat", "text": TEXT}).encode() + b"\n", pong)
    audience.add_pipe(host.output.fileno())
    for _ in range(members - 1):
        client = Client(address, code)
        client.send(action="enter", name="guest")
        client.until("seated")
        audience.add_socket(client.sock)
    yield audience
    host.kill()


@contextmanager
def colyseus(bench: Rig, members: int) -> Iterator[Audience]:
    def frame(payload: bytes, kind: int = 2) -> bytes:
        size = len(payload)
        length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2)
        return bytes([0x80 | kind]) + length + bytes(4) + payload

    serve = ["node", "server.js", bench.folder / "key.pem", bench.folder / "cert.pem"]
    with subprocess.Popen(serve, cwd=COLYSEUS, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        port = int(server.stdout.readline())
        # Code 13 is a room's message: its type, then its payload, both in MessagePack.
        message = frame(b"\x0d\xa4chat\xd9" + bytes([len(TEXT)]) + TEXT.encode())
        audience = Audience(server.pid, message, lambda data: frame(b"", 10) * data.count(b"\x89\x00"))
        for _ in range(members):
            lobby = http.client.HTTPSConnection("127.0.0.1", port, context=insecure_context())
            lobby.request("POST", "/matchmake/joinOrCreate/chat", "{}")
            seat = json.load(lobby.getresponse())
            sock = insecure_context().wrap_socket(socket.create_connection(("127.0.0.1", port)))
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            path = "/{processId}/{roomId}?sessionId=".format(**seat["room"]) + seat["sessionId"]
            sock.sendall(
                f"GET {path} HTTP/1.1\r\nHost: bench\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
            )
            heard = b""
            while not heard.partition(b"\r\n\r\n")[2]:
                heard += sock.recv(4096)
            sock.sendall(frame(b"\x0a"))  # Code 10 confirms the join.
            audience.add_socket(sock)
        yield audience


StartServer = Callable[[], AbstractContextManager[Audience]]


def compare(members: int, ours: StartServer, theirs: StartServer) -> None:
    """Print a table's rows. A shared machine's speed drifts, so both servers stay up and take short turns."""
    our_turns, their_turns = [], []
    for _ in range(ROUNDS):
        with ours() as one, theirs() as other:
            one.warm_up()
            other.warm_up()
            for _ in range(TURNS):
                our_turns.append(one.take_turn())
                their_turns.append(other.take_turn())
    rows = "Chat to the last of {}, ms", "CPU for a message to {}, µs", "the same, in bursts, µs"
    for column, row in enumerate(rows):
        print_row(
            row.format(members), *([turn[column] for turn in each] for each in (our_turns, their_turns))
        )


def main() -> None:
    subprocess.run(
        ["npm", "install", "--silent", "--ignore-scripts", "--no-package-lock"], cwd=COLYSEUS, check=True
    )
    with rig() as bench:
        certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench"
        certify += " -keyout key.pem -out cert.pem"
        subprocess.run(certify.split(), cwd=bench.folder, check=True, capture_output=True)
        print("| What | Peerlobby | Colyseus | Ratio |\n|---|---|---|---|")
        for members in MEMBERS:
            compare(members, partial(peerlobby, bench, members), partial(colyseus, bench, members))


if __name__ == "__main__":
    main()
