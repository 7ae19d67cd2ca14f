"""How much the relay may carry: for one connection, for one address in a day, and in all."""

import hmac
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import gevent
from sqlalchemy import Connection

from matchmaker import tallies
from matchmaker.database import UNAVAILABLE, Database

DAY = 24 * 3600
ADDRESS_SHARE = 3
CONNECTION_SHARE = 6
WARN_AT = 0.8
FLUSH_BYTES = 64 * 1024
TOTAL = "relay"


def seconds_left_today() -> float:
    return DAY - time.time() % DAY


class Usage(NamedTuple):
    code: str
    """The quota's key in RELAY_ENDINGS and RELAY_WARNINGS."""
    used: int
    limit: int

    @property
    def nearly_spent(self) -> bool:
        return self.used >= self.limit * WARN_AT

    @property
    def spent(self) -> bool:
        return self.used >= self.limit


class Quota:
    """Counts every byte in memory, and now and then adds them to the tallies that all instances share."""

    def __init__(self, database: Database, secret: str, daily_bytes: int) -> None:
        self._database = database
        self._secret = secret.encode()
        self._daily_bytes = daily_bytes
        self._day = 0
        self._stored: Counter[str] = Counter()
        """Each tally as it was last seen in the database."""
        self._unstored: Counter[str] = Counter()
        self._flushing = False

    def payer(self, network: str) -> str:
        """Stands for an address in passes, which the other player can read."""
        return hmac.new(self._secret, f"payer:{network}".encode(), "sha256").hexdigest()[:24]

    def usage(self, payer: str, carried: int = 0) -> list[Usage]:
        """Of each quota that binds a connection which has `carried` so many bytes, the widest first."""
        self._turn_day()
        total, own = (self._stored[name] + self._unstored[name] for name in _tallies(payer))
        return [
            Usage("relay_quota_total", total, self._daily_bytes),
            Usage("relay_quota_address", own, self._daily_bytes // ADDRESS_SHARE),
            Usage("relay_quota_connection", carried, self._daily_bytes // CONNECTION_SHARE),
        ]

    def exhausted(self, connection: Connection, payer: str) -> str | None:
        """The code of a daily quota that is used up, at any instance."""
        self._turn_day()
        self._stored |= Counter(tallies.totals(connection, _tallies(payer)))
        return next((each.code for each in self.usage(payer) if each.spent), None)

    def charge(self, payer: str, size: int) -> None:
        self._turn_day()
        for name in _tallies(payer):
            self._unstored[name] += size
        if self._unstored[TOTAL] >= FLUSH_BYTES and not self._flushing:
            gevent.spawn(self.flush)  # The connection must not wait for the database.

    def flush(self) -> None:
        if self._flushing or not self._unstored:
            return
        self._flushing, day = True, self._day
        try:
            # A match need not end because the database is away.
            with suppress(*UNAVAILABLE), self._database.connect() as connection:
                for name, size in list(self._unstored.items()):
                    total = tallies.add(connection, name, size, seconds_left_today()).total
                    if day != self._day:
                        break
                    self._unstored -= Counter({name: size})
                    self._stored[name] = total
        finally:
            self._flushing = False

    def _turn_day(self) -> None:
        if (day := int(time.time() // DAY)) != self._day:
            self._day = day
            self._stored.clear()
            self._unstored.clear()


def _tallies(payer: str) -> tuple[str, str]:
    return TOTAL, f"{TOTAL}:{payer}"
