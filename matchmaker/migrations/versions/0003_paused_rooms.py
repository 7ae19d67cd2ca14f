"""A listing may outlast its leases, while its room is paused."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("rooms", sa.Column("leased_until", sa.Double))
    op.create_index("ix_rooms_leased_until", "rooms", ["leased_until"])
    op.execute("UPDATE rooms SET leased_until = expires_at")

    # A slot's `browsers` was null for a host that did not say, and is now false.
    connection = op.get_bind()
    rewrite = sa.text("UPDATE rooms SET record = :record WHERE locator = :locator")
    for locator, record in connection.exec_driver_sql("SELECT locator, record FROM rooms").all():
        rewritten = record.replace(b'"browsers":null', b'"browsers":false')
        if rewritten != record:
            connection.execute(rewrite, {"locator": locator, "record": rewritten})
