"""The long-lived parts of one instance, as views reach them, and the sweeping of what has expired."""

import time
from typing import cast

from flask import current_app, request
from sqlalchemy import bindparam, delete, exists, or_, select

from matchmaker import lobby, presence, rooms, schema
from matchmaker.addresses import CLIENT, ClientAddress
from matchmaker.config import DirectoryConfig
from matchmaker.database import Database, Stores
from matchmaker.feed import PollHub
from matchmaker.lobby import Snapshots
from matchmaker.logins import Logins
from matchmaker.rates import Rates
from matchmaker.relay.meetings import Meetings, Passes
from matchmaker.relay.quota import Budget, Quota

SWEEP_SECONDS = 5
PURGE_SECONDS = 60

_SWEEP_IS_NEEDED = select(
    or_(
        exists().where(schema.rooms.c.expires_at <= bindparam("now")),
        exists().where(schema.rooms.c.leased_until <= bindparam("now")),
        exists().where(schema.presence.c.expires_at <= bindparam("now")),
        exists().where(schema.directory.c.untold),
    )
)


class Housekeeping:
    """Sweeps ride on requests and parked polls, so they need no thread and never wake an unused database."""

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
            if not connection.scalar(_SWEEP_IS_NEEDED, {"now": now}):
                return
        with self._database.write() as connection:
            rooms.expire(connection)
            presence.expire(connection)
            lobby.publish_withheld_news(connection)


class Services:
    def __init__(self, config: DirectoryConfig) -> None:
        self.config = config
        self.stores = Stores(config)
        self.live = live = self.stores.live
        self.identity, secret = live.identity_and_secret()
        self.stores.close()  # A server may fork next.
        self.logins = Logins(self.stores)
        self.rates = Rates()
        self.snapshots = Snapshots()
        self.housekeeping = Housekeeping(live)
        self.hub = PollHub(live, each_tick=self.housekeeping.sweep_if_due)
        live.after_write = self.hub.nudge
        self.passes = Passes(secret, config.relays)
        # Shared ports have bytes and places of their own, so that a game's traffic can never end a room.
        self.room_relay = Meetings(Quota(live, secret, Budget.for_rooms(config.relay_daily_bytes)))
        self.share_relay = Meetings(Quota(live, secret, Budget.for_shares(config.share_daily_bytes)))

    def relay(self, *, share: bool) -> Meetings:
        return self.share_relay if share else self.room_relay


def installed() -> Services:
    return cast(Services, current_app.extensions["matchmaker"])


def current() -> tuple[Services, ClientAddress]:
    """Give the services to a request that will use the live data, after sweeping out what has expired."""
    services = installed()
    services.housekeeping.sweep_if_due()
    return services, request.environ[CLIENT]
