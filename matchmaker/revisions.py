"""Brings a database to today's schema, inside the caller's transaction."""

import secrets

from sqlalchemy import (
    Column,
    Connection,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    insert,
    inspect,
    select,
)

from matchmaker import schema

_STAMP = Table(
    "alembic_version",
    MetaData(),
    Column("version_num", String(32)),
    PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)


class UnknownRevisionError(Exception):
    """The database was written by a later version."""


def bring_up_to_date(connection: Connection) -> None:
    if not inspect(connection).has_table(_STAMP.name):
        create(connection)
    elif connection.scalar(select(_STAMP)) != schema.REVISION:
        upgrade(connection)


def create(connection: Connection) -> None:
    """Without Alembic, since a free tier makes a new database each time that it wakes."""
    schema.metadata.create_all(connection, checkfirst=False)
    _STAMP.create(connection)
    connection.execute(insert(_STAMP).values(version_num=schema.REVISION))
    connection.execute(
        insert(schema.directory).values(
            identity=secrets.token_hex(6), secret=secrets.token_hex(32), last_event=0, untold=False
        )
    )


def upgrade(connection: Connection) -> None:
    from alembic import command, config, util  # It takes 0.2 s, and as much memory as 500 players.

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "matchmaker:migrations")
    try:
        command.upgrade(settings, schema.REVISION)
    except util.CommandError as error:
        raise UnknownRevisionError from error
