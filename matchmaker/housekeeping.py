"""Expiry. It rides on requests and parked polls, so it needs no thread and never wakes an unused database."""

import time

from sqlalchemy import bindparam, delete, exists, or_, select

from matchmaker import lobby, presence, rooms, schema
from matchmaker.database import Database

SWEEP_SECONDS = 5
PURGE_SECONDS = 60

_NEWS_IS_DUE = select(
    or_(
        exists().where(schema.rooms.c.expires_at <= bindparam("now")),
        exists().where(schema.presence.c.expires_at <= bindparam("now")),
        exists().where(schema.directory.c.untold),
    )
)


class Housekeeping:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._swept_at = 0.0
        self._purged_at = 0.0

    def sweep_if_due(self) -> None:
        now = time.time()
        if abs(now - self._swept_at) < SWEEP_SECONDS:
            return
        self._swept_at = now
        with self._database.connect() as connection:
            # Readers skip these rows once they expire, so removing them is in no hurry and needs no turn.
            if abs(now - self._purged_at) >= PURGE_SECONDS:
                self._purged_at = now
                for table in (schema.events, schema.tallies, schema.godot_codes):
                    connection.execute(delete(table).where(table.c.expires_at <= now))
            if not connection.scalar(_NEWS_IS_DUE, {"now": now}):
                return
        with self._database.write() as connection:
            rooms.expire(connection)
            presence.expire(connection)
            lobby.catch_up(connection)
