"""How long play stops when a host dies or a link fails, in the lab. Needs root.

python -m bench.recovery [crash] [cut] [address] [outage] [lossy]
"""

import os
import sys
import time

from bench.pairs import MOVE_SECONDS, new_lab, report
from tests.lab.lab import Lab, play_round, wait_for_one_room
from tests.peers import Peer

NEW_PATHS = {"direct": ("b1", "a2", "c3"), "relay": ("a1", "b2", "c3"), "punched": ("b1", "b2", "b3")}
"""These are the homes of a host, its heir and one more, by the path between the last two."""
LONG_MATCH_STEPS = 3000
OUTAGE_SECONDS = 3, 15, 40
LOSSY_SECONDS = 300


def lose_host(lab: Lab, members: list[Peer], what: str, *, killed: bool) -> None:
    host, heir, third = members
    time.sleep(MOVE_SECONDS)
    host.send("answer", value=1)
    heir.expect("ask")
    third.skip()
    began = time.monotonic()
    host.kill() if killed else lab.cut(host.home.name)
    third.expect("joined")
    heir.answer(1)
    third.expect("ask")
    report(f"{what}, until the next move is played", began)


def crash() -> None:
    for path, homes in NEW_PATHS.items():
        for steps in (100, LONG_MATCH_STEPS):
            with new_lab(*homes) as lab:
                members = lab.match(*homes)
                for _ in range(steps // len(members) - 1):
                    play_round(members)
                lose_host(lab, members, f"Host killed after {steps:,} steps, new path {path}", killed=True)


def cut() -> None:
    for path, homes in NEW_PATHS.items():
        with new_lab(*homes) as lab:
            lose_host(lab, lab.match(*homes), f"Host cut off, new path {path}", killed=False)


def address() -> None:
    for homes in NEW_PATHS.values():
        with new_lab(*homes) as lab:
            members = lab.match(*homes)
            began = time.monotonic()
            lab.renumber(homes[0], "11.0.0.101")
            for guest in members[1:]:
                guest.expect("status", kind="reconnecting")
            wait_for_one_room(members)
            play_round(members)
            report(f"The host's address changes, in {' '.join(homes)}, until all have played again", began)


def outage() -> None:
    for seconds in OUTAGE_SECONDS:
        with new_lab("b1", "f2") as lab:
            members = lab.match("b1", "f2", "f2-2")
            lab.cut("f2")
            time.sleep(seconds)
            lab.mend("f2")
            began = time.monotonic()
            wait_for_one_room(members)
            play_round(members)
            report(
                f"The heir's home is cut off for {seconds} s, from its return until all have played", began
            )
        with new_lab("b1", "b2") as lab:
            host = lab.host("b1", "--relay-only")
            lab.cut("b1")
            time.sleep(seconds)
            lab.mend("b1")
            began = time.monotonic()
            lab.peer("b2", "join", host.link).expect("joined")
            report(f"A host is cut off for {seconds} s, from its return until a new guest is seated", began)


def lossy() -> None:
    with new_lab("b1", "b2", "c3") as lab:
        lab.slow_down("b1", round_trip_ms=600, jitter_ms=20, loss=0.05)
        members = lab.match("b1", "b2", "c3")
        deadline = time.monotonic() + LOSSY_SECONDS
        while time.monotonic() < deadline:
            play_round(members)
            time.sleep(10)  # Pings alone are the harder case: no later packet reveals a loss.
        drops = sum(len(guest.all("joined")) - 1 for guest in members[1:])
        takeovers = len(members[1].all("hosting"))
        print(f"| {LOSSY_SECONDS} s at 600 ms and 5% loss | {drops} reconnections, {takeovers} takeovers |")


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    trials = {trial.__name__: trial for trial in (crash, cut, address, outage, lossy)}
    print("| Mishap | Seconds |\n|---|---|")
    for name in sys.argv[1:] or trials:
        trials[name]()
