"""Searching, downloading, publishing and withdrawing games."""

from typing import Annotated

from msgspec import Meta

from matchmaker import catalogue, names
from matchmaker.accounts import AccountSession
from matchmaker.api.routing import ApiCall, RouteGroup
from matchmaker.contract import MAX_SCRIPT_BYTES, Download, Published, Releases, Upload
from matchmaker.errors import Refusal
from matchmaker.rates import Rate
from matchmaker.search import SearchQuery

api = RouteGroup("games")

MAX_RESULTS = 100
MAX_UPLOAD_BYTES = 7 * MAX_SCRIPT_BYTES
"""JSON can take six bytes to escape one."""

Words = Annotated[str, Meta(max_length=1000)]
Offset = Annotated[int, Meta(ge=0, le=10**6, description="How many results to skip.")]
Segment = Annotated[str, Meta(min_length=1, max_length=200)]
Version = Annotated[int, Meta(ge=1, le=2**31 - 1)]


@api.route("GET /games")
def search(call: ApiCall, q: Words = "", offset: Offset = 0) -> Releases:
    """Find the games that have all these words in their name, title or description, the best first."""
    call.spend(Rate.BROWSE)
    with call.lasting.connect() as connection:
        found = catalogue.search(connection, SearchQuery.parse(q), offset, MAX_RESULTS + 1)
    return Releases([release for _, release in found[:MAX_RESULTS]], more=len(found) > MAX_RESULTS)


@api.route("GET /games/<publisher>/<name>", "game_not_found")
def download(call: ApiCall, publisher: Segment, name: Segment, version: Version | None = None) -> Download:
    """Get a game's script: the version given, or else the latest."""
    call.spend(Rate.DOWNLOAD)
    with call.lasting.connect() as connection:
        return catalogue.download(connection, publisher, name, version)


@api.route("POST /games", "bad_name bad_game publishing_quota directory_full", MAX_UPLOAD_BYTES)
def publish(call: ApiCall, login: AccountSession, body: Upload) -> Published:
    """Publish a script as the next version of one's game, unless it already is the latest."""
    call.spend(Rate.PUBLISH, login.account.key)
    call.confirm(login)
    with call.lasting.write() as connection:
        return catalogue.publish(connection, login.account, body)


@api.route("DELETE /games/<publisher>/<name>", "not_publisher game_not_found")
def withdraw(call: ApiCall, login: AccountSession, publisher: Segment, name: Segment) -> None:
    """Remove every version of one's game."""
    call.spend(Rate.PUBLISH, login.account.key)
    call.confirm(login)
    if names.fold(publisher) != login.account.key:
        raise Refusal("not_publisher", "Only a game's publisher can withdraw it.")
    with call.lasting.write() as connection:
        catalogue.withdraw(connection, publisher, name)
