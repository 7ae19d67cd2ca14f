"""The commands that stay open: hosting, joining, playing alone, and the lobby."""

import asyncio
from contextlib import suppress

import click
from msgspec.structs import replace

from peer import codes
from peer.cli.common import OUTPUT, PLAYER, SharedOptions, command_with
from peer.errors import Failure
from peer.protocol import commands
from peer.session.entrances import parse_address
from peer.session.player import Player
from peer.threads import in_thread
from peer.ui import jsonl, stdin, streams


def _address(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    try:
        return text if text is None or parse_address(text) else None
    except Failure as failure:
        raise click.BadParameter(failure.message) from None


@click.command()
@click.argument("game", required=False)
@click.option("--public", is_flag=True, help="List the room, and let anyone in.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port to listen on.")
@click.option(
    "--address",
    metavar="HOST:PORT",
    callback=_address,
    help="Your outside address, and a port that leads here.",
)
@click.option("--resume", is_flag=True, help="Bring back the last unfinished room, and its match.")
@click.option("--watch", is_flag=True, help="Take no seat in the game, as a teacher or a television does.")
@click.option("--no-heir", is_flag=True, help="Send nobody the match, its options or its script.")
@click.option("--no-browsers", is_flag=True, help="Take no guests in browsers.")
@click.option(
    "--share",
    multiple=True,
    metavar="PORT[/tcp|/udp]",
    help="Carry this port of another game's server to your guests. May be repeated.",
)
@command_with("assignments", "web", *PLAYER)
async def host(
    options: SharedOptions,
    *,
    game: str | None,
    public: bool,
    port: int,
    address: str | None,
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
    options.settings = replace(
        options.settings,
        port=port,
        address=parse_address(address) if address else None,
        browsers=not no_browsers,
    )
    opening = commands.Host(game or None, public, watch, no_heir, options.game_options, share)
    await _attend(options, commands.Resume() if resume else opening)


@click.command()
@click.argument("code", nargs=-1)
@click.option("--watch", is_flag=True, help="Watch, and take no seat in the game.")
@click.option("--at", metavar="HOST:PORT", callback=_address, help="Dial this address too.")
@click.option("--same-ports", is_flag=True, help="Give the host's shared ports their own numbers here.")
@command_with("web", *PLAYER)
async def join(
    options: SharedOptions, code: tuple[str, ...], watch: bool, at: str | None, same_ports: bool
) -> None:
    """Join a room by its code or link."""
    if not code and _full_screen(options) and not (watch or at or same_ports):
        await _attend(options, None, ask_code=True)
        return
    typed = " ".join(code) or await _ask_for_code(options)
    codes.parse(typed)
    await _attend(options, commands.Join(typed, watch, at, same_ports))


@click.command()
@click.argument("game", required=False)
@command_with(*PLAYER)
async def quick(options: SharedOptions, game: str | None) -> None:
    """Join a public room that is waiting, or else open one."""
    await _attend(options, commands.Quick(game))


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
    await _attend(options, commands.Play(game, bots, players, seed, options.game_options))


@click.command()
@command_with(*PLAYER)
async def lobby(options: SharedOptions) -> None:
    """See who is online, open rooms and invitations, and chat."""
    await _attend(options, None)


def _full_screen(options: SharedOptions) -> bool:
    return not (options.plain or options.json or options.web) and all(
        map(streams.can_draw, (streams.STDIN, streams.STDOUT))
    )


def _attended(options: SharedOptions, opening: commands.EntryCommand | None) -> bool:
    if options.web:  # The page cannot send `join`, so it could not take up an offer to watch.
        return not isinstance(opening, commands.Join)
    return not options.json and streams.is_terminal(streams.STDIN)


async def _ask_for_code(options: SharedOptions) -> str:
    if options.json:
        raise click.UsageError("Give the code, or run `peer lobby --json` and send `join`.")
    click.echo("Code or link: ", nl=False, err=True)
    return await in_thread(stdin.read_line)


async def _attend(
    options: SharedOptions, opening: commands.EntryCommand | None, ask_code: bool = False
) -> None:
    full_screen = _full_screen(options)
    player = Player(
        options.home,
        options.settings,
        options.name,
        opening=opening,
        lobby=full_screen or opening is None,
        attended=_attended(options, opening),
        visible=not isinstance(opening, commands.Play),
    )
    async with player:
        with suppress(asyncio.CancelledError, BrokenPipeError):  # Ctrl-C is an ordinary way to leave.
            # Each front end takes 8 ms or more to import, and a player uses one.
            if options.json:
                await jsonl.run(player)
            elif options.web:
                from peer.ui import web

                await web.run(player)
            elif full_screen:
                from peer.ui import screen

                await screen.run(player, ask_code, opening=opening)
            else:
                from peer.ui import lines

                await lines.run(player, opening)
    if player.failed:
        click.get_current_context().exit(1)
