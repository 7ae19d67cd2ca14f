"""JSON over HTTP: thin views, one module for each subject."""

from flask import Response

from matchmaker.api import accounts, games, godot, lobby, openapi, relay, rooms
from matchmaker.api.routing import ApiCall, RouteGroup, reply
from matchmaker.contract import VERSION, About
from matchmaker.rates import Rate

general = RouteGroup("general")

ROUTE_GROUPS = (general, rooms.api, accounts.api, lobby.api, games.api)
BLUEPRINTS = (*(group.blueprint for group in ROUTE_GROUPS), relay.blueprint, godot.blueprint)


@general.route("GET /about")
def about(call: ApiCall) -> About:
    """Learn what this directory offers, and the address that it sees."""
    return About(VERSION, bool(call.services.config.relays), call.client.address)


@general.blueprint.get("/openapi.json")
def description() -> Response:
    ApiCall().spend(Rate.DOWNLOAD)
    return reply(openapi.describe(ROUTE_GROUPS))
