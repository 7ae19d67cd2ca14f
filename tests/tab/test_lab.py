"""A tab hosts from a home that lets only the web out, by HTTPS, for a page and a peer in another home."""

import asyncio
import os
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from games.sandbox import Sandbox
from games.sandbox.process import ProcessRuntime
from tests.browser import drivers
from tests.browser.home import Home
from tests.browser.phone import Phone
from tests.browser.playing import BUNDLED, play_every_bundled_game
from tests.support import wait_until
from tests.tab.hosts import START_MS, HostingTab, PlaywrightDriver
from tests.web.https import HttpsFront, browser_in

# While one transaction is open, no other can write.
HOLD_UP_STORAGE = """new Promise((resolve) => {
  indexedDB.open("peerlobby.home").onsuccess = ({ target: { result: home } }) => {
    const files = home.transaction("files", "readwrite").objectStore("files");
    const keepOpen = () => (resolve(), window.released || (files.count().onsuccess = keepOpen));
    files.count().onsuccess = keepOpen;
  };
})"""


@contextmanager
def in_chromium(lab, browser, folder):
    with Phone(browser, "laptop") as ann:
        ann.page.on("dialog", lambda asking: asking.accept())
        yield PlaywrightDriver(ann.page)


@contextmanager
def in_firefox(lab, browser, folder):
    inside = lab.start("h1", "sh", "-c", "echo $$; exec cat", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    (profile := folder / "firefox").mkdir()
    with drivers.firefox(Home(int(inside.stdout.readline())), profile) as driver:
        yield driver


async def replay_in_wasmtime(states):
    """Raises if any step has another digest there."""
    for state in states:
        with closing(Sandbox(ProcessRuntime(Path(os.environ["PEER_CACHE"])), state.script)) as sandbox:
            assert await sandbox.replay(state.match.log)


def mark(phone, cell):
    expect(phone.page.locator(".cell.open").first).to_be_visible()
    phone.page.locator("[aria-label=Question]:not(.settling)").wait_for()
    phone.cell(cell).click()


@pytest.mark.timeout(600)
@pytest.mark.parametrize("start", [in_chromium, in_firefox])
def test_a_tab_hosts_every_bundled_game_and_a_reload_loses_nothing(start, build, tmp_path):
    lab = build("h1", "b1")
    lab.directory()
    https = HttpsFront(lab)
    with browser_in(lab, "h1") as browser, start(lab, browser, tmp_path) as driver, Phone(browser) as bob:
        driver.open(https.url)
        driver.click("//a[. = 'Host a game']")
        ann = HostingTab(driver)
        ann.choose("Tic-tac-toe")
        link = ann.open_room(television=True)
        cat = lab.peer("b1", "join", link, name="cat", env=https.env)
        assert cat.expect("joined")["path"] == "relay"
        bob.join(link, "bob")
        cat.expect("room", players=["cat", "bob"], heir=None)

        driver.click("//button[. = 'Start']")
        cat.answer("a1")
        mark(bob, "b2")
        before = cat.expect("ask")
        driver.reload()
        ann.overhear()
        again = cat.expect("ask", timeout=60)
        assert again["cells"] == before["cells"] and len(again["cells"]) == 7
        cat.send("answer", value="a2", id=again["id"])
        mark(bob, "c3")
        cat.answer("a3")
        assert cat.expect("over")["winners"] == ["cat"]

        latest = {}

        def note_room(*_):
            if (state := ann.stored_room()).match:
                latest[state.script.name] = state

        play_every_bundled_game(bob, cat, host=ann, seen=note_room)
        assert ann.all("error") == []
    assert {*latest, "werewolf"} == set(BUNDLED)  # There, bob may be eaten before he is asked anything.
    asyncio.run(replay_in_wasmtime(latest.values()))


@pytest.mark.timeout(300)
def test_a_room_outlasts_all_that_happens_to_its_tab(build):
    lab = build("h1", "b1")
    directory = lab.directory()
    https = HttpsFront(lab)
    with browser_in(lab, "h1") as browser, Phone(browser, "laptop") as laptop:
        laptop.page.goto(f"{https.url}/host?game=connect_four")
        ann = HostingTab(PlaywrightDriver(laptop.page))
        link = ann.open_room(television=True)
        code = link[-9:].replace("#", "-")
        bob = lab.peer("b1", "join", code, "--directory", https.url, name="bob", env=https.env)
        bob.expect("joined")
        cat = lab.peer("b1", "join", link, name="cat", env=https.env)
        bob.expect("room", players=["bob", "cat"])
        laptop.button("Start").click()
        columns, discs = iter("abdea"), 0

        def drop_discs():
            """Each plays once, and the other is shown every disc so far."""
            nonlocal discs
            column = next(columns)
            for player, other in ((bob, cat), (cat, bob)):
                ask = wait_until(lambda player=player: open_question(player), timeout=60)
                player.send("answer", value=column, id=ask["id"])
                discs += 1
                other.expect("show", lambda show, discs=discs: count_discs(show) == discs, timeout=60)

        drop_discs()

        # Nobody is shown a move that is not yet stored.
        ask = wait_until(lambda: open_question(bob))
        laptop.page.evaluate(HOLD_UP_STORAGE)
        bob.send("answer", value="g", id=ask["id"])
        laptop.page.wait_for_timeout(1000)
        assert count_discs(cat.all("show")[-1]) == discs
        laptop.page.evaluate("window.released = true")
        ask = wait_until(lambda: open_question(cat))
        cat.send("answer", value="g", id=ask["id"])
        discs += 2
        bob.expect("show", lambda show: count_discs(show) == discs)

        # A hidden page gets no frames and few timers. This one runs no script at all.
        debugger = laptop.context.new_cdp_session(laptop.page)
        debugger.send("Debugger.enable")
        debugger.send("Debugger.pause")
        drop_discs()
        debugger.send("Debugger.disable")

        # The directory is restarted, and has lost its disk.
        bob.skip()
        directory.wipe()
        directory.start()
        bob.expect("status", kind="reconnecting")
        drop_discs()

        # The laptop sleeps until its guests have noticed.
        bob.skip()
        lab.freeze("h1")
        bob.expect("status", kind="reconnecting")
        lab.run("net", 'ip netns pids "$LAB-h1" | xargs kill -CONT')
        drop_discs()

        # A second tab waits for the first, which asks before it closes.
        first, laptop.page = laptop.page, laptop.context.new_page()
        laptop.page.goto(f"{https.url}/host")
        laptop.sees("You are hosting in another tab")
        bob.skip()
        with first.expect_event("dialog") as asking:
            first.close(run_before_unload=True)
        assert asking.value.type == "beforeunload"
        asking.value.accept()
        bob.expect("status", kind="reconnecting")
        laptop.button("Resume").click(timeout=START_MS)
        drop_discs()
        assert bob.all("over") == bob.all("left") == []


def open_question(player):
    """Each question is returned once, since the room names whose turn it is before the question comes."""
    you, asks = player.all("joined")[-1]["you"], player.all("ask")
    if player.all("room")[-1]["waiting_for"] != [you] or not asks or asks[-1].get("returned"):
        return None
    asks[-1]["returned"] = True
    return asks[-1]


def count_discs(show):
    return sum(cell != " " for row in show["grid"] for cell in row)
