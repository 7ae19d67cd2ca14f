"""`--web`: serves the page on loopback for this machine's own player, and opens it in a browser."""

import asyncio
import socket
import webbrowser
from collections.abc import Mapping
from contextlib import aclosing, suppress
from typing import Self

from peer.page import PageServer, Site
from peer.protocol import commands, events
from peer.tasks import alongside
from peer.threads import in_thread
from peer.ui import transcript
from peer.ui.player import PlayerHandle
from peer.ui.streams import OutputQueue
from peer.ui.view import View
from peer.ui.web.door import TabDoor, new_secret
from peer.ui.web.tabs import Tabs

LOOPBACK = "127.0.0.1"
RETURN_SECONDS = 3.0
"""After `--resume`, the old tab has this long to come back before a new one is opened."""


class LocalPage:
    """The port of the page, and the secret of its tabs. A room saves both, so its tabs outlive a stop."""

    def __init__(self, remembered: Mapping[str, str]) -> None:
        try:
            self.secret = remembered["secret"]
            self.listening = socket.create_server((LOOPBACK, int(remembered["port"])))
            self.expects_tab = True
        except (KeyError, ValueError, OverflowError, OSError):
            self.secret = new_secret()
            self.listening = socket.create_server((LOOPBACK, 0))
            self.expects_tab = False
        self.port: int = self.listening.getsockname()[1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.listening.close()

    @property
    def remembered(self) -> dict[str, str]:
        return {"port": str(self.port), "secret": self.secret}


async def run(
    player: PlayerHandle,
    page: LocalPage,
    *,
    opening: commands.EntryCommand | None = None,
    start_page: bool = False,
) -> None:
    """Drive the player until its events end. One with a `start_page` must outlive its rooms."""
    output = OutputQueue()
    origin = f"http://{LOOPBACK}:{page.port}"

    def print_new_link(token: str) -> None:
        _print(output, f"* That link is now used. For another browser on this machine: {origin}/#{token}")

    async def open_browser() -> None:
        if not start_page:
            await tabs.has_room.wait()  # A room that cannot be entered is explained in the terminal alone.
        url = f"{origin}/#{door.token}"
        _print(output, f"* Play in your browser: {url}")
        if start_page:
            _print(output, "* Keep this window open while you play. Ctrl-C stops Peerlobby.")
        if page.expects_tab:
            with suppress(TimeoutError):
                await asyncio.wait_for(tabs.has_tab.wait(), RETURN_SECONDS)
        if not tabs.has_tab.is_set():
            await in_thread(webbrowser.open, url)

    door = TabDoor(page.secret, print_new_link)
    async with aclosing(Tabs(player, start_page=start_page)) as tabs:
        site = Site(index="/", welcomes=lambda address: True, on_socket=lambda tab, _: tabs.adopt(tab, door))
        serving = PageServer(site).serve(page.listening)
        passing = _pass_events(player, tabs, output, opening, start_page=start_page)
        await alongside(passing, serving, open_browser(), output.pump())


async def _pass_events(
    player: PlayerHandle,
    tabs: Tabs,
    output: OutputQueue,
    opening: commands.EntryCommand | None,
    *,
    start_page: bool,
) -> None:
    """Give the tabs every event, and the terminal only what is needed outside the browser."""
    view = View()
    if opening:
        view.sent(opening)
    async for event in player.events():
        tabs.tell(event)
        lines = transcript.follow(event, view)
        if view.room and isinstance(event, events.Reach):
            lines = [*dict.fromkeys([transcript.for_friends(view.room), *lines])]
        if lines and (isinstance(event, events.Hosting | events.Reach) or not (view.room or start_page)):
            _print(output, *lines)
        if isinstance(event, events.Error) and event.action == "join" and not start_page:
            await _watch_instead(player, view)
    await output.drain()


async def _watch_instead(player: PlayerHandle, view: View) -> None:
    """No page is open yet in which to ask a latecomer, so they watch until the room has a seat for them."""
    if offer := view.watch_offer:
        view.sent(offer)
        await player.send(offer)
    else:
        player.finish()


def _print(output: OutputQueue, *lines: object) -> None:
    output.write("".join(f"{line}\n" for line in lines).encode(errors="replace"))
