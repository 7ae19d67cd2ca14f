"""Following an heir with nothing but an address: no directory, and a network that drops multicast."""

from tests.peers import GAMES


def test_guests_who_came_by_at_follow_a_takeover(build):
    lab = build("f1")
    for node in ("f1", "f1-2"):
        lab.drop(node, "udp dport 5353")
    ann = lab.peer("f1", "host", GAMES / "counting.py", "--lan", name="ann")
    way_in = ann.expect("hosting")["code"], "--lan", "--at", ann.expect("reach")["addresses"][0]
    bob = lab.peer("f1-2", "join", *way_in, name="bob")
    ann.expect("room", heir="bob")
    cat = lab.peer("f1", "join", *way_in, name="cat")
    ann.expect("room", players=["ann", "bob", "cat"])
    ann.send("start")
    ann.answer(1)
    cat.expect("show", text="total 1")
    ann.kill()
    bob.answer(2)
    cat.expect("show", text="total 3")
