"""Joining and chat, taking turns with version 1.0 as Git has it.

python -m bench.beside_release [ROUNDS]
"""

import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from bench import chat
from bench.first_match import VERSION_1
from bench.join import host_and_join
from bench.rig import CACHE, ROOT, Rig, cpu_seconds, rig
from tests.directories import DirectoryProcess

MEMBERS = 2, 8, 32
JOINS_A_ROUND = 5
# A shared machine's speed drifts within seconds, so both hosts stay up and take short turns.
TURNS_A_ROUND, MESSAGES_A_TURN = 15, 50


def python_for(tree: Path, cache: Path) -> list[str]:
    return ["env", f"PYTHONPATH={tree}", f"PEER_CACHE={cache}", sys.executable, "-P"]


def unpack_release(bench: Rig) -> list[str]:
    tree = bench.folder / "release"
    tree.mkdir()
    archive = subprocess.check_output(["git", "archive", VERSION_1], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=tree, check=True)
    python = python_for(tree, CACHE.with_name("sandbox-1.0"))
    # Or its hosts would build their sandbox while they are measured.
    check = ["env", f"PEER_HOME={bench.folder}", *python, "-m", "peer", "games", "check", "tictactoe"]
    subprocess.run(check, check=True, capture_output=True)
    return python


def chat_for_a_turn(audience: chat.Audience) -> tuple[float, float]:
    began, latencies = cpu_seconds(audience.pid), []
    for _ in range(MESSAGES_A_TURN):
        latencies.append(audience.shoot(1))
        time.sleep(0.001)
    return median(latencies) * 1e3, (cpu_seconds(audience.pid) - began) / MESSAGES_A_TURN * 1e6


def main(rounds: int = 3) -> None:
    samples: defaultdict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    with rig() as bench, DirectoryProcess(bench.folder / "directory") as directory:
        sides = list(enumerate([python_for(ROOT, CACHE), unpack_release(bench)]))
        places = {"on the LAN": (), "with a directory": ("--directory", directory.url)}
        for side, python in sides * JOINS_A_ROUND * rounds:
            for place, options in places.items():
                shown, seated, *_ = host_and_join(bench, *options, program=[*python, "-m", "peer"])
                samples[f"The code shows, {place}, s"][side].append(shown)
                samples[f"Seated, {place}, s"][side].append(seated)
        for members in MEMBERS:
            with ExitStack() as stack:
                rooms = [stack.enter_context(chat.peerlobby(bench, members, python)) for _, python in sides]
                for side, audience in list(enumerate(rooms)) * TURNS_A_ROUND * rounds:
                    latency, cpu = chat_for_a_turn(audience)
                    samples[f"Chat to the last of {members}, ms"][side].append(latency)
                    samples[f"The host's CPU for a message to {members}, us"][side].append(cpu)
    print("| What | Now | 1.0 | Ratio |\n|---|---|---|---|")
    for what, both in samples.items():
        now, then = map(median, both)
        print(f"| {what} | {now:.3g} | {then:.3g} | {now / then:.2f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
