"""How often things may be done. Each instance counts for itself, with room for 64 players an address."""

import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from enum import Enum
from typing import NamedTuple

from matchmaker.errors import too_often

MINUTE = 60


class Rate(Enum):
    # For each address
    ANNOUNCE = "changes to rooms", 1200, MINUTE
    KNOCK = "attempts to join", 1200, 10  # A full room that lost its host tries again and again.
    GUESS = "codes tried from your address", 200, 10 * MINUTE
    BROWSE = "requests", 1200, MINUTE
    STATIC = "requests for the page's files", 6000, MINUTE
    DOWNLOAD = "downloads", 300, MINUTE
    REGISTER = "new accounts from your address", 100, 60 * MINUTE
    PASSWORD = "logins from your address", 300, 10 * MINUTE
    GODOT = "new codes", 120, MINUTE
    # For each account
    CHAT = "messages", 10, 10
    INVITE = "invitations", 60, MINUTE
    PRESENCE = "changes of state", 120, MINUTE
    SNAPSHOT = "looks at the lobby", 60, MINUTE
    PUBLISH = "uploads and withdrawals", 60, 10 * MINUTE

    def __init__(self, what: str, allowance: int, seconds: int) -> None:
        self.what = what
        self.allowance = allowance
        self.seconds = seconds


class Window(NamedTuple):
    hits: int
    ends_at: float


class FixedWindows:
    """Counts hits by key. All windows are equally long, so they end in the order in which they began.

    The `limits` package is not used, because it scans every key up to a hundred times a second.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._windows: OrderedDict[Hashable, Window] = OrderedDict()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._windows)

    def add(self, key: Hashable, hits: int) -> Window:
        with self._lock:
            now = time.time()
            while self._windows and next(iter(self._windows.values())).ends_at <= now:
                self._windows.popitem(last=False)
            window = self._windows.get(key) or Window(0, now + self._seconds)
            if hits:
                self._windows[key] = window = Window(window.hits + hits, window.ends_at)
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
