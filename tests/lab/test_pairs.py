"""Every kind of home with every other, and what happens when there is no path."""

import json
import signal
import subprocess
import sys

import pytest

from tests.lab.lab import DIRECTORY, KINDS, best_path
from tests.peers import GAMES
from tests.support import wait_until

COUNTING = GAMES / "counting.py"


def chat(host, guest):
    guest.send("chat", text=f"hello from {guest.home.name}")
    host.expect("chat", text=f"hello from {guest.home.name}")
    host.send("chat", text=f"hello, {guest.home.name}")
    guest.expect("chat", text=f"hello, {guest.home.name}")


@pytest.mark.parametrize("kind", KINDS, ids=KINDS.values())
def test_every_kind_of_guest_joins_and_chats_by_the_best_path(build, kind):
    paths = {f"{guest}2": best_path(kind, guest) for guest in KINDS}
    lab = build(f"{kind}1", *paths)
    directory = lab.directory(stun=True)
    host = lab.host(f"{kind}1", COUNTING)
    guests = {home: lab.peer(home, "join", host.link) for home in paths}
    for home, guest in guests.items():
        guest.expect("joined", path=paths[home])
    for guest in guests.values():
        chat(host, guest)

    def shows_all(event):
        members = event["members"].items()
        return {name: each["path"] for name, each in members if each["round_trip_ms"]} == paths

    guests["h2"].expect("connections", shows_all)
    for guest in guests.values():
        guest.process.stdin.close()
    assert [guest.wait() for guest in guests.values()] == [0] * len(guests)
    assert lab.forwarded("a2") == []
    assert not any(
        status["kind"] == "reconnecting" for each in guests.values() for status in each.all("status")
    )
    assert not any(each.stderr for each in (host, *guests.values()))
    relayed = sum(guest.all("joined")[0]["path"] == "relay" for guest in guests.values())
    wait_until(lambda: directory.log().count("A relayed connection ended") >= relayed)


def test_housemates_meet_on_their_lan_though_the_router_has_no_hairpin(build):
    lab = build("f1")
    lab.directory()
    host = lab.host("f1")
    lab.drop("f1-2", "udp sport 5353")
    guest = lab.peer("f1-2", "join", host.link)
    guest.expect("joined", path="lan")
    chat(host, guest)


def test_with_no_relay_a_room_is_lan_only_and_a_guest_from_outside_is_told_why(build):
    lab = build("f1", "b2")
    lab.directory(MATCHMAKER_RELAY="off")
    lab.run("f1-r", f"kill $(cat {lab.folder}/*/f1-r.pid)")
    host = lab.peer("f1", "host", COUNTING, "--directory", DIRECTORY)
    link = host.expect("hosting")["link"]
    host.expect("reach", directory=True)
    outsider, housemate = lab.peer("b2", "join", link), lab.peer("f1-2", "join", link)

    told = host.expect("reach", lambda reach: "LAN-only" in reach["message"], upnp=False, relay=False)
    assert "No router answered UPnP" in told["message"]
    assert housemate.expect("joined")["path"] == "lan"
    why = outsider.expect("error", code="host_unreachable")["message"]
    assert "no relay" in why and "Windows and macOS" in why
    assert outsider.wait() == 1


def test_a_host_calls_back_through_a_directory_that_allows_only_short_polls(build):
    lab = build("b1", "a2")
    lab.directory(MATCHMAKER_RELAY="off", MATCHMAKER_MAX_WAIT="0")
    guest = lab.peer("a2", "join", lab.host("b1").link)
    assert guest.expect("joined")["path"] == "direct" and len(lab.forwarded("a2")) == 1
    guest.signal(signal.SIGINT)
    guest.wait()
    assert lab.forwarded("a2") == []


def test_ipv6_is_a_direct_path_where_the_firewall_allows_it(build):
    lab = build("g1", "g2")
    lab.directory(MATCHMAKER_RELAY="off")
    lab.run("g1-r", "nft insert rule inet filter forward meta nfproto ipv6 accept")
    host = lab.host("g1")
    guest = lab.peer("g2", "join", host.link)
    assert guest.expect("joined")["path"] == "direct"
    chat(host, guest)


def test_a_host_that_reaches_the_directory_by_ipv6_is_still_found_at_its_ipv4_port(build):
    lab = build("g1", "b2")
    lab.directory(MATCHMAKER_RELAY="off")
    lab.run("g1-r", "nft add rule inet filter prerouting tcp dport 4000 dnat ip to 192.168.1.10:5000")
    lab.run("g1-r", "nft add rule inet filter forward ct status dnat accept")
    by_hand = "--address", "11.0.0.11:4000", "--port", "5000"
    host = lab.peer("g1", "host", *by_hand, "--directory", "http://[2a00:db8::2]")
    code = host.expect("hosting")["code"]
    host.expect("reach", directory=True)
    assert lab.peer("b2", "join", code, "--directory", DIRECTORY).expect("joined")["path"] == "direct"


