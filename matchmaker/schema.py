"""The tables, as the queries see them. The migrations make them, and a test holds the two alike.

Times are seconds since 1970. No key comes from a sequence, so rows can be copied as they are.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()

# This has one row. Whoever publishes an event locks it first, so event ids rise in the order of commits.
directory = Table(
    "directory",
    metadata,
    Column("identity", Text, primary_key=True),
    Column("secret", Text, nullable=False),
    Column("last_event", BigInteger, nullable=False),
    # This is set when users have come or gone, in a crowd, without the lobby being told.
    Column("untold", Boolean, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("topic", Text, nullable=False),
    Column("body", LargeBinary, nullable=False),
    Column("author", Text),
    Column("nonce", Text),
    Column("expires_at", Double, nullable=False, index=True),
    Index("ix_events_topic", "topic", "id"),
    Index("ix_events_once", "author", "nonce", unique=True),
)

rooms = Table(
    "rooms",
    metadata,
    Column("locator", Text, primary_key=True),
    Column("record", LargeBinary, nullable=False),
    Column("network", Text, nullable=False, index=True),
    Column("public", Boolean, nullable=False, index=True),
    Column("joinable", Boolean, nullable=False),
    Column("opened_at", Double, nullable=False),
    # This is null once a room is hidden for a pause, which lasts until `expires_at`.
    Column("leased_until", Double, index=True),
    Column("expires_at", Double, nullable=False, index=True),
)

godot_codes = Table(
    "godot_codes",
    metadata,
    Column("code", Text, primary_key=True),
    Column("address", Text, nullable=False),
    Column("port", Integer),
    Column("network", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)

tallies = Table(
    "tallies",
    metadata,
    Column("name", Text, primary_key=True),
    Column("total", BigInteger, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
)

accounts = Table(
    "accounts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    # This is null once a publisher's account is deleted. The row stays, so nobody else can take the name.
    Column("password_hash", Text),
    Column("banned", Boolean, nullable=False),
    Column("seen_at", Double, nullable=False, index=True),
)

sessions = Table(
    "sessions",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("account", Text, ForeignKey("accounts.key"), nullable=False, index=True),
    Column("expires_at", Double, nullable=False, index=True),
)

presence = Table(
    "presence",
    metadata,
    Column("account", Text, primary_key=True),
    Column("token_hash", Text, primary_key=True, server_default=""),
    Column("peer", Text, primary_key=True, server_default=""),
    Column("name", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("changed_at", Double, nullable=False, server_default="0"),
    Column("expires_at", Double, nullable=False, index=True),
)

# A row outlives its game's withdrawal, so that no version number is ever used again.
games = Table(
    "games",
    metadata,
    Column("publisher", Text, ForeignKey("accounts.key"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("last_version", Integer, nullable=False),
    Column("words", Text, nullable=False),
    Column("heading", Text, nullable=False, server_default=""),
)

releases = Table(
    "releases",
    metadata,
    Column("publisher", Text, ForeignKey("accounts.key"), primary_key=True),
    Column("game", Text, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("title", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("min_players", Integer, nullable=False),
    Column("max_players", Integer, nullable=False),
    Column("size", Integer, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("published_at", BigInteger, nullable=False),
    Column("source", LargeBinary, nullable=False),
)
