"""Homes that drop off the internet with no word to anyone, in the middle of a match."""

import sys

from tests.lab.lab import DIRECTORY, play_round, wait_for_one_room
from tests.peers import GAMES

HASTY_PEER = (
    sys.executable,
    "-c",
    "from peer.protocol import state; state.SEAT_HELD_SECONDS = 4; from peer.cli import main; main()",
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
    host.expect("room", bots=["b2"])
    host.send("answer", value="stop")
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


def test_a_home_with_the_heir_and_a_housemate_in_it_rejoins_a_host_that_it_cannot_dial(build):
    lab = build("b1", "f2")
    lab.directory()
    members = host, _, housemate = lab.match("b1", "f2", "f2-2")
    lab.cut("f2")
    housemate.expect("room", host="f2", away=["b1"])
    host.expect("room", away=["f2", "f2-2"])
    lab.mend("f2")
    wait_for_one_room(members)
    assert play_round(members) == "total 6"


def test_a_match_of_two_goes_on_when_the_heir_is_first_at_an_empty_directory(build):
    lab = build("b1", "b2")
    directory = lab.directory()
    members = host, heir = lab.match("b1", "b2")
    directory.wipe()
    heir.expect("room", host="b2")
    host.expect("room", away=["b2"])
    lab.cut("b1")
    directory.start()
    heir.expect("reach", directory=True)
    lab.mend("b1")
    wait_for_one_room(members)
    assert play_round(members) == "total 4"


def test_hosts_whose_public_addresses_change_are_found_at_their_new_ones(build):
    lab = build("b1", "h2", "a3")
    lab.directory()
    idle = lab.host("a3")
    members = _, guest = lab.match("b1", "h2")
    lab.renumber("b1", "11.0.0.101")
    lab.renumber("a3", "11.0.0.103")
    idle.expect("reach", lambda reach: reach["addresses"][0].startswith("11.0.0.103:"), timeout=20)
    guest.expect("status", kind="reconnecting")
    guest.expect("joined")
    wait_for_one_room(members)
    assert play_round(members) == "total 4"


def test_on_a_slow_and_lossy_link_a_fresh_link_works_and_a_match_keeps_its_host(build):
    lab = build("b1", "h2")
    lab.directory()
    lab.slow_down("b1", round_trip_ms=600, jitter_ms=20, loss=0.05)
    host = lab.peer("b1", "host", GAMES / "counting.py", "--directory", DIRECTORY)
    guest = lab.peer("h2", "join", host.expect("hosting")["link"])
    assert guest.expect("joined")["path"] == "relay"
    assert host.expect("connections")["members"]["h2"]["round_trip_ms"] >= 600
    host.send("start")
    host.expect("ask")
    assert [play_round([host, guest]) for _ in range(3)] == ["total 2", "total 4", "total 6"]
    assert len(guest.all("joined")) == 1 and {room["host"] for room in guest.all("room")} == {"b1"}
