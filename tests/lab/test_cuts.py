"""Homes that drop off the internet with no word to anyone, in the middle of a match."""

import sys

HASTY_PEER = (
    sys.executable,
    "-c",
    "from peer.room import state; state.SEAT_HELD_SECONDS = 4; from peer.cli import main; main()",
)
"""Holds a seat for seconds, not minutes."""


def test_the_heir_carries_on_when_the_host_is_cut_off_and_the_host_returns_to_its_seat(build):
    lab = build("a1", "b2", "c3")
    lab.directory()
    host, heir, third = lab.match("a1", "b2", "c3")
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
    lab.directory()
    host, heir, third = lab.match("a1", "b2", "c3")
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
    lab.directory()
    host, heir = lab.match("a1", "b2", program=HASTY_PEER)
    lab.cut("b2")
    assert [each.expect("over")["winners"] for each in (host, heir)] == [["a1"], []]


def test_a_relayed_match_goes_on_when_the_directory_comes_back_empty(build):
    lab = build("b1", "b2", "h3")
    directory = lab.directory()
    members = lab.match("b1", "b2", "h3")
    directory.wipe()
    members[0].expect("room", away=["b2", "h3"])
    members[1].expect("room", host="b2")
    for member in members:
        member.skip()
    directory.start()
    for member in members:
        member.expect("room", away=[])
    members[0].send("answer", value=2)
    members[1].answer(1)
    members[2].answer("stop")
    assert [each.expect("over")["winners"] for each in members] == [["h3"]] * 3
