"""Real Chromium and real peers, by the host's own page at an address that is not loopback."""

import pytest
from playwright.sync_api import expect

from tests.browser.home import ADDRESS
from tests.browser.phone import Phone, chromium
from tests.browser.playing import play_every_bundled_game

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser(home, tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium"), home.prefix) as browser:
        yield browser


def host(peer, home, *arguments):
    ann = peer("ann", "host", *arguments, **home.peer_options)
    return ann, ann.expect("hosting", lambda hosting: hosting["lan_link"])["lan_link"]


@pytest.mark.timeout(300)
def test_a_phone_plays_every_bundled_game_to_its_end(browser, home, peer):
    ann, link = host(peer, home)
    assert link.startswith(f"http://{ADDRESS}:")
    with Phone(browser) as bob:
        bob.join(link, "bob").sees("ann invites you to")
        assert not bob.page.evaluate("isSecureContext")
        play_every_bundled_game(bob, ann)
        bob.button("Leave").click()
        bob.sees("You left the room")
        ann.expect("room", players=["ann"])


def test_a_latecomer_watches_chats_is_seated_unasked_and_is_kicked(browser, home, peer, tmp_path):
    script = tmp_path / "markup.py"
    script.write_text(
        f"{MARKUP!r}\nTITLE = {MARKUP!r}\nPLAYERS = 1, 2\n"
        "def play(table):\n"
        "    table.show([[TITLE]], caption=TITLE)\n"
        "    table.say(TITLE)\n"
        "    table.ask_all(TITLE, [TITLE, 'other'])\n"
    )
    ann, link = host(peer, home, script)
    ann.send("start")
    ann.expect("ask")
    with Phone(browser) as eve:
        eve.page.goto(link)
        eve.type("Your name", "<b>eve</b>")
        eve.sees("The match has begun")
        eve.button("Watch").click()
        eve.sees("Waiting for ann")
        eve.type("Chat", MARKUP)
        assert ann.expect("chat", text=MARKUP)["from"] == "<b>eve</b>"
        eve.sees(f"<b>eve</b> {MARKUP}")

        ann.send("end_match")
        ann.expect("room", players=["ann", "<b>eve</b>"])
        ann.send("start")
        expect(eve.button(MARKUP)).to_be_visible()
        expect(eve.page.get_by_role("heading", name=MARKUP)).to_have_count(2)
        assert eve.page.locator("img, b b").count() == 0

        ann.send("kick", user="<b>eve</b>")
        eve.sees("The host removed you from the room")
        expect(eve.field("Chat")).to_have_count(0)
