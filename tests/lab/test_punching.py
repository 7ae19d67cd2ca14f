"""Homes with no open port, whose rooms move off the relay."""

from tests.lab.lab import play_round, wait_for_one_room
from tests.support import wait_until


def wait_for_paths(host, **paths):
    def shown():
        return {name: each["path"] for name, each in host.all("connections")[-1]["members"].items()}

    wait_until(lambda: host.all("connections") and shown() == paths)


def test_a_punched_room_survives_a_takeover_and_outlives_the_directory(build):
    lab = build("b1", "b2", "b3")
    lab.accept_unsolicited("b1", "b2", "b3")
    directory = lab.directory(stun=True)
    members = host, heir, third = lab.match("b1", "b2", "b3")
    wait_for_paths(host, b2="direct", b3="direct")
    assert "shows your address to the STUN server 11.0.0.2" in host.reach["message"]
    assert "saw your address, 11.0.0.11," in host.all("reach")[-1]["message"]
    assert play_round(members) == "total 6"
    assert {room["heir"] for room in third.all("room")} == {"b2"}

    host.kill()
    heir.expect("room", host="b2", away=["b1"])
    wait_for_paths(heir, b3="direct")
    directory.kill()
    third.send("chat", text="still here")
    heir.expect("chat", text="still here")
    assert [each["path"] for each in third.all("joined")] == ["relay", "direct"] * 2


def test_a_guest_whose_punched_path_dies_falls_back_to_the_relay(build):
    lab = build("b1", "d2")
    lab.directory(stun=True)
    members = host, guest = lab.match("b1", "d2")
    wait_for_paths(host, d2="direct")
    guest.skip()
    lab.drop("b1", "meta l4proto udp")
    guest.expect("joined", path="relay")
    wait_for_one_room(members)
    assert play_round(members) == "total 4"


def test_a_guest_whose_call_was_slower_than_the_relay_ends_up_direct_without_udp(build):
    lab = build("a1", "e2")
    lab.directory()
    host = lab.host("a1")
    lab.drop("a1", "ip saddr 11.0.0.12")
    guest = lab.peer("e2", "join", host.link)
    assert guest.expect("joined")["path"] == "relay"
    lab.run("a1", "nft delete table ip deaf")
    guest.expect("joined", path="direct")
    guest.send("chat", text="moved")
    host.expect("chat", text="moved")
