"""Four-digit codes for game engines that only want an address.

`/register` and `/resolve` have exactly the shape that existing Godot lobbies expect. Those never renew or
delete a code.
"""

import secrets
import time

import msgspec
from flask import Blueprint, Response, request
from sqlalchemy import Connection, delete, insert, select

from matchmaker.api.routing import ApiCall, decode, read_body, reply
from matchmaker.contract import Port
from matchmaker.errors import Refusal
from matchmaker.rates import Rate
from matchmaker.schema import godot_codes

blueprint = Blueprint("godot", __name__)

CODE_SECONDS = 2 * 3600
MAX_CODES_PER_NETWORK = 100
ALL_CODES = 10_000


class Registration(msgspec.Struct):
    port: Port | None = None


@blueprint.post("/register")
def register() -> Response:
    call = ApiCall()
    call.spend(Rate.GODOT)
    port = _registration().port
    with call.live.write() as connection:
        code = issue_code(connection, call.client.address, port, call.client.network)
    return reply({"code": code, "success": True})


@blueprint.get("/resolve")
def resolve() -> Response:
    call = ApiCall()
    code = request.args.get("code", "").strip()[:16]
    with call.guessing(code), call.live.connect() as connection:
        if not (found := find_code(connection, code)):
            raise Refusal("room_not_found", "Code not found")
    address, port = found
    return reply({"address": address} if port is None else {"address": address, "port": port})


def _registration() -> Registration:
    """Read it from JSON, a form or the query, whichever the engine finds easiest."""
    body = read_body()
    given = decode(body, dict) if body.lstrip().startswith(b"{") else request.values.to_dict()
    try:
        return msgspec.convert(given, Registration, strict=False)
    except msgspec.ValidationError:
        raise Refusal("bad_request", "The port must be a number from 1 to 65535") from None


def issue_code(connection: Connection, address: str, port: int | None, network: str) -> str:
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


def find_code(connection: Connection, code: str) -> tuple[str, int | None] | None:
    if not (len(code) == 4 and code.isdigit()):
        return None
    query = select(godot_codes).where(godot_codes.c.code == code, godot_codes.c.expires_at > time.time())
    row = connection.execute(query).first()
    return (row.address, row.port) if row else None
