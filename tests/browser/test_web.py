"""`--web`: the page as the front end of a real host, and of a match at one keyboard."""

import re

from playwright.sync_api import expect

from tests.browser.phone import Phone
from tests.share.game import EchoServer, echo, tcp


def test_a_teacher_runs_a_quiz_from_a_television(browser, web, peer, tmp_path):
    questions = tmp_path / "mine.csv"
    questions.write_text("Question;Right;Wrong\r\nWhere is the café?;Here;There\r\n", encoding="utf-8-sig")
    with Phone(browser, "television") as ann, Phone(browser) as bob:
        ann.page.goto(web("host", "--watch", "--no-heir"))
        expect(ann.page.get_by_role("img", name="QR code")).to_be_visible()
        expect(ann.field("Chat")).to_be_hidden()
        expect(ann.button("Start")).to_be_disabled()
        ann.button("Change game").click()
        ann.page.get_by_role("button", name=re.compile("^Quiz")).click()
        ann.button("Change questions").click()
        ann.page.get_by_label("Choose a file").set_input_files(questions)
        ann.sees(re.compile("^1 question$"))
        ann.page.get_by_label("seconds").fill("90")
        ann.page.get_by_label("seconds").press("Enter")

        link = ann.field("Link").input_value()
        bob.join(link, "bob")
        idle = peer("idle", "join", link)
        ann.sees("idle")
        ann.button("Lock the room").click()
        idle.expect("room", locked=True)
        ann.button("Start").click()
        ann.sees("Where is the café?")
        expect(ann.page.get_by_role("timer")).to_have_text(re.compile(r"^[6-9]\d$"))
        bob.button("Here").click()
        bob.sees("You answered Here")
        expect(ann.page.get_by_text("Waiting for idle", exact=True)).to_be_visible()
        ann.button("Skip").click()
        bob.sees("You win!")
        ann.sees("bob wins!")

        ann.button("Start").click()
        ann.sees("Waiting for bob and idle")
        ann.button("Menu").click()
        ann.button("End the match").click()
        idle.expect("over", reason="ended")
        ann.button("Back to the room").click()
        expect(ann.page.get_by_role("img", name="1 win")).to_be_visible()
        ann.button("Add a computer player").click()
        idle.expect("room", lambda room: room["bots"])
        ann.page.get_by_role("button", name="idle").click()
        ann.button("Remove from the room").click()
        idle.expect("left", reason="kicked")


def test_two_at_one_keyboard_pass_it_before_a_hand_is_shown(browser, web):
    with Phone(browser, "laptop") as both:
        # In this deal, both have a card to play.
        both.page.goto(web("play", "crazy_eights", "--players", "2", "--seed", "1"))
        first = both.page.locator(".hand.playing").inner_text()
        both.button("draw").click()
        both.sees("Pass the keyboard to Player 2.")
        assert both.page.locator(".playing-card").count() == 0
        both.button("Ready").click()
        both.sees("Player 2’s turn")
        assert both.page.locator(".hand.playing").inner_text() != first


def test_a_shared_port_is_shown_to_its_host_and_its_guest_and_explained_to_a_phone(browser, web, peer):
    clipboard = ["clipboard-read", "clipboard-write"]
    with EchoServer() as game, Phone(browser, permissions=clipboard) as ann, Phone(browser) as bob:
        host = peer("cat", "host", "--share", game.port)
        hosting = host.expect("hosting")
        ann.page.goto(web("join", hosting["code"]))
        address = ann.page.get_by_role("region", name="Shared ports").get_by_text("127.0.0.1:").inner_text()
        ann.button("Copy the address").click()
        ann.sees("Copied.")
        assert ann.page.evaluate("navigator.clipboard.readText()") == address
        assert not ann.accessibility_faults()
        bob.join(hosting["lan_link"], "bob")
        bob.sees("a browser cannot carry a game's port")
        assert "bob can chat" in host.expect("status", kind="share_unusable")["message"]
        with tcp(int(address.rpartition(":")[2])) as sock:
            assert echo(sock, b"hello") == b"hello"
            host.expect("shares", users={"ann": "lan"})

        ann.page.goto(web("host", "--share", f"{game.port}/udp"))
        ann.sees(f"You share port {game.port} (UDP).")
        expect(ann.button("Start")).to_have_count(0)
