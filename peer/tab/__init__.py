"""A player in a browser's tab: the same `Player` as a peer has, on a platform that the browser provides.

This package runs only in Pyodide, in the worker that a directory's `/host` starts.
"""

import sys
from pathlib import Path

from peer.directory import normalise_url
from peer.home import Home
from peer.platform import Platform
from peer.session.player import Player
from peer.settings import Settings
from peer.tab.adapters import FetchClient, LateInstaller, Locks, StreamSocket, WorkerRuntime, run_at_once
from peer.tab.browser import Browser
from peer.tab.network import TabNetwork
from peer.ui.web.tabs import serve_one_tab

READERS = "chardet", "et_xmlfile", "openpyxl", "xlfmt", "xlrd"
"""These libraries read workbooks and old encodings. They are large, and most hosts never need them."""


async def run(browser: Browser) -> None:
    """Serve the tab's page for as long as the tab is open."""
    sys.meta_path.insert(0, LateInstaller(browser, READERS))
    settings = Settings(directory=normalise_url(browser.directory), relay_only=True)
    async with Player(_platform(browser), settings, visible=False, attended=True) as player:
        await serve_one_tab(player, StreamSocket(browser, browser.page))


def _platform(browser: Browser) -> Platform:
    return Platform(
        home=Home(Path(browser.home), cache=Path("/tmp")),
        network=lambda settings: TabNetwork(browser),
        lan=lambda settings: None,
        http=lambda: FetchClient(browser),
        sandboxes=WorkerRuntime(browser),
        run_blocking=run_at_once,
        try_lock=Locks().try_lock,
        cipher=None,
    )
