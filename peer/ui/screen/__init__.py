"""The full-screen front end."""

from peer.errors import Failure
from peer.protocol import commands, events
from peer.threads import in_thread
from peer.ui import streams
from peer.ui.player import PlayerHandle
from peer.ui.text import one_line


async def run(
    player: PlayerHandle,
    ask_code: bool = False,
    opening: commands.EntryCommand | None = None,
) -> None:
    """Show the app until the person quits or the events end.

    `opening` is the command that the player was started with. `ask_code` opens the form for a code.
    """
    hosting = isinstance(opening, commands.Host | commands.Resume)
    earlier = await _print_code(player) if hosting else []
    from peer.ui.screen.app import PeerApp  # It takes 0.2 s.

    app = PeerApp(player, opening, ask_code, earlier)
    unread_error = await app.run_async()
    if app.return_code:
        raise Failure("internal", "The full screen failed. --plain plays without it.")
    if unread_error:
        await _print(unread_error, streams.STDERR)


async def _print_code(player: PlayerHandle) -> list[events.Event]:
    """Print the code first, since the app takes longer to load than a room. Return the events read."""
    taken = []
    async for event in player.events():
        taken.append(event)
        if isinstance(event, events.Hosting):
            await _print(f"Your room's code is {one_line(event.code)}.", streams.STDOUT)
        if not isinstance(event, events.Profile):
            break
    return taken


async def _print(line: str, descriptor: int) -> None:
    """From a thread, so that a stuck terminal stops neither the room nor a signal."""
    await in_thread(streams.write_now, f"{line}\n".encode(errors="replace"), descriptor)
