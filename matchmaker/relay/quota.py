"""How much the relay may carry: for one connection, for one address in a day, and in all."""

import hmac
import time

from sqlalchemy import Connection

from matchmaker import tallies
from matchmaker.database import UNAVAILABLE, Database

DAY = 24 * 3600
ADDRESS_SHARE = 3
CONNECTION_SHARE = 6
SETTLE_BYTES = 64 * 1024


def seconds_left_today() -> float:
    return DAY - time.time() % DAY


class Quota:
    def __init__(self, database: Database, secret: str, daily_bytes: int) -> None:
        self._database = database
        self._secret = secret.encode()
        self._daily_bytes = daily_bytes
        self.connection_bytes = daily_bytes // CONNECTION_SHARE

    def payer(self, network: str) -> str:
        """Stands for an address in passes, which the other player can read."""
        return hmac.new(self._secret, f"payer:{network}".encode(), "sha256").hexdigest()[:24]

    def exhausted(self, connection: Connection, payer: str) -> str | None:
        """The key in RELAY_ENDINGS of a daily quota that is used up."""
        if tallies.read(connection, "relay")[0] >= self._daily_bytes:
            return "relay_quota_total"
        if tallies.read(connection, f"relay:{payer}")[0] >= self._daily_bytes // ADDRESS_SHARE:
            return "relay_quota_address"
        return None

    def charge(self, payer: str, size: int) -> str | None:
        with self._database.write() as connection:
            for name in ("relay", f"relay:{payer}"):
                tallies.add(connection, name, size, seconds_left_today())
            return self.exhausted(connection, payer)


class Meter:
    """Counts one connection's bytes, and settles them with the database now and then."""

    def __init__(self, quota: Quota, payer: str) -> None:
        self._quota = quota
        self._payer = payer
        self._unsettled = 0
        self.total = 0

    def count(self, size: int) -> str | None:
        """The key in RELAY_ENDINGS of a quota that these bytes overdraw."""
        self.total += size
        self._unsettled += size
        if self.total > self._quota.connection_bytes:
            return "relay_quota_connection"
        return self.settle() if self._unsettled >= SETTLE_BYTES else None

    def settle(self) -> str | None:
        size, self._unsettled = self._unsettled, 0
        try:
            return self._quota.charge(self._payer, size) if size else None
        except UNAVAILABLE:
            self._unsettled += size  # A match need not end because the database is away.
            return None
