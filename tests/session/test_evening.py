"""Running an evening with real peers: who is sent what, an author's edits, and the heir's readiness."""

import resource
import sys

import pytest

from bench.rig import family
from matchmaker.contract import RELAY_ENDINGS
from tests.client import Client
from tests.directories import DirectoryProcess
from tests.peers import GAMES, run_peer
from tests.support import require, wait_until

COUNTING = GAMES / "counting.py"
SECRETS = b"Prowl where?", b"the mill", b"between us", b"swordfish"


def raw_guest(host, name, **greeting):
    client = Client(host.all("reach")[0]["addresses"][0], host.all("hosting")[0]["code"])
    client.send(action="enter", name=name, features=["log_2"], **greeting)
    client.send(action="ready", key="0" * 64, sandbox=True)
    client.until("done")
    return client


@pytest.mark.parametrize("no_heir", [False, True])
def test_no_byte_of_a_secret_ask_a_teams_chat_or_an_option_reaches_anyone_else_but_the_heir(peer, no_heir):
    ann = peer("ann", "host", GAMES / "night.py", "--set", "password=swordfish", *["--no-heir"] * no_heir)
    ann.expect("reach")
    bob = peer("bob", "join", ann.expect("hosting")["code"])
    ann.expect("room", players=["ann", "bob"], heir=None if no_heir else "bob")
    others = [raw_guest(ann, "cat"), raw_guest(ann, "eve", watch=True)]
    ann.send("start")
    assert bob.expect("ask")["secret"]
    assert bob.all("room")[-1]["waiting_for"] == ["bob"]
    others[0].send(action="answer", value="me too")
    assert others[0].until("error")["message"] == "It is not your turn."
    ann.send("chat", text="between us")
    bob.expect("chat", text="between us", private=True)
    bob.send("answer", value="the mill")
    ann.expect("ask")
    ann.send("chat", text="good morning")
    for client in others:
        assert client.until("chat")["text"] == "good morning"
        assert not [secret for secret in SECRETS[1:] if secret in client.heard]
        assert b'"waiting_for":["bob"]' not in client.heard
        # The prompt is in the script too, which only --no-heir keeps back.
        assert (SECRETS[0] in client.heard, b'"prompt"' in client.heard) == (not no_heir, False)
    assert ["bob"] not in [room["waiting_for"] for room in ann.all("room")]
    assert not bob.all("options")
    if no_heir:
        assert {room["heir"] for room in ann.all("room")} == {None}
        assert "night~" not in run_peer(bob.home, "games", "list").stdout


def test_an_edited_file_is_loaded_at_the_next_start_and_a_broken_edit_is_reported(peer, tmp_path):
    game = tmp_path / "mine.py"
    game.write_text("def play(table):\n    table.say('first')\n")
    _, ann, bob = peer.room(game, "ann", "bob")
    game.write_text("def play(table)\n")
    ann.send("start")
    assert "line 1" in ann.expect("error", code="bad_game", action="start")["message"]
    game.write_text("def helper():\n    1 / 0\n\ndef play(table):\n    table.say('second')\n    helper()\n")
    ann.send("start")
    bob.expect("status", kind="reloaded")
    bob.expect("say", text="second")
    assert bob.expect("over", reason="error")["message"].startswith("mine.py, line 2: ZeroDivisionError")
    assert "line 6" in ann.expect("status", kind="traceback")["message"]
    assert "traceback" not in [status["kind"] for status in bob.all("status")]
    game.unlink()
    ann.send("start")
    bob.expect("say", text="second")


def test_a_match_whose_sandbox_cannot_be_spawned_ends_with_the_cause(peer):
    require(sys.platform == "linux", "only Linux can limit another process's files")
    _, ann, bob = peer.room("tictactoe", "ann", "bob")
    ann.send("chat", text="one moment")
    bob.expect("chat")
    usual = resource.prlimit(ann.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(ann.process.pid, resource.RLIMIT_NOFILE, (3, usual[1]))
    ann.send("start")
    assert "open files" in bob.expect("over", reason="error")["message"]
    bob.expect("room", phase="waiting", host="ann")
    resource.prlimit(ann.process.pid, resource.RLIMIT_NOFILE, usual)
    ann.send("start")
    ann.expect("ask")


def test_the_heirs_sandbox_keeps_in_step_and_is_the_one_that_plays_on(peer):
    require(sys.platform == "linux", "a process's children are read from /proc")
    _, ann, bob, cat = peer.room(COUNTING, "ann", "bob", "cat")
    ann.send("start")
    ann.answer(1)
    bob.answer(2)
    cat.expect("ask")
    [_, worker] = wait_until(lambda: len(found := family(bob.process.pid)) == 2 and found)
    assert family(cat.process.pid) == [cat.process.pid]
    ann.kill()
    cat.answer(3)
    cat.expect("show", text="total 6")
    assert worker in family(bob.process.pid)


def test_another_directory_serves_a_rooms_listing_and_nothing_else(peer, tmp_path):
    game = tmp_path / "stones.py"
    with DirectoryProcess(tmp_path / "a") as own, DirectoryProcess(tmp_path / "b") as other:
        for name, directory in (("own", own), ("other", other)):
            game.write_text(f"def play(table):\n    table.say('{name}')\n")
            at = "--directory", directory.url
            run_peer(tmp_path / "ada", "register", "ada", "--password-stdin", *at, input="long enough")
            assert run_peer(tmp_path / "ada", "games", "publish", game, *at).returncode == 0
        options = "--directory", own.url, "--relay-only"
        run_peer(tmp_path / "bob", "register", "bob", "--password-stdin", *options[:2], input="long enough")
        ada = peer("ada", "lobby", *options)
        ann = peer("ann", "host", "--directory", other.url, "--relay-only")
        link = ann.expect("hosting")["link"]
        bob = peer("bob", "join", link, *options)
        ann.expect("room", heir="bob")
        assert ann.finish() == 0
        bob.expect("hosting", link=link)
        bob.send("set_game", game="ada/stones")
        bob.send("invite", user="ada")
        ada.expect("invitation")
        ada.send("accept")
        ada.expect("room", host="bob", players=["bob", "ada"])
        bob.send("start")
        ada.expect("say", text="own")


def test_both_players_are_warned_before_the_relays_quota_ends_and_told_when_it_has(peer, tmp_path):
    with DirectoryProcess(tmp_path / "directory", env={"MATCHMAKER_RELAY_DAILY_MB": "1.2"}) as directory:
        _, ann, bob = peer.room(
            "tictactoe", "ann", "bob", options=("--directory", directory.url, "--relay-only")
        )

        def notices(player):
            return [status["message"] for status in player.all("status") if status["kind"] == "relay_quota"]

        for _ in range(250):
            ann.send("chat", text="x" * 1000)
        wait_until(lambda: all(len(notices(player)) >= 2 for player in (ann, bob)))
        assert notices(ann)[:2] == notices(bob)[:2]
        assert [notice in RELAY_ENDINGS.values() for notice in notices(bob)[:2]] == [False, True]
