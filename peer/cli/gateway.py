"""`peer gateway`: serves clients of the classic tic-tac-toe protocol."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from peer.cli.common import DIRECTORY, SharedOptions, command_with
from peer.home import Home
from peer.protocol.events import Status
from peer.session.context import require
from peer.session.player import Player
from peer.ui import jsonl
from peer.ui.gateway import serve


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=65432, help="The port, on 127.0.0.1 alone.")
@command_with("no_upnp", "no_relay", "relay_only", *DIRECTORY)
async def gateway(options: SharedOptions, port: int) -> None:
    """Let classic tic-tac-toe clients play through the directory."""
    directory = require(options.directory, "The gateway")

    @asynccontextmanager
    async def new_player() -> AsyncIterator[Player]:
        with TemporaryDirectory(prefix="peer-gateway-") as folder:
            home = Home(Path(folder), options.home.cache)
            async with Player(home, options.settings, lobby=True, visible=False) as player:
                yield player

    def ready() -> None:
        message = f"The gateway to {directory.url} is listening on 127.0.0.1:{port}."
        if options.json:
            jsonl.write(Status("gateway", message, done=True))
        else:
            click.echo(message)

    with suppress(asyncio.CancelledError):
        await serve(port, new_player, ready)
