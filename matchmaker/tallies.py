"""Running totals that all instances share and a restart keeps: failed logins and relayed bytes."""

import time
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, text

from matchmaker.schema import tallies

# One statement, so that it needs no turn among the writers. Both databases spell it alike.
_ADD = text("""
    INSERT INTO tallies (name, total, expires_at) VALUES (:name, :amount, :until)
    ON CONFLICT (name) DO UPDATE SET
        total = excluded.total + CASE WHEN tallies.expires_at > :now THEN tallies.total ELSE 0 END,
        expires_at = CASE WHEN tallies.expires_at > :now THEN tallies.expires_at ELSE excluded.expires_at END
    RETURNING total, expires_at
""")


class Tally(NamedTuple):
    total: int
    seconds_left: float


def totals(connection: Connection, names: Collection[str]) -> dict[str, int]:
    query = select(tallies).where(tallies.c.name.in_(names), tallies.c.expires_at > time.time())
    return {row.name: row.total for row in connection.execute(query)}


def add(connection: Connection, name: str, amount: int, seconds: float) -> Tally:
    """A tally that this starts lasts `seconds`."""
    now = time.time()
    row = connection.execute(_ADD, {"name": name, "amount": amount, "now": now, "until": now + seconds}).one()
    return Tally(row.total, row.expires_at - now)


def clear(connection: Connection, name: str) -> None:
    connection.execute(delete(tallies).where(tallies.c.name == name))
