"""/host at a default directory on localhost: a teacher's lesson, a stranger's game, and each way to fail."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from games.runner import limits
from matchmaker.contract import Upload
from tests.browser.phone import Phone, chromium
from tests.directories import DirectoryProcess, directory_at
from tests.support import wait_until
from tests.tab.hosts import START_MS, HostingTab, PlaywrightDriver

pytestmark = pytest.mark.timeout(300)

COUNT_KEPT_FILES = "caches.open('peerlobby.hosting').then(async (cache) => (await cache.keys()).length)"
FILL_STORAGE = "void (IDBObjectStore.prototype.put = () => { throw new DOMException() })"
HASTEN_INTERVALS = "void ((every) => (setInterval = (tick, ms) => every(tick, ms / 4)))(setInterval)"
"""A game's time is counted in an interval's ticks, so an endless loop then ends in a quarter of it."""
STRANGERS_GAME = '''"""Does as it is told."""

import sys

PLAYERS = 1


def play(table):
    match table.ask(table.players[0], "What now?"):
        case "network":
            import socket
        case "escape":
            sys.modules["posix"].listdir("/")
        case "memory":
            bytes(90 << 20)
            bytes(128 << 20)
        case "flood":
            sys.modules["wit_world"].exchange("x" * 300_000)
        case "nest":
            deep = []
            for _ in range(200_000):
                deep = [deep]
            repr(deep)
        case "loop":
            while True:
                sum(range(999))
'''
ENDINGS = {
    "network": "line 11: ModuleNotFoundError: The sandbox has no socket",
    "escape": "reaching for the operating system",
    "memory": "line 16: MemoryError",
    "flood": limits.TOO_MUCH_OUTPUT,
    "nest": "nested too deeply",
    "loop": "line 25: The game ran for 12 seconds",
}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    elsewhere = "--host-resolver-rules=MAP lobby.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with chromium(tmp_path_factory.mktemp("chromium"), arguments=[elsewhere]) as browser:
        yield browser


@pytest.fixture(scope="module")
def directory(built_tab, tmp_path_factory):
    with DirectoryProcess(tmp_path_factory.mktemp("directory")) as directory:
        yield directory


def players_worker(tab):
    [worker] = [worker for worker in tab.page.workers if "playerWorker" in worker.url]
    return worker


def test_a_teacher_brings_a_workbook_and_takes_away_the_marks(browser, directory, peer, tmp_path):
    with Workbook(tmp_path / "mine.xlsx") as workbook:
        workbook.add_worksheet().write_row(0, 0, ["Où est Lyon?", "France", "Peru"])
    with Phone(browser, "laptop") as ann:
        fetched = []
        ann.context.on("request", lambda request: fetched.append(request.url))
        ann.page.goto(f"{directory.url}/games/quiz")
        ann.page.get_by_role("link", name="Host it in this browser").click()
        ann.button("Change questions").click(timeout=START_MS)
        assert not any("/readers-" in url for url in fetched)
        ann.page.get_by_label("Choose a file").set_input_files(tmp_path / "mine.xlsx")
        ann.sees(re.compile("^1 question$"))
        link = HostingTab(PlaywrightDriver(ann.page)).open_room(television=True)

        bob = peer("Bill", "join", link)
        bob.expect("joined")
        assert peer("BiII", "join", link).expect("joined")["you"] == "BiII-2"
        ann.sees("BiII-2")
        ann.button("Start").click()
        bob.answer("France")
        ann.page.get_by_role("button", name="Skip").click()
        bob.expect("over", winners=["Bill"])

        # The last board, the chat and the marks outlast the tab. A second visit downloads nothing large.
        bob.send("chat", text="Merci!")
        expect(ann.page.locator("#page")).to_contain_text("Merci!")
        assert all(url.startswith((directory.url, "blob:")) for url in fetched)
        fetched.clear()
        ann.page.reload()
        ann.sees("Missed most")
        expect(ann.page.locator("#page")).to_contain_text("Merci!")
        with ann.page.expect_download() as download:
            ann.button("Download the marks").first.click()
        assert not [url for url in fetched if re.match(r"http.*\.(wasm|zip)", url)]
        sheet = CalamineWorkbook.from_path(download.value.path()).get_sheet_by_index(
            0, load_merged_cells=False
        )
        heading, *rows = sheet.to_python()
        marks = [dict(zip(heading, row, strict=True)) for row in rows]
        assert [(mark["player"], mark["right"]) for mark in marks] == [("Bill", 1), ("BiII-2", 0)]

        # With its storage full, the room goes on, and its host is told.
        players_worker(ann).evaluate(FILL_STORAGE)
        bob.skip()
        ann.button("Start").click()
        ann.sees("storage is full")
        bob.expect("ask")


def test_a_strangers_game_is_confined_and_the_room_goes_on(browser, directory):
    async def publish():
        api = directory_at(directory.url)
        token = (await api.register("eve", "correct horse")).token
        await api.publish_game(token, Upload("sly", "Sly", "", 1, 1, STRANGERS_GAME))

    with ThreadPoolExecutor(1) as apart:  # Playwright has this thread's event loop.
        apart.submit(asyncio.run, publish()).result()
    with Phone(browser, "laptop") as laptop:
        laptop.page.goto(f"{directory.url}/host?game=eve/sly")
        ann = HostingTab(PlaywrightDriver(laptop.page))
        ann.open_room()
        for number, (deed, ending) in enumerate(ENDINGS.items()):
            ann.send("start")
            [ask] = wait_until(lambda number=number: ann.all("ask")[number:], timeout=60)
            if deed == "loop":
                players_worker(laptop).evaluate(HASTEN_INTERVALS)
            ann.send("answer", value=deed, id=ask["id"])
            [over] = wait_until(lambda number=number: ann.all("over")[number:], timeout=60)
            assert ending in over["message"]

        # Playwright hears that a worker has ended only while it is called.
        wait_until(lambda: laptop.page.evaluate("true") and len(laptop.page.workers) == 1)


@pytest.mark.parametrize(
    ("script", "heading", "way_on"),
    [
        ("delete Navigator.prototype.locks", "This browser cannot host", "Install Peerlobby instead"),
        (
            "delete window.crossOriginIsolated; window.crossOriginIsolated = false",
            "cannot host here",
            "Install Peerlobby instead",
        ),
        (
            "navigator.locks.request = () => Promise.reject(new DOMException())",
            "will not keep your room",
            "Try again",
        ),
    ],
)
def test_a_browser_that_cannot_host_is_told_why(browser, directory, script, heading, way_on):
    with Phone(browser, "laptop") as ann:
        ann.page.add_init_script(script)
        ann.page.goto(f"{directory.url}/host")
        expect(ann.page.get_by_role("heading")).to_contain_text(heading)
        ann.sees(way_on)


def test_plain_http_offers_no_hosting_and_says_why(browser, directory):
    site = directory.url.replace("127.0.0.1", "lobby.test")
    with Phone(browser, "laptop") as ann:
        ann.page.goto(site)
        expect(ann.page.get_by_role("link", name="Host a game")).to_have_count(0)
        ann.page.goto(f"{site}/host")
        ann.sees("needs HTTPS")
        local = f"http://localhost:{directory.port}/host"
        expect(ann.page.get_by_role("link", name="Open it as localhost")).to_have_attribute("href", local)


def test_a_phone_is_warned_and_a_download_that_fails_or_is_refused_says_so(browser, directory):
    with Phone(browser, user_agent="Mozilla/5.0 (Linux; Android 16)") as ann:
        ann.page.route(re.compile(r"\.zip$"), lambda route: route.fulfill(body="A filter's own page"))
        ann.page.goto(f"{directory.url}/host")
        ann.sees("The room then waits for you")
        assert ann.accessibility_faults() == []
        ann.button("Host here").click()
        # The other files are still arriving, and their progress must not hide the failure.
        wait_until(lambda: ann.page.evaluate(COUNT_KEPT_FILES) == 2, 60)
        ann.sees("The download broke off")

        ann.page.route(re.compile(r"\.(wasm|zip)$"), lambda route: route.fulfill(status=429))
        ann.button("Try again").click()
        ann.button("Host here").click()
        ann.sees("No more new hosts today")
        assert ann.accessibility_faults() == []
