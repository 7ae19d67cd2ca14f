"""Times `peer join`, from process start to seated, for each pair of homes in the lab. Needs root.

Run from the repository's root: python -m bench.pairs
"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.lab.lab import KINDS, Lab
from tests.peers import GAMES, Peer


def join(lab: Lab, host: Peer, home: str) -> str:
    began = time.monotonic()
    guest = lab.peer(home, "join", host.link)
    path = guest.expect("joined")["path"]
    seconds = time.monotonic() - began
    guest.send("chat", text=home)
    host.expect("chat", text=home)
    guest.finish()
    return f"{path} {seconds:.1f}"


def main() -> None:
    homes = [f"{kind}{number}" for kind in KINDS for number in (1, 2)]
    with TemporaryDirectory() as folder, Lab(folder, *homes, "f1") as lab:
        os.environ.setdefault("PEER_CACHE", str(Path(folder, "cache")))
        lab.command("f1", "games", "check", "tictactoe")  # So that no host builds its sandbox while we time.
        lab.directory()
        print("| Host \\ guest |", " | ".join(KINDS.values()), "|")
        print("|---" * (len(KINDS) + 1) + "|")
        for kind, name in KINDS.items():
            host = lab.host(f"{kind}1", GAMES / "counting.py")
            print(f"| {name} |", " | ".join(join(lab, host, f"{guest}2") for guest in KINDS), "|", flush=True)
            host.finish()
        print("\nHousemates:", join(lab, lab.host("f1"), "f1-2"))


if __name__ == "__main__":
    main()
