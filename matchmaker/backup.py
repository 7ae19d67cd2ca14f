"""Copies what lasts between a directory and an SQLite file. Rooms and presence come back by themselves."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import insert, select
from sqlalchemy.exc import SQLAlchemyError

from matchmaker import schema
from matchmaker.database import Database
from matchmaker.errors import SetupError

LASTING = (schema.accounts, schema.sessions, schema.games, schema.releases)


def save(database: Database, path: Path) -> None:
    if path.exists():
        raise SetupError(f"{path} already exists. Choose another name.")
    if not path.parent.is_dir():
        raise SetupError(f"There is no folder {path.parent}.")
    # It has another name until it is whole, so that a file at `path` is always a good backup.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "backup.db")
        with closing(Database.create(draft)) as backup:
            backup.migrate()
            _copy(database, backup)
        draft.rename(path)


def restore(database: Database, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # An older backup needs migrating, which is done to a copy.
        copy = Path(folder, path.name)
        with closing(Database.in_file(copy)) as backup:
            try:
                _duplicate(path, copy)
                backup.identity_and_secret()
                backup.migrate()
                # A trial run tells the file's faults from those of the database that it is meant for.
                save(backup, Path(folder, f"{path.name}.trial"))
            except (sqlite3.Error, SQLAlchemyError, UnicodeError, TypeError):
                raise SetupError(f"{path} is not a directory's backup, or is damaged.") from None
            _copy(backup, database)


def _duplicate(path: Path, copy: Path) -> None:
    """Copy through SQLite, because a running directory has its latest changes in a log beside the file."""
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
        if target.execute("PRAGMA integrity_check").fetchone() != ("ok",):
            raise sqlite3.DatabaseError


def _copy(source: Database, target: Database) -> None:
    with source.read() as reading, target.write() as writing:
        if writing.execute(select(schema.accounts.c.key).limit(1)).first():
            raise SetupError(f"The database at {target} already has accounts. Restore into an empty one.")
        for table in LASTING:
            for rows in reading.execute(select(table)).mappings().partitions(100):
                writing.execute(insert(table), [dict(row) for row in rows])
