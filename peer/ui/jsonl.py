"""The front end for programs: commands in and events out, one JSON object a line."""

import sys

import msgspec

from peer.protocol.commands import AnyCommand
from peer.protocol.events import Error
from peer.ui import stdin
from peer.ui.player import Player
from peer.ui.tasks import alongside

_encode = msgspec.json.Encoder().encode
_commands: msgspec.json.Decoder[AnyCommand] = msgspec.json.Decoder(AnyCommand)


def write(event_or_document: object) -> None:
    sys.stdout.buffer.write(_encode(event_or_document) + b"\n")
    sys.stdout.buffer.flush()


async def run(player: Player) -> None:
    """Drive the player until its events end."""
    output = sys.stdout.buffer

    async def print_events() -> None:
        async for event in player.events():
            output.write(_encode(event) + b"\n")
            if not player.has_events():  # So a burst costs one system call.
                output.flush()

    await alongside(print_events(), _send_commands(player))


async def _send_commands(player: Player) -> None:
    async for line in stdin.read_lines():
        if line is None:
            write(Error("bad_command", stdin.TOO_LONG))
        elif line.strip():
            try:
                command = _commands.decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                write(Error("bad_command", f"That line is not a command: {error}"))
            else:
                await player.send(command)
    player.finish()
