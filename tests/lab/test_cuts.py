"""Homes that drop off the internet with no word to anyone, in the middle of a match."""

import sys

from tests.peers import GAMES

HASTY_PEER = (
    sys.executable,
    "-c",
    "from peer.room import state; state.SEAT_HELD_SECONDS = 4; from peer.cli import main; main()",
)
"""Holds a seat for seconds, not minutes."""


def begin_match(lab, *homes, **options):
    """Each adds 1 to the total. The second is the heir, and it is the first one's turn again."""
    lab.directory()
    members = [lab.host(homes[0], GAMES / "counting.py", **options)]
    for home in homes[1:]:
        members.append(lab.peer(home, "join", members[0].link, **options))
        members[-1].expect("joined")
    members[0].expect("room", players=list(homes), heir=homes[1])
    members[0].send("start")
    for member in members:
        member.answer(1)
    for member in members:
        member.expect("show", text=f"total {len(homes)}")
    members[0].expect("ask")
    for member in members:
        member.skip()
    return members


def test_the_heir_carries_on_when_the_host_is_cut_off_and_the_host_returns_to_its_seat(build):
    lab = build("a1", "b2", "c3")
    host, heir, third = begin_match(lab, "a1", "b2", "c3")
    host.send("answer", value=2)
    heir.expect("ask")
    lab.cut("a1")
    assert third.expect("joined")["path"] == "relay"
    third.expect("room", host="b2", away=["a1"], phase="playing")
    heir.answer(3)
    third.answer(1)
    heir.expect("show", text="total 9")

    lab.mend("a1")
    host.expect("room", host="b2", away=[])
    host.expect("show", text="total 9")
    host.answer("stop")
    assert [each.expect("over")["winners"] for each in (host, heir, third)] == [["a1"]] * 3


def test_an_heir_that_was_only_cut_off_displaces_nobody(build):
    lab = build("a1", "b2", "c3")
    host, heir, third = begin_match(lab, "a1", "b2", "c3")
    lab.cut("b2")
    host.send("answer", value=2)
    third.expect("show", text="total 5")
    heir.expect("room", host="b2")

    lab.mend("b2")
    heir.expect("room", host="a1", away=[])
    heir.expect("show", text="total 5")
    heir.answer("stop")
    assert [each.expect("over")["winners"] for each in (host, heir, third)] == [["b2"]] * 3
    assert {room["host"] for each in (host, third) for room in each.all("room")} == {"a1"}
    assert len(third.all("joined")) == 1


def test_a_partition_in_a_room_of_two_never_makes_two_winners(build):
    lab = build("a1", "b2")
    host, heir = begin_match(lab, "a1", "b2", program=HASTY_PEER)
    lab.cut("b2")
    assert [each.expect("over")["winners"] for each in (host, heir)] == [["a1"], []]
