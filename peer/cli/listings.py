"""The commands that list who is online and which rooms are open."""

from textwrap import dedent

import click

from peer.cli.common import DIRECTORY, SharedOptions, command_with, remarks
from peer.directory import Directory
from peer.protocol import events
from peer.session.lobby.accounts import UNREACHABLE_SECONDS, Account
from peer.session.lobby.public_rooms import public_rooms
from peer.ui import jsonl
from peer.ui.text import one_line
from peer.ui.transcript import table


@click.command()
@command_with("lan", *DIRECTORY)
async def rooms(options: SharedOptions) -> None:
    """List the public rooms, on this network and online."""
    found, trouble = await public_rooms(options.settings, options.directory, remarks)
    if trouble and not found:
        raise trouble
    if trouble:
        click.echo(one_line(f"Only this network's rooms are listed. {trouble.message}"), err=True)
    if options.json:
        jsonl.write({"rooms": found})
    elif not found:
        click.echo("No public rooms are open. `peer host --public` opens one.")
    else:
        _print_table(
            ("CODE", "SEATS", "PHASE", "WHERE", "GAME", "HOST"),
            *(
                (
                    it.code,
                    f"{it.players}/{it.seats}",
                    it.phase,
                    "LAN" if it.lan else "online",
                    it.game,
                    it.host,
                )
                for it in found
            ),
        )


@click.command()
@command_with(*DIRECTORY)
async def who(options: SharedOptions) -> None:
    """List who is online at the directory."""
    account = Account(options.home, options.directory, None, remarks)
    online = await account.ask("Seeing who is online", Directory.who, UNREACHABLE_SECONDS)
    if options.json:
        jsonl.write(
            {"users": [events.User(it.name, it.state) for it in online.users], "online": online.online}
        )
        return
    _print_table(*((user.state.replace("_", " a "), user.name) for user in online.users))
    click.echo(f"{online.online} online.")


def _print_table(*rows: tuple[str, ...]) -> None:
    if rows:
        click.echo(dedent(table(rows)))
