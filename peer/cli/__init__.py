"""The `peer` command."""

import sys
from contextlib import suppress

import click

from peer.cli import accounts, games, history, reports, rooms
from peer.errors import Failure
from peer.protocol.events import Error
from peer.ui import jsonl, streams

COMMANDS = [
    rooms.host,
    rooms.join,
    rooms.quick,
    rooms.play,
    rooms.lobby,
    reports.rooms,
    reports.who,
    history.history,
    games.games,
    accounts.register,
    accounts.login,
    accounts.logout,
    accounts.passwd,
    accounts.unregister,
    accounts.config,
    reports.doctor,
    rooms.gateway,
]


class OrderedGroup(click.Group):
    """Lists its commands in the order given, so that `--help` starts with those that are used most."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=OrderedGroup, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="peerlobby")
def peer() -> None:
    """Play with friends by short code. With no command, opens the lobby: in a browser with `peer --web`."""


def main() -> None:
    streams.prepare()
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments.insert(0, "lobby")
    try:
        # Python turns each byte that it cannot decode into one of these surrogates.
        if any("\udc80" <= character <= "\udcff" for character in "".join(arguments)):
            raise click.UsageError("An argument is not text in this system's encoding.")
        sys.exit(peer.main(arguments, prog_name="peer", standalone_mode=False))
    except click.Abort:
        sys.exit(1)
    except OSError as error:  # The disk under standard output may be full, for example.
        sys.exit(f"{error}.")
    except click.ClickException as error:
        error.show()
        if "--json" in arguments:
            with suppress(BrokenPipeError, Failure):
                jsonl.write(Error("usage", error.format_message()))
        sys.exit(error.exit_code)
