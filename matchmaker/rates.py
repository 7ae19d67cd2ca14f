"""How often things may be done. Each instance counts for itself, with room for 64 players an address."""

import time
from enum import Enum
from functools import cached_property

import limits
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from matchmaker.errors import too_often


class Rate(Enum):
    # For each address
    ANNOUNCE = "changes to rooms", "1200/minute"
    KNOCK = "attempts to join", "1200/10 seconds"  # A full room that lost its host tries again and again.
    GUESS = "codes tried from your address", "200/10 minutes"
    BROWSE = "requests", "1200/minute"
    STATIC = "requests for the page's files", "6000/minute"
    DOWNLOAD = "downloads", "300/minute"
    REGISTER = "new accounts from your address", "100/hour"
    PASSWORD = "logins from your address", "300/10 minutes"
    GODOT = "new codes", "120/minute"
    # For each account
    CHAT = "messages", "10/10 seconds"
    INVITE = "invitations", "60/minute"
    PRESENCE = "changes of state", "120/minute"
    SNAPSHOT = "looks at the lobby", "60/minute"
    PUBLISH = "uploads and withdrawals", "60/10 minutes"

    def __init__(self, what: str, allowance: str) -> None:
        self.what = what
        self.allowance = limits.parse(allowance)


_ONCE = limits.parse("1/10 minutes")


class Rates:
    def spend(self, rate: Rate, who: str) -> None:
        self.check(rate, who)
        self.note(rate, who)

    def note(self, rate: Rate, who: str) -> None:
        self._limiter.hit(rate.allowance, rate.name, who)

    def check(self, rate: Rate, who: str) -> None:
        if not self._limiter.test(rate.allowance, rate.name, who):
            reset = self._limiter.get_window_stats(rate.allowance, rate.name, who).reset_time
            raise too_often(rate.what, reset - time.time())

    def note_guess(self, network: str, code: str) -> None:
        """Asking for the same code again is free, because that is what a reconnecting guest does."""
        if self._limiter.test(_ONCE, network, code):
            self._limiter.hit(_ONCE, network, code)
            self.note(Rate.GUESS, network)

    @cached_property
    def _limiter(self) -> FixedWindowRateLimiter:
        # Made on first use, since it starts a thread, and that must come after any fork.
        return FixedWindowRateLimiter(MemoryStorage())
