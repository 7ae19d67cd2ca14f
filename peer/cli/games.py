"""`peer games`: the library, the catalogue, and tools for authors."""

import json
import re
import shlex
import sys
from importlib.resources import files
from pathlib import Path

import click
import msgspec

from games.check import MATCHES, GameProblem, Report, Tally
from games.library import Library
from games.manifest import MAX_TITLE
from peer.cli.common import DIRECTORY, OUTPUT, SharedOptions, command_with
from peer.errors import Failure
from peer.protocol import commands
from peer.protocol.events import Error, Event, Game, Games, Status
from peer.session.game_store import GameStore
from peer.ui import jsonl
from peer.ui.text import one_line, safe
from peer.ui.wording import counted


@click.group()
def games() -> None:
    """Find, write and publish games."""


@games.command("list")
@command_with(*DIRECTORY)
async def list_games(options: SharedOptions) -> None:
    """List the games that you have."""
    await _perform(options, commands.ListGames())


@games.command()
@click.argument("words", nargs=-1)
@command_with(*DIRECTORY)
async def search(options: SharedOptions, words: tuple[str, ...]) -> None:
    """Search the catalogue, or with no words, list its newest games."""
    await _perform(options, commands.SearchGames(" ".join(words)))


@games.command()
@click.argument("game", metavar="PUBLISHER/NAME[@VERSION]")
@command_with(*DIRECTORY)
async def get(options: SharedOptions, game: str) -> None:
    """Fetch a game from the catalogue into your library."""
    await _perform(options, commands.GetGame(game))


@games.command()
@click.argument("game")
@command_with(*DIRECTORY)
async def remove(options: SharedOptions, game: str) -> None:
    """Remove a game from your library."""
    await _perform(options, commands.RemoveGame(game))


@games.command()
@click.argument("game", metavar="NAME")
@command_with(*OUTPUT)
async def new(options: SharedOptions, game: str) -> None:
    """Write a small working game to NAME.py, to make your own."""
    path = Path(f"{game.removesuffix('.py')}.py")
    title = " ".join(path.stem.replace("_", " ").split()).capitalize()[:MAX_TITLE] or "My game"
    template = (files("games") / "template.py").read_text(encoding="utf-8")
    try:
        with path.open("x", encoding="utf-8", errors="replace") as file:
            file.write(template.replace('"Last stone"', json.dumps(title, ensure_ascii=False)))
    except OSError as error:
        raise Failure("bad_game", f"Cannot create {path}: {error.strerror}.") from error
    advice = f"To try it: peer play {_as_argument(path)} --bots 1"
    written = Status("game_created", f"Wrote {path}. {advice}", done=True)
    (jsonl.write if options.json else _print)(written)


@games.command()
@click.argument("game")
@click.option(
    "--matches", type=click.IntRange(1), default=MATCHES, show_default=True, help="How many to play."
)
@command_with("assignments", *DIRECTORY)
async def check(options: SharedOptions, game: str, matches: int) -> None:
    """Have computer players try a game, and report what goes wrong."""
    store = _game_store(options, [])
    report = await store.check(await store.find(game), matches, options.game_options)
    if not options.json:
        click.echo(safe(_describe_report(report)))
    elif report.fault:
        error = Error("check_failed", report.fault.message, "check")
        jsonl.write(msgspec.to_builtins(error) | {"report": report})
    else:
        jsonl.write(report)
    if report.fault:
        raise click.exceptions.Exit(1)


@games.command()
@click.argument("game")
@command_with(*DIRECTORY)
async def publish(options: SharedOptions, game: str) -> None:
    """Check a game, and publish it in the catalogue as its next version."""
    outcome = await _game_store(options, []).publish(game)
    if options.json:
        jsonl.write(outcome)


@games.command()
@click.argument("game", metavar="PUBLISHER/NAME")
@command_with(*DIRECTORY)
async def withdraw(options: SharedOptions, game: str) -> None:
    """Take every version of a game of yours out of the catalogue."""
    await _perform(options, commands.WithdrawGame(game))


def _as_argument(path: Path) -> str:
    """Quote the path for this system's shell, and keep it from being mistaken for an option."""
    text = f"./{path}" if str(path).startswith("-") else str(path)
    if sys.platform == "win32":
        # Both cmd and PowerShell take double quotes, which no file's name there can hold.
        return text if re.fullmatch(r"[\w./\\:-]+", text) else f'"{text}"'
    return shlex.quote(text)


def _game_store(options: SharedOptions, held: list[Event]) -> GameStore:
    """Events are printed as they come, but `--json` promises one document, so there they are held."""
    home = options.home

    def token() -> str | None:
        return home.token(options.settings.directory)

    emit = held.append if options.json else _print
    return GameStore(Library(home.library), options.platform.sandboxes, options.directory, token, emit)


async def _perform(options: SharedOptions, command: commands.GamesCommand) -> None:
    held: list[Event] = []
    await _game_store(options, held).perform(command)
    if options.json:
        jsonl.write(held[-1])


def _print(event: Event) -> None:
    if isinstance(event, Status) and event.message:
        click.echo(safe(event.message), err=not event.done)
    elif isinstance(event, Games):
        click.echo("\n".join(map(_describe_game, event.games)) or "No games match.")


def _describe_game(game: Game) -> str:
    fewest, most = game.min_players, game.max_players
    players = f"{fewest} to {most} players" if fewest < most else counted(most, "player")
    summary = game.description.strip().partition("\n")[0]
    heading = one_line(f"{game.name}: {game.title}, for {players}")
    return f"{heading}\n    {one_line(summary)}" if summary else heading


def _describe_report(report: Report) -> str:
    verdict = "failed" if report.fault else "passed"
    conclusion = f"{report.game} {verdict} after {counted(report.matches, 'match', 'matches')}."
    return "\n".join(
        [*map(_describe_tally, report.tallies), *map(_describe_problem, report.problems), conclusion]
    )


def _describe_tally(tally: Tally) -> str:
    players, wins = counted(tally.players, "player"), " ".join(map(str, tally.wins))
    return f"{players}: wins by seat {wins}; {counted(tally.draws, 'draw')}"


def _describe_problem(problem: GameProblem) -> str:
    lines = [problem.sentence]
    if problem.traceback and problem.traceback.count("\n  File ") > 1:
        lines.append(problem.traceback)
    if problem.is_fault and problem.answers:
        lines.append(f"With {counted(problem.players, 'player')}, the last answers were:")
        lines += (f"    {answer}" for answer in problem.answers)
    return "\n".join(lines)
