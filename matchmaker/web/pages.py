"""The front page, the games' pages, the page that a room's link opens, and the page for a failure."""

import re
import time
from urllib.parse import unquote

from flask import Blueprint, Response, abort, redirect, request, url_for
from werkzeug import Response as BaseResponse

from matchmaker import catalogue, presence, rooms, services, static
from matchmaker.addresses import CLIENT
from matchmaker.contract import API, LOCATOR
from matchmaker.errors import Refusal
from matchmaker.rates import Rate
from matchmaker.search import SearchQuery
from matchmaker.web import games, rendering

blueprint = Blueprint("pages", __name__)

MAX_QUERY = 200
MAX_PAGE = 10_000
VERSION = "<int(min=1, max=2147483647):version>"


@blueprint.get("/")
def front() -> Response:
    """Nothing here comes from the catalogue, so a visitor or a crawler never wakes an outside database."""
    return rendering.page("front.html", games=games.bundled().values(), **_live())


@blueprint.get("/live")
def live() -> BaseResponse:
    """The front page's script fetches this, the part of it that changes."""
    response = rendering.page("live.html", **_live())
    response.add_etag()
    return response.make_conditional(request)


@blueprint.get("/games", strict_slashes=False)
def search() -> Response:
    words = request.args.get("q", "")[:MAX_QUERY]
    page = min(max(request.args.get("page", 1, type=int), 1), MAX_PAGE)
    with rendering.admit(Rate.BROWSE).logins.wake_lasting().connect() as connection:
        found, more = games.search(connection, SearchQuery.parse(words), page)
    return rendering.page("games.html", games=found, words=words, page=page, more=more)


@blueprint.get("/games/<name>", strict_slashes=False)
def bundled_game(name: str) -> BaseResponse:
    rendering.admit(Rate.DOWNLOAD)
    if not (game := games.bundled().get(name)):
        return redirect(url_for(".search", q=name))  # It may be a publisher, or a game without one.
    return rendering.page("game.html", game=game, source=game.source, reference=game.name)


@blueprint.get("/games/<publisher>/<name>", strict_slashes=False)
@blueprint.get(f"/games/<publisher>/<name>/{VERSION}", strict_slashes=False)
@blueprint.get(f"/games/<publisher>/<name>@{VERSION}", strict_slashes=False)
def game(publisher: str, name: str, version: int | None = None) -> Response:
    with rendering.admit(Rate.DOWNLOAD).logins.wake_lasting().read() as connection:
        download = catalogue.download(connection, publisher, name, version)
        versions = catalogue.history(connection, publisher, name)
    release = download.release
    # An old game's name may end in .py, which `peer host` reads as a file unless a version follows.
    needs_version = release != versions[0] or release.name.endswith(".py")
    reference = f"{release.publisher}/{release.name}" + (f"@{release.version}" if needs_version else "")
    return rendering.page(
        "game.html", game=release, source=download.source, versions=versions, reference=reference
    )


@blueprint.get("/robots.txt")
def robots() -> Response:
    """A crawler in the catalogue would keep an outside database awake, and one at /host spend its budget."""
    rule = "/games" if services.installed().stores.apart else ""
    return Response(f"User-agent: *\nDisallow: {rule}\nDisallow: /host\n", mimetype="text/plain")


def failure(refusal: Refusal) -> Response:
    response = rendering.page("failure.html", refusal=refusal)
    response.status_code = refusal.status
    return response


@blueprint.app_template_filter()
def day(seconds: int) -> str:
    return time.strftime("%d %b %Y", time.gmtime(seconds)).lstrip("0")


def _live() -> dict[str, object]:
    with rendering.admit(Rate.BROWSE).live.read() as connection:
        return {
            "rooms": rooms.open_rooms(connection),
            "open": rooms.count(connection),
            "in_lobby": presence.count(connection),
        }


@blueprint.get("/j/", defaults={"typed": ""})
@blueprint.get("/j/<path:typed>")
def link(typed: str) -> BaseResponse:
    """The page is the same whether or not the room exists, so it helps no guesser and needs no database."""
    locator, secret = static.split_link(unquote(typed))  # Some apps escape a link twice.
    if not locator:
        return redirect(url_for(".front"))
    if typed != locator:
        # A browser keeps the link's own fragment when this names none.
        watch = {"watch": ""} if "watch" in request.args else {}
        return redirect(url_for(".link", typed=locator, _anchor=secret or None, **watch))  # type: ignore[arg-type]
    response = _send_file(static.INDEX)
    if re.fullmatch(LOCATOR, locator):
        # The room is looked up while the script is on its way. The script is named first, because it is the
        # longest, and so should get the connection that is already open.
        response.headers["Link"] = (
            f"<../play/{static.play().path_of('main.js')}>; rel=modulepreload, "
            f"<..{API}/rooms/{locator}>; rel=preload; as=fetch; crossorigin"
        )
    else:
        response.status_code = 404  # The page says what is wrong with the link.
    return response


@blueprint.get("/play/<path:path>")
def page_file(path: str) -> BaseResponse:
    return _send_file(path).make_conditional(request)


def _send_file(path: str) -> Response:
    instance = services.installed()
    instance.rates.spend(Rate.STATIC, request.environ[CLIENT].network)
    gzip, brotli = (bool(request.accept_encodings[name]) for name in ("gzip", "br"))
    body, headers = static.play().answer(path, takes_gzip=gzip, takes_brotli=brotli) or abort(404)
    if not headers["Content-Type"].startswith("text/html"):
        return Response(body, headers=headers)
    return Response(body, headers=headers | static.guards(*rendering.sockets()))
