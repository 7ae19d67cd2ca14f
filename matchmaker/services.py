"""The long-lived parts of one instance, as views reach them."""

from typing import cast

from flask import current_app, request

from matchmaker.addresses import CLIENT, Client
from matchmaker.config import Config
from matchmaker.housekeeping import Housekeeping
from matchmaker.hub import Hub
from matchmaker.lobby import Snapshots
from matchmaker.logins import Logins
from matchmaker.rates import Rates
from matchmaker.relay.meetings import Meetings
from matchmaker.relay.passes import Passes
from matchmaker.relay.quota import Budget, Quota
from matchmaker.stores import Stores


class Services:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.stores = Stores(config)
        self.live = live = self.stores.live
        self.identity, secret = live.identity_and_secret()
        self.stores.close()  # A server may fork next.
        self.logins = Logins(self.stores)
        self.rates = Rates()
        self.snapshots = Snapshots()
        self.housekeeping = Housekeeping(live)
        self.hub = Hub(live, each_tick=self.housekeeping.sweep_if_due)
        live.after_write = self.hub.nudge
        self.passes = Passes(secret, config.relays)
        # Shared ports have bytes and places of their own, so that a game's traffic can never end a room.
        self.room_relay = Meetings(Quota(live, secret, Budget.for_rooms(config.relay_daily_bytes)))
        self.share_relay = Meetings(Quota(live, secret, Budget.for_shares(config.share_daily_bytes)))

    def relay(self, *, share: bool) -> Meetings:
        return self.share_relay if share else self.room_relay


def installed() -> Services:
    return cast(Services, current_app.extensions["matchmaker"])


def current() -> tuple[Services, Client]:
    """For a request that is about to use the live data, which is first rid of what has expired."""
    services = installed()
    services.housekeeping.sweep_if_due()
    return services, request.environ[CLIENT]
