"""The front end in a browser: the guests' page, served on loopback for this machine's own player."""

import socket
import webbrowser
from contextlib import aclosing

from peer.page.server import PageServer, Site
from peer.protocol import events
from peer.threads import in_thread
from peer.ui import transcript
from peer.ui.player import PlayerHandle
from peer.ui.tasks import alongside
from peer.ui.view import View
from peer.ui.web.tabs import Tabs

LOOPBACK = "127.0.0.1"


async def run(player: PlayerHandle) -> None:
    """Drive the player until its events end."""
    with socket.create_server((LOOPBACK, 0)) as listening:
        origin = f"http://{LOOPBACK}:{listening.getsockname()[1]}"

        def offer_another(token: str) -> None:
            print(
                f"* That link is now used. For another browser on this machine: {origin}/#{token}", flush=True
            )

        async def open_browser() -> None:
            await tabs.has_room.wait()  # A room that cannot be entered is explained in the terminal alone.
            url = f"{origin}/#{tabs.token}"
            print(f"* Play in your browser: {url}", flush=True)
            await in_thread(webbrowser.open, url)

        async with aclosing(Tabs(player, offer_another)) as tabs:
            site = Site(index="/", welcomes=lambda address: True, on_socket=lambda tab, _: tabs.adopt(tab))
            await alongside(_pass_events(player, tabs), PageServer(site).serve(listening), open_browser())


async def _pass_events(player: PlayerHandle, tabs: Tabs) -> None:
    view = View()
    async for event in player.events():
        tabs.tell(event)
        lines = transcript.follow(event, view)
        if view.room and isinstance(event, events.Reach):
            lines = [*dict.fromkeys([transcript.for_friends(view.room), *lines])]
        if lines and (isinstance(event, events.Hosting | events.Reach) or not view.room):
            print(*lines, sep="\n", flush=True)
