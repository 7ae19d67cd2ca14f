"""The full-screen front end."""

import sys

from peer.errors import Failure
from peer.ui.player import Player
from peer.ui.screen.app import PeerApp


async def run(player: Player, ask_code: bool = False) -> None:
    """Show the app until the person quits or the events end. `ask_code` opens it on the form for a code."""
    app = PeerApp(player, ask_code)
    last_words = await app.run_async()
    if app.return_code:
        raise Failure("internal", "The full screen failed. --plain plays without it.")
    if last_words:
        print(last_words, file=sys.stderr)
