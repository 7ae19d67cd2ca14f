"""The front page, the games' pages, and the page that says why there is none."""

import gzip
import time
from functools import cache
from pathlib import Path

from flask import Blueprint, Response, redirect, render_template, request, url_for
from werkzeug import Response as BaseResponse

from matchmaker import catalogue, presence, rooms, services, static
from matchmaker.errors import Refusal
from matchmaker.rates import Rate
from matchmaker.search import Query
from matchmaker.services import Services
from matchmaker.web import games, links

blueprint = Blueprint("pages", __name__)
blueprint.add_app_template_filter(games.title_of)

MAX_QUERY = 200
MAX_PAGE = 10_000
VERSION = "<int(min=1, max=2147483647):version>"


@blueprint.get("/")
def front() -> Response:
    """Nothing here comes from the catalogue, so a visitor or a crawler never wakes an outside database."""
    return _page("front.html", games=games.bundled().values(), **_live())


@blueprint.get("/live")
def live() -> BaseResponse:
    """The part of the front page that changes, for its script."""
    response = _page("live.html", **_live())
    response.add_etag()
    return response.make_conditional(request)


@blueprint.get("/games", strict_slashes=False)
def search() -> Response:
    words = request.args.get("q", "")[:MAX_QUERY]
    page = min(max(request.args.get("page", 1, type=int), 1), MAX_PAGE)
    with _admit(Rate.BROWSE).logins.wake().connect() as connection:
        found, more = games.search(connection, Query.parse(words), page)
    return _page("games.html", games=found, words=words, page=page, more=more)


@blueprint.get("/games/<name>", strict_slashes=False)
def bundled_game(name: str) -> BaseResponse:
    _admit(Rate.DOWNLOAD)
    if not (game := games.bundled().get(name)):
        return redirect(url_for(".search", q=name))  # It may be a publisher, or a game without one.
    return _page("game.html", game=game, source=game.source)


@blueprint.get("/games/<publisher>/<name>", strict_slashes=False)
@blueprint.get(f"/games/<publisher>/<name>/{VERSION}", strict_slashes=False)
@blueprint.get(f"/games/<publisher>/<name>@{VERSION}", strict_slashes=False)
def game(publisher: str, name: str, version: int | None = None) -> Response:
    with _admit(Rate.DOWNLOAD).logins.wake().read() as connection:
        download = catalogue.download(connection, publisher, name, version)
        versions = catalogue.history(connection, publisher, name)
    return _page("game.html", game=download.release, source=download.source, versions=versions)


@blueprint.get("/robots.txt")
def robots() -> Response:
    """A crawler in the catalogue would keep an outside database awake."""
    rule = "/games" if services.installed().stores.apart else ""
    return Response(f"User-agent: *\nDisallow: {rule}\n", mimetype="text/plain")


@blueprint.get("/site/<path:path>")
def file(path: str) -> BaseResponse:
    return links.send(_site(), path).make_conditional(request)


def failure(refusal: Refusal) -> Response:
    response = _page("failure.html", refusal=refusal)
    response.status_code = refusal.status
    return response


@blueprint.app_template_filter()
def day(seconds: int) -> str:
    return time.strftime("%d %b %Y", time.gmtime(seconds)).lstrip("0")


@cache
def _site() -> static.Bundle:
    return static.Bundle(Path(__file__).with_name("site"))


def _admit(rate: Rate) -> Services:
    instance, client = services.current()
    instance.rates.spend(rate, client.network)
    return instance


def _live() -> dict[str, object]:
    with _admit(Rate.BROWSE).live.read() as connection:
        return {
            "rooms": rooms.open_rooms(connection),
            "open": rooms.count(connection),
            "in_lobby": presence.count(connection),
        }


def _page(template: str, **values: object) -> Response:
    html = render_template(
        template,
        play_version=static.play().version,
        directory=request.url_root.rstrip("/"),
        install_url=services.installed().config.install_url,
        **values,
    )
    response = Response(
        html, headers=static.guards() | {"Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
    )
    if request.accept_encodings["gzip"]:
        response.data, response.content_encoding = gzip.compress(response.data, 6, mtime=0), "gzip"
    return response
