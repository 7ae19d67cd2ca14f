"""The commands that stay open: hosting, joining, playing alone, the lobby and the gateway."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from msgspec.structs import replace

from peer import codes
from peer.cli.common import DIRECTORY, LISTENING, OUTPUT, PLAYER, SharedOptions, checked_address, command_with
from peer.directory import require_directory
from peer.errors import Failure
from peer.home import Home
from peer.native import native_platform
from peer.protocol import commands
from peer.protocol.events import Status
from peer.session.player import Player
from peer.session.saved import last_front_end
from peer.threads import in_thread
from peer.ui import jsonl, streams
from peer.ui.gateway import serve
from peer.ui.player import PlayerHandle

FRONT_END_FLAGS = "web", "plain", "json"

FrontEnd = Callable[[PlayerHandle], Coroutine[Any, Any, None]]


@click.command()
@click.argument("game", required=False)
@click.option("--public", is_flag=True, help="List the room, and let anyone in.")
@click.option("--resume", is_flag=True, help="Bring back the room that you paused, as it was.")
@click.option("--watch", is_flag=True, help="Take no seat in the game, as a teacher or a television does.")
@click.option("--no-heir", is_flag=True, help="Let nobody take over: the room waits for you.")
@click.option("--no-browsers", is_flag=True, help="Take no guests in browsers.")
@click.option(
    "--share",
    multiple=True,
    metavar="PORT[/tcp|/udp]",
    help="Carry this port of another game's server to your guests. May be repeated.",
)
@command_with("assignments", *LISTENING, "web", *PLAYER)
async def host(
    options: SharedOptions,
    *,
    game: str | None,
    public: bool,
    resume: bool,
    watch: bool,
    no_heir: bool,
    no_browsers: bool,
    share: tuple[str, ...],
) -> None:
    """Open a room, and show its code.

    GAME is a name from `peer games list`, a file, or publisher/name[@version]. If left out, it is tictactoe,
    or with --share there is none.
    """
    if resume and (game or public or watch or no_heir or share or options.assignments):
        raise click.UsageError(
            "A resumed room is as it was: leave out GAME, --public, --watch, --no-heir, --share and --set."
        )
    options.settings = replace(options.settings, browsers=not no_browsers)
    opening = commands.Host(game or None, public, watch, no_heir, options.game_options, share)
    await _run_player(options, commands.Resume() if resume else opening)


@click.command()
@click.argument("code", nargs=-1)
@click.option("--watch", is_flag=True, help="Watch, and take no seat in the game.")
@click.option("--at", metavar="HOST:PORT", callback=checked_address, help="Dial this address too.")
@click.option("--same-ports", is_flag=True, help="Give the host's shared ports their own numbers here.")
@command_with("web", *PLAYER)
async def join(
    options: SharedOptions, code: tuple[str, ...], watch: bool, at: str | None, same_ports: bool
) -> None:
    """Join a room by its code or link."""
    if not code and _wants_full_screen(options) and not (watch or at or same_ports):
        await _run_player(options, None, ask_code=True)
        return
    typed = " ".join(code) or await _ask_for_code(options)
    codes.parse(typed)
    await _run_player(options, commands.Join(typed, watch, at, same_ports))


@click.command()
@click.argument("game", required=False)
@command_with(*PLAYER)
async def quick(options: SharedOptions, game: str | None) -> None:
    """Join a public room that is waiting, or else open one."""
    await _run_player(options, commands.Quick(game))


@click.command()
@click.argument("game", default=commands.Play().game)
@click.option("--bots", type=click.IntRange(0), default=0, help="How many computer players.")
@click.option("--players", type=click.IntRange(1), help="How many people. As few as will do, if left out.")
@click.option(
    "--seed", type=click.IntRange(-(2**63), 2**63 - 1), metavar="N", help="Play the same match again."
)
@command_with("assignments", "web", "name", "directory_url", "lan", *OUTPUT)
async def play(options: SharedOptions, game: str, bots: int, players: int | None, seed: int | None) -> None:
    """Play on this machine alone: at one keyboard, or against the computer."""
    await _run_player(options, commands.Play(game, bots, players, seed, options.game_options))


@click.command()
@command_with("web", *PLAYER)
async def lobby(options: SharedOptions) -> None:
    """See who is online, open rooms and invitations, and chat. With --web, open the start page."""
    await _run_player(options, None)


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=65432, help="The port, on 127.0.0.1 alone.")
@command_with("no_upnp", "no_relay", "relay_only", *DIRECTORY)
async def gateway(options: SharedOptions, port: int) -> None:
    """Let classic tic-tac-toe clients play through the directory."""
    directory = require_directory(options.directory, "The gateway")

    @asynccontextmanager
    async def new_player() -> AsyncIterator[Player]:
        with TemporaryDirectory(prefix="peer-gateway-") as folder:
            home = Home(Path(folder), options.home.cache)
            async with Player(native_platform(home), options.settings, lobby=True, visible=False) as player:
                yield player

    def ready() -> None:
        message = f"The gateway to {directory.url} is listening on 127.0.0.1:{port}."
        if options.json:
            jsonl.write(Status("gateway", message, done=True))
        else:
            click.echo(message)

    with suppress(asyncio.CancelledError):
        await serve(port, new_player, ready)


def _wants_full_screen(options: SharedOptions) -> bool:
    return not (options.plain or options.json or options.web) and all(
        map(streams.can_draw, (streams.STDIN, streams.STDOUT))
    )


def _attended(options: SharedOptions) -> bool:
    """Return whether a person is there to be asked things, and not a program."""
    return options.web or (not options.json and streams.is_terminal(streams.STDIN))


async def _ask_for_code(options: SharedOptions) -> str:
    if options.json:
        raise click.UsageError("Give the code, or run `peer lobby --json` and send `join`.")
    click.echo("Code or link: ", nl=False, err=True)
    return await in_thread(streams.read_line)


async def _run_player(
    options: SharedOptions, opening: commands.EntryCommand | None, ask_code: bool = False
) -> None:
    remembered = last_front_end(options.platform) if isinstance(opening, commands.Resume) else {}
    if not _front_end_flag(options) and (flag := remembered.get("flag")) in FRONT_END_FLAGS:
        setattr(options, str(flag), True)
    has_lobby = _wants_full_screen(options) or opening is None
    with _front_end(options, opening, remembered, ask_code) as (run, to_remember):
        player = Player(
            options.platform,
            options.settings,
            options.name,
            opening=opening,
            lobby=has_lobby,
            attended=_attended(options),
            visible=not isinstance(opening, commands.Play),
            front_end={"flag": _front_end_flag(options), **to_remember},
        )
        async with player:
            # Ctrl-C and a closed terminal are ordinary ways to leave.
            with suppress(asyncio.CancelledError), streams.until_reader_leaves():
                await run(player)
            told_of_pause = player.paused and not has_lobby
    if player.paused and not (told_of_pause or options.json):
        _say_how_to_resume()
    if player.failed:
        click.get_current_context().exit(1)


def _front_end_flag(options: SharedOptions) -> str:
    return next((flag for flag in FRONT_END_FLAGS if getattr(options, flag)), "")


@contextmanager
def _front_end(
    options: SharedOptions,
    opening: commands.EntryCommand | None,
    remembered: Mapping[str, str],
    ask_code: bool,
) -> Iterator[tuple[FrontEnd, Mapping[str, str]]]:
    """Yield the front end, and what it needs saved with a room in order to come back after `--resume`."""
    # Each front end brings large libraries of its own, and a player uses only one.
    if options.json:
        yield jsonl.run, {}
    elif options.web:
        from peer.ui.web import local

        with local.LocalPage(remembered) as page:
            yield partial(local.run, page=page, opening=opening, start_page=opening is None), page.remembered
    elif _wants_full_screen(options):
        from peer.ui import screen

        yield partial(screen.run, opening=opening, ask_code=ask_code), {}
    else:
        from peer.ui import lines

        yield partial(lines.run, opening=opening), {}


def _say_how_to_resume() -> None:
    """The terminal may be closed or stuck by now, and neither may keep the program from ending."""
    line = b"The room is paused, and every seat is held. `peer host --resume` brings it back.\n"
    if not streams.write_what_fits(line, streams.STDERR) and sys.platform == "win32":
        with suppress(OSError, Failure):
            streams.write_now(line, streams.STDERR)
