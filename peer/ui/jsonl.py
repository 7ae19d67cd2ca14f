"""The front end for programs: commands in and events out, one JSON object a line."""

import msgspec

from peer.errors import Failure
from peer.protocol.commands import AnyCommand
from peer.protocol.events import Error
from peer.tasks import alongside
from peer.ui import streams
from peer.ui.player import PlayerHandle
from peer.ui.streams import OutputQueue

_encoder = msgspec.json.Encoder()
_commands: msgspec.json.Decoder[AnyCommand] = msgspec.json.Decoder(AnyCommand)


def write(event_or_document: object) -> None:
    """Print one line of JSON, for a command that finishes at once."""
    streams.write_now(_encoder.encode_lines([event_or_document]))


async def run(player: PlayerHandle) -> None:
    """Drive the player until its events end."""
    output = OutputQueue()
    await alongside(_print_events(player, output), _send_commands(player, output), output.pump())


async def _print_events(player: PlayerHandle, output: OutputQueue) -> None:
    async for event in player.events():
        output.write(_encoder.encode_lines([event]))
    await output.drain()


async def _send_commands(player: PlayerHandle, output: OutputQueue) -> None:
    async for line in streams.read_lines():
        try:
            if text := streams.decode_line(line).strip():
                await player.send(_command(text))
        except Failure as failure:
            output.write(_encoder.encode_lines([Error(failure.code, failure.message)]))
    player.finish()


def _command(text: str) -> AnyCommand:
    try:
        return _commands.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Failure("bad_command", f"That line is not a command: {error}") from None
