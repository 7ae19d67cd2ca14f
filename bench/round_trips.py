"""From starting `peer join` to being seated on slow links, by each path, beside wormhole. Needs root.

python -m bench.round_trips [ROUNDS]. Needs the `bench` extra, here or in WORMHOLE_PYTHON.
"""

import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import count
from statistics import median

from bench.pairs import new_lab
from tests.lab.lab import Lab
from tests.support import wait_until

ROUND_TRIPS_MS = 100, 300
WORMHOLE_PYTHON = os.environ.get("WORMHOLE_PYTHON", sys.executable)
MAILBOX, TRANSIT = 4000, 4001
SETTLE_SECONDS = 2
"""This pause after each join lets the guest leave, and the host poll the directory again."""


class Wormholes:
    """Its two servers stand beside the directory, and its senders wait in a home with no open port."""

    def __init__(self, lab: Lab, rounds: int) -> None:
        self._lab = lab
        for service, port in ("wormhole-mailbox", MAILBOX), ("transitrelay", TRANSIT):
            self._start("srv", "twisted", service, "--port", f"tcp:{port}")
            wait_until(lambda port=port: lab.run("srv", f"ss -Hltn sport = {port}"))
        (lab.folder / "sent").write_text("hi")
        self._codes: defaultdict[str, list[str]] = defaultdict(list)
        numbers = count(1)
        for kind, what in [("text", ["--text", "hi"]), ("file", ["sent"])] * rounds:
            self._codes[kind].append(code := f"{next(numbers)}-bench-mark")
            self._wormhole("b1", "send", "--code", code, *what)
        senders = f"ss -Htn state established sport = {MAILBOX}"
        wait_until(lambda: len(lab.run("srv", senders).splitlines()) == 2 * rounds, timeout=120)

    def text(self) -> float:
        return self._receive("text", b"hi\n")

    def file(self) -> float:
        return self._receive("file", b"Received file", "--accept-file", "--output-file", "received")

    def _receive(self, kind: str, sign: bytes, *options: str) -> float:
        """Time a receiver until it prints `sign`, which is sooner than the process ends."""
        (self._lab.folder / "received").unlink(missing_ok=True)
        began = time.monotonic()
        receiver = self._wormhole("b2", "receive", *options, self._codes[kind].pop(), stdout=subprocess.PIPE)
        assert any(line.startswith(sign) for line in receiver.stdout)
        seconds = time.monotonic() - began
        receiver.communicate()
        return seconds

    def _wormhole(self, node: str, *arguments: str, stdout: int = subprocess.DEVNULL) -> subprocess.Popen:
        servers = "--relay-url", f"ws://11.0.0.2:{MAILBOX}/v1", "--transit-helper", f"tcp:11.0.0.2:{TRANSIT}"
        return self._start(node, "wormhole", *servers, *arguments, stdout=stdout)

    def _start(self, node: str, *command: str, stdout: int = subprocess.DEVNULL) -> subprocess.Popen:
        return self._lab.start(
            node,
            WORMHOLE_PYTHON,
            "-m",
            *command,
            cwd=self._lab.folder,
            stdout=stdout,
            stderr=subprocess.STDOUT,
        )


def join(lab: Lab, home: str, path: str, *arguments: str) -> float:
    began = time.monotonic()
    guest = lab.peer(home, "join", *arguments)
    joined = guest.expect("joined")
    seconds = time.monotonic() - began
    if joined["path"] != path:
        print(f"A join in {home} was seated by the {joined['path']} path. Is this machine busy?")
    guest.finish()
    return seconds


def contenders(lab: Lab, rounds: int) -> dict[str, Callable[[], float]]:
    wormholes, opened, closed = Wormholes(lab, rounds), lab.host("a1"), lab.host("b1")
    code, address = opened.all("hosting")[0]["code"], opened.reach["addresses"][0]
    return {
        "`peer join --at`": partial(join, lab, "b2", "direct", code, "--at", address),
        "`peer join`, dialling": partial(join, lab, "b2", "direct", opened.link),
        "`peer join`, called back": partial(join, lab, "a2", "direct", closed.link),
        "`peer join`, by the relay": partial(join, lab, "b2", "relay", closed.link),
        "`wormhole receive`, a text": wormholes.text,
        "`wormhole receive`, a file by its relay": wormholes.file,
    }


def main(rounds: int = 5) -> None:
    samples: defaultdict[str, defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    homes = "a1", "a2", "b1", "b2"
    for round_trip in ROUND_TRIPS_MS:
        with new_lab(*homes) as lab:
            # Any way between two of them takes two uplinks, so the servers are as far as the other player.
            lab.slow_down(*homes, "srv", round_trip_ms=round_trip / 2)
            for name, measure in [*contenders(lab, rounds).items()] * rounds:
                time.sleep(SETTLE_SECONDS)
                samples[name][round_trip].append(measure())
    near, far = ROUND_TRIPS_MS
    print(f"| Seconds, median of {rounds} | {near} ms | {far} ms | Round trips |\n|---|---|---|---|")
    for name, seconds in samples.items():
        quick, slow = median(seconds[near]), median(seconds[far])
        print(f"| {name} | {quick:.2f} | {slow:.2f} | {(slow - quick) * 1000 / (far - near):.1f} |")


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    main(*map(int, sys.argv[1:]))
