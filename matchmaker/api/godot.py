"""`/register` and `/resolve`, in exactly the shape that existing Godot lobbies expect."""

import msgspec
from flask import Blueprint, Response, request

from matchmaker import godot
from matchmaker.api.call import Call, decode, read_body, reply
from matchmaker.contract import Port
from matchmaker.errors import Refusal
from matchmaker.rates import Rate

blueprint = Blueprint("godot", __name__)


class Registration(msgspec.Struct):
    port: Port | None = None


@blueprint.post("/register")
def register() -> Response:
    call = Call()
    call.spend(Rate.GODOT)
    port = _registration().port
    with call.live.write() as connection:
        code = godot.register(connection, call.client.address, port, call.client.network)
    return reply({"code": code, "success": True})


@blueprint.get("/resolve")
def resolve() -> Response:
    call = Call()
    code = request.args.get("code", "").strip()[:16]
    with call.guessing(code), call.live.connect() as connection:
        if not (found := godot.resolve(connection, code)):
            raise Refusal("room_not_found", "Code not found")
    address, port = found
    return reply({"address": address} if port is None else {"address": address, "port": port})


def _registration() -> Registration:
    """From JSON, a form or the query, whichever the engine finds easiest."""
    body = read_body()
    given = decode(body, dict) if body.lstrip().startswith(b"{") else request.values.to_dict()
    try:
        return msgspec.convert(given, Registration, strict=False)
    except msgspec.ValidationError:
        raise Refusal("bad_request", "The port must be a number from 1 to 65535") from None
