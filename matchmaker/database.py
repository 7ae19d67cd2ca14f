"""The databases: connections and transactions that behave alike on SQLite and PostgreSQL."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import alembic.command
import alembic.config
import alembic.util
import filelock
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url, select

from matchmaker.config import DirectoryConfig
from matchmaker.errors import SetupError, database_away
from matchmaker.schema import directory

OLDEST_SQLITE = (3, 35)
"""This is the first version that has RETURNING."""
UNAVAILABLE = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
"""The database is away, locked or full, which is no fault of the request."""


log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dialect:
    """This is all that differs between SQLite and PostgreSQL."""

    options: dict[str, Any]
    begin_reading: str
    begin_writing: str
    begin_writing_rows: str
    begin_migrating: str


DIALECTS = {
    "sqlite": Dialect(
        # With one connection, requests queue in the pool, which lets others run. Waiting for SQLite's own
        # lock would stop the whole process, the lock's holder included.
        options={"connect_args": {"timeout": 10}, "pool_size": 1, "max_overflow": 0, "pool_timeout": 10},
        begin_reading="BEGIN",
        begin_writing="BEGIN IMMEDIATE",
        begin_writing_rows="BEGIN IMMEDIATE",
        begin_migrating="BEGIN IMMEDIATE",
    ),
    "postgresql": Dialect(
        options={
            # Poolers do not all keep prepared statements, and a sleeping server drops connections.
            "connect_args": {"connect_timeout": 10, "tcp_user_timeout": 10_000, "prepare_threshold": None},
            "pool_pre_ping": True,
            "max_overflow": 5,
            "pool_timeout": 10,
        },
        begin_reading="BEGIN ISOLATION LEVEL REPEATABLE READ",
        # The timeout frees the lock from an instance that vanished while holding it.
        begin_writing="BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'; "
        "SELECT FROM directory FOR UPDATE",
        begin_writing_rows="BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'",
        begin_migrating="BEGIN; SELECT pg_advisory_xact_lock(hashtext('matchmaker'))",
    ),
}


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.after_write: Callable[[], None] = lambda: None
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self._dialect = DIALECTS[url.get_backend_name()]
        if self.is_sqlite and sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise SetupError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and the directory needs 3.35 or later. "
                "Use a newer Python, or PostgreSQL alone."
            )
        if not self.is_sqlite and not find_spec("psycopg"):
            raise SetupError("PostgreSQL needs its driver: install peerlobby[postgres].")

    @classmethod
    def in_file(cls, path: Path) -> Self:
        return cls(URL.create("sqlite", database=str(path)))

    @classmethod
    def create(cls, path: Path) -> Self:
        """Make it in a file that only this user can read, since it holds password hashes."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        except OSError as error:
            raise SetupError(f"Cannot use the database in {path.parent}: {error}") from error
        return cls.in_file(path)

    @classmethod
    def at(cls, url: str) -> Self:
        return cls(_parse(url))

    def prepare(self, *, write_ahead: bool) -> None:
        """Migrate it. `write_ahead` is faster, but only safe on a local disk."""
        if write_ahead and self.is_sqlite:
            try:
                self._use_write_ahead_log()
            except (OSError, exc.DBAPIError) as error:
                raise SetupError(f"Cannot use the database at {self}: {cause(error)}") from error
        self.migrate()

    def connect(self) -> Connection:
        """Connect for statements that stand alone. Each is committed as it runs."""
        return self._engine.connect()

    def read(self) -> AbstractContextManager[Connection]:
        """Begin a transaction in which several reads see one moment."""
        return self._transaction(self._dialect.begin_reading)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Writers take turns, across all instances, so what one has read stays true until it commits."""
        with self._transaction(self._dialect.begin_writing) as connection:
            yield connection
        self.after_write()

    def write_rows(self) -> AbstractContextManager[Connection]:
        """Begin a write that locks the rows it relies on. It takes no turn, so many can run at once."""
        return self._transaction(self._dialect.begin_writing_rows)

    def migrate(self) -> None:
        """Bring it to today's schema, from nothing if it is new."""
        try:
            with self._transaction(self._dialect.begin_migrating) as connection:
                settings = alembic.config.Config(attributes={"connection": connection})
                settings.set_main_option("script_location", "matchmaker:migrations")
                alembic.command.upgrade(settings, "head")
        except alembic.util.CommandError as error:
            message = f"The database at {self} is from a newer Peerlobby. Upgrade this one."
            raise SetupError(message) from error
        except exc.DBAPIError as error:
            raise SetupError(f"Cannot use the database at {self}: {cause(error)}") from error
        except ImportError as error:
            raise SetupError(f"PostgreSQL's driver does not load: {cause(error)}") from error

    def identity_and_secret(self) -> tuple[str, str]:
        with self.connect() as connection:
            row = connection.execute(select(directory)).one()
        return row.identity, row.secret

    def close(self) -> None:
        """Drop every connection and the pool's locks, neither of which may cross a fork."""
        if engine := self.__dict__.pop("_engine", None):
            engine.dispose()

    def __str__(self) -> str:
        # The query is left out, since it may hold a password too.
        return self.url.set(query={}).render_as_string(hide_password=True)

    @cached_property
    def _engine(self) -> Engine:
        engine = create_engine(
            self.url, isolation_level="AUTOCOMMIT", hide_parameters=True, **self._dialect.options
        )
        if engine.name == "sqlite":
            event.listen(engine, "connect", _tune_sqlite)
        return engine

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        # On an exception, the pool rolls back as it takes the connection in.
        with self.connect() as connection:
            connection.exec_driver_sql(begin)
            yield connection
            connection.exec_driver_sql("COMMIT")

    def _use_write_ahead_log(self) -> None:
        # SQLite fails one of two processes that switch at once, instead of making it wait.
        with filelock.FileLock(f"{self.url.database}.lock"), self.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        self.close()


def cause(error: Exception) -> str:
    """Return the first line of the driver's own message, without the statement."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def _parse(text: str) -> URL:
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise SetupError("DATABASE_URL is not a URL like postgresql://USER:PASSWORD@HOST/NAME.") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise SetupError("DATABASE_URL must name a PostgreSQL database or an SQLite file.")


def _tune_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    if connection.execute("PRAGMA journal_mode").fetchone() == ("wal",):
        # A commit then survives the process's death without every player waiting for the disk.
        connection.execute("PRAGMA synchronous = NORMAL")


class Stores:
    """What lasts is in one database, and what is live is in the same one or in a local file.

    Both have the whole schema. When they are apart, the lasting one is left asleep until it is needed.
    """

    def __init__(self, config: DirectoryConfig) -> None:
        self.apart = config.local_live_data and config.database_url is not None
        if config.database_url:
            self._lasting = Database.at(config.database_url)
        else:
            self._lasting = Database.create(config.sqlite_file)
        self.live = Database.create(config.live_file) if self.apart else self._lasting
        """This holds rooms, feeds, presence, Godot codes and tallies."""
        self.live.prepare(write_ahead=config.standalone)
        self._prepared = not self.apart

    @property
    def lasting(self) -> Database:
        """This holds accounts, logins and the catalogue."""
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
