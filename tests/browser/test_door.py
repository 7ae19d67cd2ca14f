"""What a link's page says of a real room before anyone is let in."""

from playwright.sync_api import expect

from tests.browser.phone import Phone

BLOCK_SOCKETS = """WebSocket = class extends WebSocket {
  constructor(url) { super(url.replace("/socket", "/blocked")); }
};"""


def test_a_public_rooms_link_names_its_game_and_its_host_and_then_says_that_it_is_locked(browser, peer):
    ann = peer("ann", "host", "connect_four", "--public")
    link = ann.expect("hosting", lambda hosting: hosting["lan_link"])["lan_link"]
    with Phone(browser) as bob:
        bob.page.goto(link)
        bob.sees("Come and play Connect four")
        bob.sees("ann’s room")
        ann.send("lock")
        ann.expect("room", locked=True)
        bob.page.reload()
        expect(bob.page.get_by_role("heading")).to_have_text("The room is locked")
        ann.send("unlock")
        ann.expect("room", locked=False)
        bob.type("Your name", "bob")
        ann.expect("room", players=["ann", "bob"])


def test_a_browser_whose_socket_is_refused_is_told_the_cure_and_does_not_blame_the_host(browser, peer):
    link = peer("ann", "host").expect("hosting", lambda hosting: hosting["lan_link"])["lan_link"]
    with Phone(browser) as bob:
        bob.page.add_init_script(BLOCK_SOCKETS)
        bob.page.goto(link)
        bob.type("Your name", "bob")
        bob.sees("iCloud Private Relay")
        assert "host" not in bob.text()
