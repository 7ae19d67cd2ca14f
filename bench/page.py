"""The browser's page: its size as sent, the time from a link to a seat, and a class playing a quiz.

python -m bench.page [size] [seat] [class] [--pages N] [--rounds N]. Needs root, Chromium and the lab.
"""

import argparse
import asyncio
import base64
import io
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser
from python_calamine import CalamineWorkbook

from bench.rig import CACHE, cpu_seconds
from games.sandbox.process import ProcessRuntime
from tests.browser.phone import Phone
from tests.lab.lab import Lab
from tests.peers import Peer
from tests.web.https import HttpsFront, browser_in

ROUND_TRIP_MS = 100
QUESTIONS = 10
QUIZ = "\n".join(f"Which is good?,good {number}.,bad {number}." for number in range(1, QUESTIONS + 1))
SEATED = """new MutationObserver(() => {
  const name = document.querySelector(".door label input");
  if (name && !window.loaded) {
    window.loaded = performance.now();
    name.value = "bob";
    name.dispatchEvent(new Event("input"));
    name.form.requestSubmit();
  }
  if (document.querySelector(".lobby")) window.seated ??= performance.now();
}).observe(document, { childList: true, subtree: true });"""
# A pupil taps the moment that a question is drawn: the right answer to the first KNOWN, and then a wrong one.
PUPIL = """window.drawn = [];
new MutationObserver(() => {
  const wanted = `${drawn.length < KNOWN ? "good" : "bad"} ${drawn.length + 1}.`;
  const choices = [...document.querySelectorAll("[aria-label=Question] button.choice:enabled")];
  const choice = choices.find((each) => each.textContent.includes(wanted));
  if (choice) {
    drawn.push(Date.now());
    choice.click();
  }
}).observe(document, { childList: true, subtree: true, characterData: true, attributes: true });"""


@contextmanager
def room(*arguments: str, round_trip_ms: int = 0) -> Iterator[tuple[Peer, str, Browser]]:
    """Yield a host behind NAT, its link at an HTTPS directory, and a browser that has only the web."""
    with TemporaryDirectory() as folder, Lab(Path(folder), "b1", "h1") as lab:
        lab.directory()
        https = HttpsFront(lab)
        if round_trip_ms:
            lab.slow_down("h1", round_trip_ms=round_trip_ms)
        host = lab.peer("b1", "host", *arguments, "--directory", https.url, env=https.env)
        link = host.expect("hosting")["link"]
        host.expect("reach", relay=True)
        with browser_in(lab, "h1") as browser:
            yield host, link, browser


def size() -> None:
    with room() as (_, link, browser), Phone(browser) as phone:
        finished = []
        phone.page.on("requestfinished", lambda request: finished.append(request))
        phone.join(link, "bob")
        sizes = [request.sizes() for request in finished if "/api/" not in request.url]
    bodies, headers = (
        sum(each[part] for each in sizes) for part in ("responseBodySize", "responseHeadersSize")
    )
    print(f"As sent: {bodies / 1000:.1f} KB in {len(sizes)} files, and {headers / 1000:.1f} KB of headers")


def seat(rounds: int) -> None:
    """Each round is a first visit, with nothing cached and no connection open."""
    loaded, seated = [], []
    with room(round_trip_ms=ROUND_TRIP_MS) as (host, link, browser):
        for _ in range(rounds):
            with Phone(browser) as phone:
                phone.page.add_init_script(SEATED)
                phone.page.goto(link)
                phone.button("Leave").click()
                loaded.append(phone.page.evaluate("loaded") / 1000)
                seated.append(phone.page.evaluate("seated") / 1000)
                host.expect("room", lambda room: "bob" in room["players"])
                host.expect("room", players=["b1"])
    print(
        f"By the relay at a {ROUND_TRIP_MS} ms round trip: the name is asked after {median(loaded):.2f} s, "
        f"and seated after {median(seated):.2f} s (the slowest of {rounds}: {max(seated):.2f} s)"
    )


def quiz(pages: int) -> None:
    known = {f"pupil {number}": number % (QUESTIONS + 1) for number in range(pages)}
    options = "--set", f"questions={QUIZ}", "--set", "pause=0", "--set", "seconds=60"
    with room("quiz", "--watch", *options) as (host, link, browser), ExitStack() as stack:
        pupils = []
        for name, count in known.items():
            pupils.append(pupil := stack.enter_context(Phone(browser)))
            pupil.page.add_init_script(PUPIL.replace("KNOWN", str(count)))
            pupil.join(link, name)
            print(f"{len(pupils)} of {pages} are seated", end="\r", flush=True)
        began, cpu = time.perf_counter(), cpu_seconds(host.process.pid)
        host.send("start")
        over = host.expect("over", timeout=600)
        took, cpu = time.perf_counter() - began, cpu_seconds(host.process.pid) - cpu
        for pupil in pupils:
            pupil.button("Back to the room").wait_for()
        by_question = list(zip(*(pupil.page.evaluate("drawn") for pupil in pupils), strict=True))
        host.send("get_marks")
        check_marks(base64.b64decode(host.expect("marks")["data"]), known)
    if (over["reason"], len(over["scores"]), len(by_question)) != ("finished", pages, QUESTIONS):
        raise SystemExit(f"Not every page answered every question: {over}")
    spread = median(max(times) - min(times) for times in by_question)
    print(
        f"{pages} pages by the relay answered {QUESTIONS} questions in {took:.1f} s, for {cpu:.1f} s of the "
        f"host's CPU. A question reached the last page {spread:.0f} ms after the first (median). "
        "Every mark is what that pupil earned."
    )


def check_marks(workbook: bytes, known: dict[str, int]) -> None:
    book = CalamineWorkbook.from_filelike(io.BytesIO(workbook))
    marks, answers = (
        book.get_sheet_by_name(name, load_merged_cells=False).to_python()[1:] for name in ("Marks", "Answers")
    )
    for name, count in known.items():
        totals = [row[-2:] for row in marks if row[3] == name]
        given = [row[3] for row in answers if row[1] == name]
        tapped = [f"{'good' if index < count else 'bad'} {index + 1}." for index in range(QUESTIONS)]
        if (totals, given) != ([[count, QUESTIONS]], tapped):
            raise SystemExit(f"The marks of {name} are wrong: {totals}, {given}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["size", "seat", "class"])
    parser.add_argument("--pages", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    parts = {"size": size, "seat": lambda: seat(arguments.rounds), "class": lambda: quiz(arguments.pages)}
    asyncio.run(ProcessRuntime(Path(os.environ.setdefault("PEER_CACHE", str(CACHE)))).build())
    for part in arguments.parts:
        parts[part]()


if __name__ == "__main__":
    main()
