"""A room outlives any one of its real processes."""

import signal

import pytest

from tests.directories import DirectoryProcess
from tests.peers import GAMES, run_peer

COUNTING = GAMES / "counting.py"


def said(member):
    return [event["text"] for event in member.all("say")]


def test_a_restarted_guest_gets_its_seat_board_question_and_missed_chat(peer):
    code, ann, bob = peer.room(COUNTING, "ann", "bob")
    ann.send("start")
    ann.answer(3)
    asked = bob.expect("ask")
    bob.kill()
    ann.expect("room", away=["bob"])
    ann.send("chat", text="where are you?")
    ann.expect("chat")
    bob = peer("bob", "join", code)
    bob.expect("joined", you="bob")
    bob.expect("chat", text="where are you?")
    bob.expect("show", text="total 3")
    assert bob.expect("ask") == asked


@pytest.mark.parametrize("online", [False, True])
def test_the_heir_takes_over_a_match_with_bots_and_refusals_and_has_every_power(peer, tmp_path, online):
    with DirectoryProcess(tmp_path / "directory") as directory:
        options = ("--directory", directory.url, "--relay-only") if online else ()
        code, ann, bob, cat = peer.room(COUNTING, "ann", "bob", "cat", options=options)
        ann.send("add_bot")
        ann.send("start")
        ann.answer(9)
        for player in (ann, bob, cat, ann):
            player.answer(2)
        asked = bob.expect("ask")
        ann.kill()

        bob.expect("hosting", code=code)
        cat.expect("room", host="bob", away=["ann"])
        assert bob.expect("ask") == asked
        bob.send("answer", value=3)
        cat.answer(1)
        ann = peer("ann", "join", code, *options)
        ann.answer("stop")
        for player in (ann, bob, cat):
            player.expect("over", winners=["ann"])
        assert "total 14" in [event["text"] for event in ann.all("show")]
        assert said(ann) == said(bob) == said(cat)

        bob.send("kick", user="Cat")
        cat.expect("left", reason="kicked")
        peer("dan", "join", code, *options).expect("room", host="bob")
        bob.send("start")
        bob.expect("ask")


def test_a_room_of_two_goes_on_when_the_crashed_host_returns(peer):
    code, ann, bob = peer.room(COUNTING, "ann", "bob")
    ann.send("start")
    ann.answer(1)
    ask = bob.expect("ask")
    ann.kill()
    bob.expect("status", kind="takeover", done=False)
    bob.send("answer", value=2, id=ask["id"])
    bob.expect("status", kind="paused")
    assert said(bob) == ["ann added 1"]
    bob.send("chat", text="are you there?")
    bob.expect("status", message="Your message is kept until another player is back.")
    ann = peer("ann", "join", code)
    bob.expect("chat", text="are you there?")
    ann.expect("show", text="total 3")
    ann.answer("stop")
    bob.expect("over", winners=["ann"])


def test_a_sealed_answer_is_sent_again_to_the_new_host(peer):
    code, ann, bob, cat = peer.room(GAMES / "sealed_bids.py", "ann", "bob", "cat")
    ann.send("start")
    bob.answer(10)
    cat.answer(30)
    cat.expect("room", waiting_for=["ann"])
    ann.kill()
    peer("ann", "join", code).answer(20)
    cat.expect("say", text="ann=20 bob=10 cat=30")
    assert len(cat.all("ask")) == len(bob.all("ask")) == 1


def test_the_room_is_handed_over_on_purpose_and_on_leaving(peer):
    _, ann, bob, cat = peer.room(COUNTING, "ann", "bob", "cat")
    ann.send("start")
    ann.answer(1)
    ann.send("give_host", user="cat")
    ann.send("chat", text="over to you")
    for player in (ann, bob, cat):
        player.expect("room", host="cat", away=[])
    cat.expect("chat", text="over to you")
    assert cat.finish() == 0
    ann.expect("room", lambda room: room["host"] != "cat" and not room["away"], bots=["cat"])
    bob.send("answer", value=2)
    ann.expect("say", text="cat added 1")
    ann.expect("show", text="total 4")


def test_a_host_that_leaves_as_it_takes_over_hands_on(peer):
    _, ann, bob, cat = peer.room(COUNTING, "ann", "bob", "cat")
    ann.send("leave")
    bob.expect("hosting")
    assert bob.finish() == 0
    cat.expect("room", host="cat", players=["cat"])


def test_a_frozen_host_wakes_as_a_guest(peer):
    _, ann, bob, cat = peer.room(COUNTING, "ann", "bob", "cat")
    ann.send("start")
    ann.answer(1)
    bob.expect("ask")
    ann.signal(signal.SIGSTOP)
    cat.expect("room", host="bob")
    bob.answer(2)
    cat.answer(3)
    ann.signal(signal.SIGCONT)
    ann.expect("room", host="bob", away=[])
    ann.expect("show", text="total 6")
    assert said(ann) == said(cat)


def test_resume_brings_back_a_match_after_everyone_was_gone(peer):
    code, ann, bob = peer.room(COUNTING, "ann", "bob")
    ann.send("start")
    ann.answer(1)
    bob.answer(2)
    asked = ann.expect("ask")
    assert "no unfinished room" in run_peer(ann.home, "host", "--resume").stderr
    bob.kill()
    ann.kill()
    [journal] = (ann.home / "seats").glob("*.room")
    journal.write_bytes(journal.read_bytes() + b'{"revision": 99, "st')
    ann = peer("ann", "host", "--resume")
    ann.expect("hosting", code=code)
    bob = peer("bob", "join", code)
    bob.expect("show", text="total 3")
    assert ann.expect("ask") == asked
    ann.send("answer", value="stop", id=asked["id"])
    bob.expect("over", winners=["ann"])


def test_an_heir_who_came_over_the_lan_lists_the_room_where_the_host_did(peer, tmp_path):
    with DirectoryProcess(tmp_path / "directory") as directory:
        ann = peer("ann", "host", COUNTING, "--directory", directory.url)
        hosting = ann.expect("hosting")
        peer("shy", "join", hosting["code"], "--lan").expect("joined")
        bob = peer("bob", "join", hosting["code"])
        bob.expect("room", heir="bob")
        cat = peer("cat", "join", hosting["link"], "--relay-only")
        cat.expect("joined")
        assert ann.finish() == 0
        bob.expect("hosting", link=hosting["link"])
        cat.expect("room", host="bob")


def test_a_new_hosts_start_waits_for_the_players_to_find_it(peer):
    _, ann, bob = peer.room("tictactoe", "ann", "bob")
    ann.send("give_host", user="bob")
    bob.expect("hosting")
    bob.send("start")
    bob.answer("a1")
    ann.expect("ask")


def test_a_guest_who_stopped_waiting_can_return_to_the_resumed_match(peer):
    code, ann, bob = peer.room(COUNTING, "ann", "bob")
    ann.send("start")
    ann.answer(1)
    bob.expect("ask")
    ann.kill()
    bob.expect("hosting")
    bob.signal(signal.SIGINT)
    assert bob.wait() == 0
    peer("ann", "host", "--resume").expect("hosting")
    peer("bob", "join", code).expect("show", text="total 1")


def test_a_saved_seat_is_not_given_to_someone_who_asks_for_another_name(peer):
    code, _, bob = peer.room(COUNTING, "ann", "bob")
    bob.kill()
    assert '"you":"cat"' in run_peer(bob.home, "join", code, "--name", "cat", "--json").stdout
    assert '"you":"bob"' in run_peer(bob.home, "join", code, "--json").stdout
