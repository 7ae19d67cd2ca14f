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


def add(connection: Connection, name: str, amount: int, seconds: float) -> int:
    """The new total. A tally that this starts lasts `seconds`."""
    now = time.time()
    running = update(tallies).where(tallies.c.name == name, tallies.c.expires_at > now)
    total = connection.scalar(running.values(total=tallies.c.total + amount).returning(tallies.c.total))
    if total is not None:
        return int(total)
    clear(connection, name)
    connection.execute(insert(tallies).values(name=name, total=amount, expires_at=now + seconds))
    return amount


def clear(connection: Connection, name: str) -> None:
    connection.execute(delete(tallies).where(tallies.c.name == name))
