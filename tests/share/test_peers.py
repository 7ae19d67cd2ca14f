"""Shares between real `peer` processes."""

import random
import sys
from contextlib import ExitStack

import pytest

from peer.share import limits
from tests.directories import DirectoryProcess
from tests.share.game import EchoServer, echo, echo_all, is_listening, port_in, tcp, udp
from tests.support import wait_until

NOISE = random.Random(1).randbytes(300_000)


@pytest.fixture
def game():
    with EchoServer() as server:
        yield server


def test_a_room_with_no_game_carries_a_port_until_a_kick_or_a_handover(peer, game):
    ann = peer("ann", "host", "--share", game.port, "--lan")
    code = ann.expect("hosting")["code"]
    bob = peer("bob", "join", code, "--lan")
    bob.expect("room", game="", seats=32, heir=None)
    cat = peer("cat", "join", code, "--lan", "--same-ports")

    shares = bob.expect("shares")
    bobs, cats = port_in(shares), port_in(cat.expect("shares"))
    address = f"127.0.0.1:{bobs}"
    assert shares["shares"] == [
        {"port": game.port, "protocol": p, "address": address} for p in ("tcp", "udp")
    ]
    assert "in use on this machine" in cat.expect("status", kind="share_port")["message"]
    assert echo_all(bobs, NOISE) == NOISE + b"bye"
    with udp(bobs) as sock:
        assert [echo(sock, NOISE[:size]) for size in (0, 100, 8192)] == [b"", NOISE[:100], NOISE[:8192]]
    ann.expect("shares", users={"bob": "lan"})

    cat.send("chat", text="hello")
    ann.expect("chat", text="hello")
    ann.send("start")
    ann.expect("error", code="no_game")

    with tcp(bobs) as kicked, tcp(cats) as staying:
        assert echo(kicked, b"1") == echo(staying, b"1") == b"1"
        ann.send("rename", user="bob", name="rob")
        ann.expect("shares", users={"rob": "lan", "cat": "lan"})
        ann.send("kick", user="rob")
        with pytest.raises(ConnectionError):
            kicked.recv(1)
        assert bob.wait() == 0 and echo(staying, b"2") == b"2"
        ann.send("give_host", user="cat")
        with pytest.raises(ConnectionError):
            staying.recv(1)
    ann.expect("shares", shares=[])
    cat.expect("shares", shares=[])
    wait_until(lambda: not is_listening(cats))
    ann.expect("room", host="cat")


def test_the_relay_carries_a_share_until_its_own_budget_is_spent(peer, game, tmp_path):
    # The rooms' budget is smaller than what the share carries.
    budgets = {"MATCHMAKER_RELAY_DAILY_MB": "1", "MATCHMAKER_SHARE_DAILY_MB": "4"}
    with DirectoryProcess(tmp_path / "directory", budgets) as directory:
        ann = peer("ann", "host", "--share", game.port, "--directory", directory.url, "--relay-only")
        link = ann.expect("hosting")["link"]
        bob = peer("bob", "join", link, "--relay-only")
        port = port_in(bob.expect("shares"))
        with udp(port) as sock:
            assert echo(sock, NOISE[:8192]) == NOISE[:8192]
        for _ in range(3):
            assert echo_all(port, NOISE) == NOISE + b"bye"
        bob.expect("status", kind="share_relayed")
        ann.expect("shares", users={"bob": "relay"})
        for member in ann, bob:
            assert "nearly spent" in member.expect("status", kind="share_quota")["message"]

        with pytest.raises(ConnectionError):
            echo_all(port, NOISE)
        for member in ann, bob:
            assert "is cut off" in member.expect("status", kind="share_quota")["message"]
        with pytest.raises(ConnectionError):
            echo_all(port, b"again")
        bob.send("chat", text="still here")
        ann.expect("chat", text="still here")
        assert len(bob.all("joined")) == 1
        assert not [status for status in bob.all("status") if status["kind"] == "relay_quota"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on open sockets")
def test_a_busy_share_is_not_held_to_the_open_files_that_a_mac_starts_with(peer, game):
    as_on_a_mac = "sh", "-c", 'ulimit -S -n 256 && exec "$@"', "sh", sys.executable, "-m", "peer"
    ann = peer("ann", "host", "--share", game.port, "--lan", program=as_on_a_mac)
    port = port_in(peer("bob", "join", ann.expect("hosting")["code"], "--lan").expect("shares"))
    with ExitStack() as held:
        for connect in [udp] * limits.MAX_FLOWS + [tcp] * limits.MAX_CONNECTIONS:
            assert echo(held.enter_context(connect(port)), b"hello") == b"hello"


def test_a_resumed_host_shares_again_at_the_same_addresses(peer, game):
    ann = peer("ann", "host", "--share", f"{game.port}/tcp", "--lan", "--no-heir")
    bob = peer("bob", "join", ann.expect("hosting")["code"], "--lan")
    port = port_in(bob.expect("shares"))
    bob.expect("joined")
    ann.kill()
    peer("ann", "host", "--resume", "--lan").expect("room", away=[], players=["ann", "bob"])
    bob.expect("joined")
    bob.send("chat", text="back")
    bob.expect("chat", text="back")
    assert echo_all(port, b"hello ") == b"hello bye"