def test_the_real_router_is_found_behind_a_vpn_and_a_container_bridge(build):
    lab = build("a1", "b2")
    for name, address in [("tun0", "192.168.0.2/24"), ("docker0", "172.17.0.1/16")]:
        lab.run(
            "a1", f"ip link add {name} type bridge; ip addr add {address} dev {name}; ip link set {name} up"
        )
    lab.run("a1", "ip route add 224.0.0.0/4 dev tun0")
    lab.drop("a1-r", "udp dport 5351")
    host = lab.peer("a1", "host")
    code = host.expect("hosting")["code"]
    outside, inside, *_ = host.expect("reach", upnp=True)["addresses"]
    assert inside.startswith("192.168.1.10:")
    assert "192.168.1.10" in lab.forwarded("a1")[0]
    assert lab.peer("b2", "join", code, "--at", outside).expect("joined")["path"] == "direct"
    host.signal(signal.SIGTERM)
    host.wait()
    assert lab.forwarded("a1") == []


@pytest.mark.parametrize(
    ("protocol", "others"),
    [
        ("PCP", "udp dport { 1900, 5351 } @th,64,8 != 2"),
        ("NAT-PMP", "udp dport { 1900, 5351 } @th,64,8 != 0"),
        ("UPnP", "udp dport 5351"),
    ],
)
def test_a_port_is_kept_after_a_crash_and_never_taken_from_a_housemate(build, others, protocol):
    lab = build("f1")
    lab.drop("f1-r", others)  # The first byte of a datagram to port 5351 is its protocol's version.

    def outside_port(host):
        return int(host.expect("reach", upnp=True)["addresses"][0].split(":")[1])

    log = lab.folder / "log"
    crashed = lab.peer("f1", "host", "--port", 4000, env={"PEER_LOG": str(log)})
    assert outside_port(crashed) == 4000
    assert f"A port is open, by {protocol}" in log.read_text()
    crashed.kill()
    [left_over] = lab.forwarded("f1")
    again, housemate = lab.peer("f1", "host", "--port", 4000), lab.peer("f1-2", "host", "--port", 4000)
    assert outside_port(again) == 4000 != outside_port(housemate)
    housemate.finish()
    assert lab.forwarded("f1") == [left_over]
    again.finish()
    assert lab.forwarded("f1") == []


@pytest.mark.parametrize(
    ("home", "verdicts", "summary"),
    [
        ("a1", {"router": "ok", "outside_address": "ok", "nat": "ok"}, "from any network"),
        (
            "d1",
            {"router": "note", "outside_address": "note", "nat": "problem"},
            "through the directory's relay",
        ),
    ],
)
def test_the_doctor_tries_each_path_and_leaves_nothing_behind(build, home, verdicts, summary):
    lab = build(home)
    lab.directory(stun=True)
    report = json.loads(lab.command(home, "doctor", "--json", "--directory", DIRECTORY).stdout)
    found = {check["name"]: check["verdict"] for check in report["checks"]}
    working = dict.fromkeys(["interfaces", "mdns", "directory", "relay", "stun"], "ok")
    assert found == working | verdicts | {"sandbox": found["sandbox"], "firewall": "note"}
    assert any("3478 sees this machine at 11.0.0.11," in check["message"] for check in report["checks"])
    assert summary in report["summary"]
    assert lab.forwarded(home) == []


def test_a_host_whose_router_refuses_the_given_port_is_told_so_and_a_rule_by_hand_works(build):
    lab = build("d1", "b2")
    lab.directory(MATCHMAKER_RELAY="off")
    options = "--address", "11.0.0.11:4000", "--directory", DIRECTORY
    advice = "forward TCP port 4000 to 192.168.1.10:4000 by hand"
    report = json.loads(lab.command("d1", "doctor", "--json", *options).stdout)
    [problem] = [check for check in report["checks"] if check["verdict"] == "problem"]
    assert problem["name"] == "router" and advice in problem["message"]

    host = lab.peer("d1", "host", *options)
    host.expect("reach", lambda reach: "refused" in reach["message"] and advice in reach["message"])
    assert not any("Anyone" in reach["message"] for reach in host.all("reach"))
    for router, inside in ("d1-cgn", "100.64.1.2"), ("d1-r", "192.168.1.10"):
        lab.run(router, f"nft add rule inet filter prerouting tcp dport 4000 dnat ip to {inside}")
        lab.run(router, "nft add rule inet filter forward ct status dnat accept")
    assert lab.peer("b2", "join", host.expect("hosting")["link"]).expect("joined")["path"] == "direct"


def test_a_program_that_holds_the_mdns_port_is_got_round_or_named(build):
    lab = build("f1")
    hog = (
        "import socket as s; u = s.socket(type=s.SOCK_DGRAM); u.bind(('', 5353)); print(flush=True); input()"
    )
    lab.start(
        "f1-2", sys.executable, "-c", hog, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ).stdout.readline()
    heard, unheard = lab.peer("f1", "host", "--lan"), lab.peer("f1-2", "host", "--no-upnp", name="unheard")
    lab.peer("f1-2", "join", heard.expect("hosting")["code"]).expect("joined")
    lost = lab.peer("f1-2", "join", unheard.expect("hosting")["code"], name="lost")
    for message in (unheard.expect("reach", lambda reach: "5353" in reach["message"]), lost.expect("error")):
        assert "holds UDP port 5353" in message["message"] and "--at" in message["message"]


def test_the_doctor_says_what_to_change_when_nothing_works(build):
    lab = build("a1")
    lab.drop("a1", "meta l4proto udp")
    done = lab.command("a1", "doctor", "--directory", DIRECTORY)
    said = " ".join(done.stdout.split())
    for words in ["mDNS problem", "Turn UPnP on", "Directory problem", "Windows and macOS"]:
        assert words in said
    assert said.endswith("The room is LAN-only: only friends on this network can join.")
    assert done.returncode == 0
