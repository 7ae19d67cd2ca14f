"""JSON over HTTP: thin views, one module for each subject."""

from flask import Response

from matchmaker.api import accounts, games, godot, lobby, openapi, relay, rooms
from matchmaker.api.call import Call, reply
from matchmaker.api.routing import Subject
from matchmaker.contract import VERSION, About
from matchmaker.rates import Rate

general = Subject("general")

SUBJECTS = (general, rooms.api, accounts.api, lobby.api, games.api)
BLUEPRINTS = (*(subject.blueprint for subject in SUBJECTS), relay.blueprint, godot.blueprint)


@general.route("GET /about")
def about(call: Call) -> About:
    """Learn what this directory offers, and the address that it sees."""
    return About(VERSION, bool(call.services.config.relays), call.client.address)


@general.blueprint.get("/openapi.json")
def description() -> Response:
    Call().spend(Rate.DOWNLOAD)
    return reply(openapi.describe(SUBJECTS))
