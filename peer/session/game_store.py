"""A player's games: the library on this machine, the catalogue that fills it, and their own game files."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from games.check import MATCHES, Report, check
from games.library import CatalogueName, Library, bare_name
from games.manifest import read_bytes, read_file
from games.match import Option
from games.options import convert_all, declared, questions_option
from games.sandbox import SandboxRuntime
from games.script import GameError, Script
from matchmaker import contract
from peer.directory import Directory
from peer.errors import Failure
from peer.home import Home
from peer.lobby.account import NOT_LOGGED_IN
from peer.lobby.waiting import shown_wait, wait_for_directory
from peer.protocol import commands
from peer.protocol.events import Event, Game, GameDetails, Games, Status

T = TypeVar("T")

BRIEF_SECONDS = 3.0
"""How long to wait for a directory that is silent, or for any when the library has a copy."""
MAX_RECENT = 10
MAX_IN_FOLDER = 100

_UNDECODABLE = re.compile("[\ud800-\udfff]")


class GameStore:
    def __init__(
        self,
        library: Library,
        sandboxes: SandboxRuntime,
        directory: Directory | None,
        token: Callable[[], str | None],
        emit: Callable[[Event], None],
    ) -> None:
        self._library, self._runtime, self._directory = library, sandboxes, directory
        self._token, self._emit = token, emit

    async def find(self, ref: str) -> Script:
        """The game to play. `publisher/name` is the catalogue's latest, or failing that the library's."""
        name = self._library.catalogue_name(ref)
        if name is None:
            with _failing_as("bad_game"):
                return self._library.find(ref)
        try:
            copy = self._library.find(ref)
        except GameError:
            return await self._fetch(name)
        return copy if name.version is not None else await self._refresh(name, copy)

    async def perform(self, command: commands.GamesCommand) -> None:
        match command:
            case commands.ListGames():
                scripts = self._library.scripts()
                self._emit(Games("library", [described(script.name, script) for script in scripts]))
            case commands.SearchGames(text):
                self._emit(Games("catalogue", await self._search(text)))
            case commands.GetGame(ref):
                script = await self._fetch(_catalogue_name(ref))
                self._remark("game_fetched", f"{script.name} is in your library.")
            case commands.RemoveGame(ref):
                with _failing_as("bad_game"):
                    removed = self._library.remove(ref)
                self._remark("game_removed", f"Removed {', '.join(removed)} from your library.")
            case commands.PublishGame(ref):
                await self.publish(ref)
            case commands.WithdrawGame(ref):
                await self._withdraw(_catalogue_name(ref))

    async def describe(self, ref: str, chosen: Mapping[str, Option]) -> GameDetails:
        return _details(ref, await self.find(ref), chosen)

    def add(self, file_name: str, content: bytes) -> GameDetails:
        with _failing_as("bad_game"):
            script = self._library.add(read_bytes(file_name, content))
        return _details(script.name, script, {})

    async def check(
        self, script: Script, matches: int | None = None, options: Mapping[str, Option] = {}
    ) -> Report:
        with _failing_as("bad_option"):
            options = convert_all(script, options)
        with _failing_as("sandbox_failed"), shown_wait(self._emit, "checking") as tell:
            await self._runtime.build(tell)
            tell(f"Checking {script.file} with computer players.")
            return await check(self._runtime, script, matches or MATCHES, options=options)

    async def publish(self, ref: str) -> contract.Published:
        directory, token = self._catalogue(), self._logged_in()
        script = await self.find(ref)
        upload = _upload(script)
        report = await self.check(script)
        if report.fault:
            advice = "Nothing was published. `peer games check` shows the answers that led there."
            raise Failure("check_failed", f"{report.fault.message}\n{advice}")
        for problem in report.problems:
            self._remark("check_incomplete", problem.sentence)
        outcome = await self._patiently(lambda: directory.publish_game(token, upload))
        name = _name(outcome.release)
        news = f"Published {name}." if outcome.created else f"Nothing has changed since {name}."
        self._remark("game_published", f"{news} To play: peer host {name.publisher}/{name.name}")
        return outcome

    async def _search(self, text: str) -> list[Game]:
        directory = self._catalogue()
        releases = await self._patiently(lambda: directory.search_games(text))
        return [described(str(_name(release)), release) for release in releases]

    async def _fetch(self, name: CatalogueName) -> Script:
        directory = self._catalogue()
        download = await self._patiently(
            lambda: directory.download_game(name.publisher, name.name, name.version)
        )
        return self._keep(name, download)

    async def _refresh(self, name: CatalogueName, copy: Script) -> Script:
        try:
            async with asyncio.timeout(BRIEF_SECONDS):
                return self._keep(name, await self._catalogue().download_game(name.publisher, name.name))
        except TimeoutError:
            cause = "The directory is slow to answer."
        except Failure as failure:
            cause = failure.message
        self._remark("library_copy", f"Using {copy.name} from your library. {cause}")
        return copy

    def _keep(self, name: CatalogueName, download: contract.Download) -> Script:
        # Under the name that was asked for, so that a directory cannot replace some other game.
        with _failing_as("bad_game"):
            return self._library.keep_published(
                CatalogueName(name.publisher, name.name, download.release.version), download.source
            )

    async def _withdraw(self, name: CatalogueName) -> None:
        if name.version is not None:
            raise Failure("bad_game", "Every version of a game is withdrawn at once: leave out the @.")
        directory, token = self._catalogue(), self._logged_in()
        await self._patiently(lambda: directory.withdraw_game(token, name.publisher, name.name))
        self._remark("game_withdrawn", f"Withdrew {name} from the catalogue.")

    async def _patiently(self, call: Callable[[], Awaitable[T]]) -> T:
        return await wait_for_directory(call, self._emit, "catalogue", BRIEF_SECONDS)

    def _catalogue(self) -> Directory:
        if self._directory is None:
            raise Failure(
                "no_directory", "The catalogue is at a directory. Name one with `peer config directory URL`."
            )
        return self._directory

    def _logged_in(self) -> str:
        if token := self._token():
            return token
        raise Failure(*NOT_LOGGED_IN)

    def _remark(self, kind: str, message: str) -> None:
        self._emit(Status(kind, message, done=True))


def described(name: str, game: Script | contract.Release) -> Game:
    return Game(name, game.title, game.description, game.min_players, game.max_players)


def _details(name: str, script: Script, chosen: Mapping[str, Option]) -> GameDetails:
    with _failing_as("bad_option"):
        options = declared(script) | convert_all(script, chosen)
    return GameDetails(described(name, script), options, questions_option(script))


def _name(release: contract.Release) -> CatalogueName:
    return CatalogueName(release.publisher, release.name, release.version)


def _upload(script: Script) -> contract.Upload:
    name = bare_name(script.name).replace(" ", "_")
    if len(name) > contract.MAX_GAME_NAME:
        raise Failure(
            "bad_game", f"Rename {script.file}: a name has at most {contract.MAX_GAME_NAME} characters."
        )
    return contract.Upload(
        name, script.title, script.description, script.min_players, script.max_players, script.source
    )


def _catalogue_name(ref: str) -> CatalogueName:
    if name := CatalogueName.parse(ref):
        return name
    raise Failure(
        "bad_game", f"{ref} is not publisher/name. `peer games search` lists the catalogue's names."
    )


@contextmanager
def _failing_as(code: str) -> Iterator[None]:
    try:
        yield
    except GameError as error:
        raise Failure(code, str(error)) from error


def remember_game_file(home: Home, ref: str) -> None:
    """Note a game that was just chosen, if it is a file. This is a convenience, and never fails."""
    with suppress(Failure, OSError, RuntimeError, ValueError):
        path = Path(ref if ref.endswith(".py") else f"{ref}.py").expanduser().absolute()
        if path.is_file():
            home.save_recent_files(tuple(dict.fromkeys([str(path), *home.recent_files()]))[:MAX_RECENT])


def list_game_files(home: Home) -> list[Game]:
    """The games that were used lately or lie in the current folder, each under a path that `host` takes."""
    paths: list[Path] = []
    with suppress(Failure):
        paths += map(Path, home.recent_files())
    with suppress(OSError):  # The current folder may have been deleted.
        paths += sorted(Path.cwd().glob("*.py"))[:MAX_IN_FOLDER]
    games = []
    for path in dict.fromkeys(paths):
        with suppress(GameError, OSError, ValueError):
            if path.is_file() and not _UNDECODABLE.search(name := _short(path)):
                games.append(described(name, read_file(path)))
    return games


def _short(path: Path) -> str:
    for folder, sign in ((Path.cwd(), os.curdir), (Path.home(), "~")):
        if path.is_relative_to(folder):
            return f"{sign}{os.sep}{path.relative_to(folder)}"
    return str(path)
