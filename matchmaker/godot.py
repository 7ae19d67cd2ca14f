"""Four-digit codes for game engines that only want an address. They never renew or delete one."""

import secrets
import time

from sqlalchemy import Connection, delete, insert, select

from matchmaker.errors import Refusal
from matchmaker.schema import godot_codes

CODE_SECONDS = 2 * 3600
MAX_CODES_PER_NETWORK = 100
ALL_CODES = 10_000


def register(connection: Connection, address: str, port: int | None, network: str) -> str:
    now = time.time()
    connection.execute(delete(godot_codes).where(godot_codes.c.expires_at <= now))
    live = connection.execute(
        select(godot_codes.c.code, godot_codes.c.network, godot_codes.c.expires_at)
    ).all()
    own = [row.expires_at for row in live if row.network == network]
    if len(own) >= MAX_CODES_PER_NETWORK:
        message = f"Your address already has {MAX_CODES_PER_NETWORK} codes"
        raise Refusal("too_many_rooms", message, min(own) - now)
    if len(live) >= ALL_CODES:
        raise Refusal("directory_full", "Every code is in use", min(row.expires_at for row in live) - now)
    code = f"{secrets.choice(list(set(range(ALL_CODES)) - {int(row.code) for row in live})):04}"
    connection.execute(
        insert(godot_codes).values(
            code=code, address=address, port=port, network=network, expires_at=now + CODE_SECONDS
        )
    )
    return code


def resolve(connection: Connection, code: str) -> tuple[str, int | None] | None:
    if not (len(code) == 4 and code.isdigit()):
        return None
    query = select(godot_codes).where(godot_codes.c.code == code, godot_codes.c.expires_at > time.time())
    row = connection.execute(query).first()
    return (row.address, row.port) if row else None
