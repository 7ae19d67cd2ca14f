"""Times `peer join` for each pair of homes in the lab, and then some mishaps. Needs root.

Run from the repository's root: python -m bench.pairs [pairs] [beside_release] [mishaps]
"""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from statistics import median
from tempfile import TemporaryDirectory

from tests.lab.lab import DIRECTORY, KINDS, Lab
from tests.peers import GAMES, Peer
from tests.release import install_release

ROUNDS = 7
MOVE_SECONDS = 4
"""How long a relayed guest is given to move."""


def join(lab: Lab, host: Peer, home: str) -> str:
    """The path that it ends on, and the seconds until it is seated and, if it moves, until it has moved."""
    began = time.monotonic()
    guest = lab.peer(home, "join", host.link)
    path = guest.expect("joined")["path"]
    seconds = f"{time.monotonic() - began:.1f}"
    if path == "relay":
        with suppress(AssertionError):
            path = guest.expect("joined", timeout=MOVE_SECONDS)["path"]
            seconds += f", {time.monotonic() - began:.1f}"
    guest.send("chat", text=home)
    host.expect("chat", text=home)
    guest.finish()
    return f"{path} {seconds}"


def pairs() -> None:
    with new_lab(*(f"{kind}{number}" for kind in KINDS for number in (1, 2)), "f1") as lab:
        print("| Host \\ guest |", " | ".join(KINDS.values()), "|")
        print("|---" * (len(KINDS) + 1) + "|")
        for kind, name in KINDS.items():
            host = lab.host(f"{kind}1", GAMES / "counting.py")
            print(f"| {name} |", " | ".join(join(lab, host, f"{guest}2") for guest in KINDS), "|", flush=True)
            host.finish()
        print("\nHousemates:", join(lab, lab.host("f1"), "f1-2"), "\n")


def beside_release() -> None:
    """Both peers are today's, and then both are the release's, in turns."""
    versions = {"Now": None, "1.0": install_release()}
    print("| Seconds until seated | Now | 1.0 |\n|---|---|---|")
    with new_lab("a1", "a2", "b1", "b2") as lab:
        for way, home, away in [("relay", "b1", "b2"), ("dial", "a1", "b2"), ("call back", "b1", "a2")]:
            hosts = {name: lab.host(home, name=f"{way} {name}", env=env) for name, env in versions.items()}
            samples: dict[str, list[float]] = {name: [] for name in versions}
            for name, env in [*versions.items()] * ROUNDS:
                began = time.monotonic()
                guest = lab.peer(away, "join", hosts[name].link, name=f"guest {name}", env=env)
                guest.expect("joined")
                samples[name].append(time.monotonic() - began)
                guest.finish()
            print(
                f"| {way} |", " | ".join(f"{median(each):.2f}" for each in samples.values()), "|", flush=True
            )
            for host in hosts.values():
                host.finish()
    print()


def mishaps() -> None:
    print("| Mishap | Seconds |\n|---|---|")
    no_path()
    frozen_helpers()


def no_path() -> None:
    with new_lab("b1", "b2", MATCHMAKER_RELAY="off") as lab:
        link = lab.host("b1").link
        began = time.monotonic()
        lab.peer("b2", "join", link).expect("error", code="host_unreachable")
        report("No path and no relay, until the guest is told why", began)


def frozen_helpers() -> None:
    with new_lab("a1") as lab:
        host = lab.host("a1")
        lab.freeze("a1-r", "srv")
        began = time.monotonic()
        lab.peer("a1", "host", "--directory", DIRECTORY, name="late").expect("hosting")
        report("Router and directory frozen, until the code shows", began)
        began = time.monotonic()
        host.signal(signal.SIGINT)
        host.process.wait()
        report("Router and directory frozen, from Ctrl-C until the host has exited", began)


def report(what: str, began: float) -> None:
    print(f"| {what} | {time.monotonic() - began:.1f} |", flush=True)


@contextmanager
def new_lab(*homes: str, **directory_env: str) -> Iterator[Lab]:
    with TemporaryDirectory() as folder, Lab(folder, *homes) as lab:
        lab.command(homes[0], "games", "check", "tictactoe")  # So that no host builds its sandbox as we time.
        lab.directory(stun=True, **directory_env)
        yield lab


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    parts = {part.__name__: part for part in (pairs, beside_release, mishaps)}
    for name in sys.argv[1:] or parts:
        parts[name]()
