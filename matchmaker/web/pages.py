"""The front page and the catalogue."""

import base64
import hashlib
import time
from importlib.resources import files

from flask import Blueprint, Response, render_template, request
from markupsafe import Markup

from matchmaker import catalogue, presence, rooms, services
from matchmaker.errors import Refusal
from matchmaker.rates import Rate
from matchmaker.search import Query
from matchmaker.services import Services

blueprint = Blueprint("pages", __name__)

STYLE, SCRIPT = (
    Markup(files(__package__).joinpath(name).read_text("utf-8")) for name in ("page.css", "page.js")
)


@blueprint.get("/")
def front() -> Response:
    with _admit(Rate.BROWSE).live.read() as connection:
        return _page(
            "front.html",
            rooms=rooms.open_rooms(connection),
            online=presence.count(connection),
            games=[],
        )


@blueprint.get("/games")
def games() -> Response:
    words = request.args.get("q", "")[:200]
    with _admit(Rate.BROWSE).logins.wake().connect() as connection:
        found = [release for _, release in catalogue.search(connection, Query.parse(words), 0, 100)]
    return _page("games.html", forms="'self'", games=found, words=words, cut=len(found) == 100)


@blueprint.get("/games/<publisher>/<name>")
@blueprint.get("/games/<publisher>/<name>/<int(min=1, max=2147483647):version>")
def game(publisher: str, name: str, version: int | None = None) -> Response:
    with _admit(Rate.DOWNLOAD).logins.wake().read() as connection:
        download = catalogue.download(connection, publisher, name, version)
        versions = catalogue.history(connection, publisher, name)
    return _page("game.html", game=download.release, source=download.source, versions=versions)


def failure(refusal: Refusal) -> Response:
    response = _page("failure.html", refusal=refusal)
    response.status_code = refusal.status
    return response


@blueprint.app_template_filter()
def day(seconds: int) -> str:
    return time.strftime("%d %b %Y", time.gmtime(seconds)).lstrip("0")


def _admit(rate: Rate) -> Services:
    instance, client = services.current()
    instance.rates.spend(rate, client.network)
    return instance


def _page(template: str, forms: str = "'none'", **values: object) -> Response:
    html = render_template(
        template,
        style=STYLE,
        script=SCRIPT,
        directory=request.url_root.rstrip("/"),
        install_url=services.installed().config.install_url,
        **values,
    )
    # Nothing may be fetched, even from here, so the secret in a link's fragment has no way out of the page.
    policy = (
        f"default-src 'none'; style-src '{_digest(STYLE)}'; script-src '{_digest(SCRIPT)}'; img-src data:; "
        f"form-action {forms}; base-uri 'none'; frame-ancestors 'none'"
    )
    headers = {
        "Content-Security-Policy": policy,
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(html, headers=headers)


def _digest(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
