"""Copies what lasts between a directory and an SQLite file. Rooms and presence come back by themselves."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import insert, select
from sqlalchemy.exc import DBAPIError

from matchmaker import schema
from matchmaker.database import Database
from matchmaker.errors import SetupError

LASTING = (schema.accounts, schema.sessions, schema.games, schema.releases)


def save(database: Database, path: Path) -> None:
    if path.exists():
        raise SetupError(f"{path} already exists. Choose another name.")
    # Under another name until it is whole, so that a file at `path` is always a good backup.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "backup.db")
        draft.touch(mode=0o600)
        with closing(Database.in_file(draft)) as backup:
            backup.migrate()
            _copy(database, backup)
        draft.rename(path)


def restore(database: Database, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # An older backup needs migrating, which is done to a copy.
        copy = Path(shutil.copyfile(path, Path(folder, path.name)))
        with closing(Database.in_file(copy)) as backup:
            try:
                backup.identity_and_secret()
            except DBAPIError:
                raise SetupError(f"{path} is not a directory's backup.") from None
            backup.migrate()
            _copy(backup, database)


def _copy(source: Database, target: Database) -> None:
    with source.read() as reading, target.write() as writing:
        if writing.execute(select(schema.accounts.c.key).limit(1)).first():
            raise SetupError(f"The database at {target} already has accounts. Restore into an empty one.")
        for table in LASTING:
            for rows in reading.execute(select(table)).mappings().partitions(100):
                writing.execute(insert(table), [dict(row) for row in rows])
