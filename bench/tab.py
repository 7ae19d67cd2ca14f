"""A browser that hosts: what a first visit is sent, how soon a second has its link, and a class's quiz.

python -m bench.tab [visits] [class] [--pages N] [--rounds N]. Needs root, Chromium and the lab.
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser

from bench.page import PUPIL, QUESTIONS, QUIZ
from page.build import build_all
from tests.browser.phone import Phone
from tests.lab.lab import Lab
from tests.support import wait_until
from tests.tab.hosts import HostingTab, PlaywrightDriver
from tests.web.https import HttpsFront, browser_in

# The host presses the button the moment that it is drawn.
HURRIED_HOST = """new MutationObserver(() => {
  const open = [...document.querySelectorAll("button")].find((each) => each.textContent === "Open the room");
  if (open && !window.pressed) {
    window.pressed = true;
    open.click();
  }
  if (document.querySelector("[aria-label=Link]")) window.linked ??= performance.now();
}).observe(document, { childList: true, subtree: true });"""


@contextmanager
def first_visit() -> Iterator[tuple[Phone, HostingTab, str, HttpsFront, Browser]]:
    """Yield a laptop that has only the web, and has just opened a quiz, with its link."""
    with TemporaryDirectory() as folder, Lab(Path(folder), "h1") as lab:
        lab.directory()
        https = HttpsFront(lab)
        with browser_in(lab, "h1") as browser, Phone(browser, "laptop") as laptop:
            laptop.page.goto(f"{https.url}/host?game=quiz")
            host = HostingTab(PlaywrightDriver(laptop.page))
            yield laptop, host, host.open_room(television=True), https, browser


def visits(rounds: int) -> None:
    with first_visit() as (laptop, _, _, https, _):
        first = https.bytes_sent()
        print(f"A first visit is sent {first / 1e6:.2f} MB, headers included.")
        laptop.context.add_init_script(HURRIED_HOST)
        waits = []
        for _ in range(rounds):
            laptop.page.close()
            laptop.page = laptop.context.new_page()
            laptop.page.goto(f"{https.url}/host?game=quiz")
            laptop.field("Link").wait_for()
            waits.append(laptop.page.evaluate("linked") / 1000)
        print(
            f"A later visit is sent {(https.bytes_sent() - first) / rounds / 1e3:.0f} KB, and shows its link "
            f"after {median(waits):.2f} s (the slowest of {rounds}: {max(waits):.2f} s)."
        )


def quiz(pages: int) -> None:
    with first_visit() as (_, host, link, https, browser), ExitStack() as stack:
        for name, value in {"questions": QUIZ, "pause": 0, "seconds": 60}.items():
            host.send("set_option", name=name, value=value)
        pupils = []
        for number in range(pages):
            pupils.append(pupil := stack.enter_context(Phone(browser)))
            pupil.page.add_init_script(PUPIL.replace("KNOWN", str(QUESTIONS)))
            pupil.join(link, f"pupil {number}")
        began, before = time.perf_counter(), https.bytes_sent()
        host.send("start")
        [over] = wait_until(lambda: time.sleep(1) or host.all("over"), timeout=600)
        took, sent = time.perf_counter() - began, https.bytes_sent() - before
        answered = {len(pupil.page.evaluate("drawn")) for pupil in pupils}
    if (over["reason"], len(over["scores"]), answered) != ("finished", pages, {QUESTIONS}):
        raise SystemExit(f"Not every page answered every question: {over}")
    print(f"A tab put {QUESTIONS} questions to {pages} pages in {took:.0f} s, by {sent / 1e6:.2f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["visits", "class"])
    parser.add_argument("--pages", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    build_all()
    for part in arguments.parts:
        {"visits": lambda: visits(arguments.rounds), "class": lambda: quiz(arguments.pages)}[part]()


if __name__ == "__main__":
    main()
