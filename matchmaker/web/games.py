"""Games as the pages show them: those that come with Peerlobby, beside those in the catalogue."""

import ast
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from matchmaker import catalogue
from matchmaker.contract import Release
from matchmaker.search import SearchIndex, SearchQuery

BUNDLED = Path(__file__).parents[2] / "games" / "bundled"
PAGE_GAMES = 24


class BundledGame(NamedTuple):
    name: str
    title: str
    description: str
    min_players: int
    max_players: int
    source: str


@cache
def bundled() -> dict[str, BundledGame]:
    """The scripts are read as text, since the directory runs no game."""
    return {path.stem: _read(path) for path in sorted(BUNDLED.glob("[!_]*.py"))}


def search(connection: Connection, query: SearchQuery, page: int) -> tuple[list[BundledGame | Release], bool]:
    """Return one page of bundled and published games, the best first, and whether there is another."""
    found: list[tuple[int, BundledGame | Release]] = []
    for game in bundled().values():
        if (score := query.score(SearchIndex.of("", game.name, game.title, game.description))) is not None:
            found.append((score, game))
    start = (page - 1) * PAGE_GAMES
    # These published games are on earlier pages wherever the bundled ones rank.
    skipped = max(0, start - len(found))
    found += catalogue.search(connection, query, skipped, start - skipped + PAGE_GAMES + 1)
    rest = [game for _, game in sorted(found, key=lambda each: -each[0])][start - skipped :]
    return rest[:PAGE_GAMES], len(rest) > PAGE_GAMES


def _read(path: Path) -> BundledGame:
    source = path.read_text("utf-8")
    module = ast.parse(source)
    values = {
        ast.unparse(line.targets[0]): line.value for line in module.body if isinstance(line, ast.Assign)
    }
    title, players = (ast.literal_eval(values[name]) for name in ("TITLE", "PLAYERS"))
    fewest, most = (players, players) if isinstance(players, int) else players
    return BundledGame(path.stem, title, ast.get_docstring(module) or "", fewest, most, source)
