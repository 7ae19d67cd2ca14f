"""The page that a room's link opens, and its files."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from flask import Blueprint, Response, abort, redirect, request, url_for
from werkzeug import Response as BaseResponse

from matchmaker import services, static
from matchmaker.addresses import CLIENT
from matchmaker.contract import LOCATOR
from matchmaker.rates import Rate

blueprint = Blueprint("play", __name__)


@blueprint.get("/j/", defaults={"typed": ""})
@blueprint.get("/j/<path:typed>")
def link(typed: str) -> BaseResponse:
    """The same whether or not the room exists, so it helps nobody to guess, and needs no database."""
    locator, secret = static.split_link(unquote(typed))  # Some apps escape a link twice.
    if not locator:
        return redirect(url_for("pages.front"))
    if typed != locator:
        # A browser keeps the link's own fragment when this names none.
        watch = {"watch": ""} if "watch" in request.args else {}
        return redirect(url_for(".link", typed=locator, _anchor=secret or None, **watch))  # type: ignore[arg-type]
    response = send(static.play(), static.INDEX)
    if not re.fullmatch(LOCATOR, locator):
        response.status_code = 404  # The page says what is wrong with the link.
    return response


@blueprint.get("/play/<path:path>")
def file(path: str) -> BaseResponse:
    return send(static.play(), path).make_conditional(request)


def send(bundle: static.Bundle, path: str) -> Response:
    instance = services.installed()
    instance.rates.spend(Rate.STATIC, request.environ[CLIENT].network)
    body, headers = bundle.answer(path, takes_gzip=bool(request.accept_encodings["gzip"])) or abort(404)
    if not headers["Content-Type"].startswith("text/html"):
        return Response(body, headers=headers)
    # Safari before 15.4 does not count a WebSocket to the page's own host as 'self'.
    own = f"{'wss' if request.is_secure else 'ws'}://{request.host}"
    return Response(body, headers=headers | static.guards(*sockets(instance.config.relays, own)))


def sockets(relays: Iterable[str], own: str) -> list[str]:
    """The relays' origins. One that is a bare path is at this directory's `own`."""
    return [own if relay.startswith("/") else "/".join(relay.split("/")[:3]) for relay in relays]
