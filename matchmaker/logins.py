"""Checking tokens beside the live data, so that a player in the lobby never wakes an outside database.

When the two are apart, the live database holds a copy of each account that has been seen, with its sessions.
"""

import itertools
import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from matchmaker import accounts, lobby, schema
from matchmaker.accounts import AccountSession
from matchmaker.database import Database, Stores
from matchmaker.errors import Refusal
from matchmaker.names import AccountName

CATCH_UP_SECONDS = 60
COPIED_AT_ONCE = 500


class Logins:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._copied_at: dict[str, float] = {}
        self._copied_by: dict[str, int] = {}
        """Readings of the lasting database are numbered, and this says which one each copy came from."""
        self._readings = itertools.count(1)
        self._caught_up_at = 0.0

    def authenticate(self, token: str) -> AccountSession:
        try:
            with self._stores.live.connect() as connection:
                return accounts.authenticate(connection, token)
        except Refusal:
            if not (self._stores.apart and token):
                raise
        with self.wake_lasting().connect() as connection:
            login = accounts.authenticate(connection, token)
        self._copy([login.account.key])
        return login

    def confirm(self, token: str, account: AccountName, within: float) -> None:
        """Refuse a token that the operator revoked, from another machine, over `within` seconds ago."""
        if self._stores.apart and abs(time.time() - self._copied_at.get(account.key, 0)) >= within:
            self.wake_lasting()
            self.on_revocation(account.key)
            self.authenticate(token)

    def named(self, name: str) -> AccountName:
        try:
            with self._stores.live.connect() as connection:
                return accounts.named(connection, name)
        except Refusal:
            with self.wake_lasting().connect() as connection:
                return accounts.named(connection, name)

    def wake_lasting(self) -> Database:
        """Return the lasting database, and do its upkeep now, while it is awake anyway."""
        lasting, now = self._stores.lasting, time.time()
        if abs(now - self._caught_up_at) >= CATCH_UP_SECONDS:
            self._caught_up_at = now
            if self._stores.apart:
                with self._stores.live.connect() as connection:
                    keys = connection.scalars(select(schema.accounts.c.key)).all()
                for first in range(0, len(keys), COPIED_AT_ONCE):
                    self._copy(keys[first : first + COPIED_AT_ONCE])
            with lasting.connect() as connection:
                accounts.expire(connection)
        return lasting

    def on_login(self, key: str) -> None:
        """Call this when an account has a new session."""
        if self._stores.apart:
            self._copy([key])

    def on_revocation(self, key: str) -> None:
        """Call this when an account has lost sessions, or was banned or deleted."""
        if self._stores.apart:
            self._copy([key])
        else:
            with self._stores.live.write() as connection:
                lobby.enforce_revocations(connection, [key])

    def _copy(self, keys: Sequence[str]) -> None:
        reading = next(self._readings)
        with self._stores.live.connect() as connection:
            renewed = {row["token_hash"]: row["expires_at"] for row in _sessions(connection, keys)}
        with self._stores.lasting.connect() as connection:
            found = connection.execute(select(schema.accounts).where(schema.accounts.c.key.in_(keys)))
            people = [dict(row) for row in found.mappings()]
            sessions = _sessions(connection, keys)
            # Tokens that were used since they were copied have earned a longer life.
            used = [row for row in sessions if renewed.get(row["token_hash"], 0) > row["expires_at"]]
            if used:
                until = accounts.renew(connection, [row["token_hash"] for row in used])
                for row in used:
                    row["expires_at"] = until
        with self._stores.live.write() as connection:
            # A reading that began later, and may have seen a revocation, is never overwritten.
            due = {key for key in keys if self._copied_by.get(key, 0) < reading}
            self._copied_by |= dict.fromkeys(due, reading)
            self._copied_at |= dict.fromkeys(due, time.time())
            connection.execute(delete(schema.sessions).where(schema.sessions.c.account.in_(due)))
            connection.execute(delete(schema.accounts).where(schema.accounts.c.key.in_(due)))
            if people := [row for row in people if row["key"] in due]:
                connection.execute(insert(schema.accounts), people)
            kept = {row["key"] for row in people}
            if sessions := [row for row in sessions if row["account"] in kept]:
                connection.execute(insert(schema.sessions), sessions)
            lobby.enforce_revocations(connection, list(due))


def _sessions(connection: Connection, keys: Sequence[str]) -> list[dict[str, Any]]:
    found = connection.execute(select(schema.sessions).where(schema.sessions.c.account.in_(keys)))
    return [dict(row) for row in found.mappings()]
