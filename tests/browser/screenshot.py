"""Makes docs/phone.png from a real match: python -m tests.browser.screenshot"""

import asyncio
import base64
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import tests.conftest  # noqa: F401  It keeps the peers on loopback, and names the sandbox's cache.
from games import sandbox
from tests.browser.phone import Phone, chromium
from tests.peers import Peers

PICTURE = Path(__file__).parents[2] / "docs" / "phone.png"
CASE = "width: 360px; border: 10px solid #0b0a18; border-radius: 36px; padding: 8px 0; background: #f7f4ec"


def photograph(browser, peer):
    ann = peer("Ann", "host", "crazy_eights")
    link = ann.expect("hosting")["lan_link"]
    with Phone(browser, viewport={"width": 360, "height": 660}, device_scale_factor=2) as bob:
        bob.join(link, "Bob")
        ann.send("add_bot")
        ann.send("start")
        # Ann only draws, so that the match lasts until Bob has a choice of cards.
        for _ in range(6):
            ann.answer("draw")
            bob.button("draw").wait_for()
            if bob.page.locator("button.held").count() > 1:
                break
            bob.button("draw").click()
        ann.send("chat", text="Go easy on me, Bob")
        bob.sees("Go easy on me")
        screen = base64.b64encode(bob.page.screenshot()).decode()
    page = browser.new_page(device_scale_factor=2)
    page.set_content(f'<img src="data:image/png;base64,{screen}" style="{CASE}">')
    page.locator("img").screenshot(path=PICTURE, omit_background=True)


if __name__ == "__main__":
    asyncio.run(sandbox.build(Path(os.environ["PEER_CACHE"])))
    with TemporaryDirectory() as folder, chromium(folder) as browser, Peers(Path(folder)) as peer:
        photograph(browser, peer)
