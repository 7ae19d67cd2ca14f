"""How often things may be done.

Each instance counts rates for itself, in memory, with room for a whole class behind one address. Tallies are
the totals that all instances share and a restart keeps: failed logins and relayed bytes.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Collection, Hashable
from enum import Enum
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, text

from matchmaker.errors import too_often
from matchmaker.schema import tallies

MINUTE = 60

# It is one statement, so that it needs no turn among the writers. Both databases spell it alike.
_ADD_TO_TALLY = text("""
    INSERT INTO tallies (name, total, expires_at) VALUES (:name, :amount, :until)
    ON CONFLICT (name) DO UPDATE SET
        total = excluded.total + CASE WHEN tallies.expires_at > :now THEN tallies.total ELSE 0 END,
        expires_at = CASE WHEN tallies.expires_at > :now THEN tallies.expires_at ELSE excluded.expires_at END
    RETURNING total, expires_at
""")


class Rate(Enum):
    # These are counted for each address.
    ANNOUNCE = "changes to rooms", 1200, MINUTE
    KNOCK = "attempts to join", 1200, 10  # A full room that lost its host tries again and again.
    GUESS = "codes tried from your address", 200, 10 * MINUTE
    BROWSE = "requests", 1200, MINUTE
    STATIC = "requests for the page's files", 6000, MINUTE
    DOWNLOAD = "downloads", 300, MINUTE
    REGISTER = "new accounts from your address", 100, 60 * MINUTE
    PASSWORD = "logins from your address", 300, 10 * MINUTE
    GODOT = "new codes", 120, MINUTE
    # These are counted for each account.
    CHAT = "messages", 10, 10
    INVITE = "invitations", 60, MINUTE
    PRESENCE = "changes of state", 120, MINUTE
    SNAPSHOT = "looks at the lobby", 60, MINUTE
    PUBLISH = "uploads and withdrawals", 60, 10 * MINUTE

    def __init__(self, what: str, allowance: int, seconds: int) -> None:
        self.what = what
        self.allowance = allowance
        self.seconds = seconds


class RateWindow(NamedTuple):
    hits: int
    ends_at: float


class FixedWindows:
    """Hits are counted by key. All windows are equally long, so they end in the order in which they began.

    The `limits` package is not used, because it scans every key up to a hundred times a second.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._windows: OrderedDict[Hashable, RateWindow] = OrderedDict()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._windows)

    def add(self, key: Hashable, hits: int) -> RateWindow:
        with self._lock:
            now = time.time()
            while self._windows and next(iter(self._windows.values())).ends_at <= now:
                self._windows.popitem(last=False)
            window = self._windows.get(key) or RateWindow(0, now + self._seconds)
            if hits:
                self._windows[key] = window = RateWindow(window.hits + hits, window.ends_at)
            return window


class Rates:
    def __init__(self) -> None:
        self._spent = {rate: FixedWindows(rate.seconds) for rate in Rate}
        self._guessed = FixedWindows(Rate.GUESS.seconds)

    def spend(self, rate: Rate, who: str) -> None:
        self.check(rate, who)
        self.note(rate, who)

    def note(self, rate: Rate, who: str) -> None:
        self._spent[rate].add(who, 1)

    def check(self, rate: Rate, who: str) -> None:
        window = self._spent[rate].add(who, 0)
        if window.hits >= rate.allowance:
            raise too_often(rate.what, window.ends_at - time.time())

    def note_guess(self, network: str, code: str) -> None:
        """Asking for the same code again is free, because that is what a reconnecting guest does."""
        if self._guessed.add((network, code), 1).hits == 1:
            self.note(Rate.GUESS, network)


class RunningTotal(NamedTuple):
    total: int
    seconds_left: float


def read_tallies(connection: Connection, names: Collection[str]) -> dict[str, int]:
    query = select(tallies).where(tallies.c.name.in_(names), tallies.c.expires_at > time.time())
    return {row.name: row.total for row in connection.execute(query)}


def add_to_tally(connection: Connection, name: str, amount: int, seconds: float) -> RunningTotal:
    """A tally that this starts lasts `seconds`."""
    now = time.time()
    row = connection.execute(
        _ADD_TO_TALLY, {"name": name, "amount": amount, "now": now, "until": now + seconds}
    ).one()
    return RunningTotal(row.total, row.expires_at - now)


def clear_tally(connection: Connection, name: str) -> None:
    connection.execute(delete(tallies).where(tallies.c.name == name))
