"""What it costs to add a match to a short history and to a very long one, and to list them.

python -m bench.history
"""

import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

from peer.protocol.messages import PlayerResult
from peer.session.history import MatchHistory, PastMatch

SHORT, LONG, ROUNDS = 10, 100_000, 50
CLASS = tuple(PlayerResult(f"Pupil {number}", 1000 * number, "lost") for number in range(30))


def add_one(history: MatchHistory) -> float:
    """Returns the milliseconds that it took."""
    match = PastMatch(uuid4().hex, datetime.now(UTC), "quiz", CLASS)
    began = time.perf_counter()
    history.add(match)
    return (time.perf_counter() - began) * 1e3


def filled(folder: Path, matches: int) -> MatchHistory:
    history = MatchHistory(folder / "history")
    for _ in range(matches):
        add_one(history)
    return history


def main() -> None:
    with TemporaryDirectory() as scratch:
        long = filled(Path(scratch, "long"), LONG)
        began = time.perf_counter()
        count = len(long.read().matches)
        print(f"Reading {count:,} matches: {time.perf_counter() - began:.1f} s")

        to_short, to_long = [], []
        for number in range(ROUNDS):
            to_short.append(add_one(filled(Path(scratch, str(number)), SHORT)))
            to_long.append(add_one(long))
        print(f"Adding to {SHORT}: {median(to_short):.2f} ms; to {LONG:,}: {median(to_long):.2f} ms")


if __name__ == "__main__":
    main()
