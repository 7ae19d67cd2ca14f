"""Hosting, joining, chatting and playing, as real processes on loopback."""

import json
import signal
import socket

import pytest

from tests.peers import GAMES, run_peer
from tests.support import free_port

COUNTING = GAMES / "counting.py"


def play_tictactoe(first, second):
    for player, cell in zip([first, second] * 3, ["a1", [1, 0], "B1", "b2", [0, 2]], strict=False):
        player.answer(cell)


def test_two_terminals_chat_and_play_twice(peer):
    _, ann, bob = peer.room("tictactoe", "ann", "bob")
    assert ann.events[0]["event"] == "hosting"
    bob.send("chat", text="hello [b]\x1b[31m 你好")
    ann.expect("chat", text="hello [b]\x1b[31m 你好", **{"from": "bob"})
    for _ in range(2):
        ann.send("start")
        play_tictactoe(ann, bob)
        for player in (ann, bob):
            player.expect("over", winners=["ann"], reason="finished")
    assert bob.all("show")[-1]["grid"][0] == ["X", "X", "X"]
    assert bob.expect("connections")["members"]["bob"]["path"] == "lan"
    assert bob.finish() == 0
    bob.expect("left", reason="left")
    ann.expect("room", players=["ann"])
    assert ann.finish() == 0
    assert not list((ann.home / "seats").iterdir())


def test_bad_moves_and_commands_are_refused_and_the_match_goes_on(peer):
    _, ann, bob = peer.room("tictactoe", "ann", "bob")
    bob.send("start")
    bob.expect("error", code="not_host", action="start")
    bob.send("answer", value="a1")
    bob.expect("error", code="no_match")
    ann.send("start")
    asked = ann.expect("ask")
    bob.send("answer", value="a1")
    bob.expect("error", code="not_your_turn")
    ann.send("answer", value="z9")
    ann.expect("error", code="bad_answer", action="answer")
    assert ann.expect("ask") == asked
    ann.send("answer", value="a1", id=asked["id"] + 7)
    ann.expect("error", code="stale_answer")
    ann.send("quit_game")
    bob.expect("over", winners=["bob"], reason="quit")


def test_each_way_of_being_turned_away_has_its_own_message(peer):
    code, ann = peer.room("tictactoe", "ann")

    def refusal(typed):
        guest = peer("eve", "join", typed)
        assert guest.wait() == 1
        assert {event["event"] for event in guest.events} <= {"status", "error"}
        return guest.expect("error")["code"]

    assert refusal("K7M") == "bad_code"
    assert refusal("0442") == "engine_code"
    assert (
        refusal(code[:5] + code[5:].translate(str.maketrans(code[5:], "0000" if code[5] != "0" else "1111")))
        == "wrong_code"
    )
    ann.send("lock")
    ann.expect("room", locked=True)
    assert refusal(code) == "room_locked"
    ann.send("unlock")
    ann.send("add_bot")
    ann.expect("room", bots=["Bot"])
    assert refusal(code) == "room_full"
    ann.send("start")
    ann.expect("ask")
    assert refusal(code) == "room_started"
    assert ann.finish() == 0
    assert refusal(code) == "room_not_found"


def test_a_taken_port_is_named(peer):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ann = peer("ann", "host", "--port", taken.getsockname()[1])
        assert ann.wait() == 1
    assert [(event["event"], event["code"]) for event in ann.events] == [("error", "port_taken")]


def test_two_peers_of_one_home_and_one_name_are_two_players(peer):
    port = free_port()
    first = peer("sam", "host", COUNTING, "--port", port)
    code = first.expect("hosting")["code"]
    typed = code.lower().replace("-", " ").replace("0", "o").replace("1", "l").split()
    second = peer("sam", "join", *typed, "--at", f"127.0.0.1:{port}")
    second.expect("joined", you="sam-2", code=code)
    peer("sam", "join", code).expect("joined", you="sam-3")
    first.expect("room", players=["sam", "sam-2", "sam-3"], away=[])


def test_commands_sent_early_wait_and_the_peer_leaves_when_they_are_done(peer, tmp_path):
    code, ann = peer.room(COUNTING, "ann")
    script = '\ufeff{"action": "chat", "text": "one"}\r\n\r\nnonsense\n{"action": "chat", "text": "two"}'
    done = run_peer(tmp_path / "bob", "join", code, "--json", input=script)
    printed = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert [event["text"] for event in printed if event["event"] == "chat"] == ["one", "two"]
    assert printed[-1] == {"event": "left", "reason": "left", "message": ""}
    ann.expect("chat", text="two")


def test_a_guest_gets_the_script_and_a_bug_brings_everyone_back(peer, tmp_path):
    game = tmp_path / "buggy.py"
    game.write_text("def play(table):\n    table.ask(table.players[1], 'Name?')\n    1 / 0\n")
    _, ann, bob = peer.room(game, "ann", "bob")
    ann.send("start")
    bob.answer("anything")
    assert "buggy.py, line 3" in bob.expect("over", reason="error", winners=[])["message"]
    ann.send("set_game", game="nonesuch")
    ann.expect("error", code="bad_game", action="set_game")
    ann.send("set_game", game="tictactoe")
    ann.send("start")
    play_tictactoe(ann, bob)
    bob.expect("over", winners=["ann"])
    assert "buggy~" in run_peer(bob.home, "games", "list").stdout


def test_a_watcher_joins_mid_match_and_cannot_play(peer):
    code, ann, _ = peer.room(COUNTING, "ann", "bob")
    ann.send("start")
    ann.answer(2)
    ann.expect("show", text="total 2")
    eve = peer("eve", "join", code, "--watch")
    eve.expect("room", watchers=["eve"], waiting_for=["bob"])
    eve.expect("show", text="total 2")
    eve.send("answer", value=1)
    eve.expect("error", code="not_playing")
    assert not eve.all("ask")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_is_an_orderly_way_to_leave(peer, number):
    _, ann, bob, cat = peer.room(COUNTING, "ann", "bob", "cat")
    cat.signal(number)
    assert cat.wait() == 0
    ann.expect("room", players=["ann", "bob"])
    ann.signal(number)
    assert ann.wait() == 0
    bob.expect("room", host="bob")
