"""Makes docs/phone.png and docs/television.png from real matches: python -m tests.browser.screenshot"""

import asyncio
import base64
import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import tests.conftest  # noqa: F401  It keeps the peers on loopback, and names the sandbox's cache.
from games.sandbox.process import ProcessRuntime
from tests.browser.phone import Phone, chromium
from tests.browser.test_lesson import hosting
from tests.peers import Peers

DOCS = Path(__file__).parents[2] / "docs"
GUESSES = {"Ann": "Venus", "Bob": "Mercury", "Chidi": "Mercury", "Dana": "Mars", "Emil": "Mercury"}
CASE = "width: 360px; border: 10px solid #0b0a18; border-radius: 36px; padding: 8px 0; background: #f7f4ec"


def photograph_phone(browser, peer):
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
    page = browser.new_page()
    page.set_content(f'<img src="data:image/png;base64,{screen}" style="{CASE}">')
    page.locator("img").screenshot(path=DOCS / "phone.png", omit_background=True)


def photograph_television(browser, home):
    options = "--set", "pause=-1", "--set", "seconds=60"
    with ExitStack() as stack:
        _, url = stack.enter_context(hosting(home, "quiz", "--watch", "--web", "--name", "Ms Lee", *options))
        television = stack.enter_context(Phone(browser, "laptop", color_scheme="dark"))
        television.page.goto(url)
        link = television.field("Link").input_value()
        phones = {name: stack.enter_context(Phone(browser)).join(link, name) for name in GUESSES}
        television.button("Start").click()
        for name, guess in GUESSES.items():
            phones[name].button(guess).click()
        television.sees("3 of 5 got it.")
        television.button("Next").wait_for()
        television.page.screenshot(path=DOCS / "television.png")


if __name__ == "__main__":
    asyncio.run(ProcessRuntime(Path(os.environ["PEER_CACHE"])).build())
    with TemporaryDirectory() as folder, chromium(folder) as browser, Peers(Path(folder)) as peer:
        photograph_phone(browser, peer)
        photograph_television(browser, Path(folder) / "teacher")
