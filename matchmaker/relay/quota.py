"""How much the relay may carry: for one connection, for one address in a day, and in all."""

import hmac
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple, Self

import gevent
from sqlalchemy import Connection

from matchmaker import rates
from matchmaker.database import UNAVAILABLE, Database

DAY = 24 * 3600
WARN_AT = 0.8
FLUSH_BYTES = 64 * 1024


def seconds_left_today() -> float:
    return DAY - time.time() % DAY


class Budget(NamedTuple):
    """So many bytes may be carried in a day, for one address in a day, and for one connection."""

    tally: str
    total: int
    address: int
    connection: int

    @classmethod
    def for_rooms(cls, daily_bytes: int) -> Self:
        return cls("relay", daily_bytes, daily_bytes // 3, daily_bytes // 6)

    @classmethod
    def for_shares(cls, daily_bytes: int) -> Self:
        return cls("share", daily_bytes, daily_bytes // 2, daily_bytes // 2)


class Usage(NamedTuple):
    code: str
    """This is the quota's key in RELAY_ENDINGS and RELAY_WARNINGS."""
    used: int
    limit: int

    @property
    def nearly_spent(self) -> bool:
        return self.used >= self.limit * WARN_AT

    @property
    def spent(self) -> bool:
        return self.used >= self.limit


class Quota:
    """Bytes are counted in memory, and now and then added to the tallies that all instances share."""

    def __init__(self, database: Database, secret: str, budget: Budget) -> None:
        self._database = database
        self._secret = secret.encode()
        self._budget = budget
        self._day = 0
        self._stored: Counter[str] = Counter()
        """This has each tally as it was last seen in the database."""
        self._unstored: Counter[str] = Counter()
        self._flushing = False

    def payer(self, network: str) -> str:
        """Make the name that stands for an address in passes, which the other player can read."""
        return hmac.new(self._secret, f"payer:{network}".encode(), "sha256").hexdigest()[:24]

    def usage(self, payer: str, carried: int = 0) -> list[Usage]:
        """List each quota that binds a connection which has `carried` so many bytes, the widest first."""
        self._reset_on_new_day()
        total, own = (self._stored[name] + self._unstored[name] for name in self._tallies(payer))
        return [
            Usage("relay_quota_total", total, self._budget.total),
            Usage("relay_quota_address", own, self._budget.address),
            Usage("relay_quota_connection", carried, self._budget.connection),
        ]

    def exhausted(self, connection: Connection, payer: str) -> str | None:
        """Return the code of a daily quota that is used up, at any instance."""
        self._reset_on_new_day()
        self._stored |= Counter(rates.read_tallies(connection, self._tallies(payer)))
        return next((each.code for each in self.usage(payer) if each.spent), None)

    def charge(self, payer: str, size: int) -> None:
        self._reset_on_new_day()
        for name in self._tallies(payer):
            self._unstored[name] += size
        if self._unstored[self._budget.tally] >= FLUSH_BYTES and not self._flushing:
            gevent.spawn(self.flush)  # The connection must not wait for the database.

    def flush(self) -> None:
        if self._flushing or not self._unstored:
            return
        self._flushing, day = True, self._day
        try:
            # A match need not end because the database is away.
            with suppress(*UNAVAILABLE), self._database.connect() as connection:
                for name, size in list(self._unstored.items()):
                    total = rates.add_to_tally(connection, name, size, seconds_left_today()).total
                    if day != self._day:
                        break
                    self._unstored -= Counter({name: size})
                    self._stored[name] = total
        finally:
            self._flushing = False

    def _reset_on_new_day(self) -> None:
        if (day := int(time.time() // DAY)) != self._day:
            self._day = day
            self._stored.clear()
            self._unstored.clear()

    def _tallies(self, payer: str) -> tuple[str, str]:
        return self._budget.tally, f"{self._budget.tally}:{payer}"
