"""Where things are kept: what lasts in one database, and what is live in the same or in a local one."""

import logging

from matchmaker.config import Config
from matchmaker.database import Database
from matchmaker.errors import SetupError, database_away

log = logging.getLogger(__name__)


class Stores:
    """Both have the whole schema. When they are apart, the lasting one is left asleep until it is needed."""

    def __init__(self, config: Config) -> None:
        self.apart = config.local_live_data and config.database_url is not None
        if config.database_url:
            self._lasting = Database.at(config.database_url)
        else:
            self._lasting = Database.create(config.sqlite_file)
        self.live = Database.create(config.live_file) if self.apart else self._lasting
        """Rooms, feeds, presence, Godot codes and tallies."""
        self.live.prepare(write_ahead=config.standalone)
        self._prepared = not self.apart

    @property
    def lasting(self) -> Database:
        """Accounts, logins and the catalogue."""
        if not self._prepared:
            try:
                self._lasting.migrate()
            except SetupError as error:
                log.error("%s", error)
                raise database_away() from error
            self._prepared = True
        return self._lasting

    def close(self) -> None:
        self.live.close()
        self._lasting.close()

    def __str__(self) -> str:
        return (
            f"{self._lasting}, with live data in {self.live.url.database}" if self.apart else str(self.live)
        )
