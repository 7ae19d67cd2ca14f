"""The full-screen front end."""

import sys

from peer.errors import Failure
from peer.protocol import commands, events
from peer.ui.player import Player
from peer.ui.text import one_line


async def run(
    player: Player,
    ask_code: bool = False,
    opening: commands.EntryCommand | None = None,
) -> None:
    """Show the app until the person quits or the events end.

    `opening` is the command that the player was started with. `ask_code` opens the form for a code.
    """
    hosting = isinstance(opening, commands.Host | commands.Resume)
    earlier = await _print_code(player) if hosting else []
    from peer.ui.screen.app import PeerApp

    app = PeerApp(player, opening, ask_code, earlier)
    unread_error = await app.run_async()
    if app.return_code:
        raise Failure("internal", "The full screen failed. --plain plays without it.")
    if unread_error:
        print(unread_error, file=sys.stderr)


async def _print_code(player: Player) -> list[events.Event]:
    """Loading the app takes longer than opening a room, so the code comes first. Gives the events taken."""
    taken = []
    async for event in player.events():
        taken.append(event)
        if isinstance(event, events.Hosting):
            print(f"Your room's code is {one_line(event.code)}.", flush=True)
        if not isinstance(event, events.Profile):
            break
    return taken
