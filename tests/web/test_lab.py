"""Real Chromium in the lab: by the relay from a home that lets only the web out, and by a LAN page."""

import sys

import pytest
from playwright.sync_api import expect

from tests.browser.phone import Phone
from tests.browser.playing import play_bundled_game
from tests.lab.conftest import build  # noqa: F401
from tests.lab.lab import DIRECTORY
from tests.peers import GAMES
from tests.support import wait_until
from tests.web.https import HttpsFront, browser_in

COUNTING = GAMES / "counting.py"
SAVED_TOKEN = "JSON.parse(localStorage[`peerlobby.${location.pathname.slice(-4)}`]).value.seat.token"
WAKE_WITH_NO_TIMERS = """() => {
  const [now, later] = [Date.now, setTimeout];
  Date.now = () => now() + 60_000;
  window.setTimeout = () => 0;
  window.restoreTimers = () => (window.setTimeout = later);
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def add(phone, number, total):
    phone.sees(f"total {total}")
    phone.button(str(number)).click()


@pytest.mark.timeout(300)
def test_a_phone_plays_and_keeps_its_seat_by_a_relay_that_reads_nothing(build):  # noqa: F811
    lab = build("f1", "h1")
    lab.directory()
    https = HttpsFront(lab)
    ann = lab.peer("f1", "host", COUNTING, "--directory", https.url, name="ann", env=https.env)
    link = ann.expect("hosting")["link"]
    with browser_in(lab, "h1") as browser, Phone(browser, ignore_https_errors=True) as phone:
        phone.join(link, "bob")
        routes = ann.expect("connections", lambda routes: routes["members"])["members"]
        assert routes["bob"]["path"] == "relay"
        cat = lab.peer("f1-2", "join", link, name="cat", env=https.env)
        ann.expect("room", heir="cat")
        ann.send("start")
        ann.answer(1)

        phone.page.reload()
        add(phone, 2, total=1)
        cat.answer(1)

        # The screen locks, and the match goes on meanwhile.
        ann.expect("ask")
        ann.skip()
        lab.freeze("h1")
        ann.expect("room", away=["bob"])
        ann.send("answer", value=1)
        lab.run("net", 'ip netns pids "$LAB-h1" | xargs kill -CONT')
        phone.sees("total 5")

        # What is tapped and typed in a tunnel arrives afterwards, once.
        lab.cut("h1")
        phone.context.set_offline(True)
        add(phone, 3, total=5)
        phone.type("Chat", "words from a tunnel")
        phone.sees("Reconnecting")
        lab.mend("h1")
        phone.context.set_offline(False)
        cat.answer(1)
        ann.answer(1)

        first_tab, phone.page = phone.page, phone.context.new_page()
        phone.page.goto(link)
        phone.sees("total 10")
        first_tab.get_by_role("button", name="Play here").click()
        expect(phone.button("Play here")).to_be_visible()
        phone.page.close()
        phone.page = first_tab

        ann.send("give_host", user="cat")
        cat.expect("room", host="cat", heir="ann", away=[])
        cat.kill()
        ann.expect("room", host="ann", away=["cat"])
        phone.button("stop").click()
        assert ann.expect("over")["winners"] == ["bob"]
        assert [chat["text"] for chat in ann.all("chat")] == ["words from a tunnel"]
        token = phone.page.evaluate(SAVED_TOKEN)

        # Removing a former host changes every token, and the page must have kept its new one.
        ann.send("kick", user="cat")
        wait_until(lambda: phone.page.evaluate(SAVED_TOKEN) != token)
        phone.page.reload()
        phone.sees("You win")
        play_bundled_game("doodle", phone, ann)

    http, relayed = https.capture()
    locator, secret = link[-9:].split("#")
    assert f"/rooms/{locator}/relay".encode() in http and len(relayed) > 5000
    for private in ('"ann"', '"bob"', "from a tunnel", '"answer"', '"stop"', f'{secret}"', token):
        assert private.encode() not in relayed + http


@pytest.mark.timeout(300)
def test_a_lan_page_follows_its_room_to_a_resumed_host_an_heir_nearby_and_one_far_away(build):  # noqa: F811
    lab = build("f1", "b1")
    lab.directory()
    https = HttpsFront(lab)
    listed = {"env": https.env}
    ann = lab.peer("f1", "host", COUNTING, "--directory", https.url, name="ann", **listed)
    hosting = ann.expect("hosting")
    with browser_in(lab, "f1-2") as browser, Phone(browser, ignore_https_errors=True) as phone:
        phone.join(hosting["lan_link"], "bob")
        ann.send("start")
        ann.answer(1)
        phone.sees("total 1")

        with phone.page.expect_websocket():
            phone.page.evaluate(WAKE_WITH_NO_TIMERS)
        phone.page.evaluate("void restoreTimers()")
        add(phone, 1, total=1)
        ann.expect("show", text="total 2")

        ann.kill()
        ann = lab.peer("f1", "host", "--resume", name="ann", **listed)
        assert ann.expect("hosting")["lan_link"] == hosting["lan_link"]
        ann.answer("stop")
        ann.expect("over")

        cat = lab.peer("f1-2", "join", hosting["link"], name="cat", **listed)
        ann.expect("room", heir="cat")
        dan = lab.peer("b1", "join", hosting["link"], name="dan", **listed)
        phone.sees("dan")
        ann.kill()
        expect(phone.page).to_have_url(cat.expect("hosting")["lan_link"])
        cat.expect("room", heir="dan", away=["ann"])
        phone.sees("dan")

        cat.send("leave")
        expect(phone.page).to_have_url(hosting["link"])
        phone.type("Chat", "still here")
        assert dan.expect("chat", text="still here")["from"] == "bob"


def test_a_plain_http_directory_takes_browsers_and_a_lan_link_serves_its_own_network_alone(build):  # noqa: F811
    lab = build("f1")
    lab.directory()
    ann = lab.peer("f1", "host", COUNTING, "--directory", DIRECTORY, name="ann")
    hosting = ann.expect("hosting")
    with browser_in(lab, "f1-2") as browser, Phone(browser) as phone:
        phone.join(hosting["link"], "dan")
        assert phone.page.evaluate("crypto.subtle") is None
        phone.button("Leave").click()

    authority = hosting["lan_link"].split("/")[2]
    assert authority.split(":")[1] not in " ".join(lab.forwarded("f1"))
    lab.run("f1-r", "ip address add 12.0.0.5/32 dev lo")
    ask = (
        f"import http.client as h, sys; c = h.HTTPConnection({authority!r}, source_address=(sys.argv[1], 0))"
    )
    fetch = f"{sys.executable} -c \"{ask}; c.request('GET', '/j/'); print(c.getresponse().status)\""
    assert lab.run("f1-r", f"{fetch} 192.168.1.1; {fetch} 12.0.0.5 || echo dropped") == "200\ndropped\n"

    lab.drop("f1-2", "udp sport 5353")
    for name, options in (("bob", ()), ("cat", ("--lan",))):
        guest = lab.peer("f1-2", "join", hosting["lan_link"], *options, name=name)
        assert guest.expect("joined")["path"] == "lan"
        guest.expect("room")
        assert "directory_hint" not in [status["kind"] for status in guest.all("status")]
