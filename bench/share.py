"""A shared port beside fowl, in one run: delay, bulk, memory behind a stalled reader, and UDP on a bad link.

    python -m bench.share [SECONDS]

It needs root, since all of it runs in network namespaces. SECONDS, 10 by default, is for each echo on
loopback; the bad link gets six times that.
"""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from statistics import median
from typing import Any, NamedTuple

from bench import share_probe as probe
from bench.rig import Rig, footprint, rig
from tests.lab.lab import Lab
from tests.support import free_port, wait_until

PROBE = sys.executable, probe.__file__
FOWL_PYTHON = os.environ.get("FOWL_PYTHON", sys.executable)
# fowl's relay can win the race against a direct path, and there is no option to turn it off.
FOWLD = (
    "import wormhole.cli.public_relay as public; public.TRANSIT_RELAY = None; "
    "from fowl.cli import fowld; fowld()"
)
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
BULK_ROUNDS = 5
BULK_MEBIBYTES = 50
STALL_MEBIBYTES = 300
STALL_SECONDS = 4
LINK_MS, LINK_LOSS = 41, 0.02


class Forwarder(NamedTuple):
    port: int
    pids: list[int]

    @property
    def megabytes(self) -> int:
        return sum(footprint(pid)["MB"] for pid in self.pids)


@contextmanager
def running(*command: object, **options: Any) -> Iterator[subprocess.Popen[bytes]]:  # noqa: ANN401
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def is_listening(port: int) -> bool:
    return bool(subprocess.check_output(["ss", "-Hltn", "sport", str(port)]))


def through_peer(bench: Rig, port: int) -> Forwarder:
    host = bench.peer("ann", "host", "--share", str(port), "--lan")
    guest = bench.peer("bob", "join", host.until("hosting")["code"], "--lan")
    address = guest.until("shares")["shares"][0]["address"]
    return Forwarder(int(address.rpartition(":")[2]), [host.process.pid, guest.process.pid])


def through_fowl(bench: Rig, stack: ExitStack, port: int) -> Forwarder:
    mailbox, local = free_port(), free_port()
    serve = FOWL_PYTHON, "-m", "twisted", "wormhole-mailbox", "--port", f"tcp:{mailbox}:interface=127.0.0.1"
    stack.enter_context(running(*serve, cwd=bench.folder, **QUIET))
    wait_until(lambda: is_listening(mailbox))
    command = FOWL_PYTHON, "-c", FOWLD, "--mailbox", f"ws://127.0.0.1:{mailbox}/v1"
    pids = []
    for service in (
        {"kind": "remote", "local_connect_port": port},
        {"kind": "local", "local_listen_port": local},
    ):
        end = stack.enter_context(running(*command, stdin=subprocess.PIPE, **QUIET))
        assert end.stdin
        for order in {"kind": "set-code", "code": "1-bench-mark"}, service | {"name": "echo"}:
            end.stdin.write(json.dumps(order).encode() + b"\n")
        end.stdin.flush()
        pids.append(end.pid)
    wait_until(lambda: is_listening(local), timeout=60)
    probe.round_trips("tcp", "127.0.0.1", local, 3)
    return Forwarder(local, pids)


def bulk(port: int) -> float:
    """Return the rate of a download, in MB/s."""
    with socket.create_connection(("127.0.0.1", port), 30) as sock:
        began, left = time.perf_counter(), BULK_MEBIBYTES << 20
        sock.sendall(probe.DOWNLOAD % BULK_MEBIBYTES)
        while left and (data := sock.recv(1 << 20)):
            left -= len(data)
        assert not left
        return (BULK_MEBIBYTES << 20) / (time.perf_counter() - began) / 1e6


def stall(forwarder: Forwarder) -> list[int]:
    """Return the two ends' memory before a download that nobody reads, halfway, and at the end."""
    sizes = [forwarder.megabytes]
    with socket.create_connection(("127.0.0.1", forwarder.port), 30) as sock:
        sock.sendall(probe.DOWNLOAD % STALL_MEBIBYTES)
        for _ in range(2):
            time.sleep(STALL_SECONDS / 2)
            sizes.append(forwarder.megabytes)
    return sizes


def on_loopback(seconds: float) -> None:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    port = free_port()
    with rig() as bench, ExitStack() as stack:
        stack.enter_context(running(*PROBE, "serve", "127.0.0.1", port))
        ours, theirs = through_peer(bench, port), through_fowl(bench, stack, port)

        def delay(protocol: str, to: int) -> float:
            return median(probe.round_trips(protocol, "127.0.0.1", to, seconds))

        bare, fowls = (
            {protocol: delay(protocol, port) for protocol in ("tcp", "udp")},
            delay("tcp", theirs.port),
        )
        print(f"100 bytes at 60 Hz, median round trip: bare {bare['tcp']:.2f} ms, fowl {fowls:.2f} ms")
        for protocol, base in bare.items():
            added = delay(protocol, ours.port) - base
            print(f"  a {protocol} share adds {added:.2f} ms, {added / fowls:.2f} of fowl's round trip")

        rounds = [(bulk(ours.port), bulk(theirs.port)) for _ in range(BULK_ROUNDS)]
        our_rate, their_rate = map(median, zip(*rounds, strict=True))
        print(f"TCP in bulk: fowl {their_rate:.0f} MB/s")
        print(f"  a share on direct TCP {our_rate:.0f} MB/s, {our_rate / their_rate:.2f}x")
        for name, forwarder in ("share", ours), ("fowl", theirs):
            print(
                f"A reader stalls for {STALL_SECONDS} s, {name}: {' -> '.join(map(str, stall(forwarder)))} MB"
            )


def on_a_bad_link(seconds: float) -> None:
    """It is the guest's uplink. The bare echo crosses it at the same time, to the directory's node."""
    with rig() as bench, Lab(bench.folder, "b1", "b2") as lab:
        lab.directory(stun=True)
        lab.start("srv", *PROBE, "serve", "11.0.0.2", "7000")
        lab.start("b1", *PROBE, "serve", "127.0.0.1", "7000")
        lab.slow_down("b2", round_trip_ms=LINK_MS, loss=LINK_LOSS)
        host = lab.host("b1", "--share", "7000/udp")
        guest = lab.peer("b2", "join", host.link, "--same-ports")
        guest.expect("joined", path="direct")
        time.sleep(2)  # The share punches a path of its own.
        runs = [
            lab.start("b2", *PROBE, "udp", address, "7000", str(seconds), stdout=subprocess.PIPE)
            for address in ("11.0.0.2", "127.0.0.1")
        ]
        bare, shared = (sorted(json.loads(run.communicate()[0])) for run in runs)
        path = host.expect("shares", lambda event: "users" in event)["users"]["b2"]
    print(f"UDP with {LINK_MS} ms and {LINK_LOSS:.0%} loss each way, between two plain NATs ({path}):")
    for name, times in ("bare", bare), ("share", shared):
        lost = 1 - len(times) / int(seconds * probe.HERTZ)
        print(f"  {name}: p50 {median(times):.1f} ms, p99 {p99(times):.1f} ms, {lost:.1%} lost")
    print(f"  p99 is {p99(shared) / p99(bare):.2f}x the bare link's")


def p99(ordered: list[float]) -> float:
    return ordered[int(len(ordered) * 0.99)]


def main(seconds: str = "10", where: str = "") -> None:
    if where == "sealed":
        on_loopback(float(seconds))
    else:
        subprocess.run(
            ["unshare", "--net", sys.executable, "-m", "bench.share", seconds, "sealed"], check=True
        )
        on_a_bad_link(6 * float(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
