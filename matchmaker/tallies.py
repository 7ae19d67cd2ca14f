"""Running totals that all instances share and a restart keeps: failed logins and relayed bytes."""

import time

from sqlalchemy import Connection, delete, insert, select, update

from matchmaker.schema import tallies


def read(connection: Connection, name: str) -> tuple[int, float]:
    """The total, and the seconds until it is forgotten."""
    now = time.time()
    row = connection.execute(
        select(tallies).where(tallies.c.name == name, tallies.c.expires_at > now)
    ).first()
    return (row.total, row.expires_at - now) if row else (0, 0)


def add(connection: Connection, name: str, amount: int, seconds: float) -> None:
    """A tally that this starts lasts `seconds`."""
    now = time.time()
    running = update(tallies).where(tallies.c.name == name, tallies.c.expires_at > now)
    if not connection.execute(running.values(total=tallies.c.total + amount)).rowcount:
        clear(connection, name)
        connection.execute(insert(tallies).values(name=name, total=amount, expires_at=now + seconds))


def clear(connection: Connection, name: str) -> None:
    connection.execute(delete(tallies).where(tallies.c.name == name))
