"""Published games. A script is only ever bytes here: it is never run, imported or even parsed."""

import hashlib
import logging
import time

from sqlalchemy import ColumnElement, Connection, case, delete, func, insert, literal, or_, select, update

from matchmaker import names
from matchmaker.contract import MAX_GAME_NAME, MAX_SCRIPT_BYTES, Download, Published, Release, Upload
from matchmaker.errors import Refusal
from matchmaker.names import AccountName
from matchmaker.schema import accounts, games, releases
from matchmaker.search import SearchIndex, SearchQuery

MAX_NAMES_PER_ACCOUNT = 100
MAX_RELEASES_PER_ACCOUNT = 500
MAX_BYTES_PER_ACCOUNT = 5 * 10**6
MAX_BYTES = 200 * 10**6

log = logging.getLogger(__name__)

_RELEASES = (
    select(
        accounts.c.name.label("publisher"),
        games.c.name,
        *(releases.c[field] for field in Release.__struct_fields__ if field not in ("publisher", "name")),
    )
    .select_from(releases)
    .join(games, (games.c.publisher == releases.c.publisher) & (games.c.key == releases.c.game))
    .join(accounts, accounts.c.key == releases.c.publisher)
)


def search(connection: Connection, query: SearchQuery, offset: int, limit: int) -> list[tuple[int, Release]]:
    """Find the latest version of each game that has every word, with its score, the best first."""
    earned = (
        case((games.c.heading.contains(text, autoescape=True), points), else_=0)
        for text, points in query.points
    )
    score = sum(earned, literal(0)).label("score")
    found = (
        _RELEASES.add_columns(score)
        .where(releases.c.version == games.c.last_version)
        .where(*(or_(*map(_has_word, spellings)) for spellings in query.needs))
        .order_by(score.desc(), releases.c.published_at.desc(), games.c.key, games.c.publisher)
    )
    return [(row.score, Release(*row[:-1])) for row in connection.execute(found.offset(offset).limit(limit))]


def _has_word(word: str) -> ColumnElement[bool]:
    return games.c.words.contains(word, autoescape=True)


def history(connection: Connection, publisher: str, name: str) -> list[Release]:
    """List every version, the latest first."""
    query = _RELEASES.where(_of_game(publisher, name)).order_by(releases.c.version.desc())
    return [Release(*row) for row in connection.execute(query)]


def download(connection: Connection, publisher: str, name: str, version: int | None) -> Download:
    wanted = releases.c.version == (games.c.last_version if version is None else version)
    query = _RELEASES.add_columns(releases.c.source).where(_of_game(publisher, name), wanted)
    if not (row := connection.execute(query).first()):
        raise _not_found(publisher, name, version)
    return Download(Release(*row[:-1]), row.source.decode())


def publish(connection: Connection, publisher: AccountName, upload: Upload) -> Published:
    name = names.checked(upload.name, MAX_GAME_NAME)
    if name.endswith(".py"):
        raise Refusal("bad_name", "A game's name cannot end in .py, since `peer host` would look for a file.")
    source = _checked_source(upload)
    sha256 = hashlib.sha256(source).hexdigest()
    latest = history(connection, publisher.key, name)[:1]
    if latest and latest[0].sha256 == sha256:
        return Published(latest[0], created=False)
    _check_quotas(connection, publisher, len(source))
    index = SearchIndex.of(publisher.name, name, upload.title, upload.description)
    version = _next_version(connection, publisher, name, index)
    connection.execute(
        insert(releases).values(
            publisher=publisher.key,
            game=names.fold(name),
            version=version,
            title=upload.title,
            description=upload.description,
            min_players=upload.min_players,
            max_players=upload.max_players,
            size=len(source),
            sha256=sha256,
            published_at=int(time.time()),
            source=source,
        )
    )
    log.info("%a published %a, version %d", publisher.name, name, version)
    return Published(history(connection, publisher.key, name)[0], created=True)


def withdraw(connection: Connection, publisher: str, name: str) -> None:
    if not connection.execute(delete(releases).where(_of_game(publisher, name))).rowcount:
        raise _not_found(publisher, name, None)


def withdraw_all(connection: Connection, publisher: AccountName) -> None:
    connection.execute(delete(releases).where(releases.c.publisher == publisher.key))


def _of_game(publisher: str, name: str) -> ColumnElement[bool]:
    return (releases.c.publisher == names.fold(publisher)) & (releases.c.game == names.fold(name))


def _not_found(publisher: str, name: str, version: int | None) -> Refusal:
    pin = "" if version is None else f"@{version}"
    return Refusal("game_not_found", f"The catalogue has no game {publisher}/{name}{pin}.")


def _checked_source(upload: Upload) -> bytes:
    source = upload.source.encode()
    if len(source) > MAX_SCRIPT_BYTES:
        raise Refusal("too_large", f"A game's script can be at most {MAX_SCRIPT_BYTES // 1024} KiB.")
    if upload.min_players > upload.max_players:
        raise Refusal("bad_game", "A game cannot need more players than it allows.")
    if "\0" in upload.title + upload.description:
        raise Refusal("bad_game", "A game's title and description cannot hold a NUL character.")
    return source


def _check_quotas(connection: Connection, publisher: AccountName, size: int) -> None:
    usage = select(func.count(), func.coalesce(func.sum(releases.c.size), 0))
    versions, used = connection.execute(usage.where(releases.c.publisher == publisher.key)).one()
    if versions >= MAX_RELEASES_PER_ACCOUNT or used + size > MAX_BYTES_PER_ACCOUNT:
        raise Refusal(
            "publishing_quota",
            f"An account can keep {MAX_RELEASES_PER_ACCOUNT} versions and "
            f"{MAX_BYTES_PER_ACCOUNT // 10**6} MB in the catalogue. Withdraw a game to make room.",
        )
    if connection.execute(usage).one()[1] + size > MAX_BYTES:
        raise Refusal("directory_full", "The catalogue is full. Tell whoever runs this directory.")


def _next_version(connection: Connection, publisher: AccountName, name: str, index: SearchIndex) -> int:
    key, own = names.fold(name), games.c.publisher == publisher.key
    advance = (
        update(games)
        .where(own, games.c.key == key)
        .values(last_version=games.c.last_version + 1, **index._asdict())
    )
    if version := connection.scalar(advance.returning(games.c.last_version)):
        return int(version)
    if connection.execute(select(func.count()).where(own)).scalar_one() >= MAX_NAMES_PER_ACCOUNT:
        message = f"An account can use {MAX_NAMES_PER_ACCOUNT} names for games, withdrawn ones included."
        raise Refusal("publishing_quota", message)
    connection.execute(
        insert(games).values(publisher=publisher.key, key=key, name=name, last_version=1, **index._asdict())
    )
    return 1
