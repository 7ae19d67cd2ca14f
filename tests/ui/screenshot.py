"""Plays a real match and photographs it for the README: `python -m tests.ui.screenshot`."""

import asyncio
import os
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pyperclip
from playwright.sync_api import sync_playwright

from peer.protocol import commands, events
from tests.browser.phone import CHROMIUM
from tests.support import eventually
from tests.ui.driver import using
from tests.ui.real import Friend, real_player

ROOT = Path(__file__).parents[2]
MOVES = ["dd", "ec", "ce", "df", "ee", "cb"]


async def play(folder):
    async with (
        real_player(folder, "Ada") as player,
        Friend.start(folder, "Bob") as bob,
        Friend.start(folder, "Mira") as mira,
        using(player, (112, 40)) as ada,
    ):
        await player.send(commands.Host("connect_four"))
        code = (await eventually(lambda: ada.app.view.room)).code
        await bob.send(commands.Join(code), commands.Chat("no account needed?"))
        await ada.sees("needed?")
        await ada.enters("just the code")
        await mira.send(commands.Join(code, watch=True), commands.Chat("I play the winner"))
        await ada.sees("I play the winner")
        await ada.presses("Start")
        for hers, his in MOVES:
            await ada.presses(hers)
            await bob.hears(events.Ask)
            await ada.sees("Waiting for Bob")
            await bob.send(commands.Answer(his))
        await bob.send(commands.Chat("I see your plan"))
        for text in ("Your turn", "your plan", " ms"):
            await ada.sees(text)
        await ada.pause()
        await ada.press("right", "right")
        return ada.app.export_screenshot(title="peer host connect_four")


def photograph(svg, path):
    # A local font, at the size at which its block characters meet.
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL).replace("Fira Code", "DejaVu Sans Mono")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which(CHROMIUM), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1400, "height": 1100}, offline=True)
        page.set_content("<style>text { font-size: 21.6px }</style>" + svg)
        page.locator("svg").screenshot(path=path, omit_background=True)


if __name__ == "__main__":
    os.environ.setdefault("PEER_CACHE", str(ROOT / ".pytest_cache" / "sandbox"))
    pyperclip.set_clipboard("no")
    with TemporaryDirectory() as temporary:
        photograph(asyncio.run(play(temporary)), ROOT / "docs" / "match.png")
