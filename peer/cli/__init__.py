"""The `peer` command."""

import atexit
import gc
import sys
from contextlib import suppress
from importlib import import_module

import click

from peer.ui import streams

# Each is imported only when it is run, so that hosting and joining start quickly.
COMMANDS = {
    "host": "rooms",
    "join": "rooms",
    "quick": "rooms",
    "play": "rooms",
    "lobby": "rooms",
    "rooms": "listings",
    "who": "listings",
    "history": "history",
    "games": "games",
    "register": "accounts",
    "login": "accounts",
    "logout": "accounts",
    "passwd": "accounts",
    "unregister": "accounts",
    "config": "config",
    "doctor": "doctor",
    "gateway": "gateway",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        gc.disable()  # Importing makes many objects and no garbage.
        command: click.Command = getattr(import_module(f"peer.cli.{COMMANDS[cmd_name]}"), cmd_name)
        gc.freeze()
        gc.set_threshold(10_000)  # More is imported later, and 700 would collect 15 times during a join.
        gc.enable()
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="peerlobby")
def peer() -> None:
    """Play with friends by short code. With no command, opens the lobby."""


def main() -> None:
    streams.prepare()
    atexit.register(gc.freeze)  # Python would otherwise search all that was imported for garbage as it exits.
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments.insert(0, "lobby")
    try:
        if any("\udc80" <= character <= "\udcff" for character in "".join(arguments)):
            raise click.UsageError("An argument is not text in this system's encoding.")
        sys.exit(peer.main(arguments, prog_name="peer", standalone_mode=False))
    except click.Abort:
        sys.exit(1)
    except OSError as error:  # Such as a full disk under standard output.
        sys.exit(f"{error}.")
    except click.ClickException as error:
        error.show()
        if "--json" in arguments:
            # These would double the time that `peer --help` takes to load.
            from peer.protocol.events import Error
            from peer.ui.jsonl import write

            with suppress(BrokenPipeError):
                write(Error("usage", error.format_message()))
        sys.exit(error.exit_code)
