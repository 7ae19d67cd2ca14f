"""A lease for each running peer, and an index of games that ignores accents."""

import sqlalchemy as sa
from alembic import op

from matchmaker.search import SearchIndex

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    # Whoever is online comes back with their next poll. The defaults are for instances not yet upgraded.
    op.drop_table("presence")
    op.create_table(
        "presence",
        sa.Column("account", sa.Text, primary_key=True),
        sa.Column("token_hash", sa.Text, primary_key=True, server_default=""),
        sa.Column("peer", sa.Text, primary_key=True, server_default=""),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("changed_at", sa.Double, nullable=False, server_default="0"),
        sa.Column("expires_at", sa.Double, nullable=False, index=True),
    )

    op.add_column("games", sa.Column("heading", sa.Text, nullable=False, server_default=""))
    connection = op.get_bind()
    latest = connection.exec_driver_sql(
        "SELECT games.publisher, key, title, description FROM games JOIN releases "
        "ON releases.publisher = games.publisher AND game = key AND version = last_version"
    )
    reindex = sa.text(
        "UPDATE games SET heading = :heading, words = :words WHERE publisher = :of AND key = :key"
    )
    for row in latest.all():
        connection.execute(reindex, SearchIndex.of(*row)._asdict() | {"of": row.publisher, "key": row.key})
