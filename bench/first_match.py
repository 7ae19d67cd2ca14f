"""The wait for a machine's first match, for its second, and for a busy game, beside version 1.0.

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

from games import sandbox
from tests.release import install_release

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


def play(source: Path, folder: Path) -> tuple[float, float, float]:
    """Seconds to the first question, seconds from its answer to the next, and the largest process in MB."""
    game = folder / "busy.py"
    game.write_text(BUSY)
    settings = {"PYTHONPATH": str(source), "PEER_HOME": str(folder), "PEER_CACHE": str(folder / "cache")}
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


def measure(source: Path) -> tuple[float, ...]:
    with TemporaryDirectory() as folder:
        first, _, megabytes = play(source, Path(folder))
        second, busy, _ = play(source, Path(folder))
    return first, megabytes, second, busy


def main(rounds: int) -> None:
    old = Path(install_release()["PYTHONPATH"])
    subprocess.run([sys.executable, "-m", "compileall", "-q", old], check=True)
    with TemporaryDirectory() as cache:
        # An edited checkout then has its component, as a wheel does.
        asyncio.run(sandbox.build(Path(cache)))
    pairs = [(measure(old), measure(ROOT)) for _ in range(rounds)]

    print(f"{f'median of {rounds}':32}{'1.0':>8}{'now':>8}{'ratio':>8}")
    rows = "first match, s", "its largest process, MB", "second match, s", "a busy answer, s"
    for column, row in enumerate(rows):
        before, now = (median(pair[side][column] for pair in pairs) for side in (0, 1))
        print(f"{row:32}{before:8.2f}{now:8.2f}{now / before:8.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
