"""The wait for a machine's first match, for its second, and for a busy game.

python -m bench.first_match [ROUNDS]
"""

import asyncio
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from games.sandbox.process import ProcessRuntime

ROOT = Path(__file__).parents[1]
BUSY = """
PLAYERS = 1

def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

def play(table):
    table.ask(table.players[0], "Ready?")
    fibonacci(30), sorted(str(n * n) for n in range(300_000))
    table.ask(table.players[0], "Again?")
"""


def play(folder: Path) -> tuple[float, float, float]:
    """Return the seconds to the first question and from its answer to the next, and the peak in MB."""
    game = folder / "busy.py"
    game.write_text(BUSY)
    settings = {"PYTHONPATH": str(ROOT), "PEER_HOME": str(folder), "PEER_CACHE": str(folder / "cache")}
    environment = os.environ | settings | {"PEER_INTERFACE": "127.0.0.1", "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-P", "-m", "peer", "play", str(game), "--json"]
    moments = [time.perf_counter()]
    peer = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert peer.stdin and peer.stdout
    for line in peer.stdout:
        event = json.loads(line)["event"]
        if event == "ask":
            moments.append(time.perf_counter())
            peer.stdin.write(b'{"action": "answer", "value": "yes"}\n')
            peer.stdin.flush()
        elif event in ("over", "error"):
            peer.stdin.close()
    _, _, usage = os.wait4(peer.pid, 0)
    began, asked, asked_again = moments
    return asked - began, asked_again - asked, usage.ru_maxrss / 1e3


def measure() -> tuple[float, ...]:
    with TemporaryDirectory() as folder:
        first, _, megabytes = play(Path(folder))
        second, busy, _ = play(Path(folder))
    return first, megabytes, second, busy


def main(rounds: int) -> None:
    with TemporaryDirectory() as cache:
        # An edited checkout then has its component, as a wheel does.
        asyncio.run(ProcessRuntime(Path(cache)).build())
    samples = [measure() for _ in range(rounds)]

    print(f"The median of {rounds}:")
    rows = "first match, s", "its largest process, MB", "second match, s", "a busy answer, s"
    for row, figures in zip(rows, zip(*samples, strict=True), strict=True):
        print(f"{row:32}{median(figures):8.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
