"""Times `peer join` for each pair of homes in the lab, and then some mishaps. Needs root.

Run from the repository's root: python -m bench.pairs [pairs] [mishaps]
"""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

from tests.lab.lab import DIRECTORY, KINDS, Lab
from tests.peers import GAMES, Peer

MOVE_SECONDS = 4
"""A relayed guest is given this long to move to a direct path."""


def join(lab: Lab, host: Peer, home: str) -> str:
    """Return a guest's last path, with the seconds until it is seated and until any move is done."""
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
        lab.command(homes[0], "games", "check", "tictactoe")  # This builds the sandbox before any timing.
        lab.directory(stun=True, **directory_env)
        yield lab


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    parts = {part.__name__: part for part in (pairs, mishaps)}
    for name in sys.argv[1:] or parts:
        parts[name]()
