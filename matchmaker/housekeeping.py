"""Expiry. It rides on requests and parked polls, so it needs no thread and never wakes an unused database."""

import time

from sqlalchemy import delete

from matchmaker import accounts, lobby, presence, rooms, schema
from matchmaker.database import Database

SWEEP_SECONDS = 5


class Housekeeping:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._swept_at = 0.0

    def sweep_if_due(self) -> None:
        now = time.time()
        if abs(now - self._swept_at) < SWEEP_SECONDS:
            return
        self._swept_at = now
        with self._database.write() as connection:
            rooms.expire(connection)
            presence.expire(connection)
            lobby.catch_up(connection)
            accounts.expire(connection)
            for table in (schema.events, schema.tallies, schema.godot_codes):
                connection.execute(delete(table).where(table.c.expires_at <= now))
