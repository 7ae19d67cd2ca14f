"""Games that are files of the player's own: those used lately, and those in the current folder."""

import os
import re
from contextlib import suppress
from pathlib import Path

from games.manifest import read_file
from games.script import GameError
from peer.errors import Failure
from peer.home import Home
from peer.protocol.events import Game

MAX_RECENT = 10
MAX_IN_FOLDER = 100

_UNDECODABLE = re.compile("[\ud800-\udfff]")


def remember(home: Home, ref: str) -> None:
    """Note a game that was just chosen, if it is a file. This is a convenience, and never fails."""
    with suppress(Failure, OSError, RuntimeError, ValueError):
        path = Path(ref if ref.endswith(".py") else f"{ref}.py").expanduser().absolute()
        if path.is_file():
            home.save_recent_files(tuple(dict.fromkeys([str(path), *home.recent_files()]))[:MAX_RECENT])


def listed(home: Home) -> list[Game]:
    """Each is named by a path that `host` takes. Python files that are not games are left out."""
    paths: list[Path] = []
    with suppress(Failure):
        paths += map(Path, home.recent_files())
    with suppress(OSError):  # The current folder may have been deleted.
        paths += sorted(Path.cwd().glob("*.py"))[:MAX_IN_FOLDER]
    games = []
    for path in dict.fromkeys(paths):
        with suppress(GameError, OSError, ValueError):
            if path.is_file() and not _UNDECODABLE.search(name := _short(path)):
                script = read_file(path)
                games.append(
                    Game(name, script.title, script.description, script.min_players, script.max_players)
                )
    return games


def _short(path: Path) -> str:
    for folder, sign in ((Path.cwd(), os.curdir), (Path.home(), "~")):
        if path.is_relative_to(folder):
            return f"{sign}{os.sep}{path.relative_to(folder)}"
    return str(path)
