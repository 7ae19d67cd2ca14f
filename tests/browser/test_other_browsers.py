"""The main path in Firefox, and in WebKitGTK, which is the nearest here to an iPhone."""

import pytest

from tests.browser import drivers


@pytest.mark.parametrize("start", [drivers.firefox, drivers.webkit])
def test_a_guest_joins_chats_reloads_and_wins(start, home, peer, tmp_path):
    ann = peer("ann", "host", **home.peer_options)
    link = ann.expect("hosting", lambda hosting: hosting["lan_link"])["lan_link"]
    with start(home, tmp_path) as bob:
        bob.open(link)
        bob.type("//label[contains(., 'Your name')]/input", "bob")
        ann.expect("room", players=["ann", "bob"])
        bob.type("//input[@aria-label='Chat']", "hello")
        ann.expect("chat", text="hello")

        ann.send("start")
        moves = {"ann": ["a1", "b1", "a3"], "bob": ["a2", "b2", "c2"]}
        waiting = []
        while moves["bob"]:
            before = waiting
            waiting = ann.expect("room", lambda room, before=before: room["waiting_for"] not in ([], before))[
                "waiting_for"
            ]
            cell = moves[waiting[0]].pop(0)
            if waiting == ["ann"]:
                ann.answer(cell)
                continue
            if cell == "b2":
                bob.command("refresh", "Refresh")
            bob.click(f"//button[starts-with(@aria-label, '{cell}') and not(@aria-disabled)]")
        assert ann.expect("over")["winners"] == ["bob"]
        bob.find("//h2[. = 'You win!']")
        assert bob.evaluate("document.querySelector('.cell.moved').ariaLabel") == "c2, O blue, last move"
