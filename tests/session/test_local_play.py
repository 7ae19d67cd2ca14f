"""`peer play`: one keyboard, with or without the computer."""

import json

from tests.peers import GAMES, run_peer


def play(tmp_path, *arguments, answers):
    script = "".join(json.dumps({"action": "answer", "value": value}) + "\n" for value in answers)
    done = run_peer(tmp_path / "home", "play", *arguments, "--name", "ann", "--json", input=script)
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


def only(printed, kind, key):
    return [event[key] for event in printed if event["event"] == kind]


def test_two_people_share_a_keyboard(tmp_path):
    status, printed = play(tmp_path, "tictactoe", answers=["a1", "a1", "a2", "b1", "b2", "c1"])
    assert only(printed, "ask", "player") == ["ann", "Player 2", "Player 2", "ann", "Player 2", "ann"]
    assert (status, only(printed, "over", "winners")) == (0, [["ann"]])


def test_sealed_answers_are_asked_for_one_at_a_time(tmp_path):
    _, printed = play(tmp_path, GAMES / "sealed_bids.py", "--players", 3, answers=[5, "x", 9, 7])
    assert only(printed, "say", "text") == ["ann=5 Player 2=9 Player 3=7"]


def test_answers_sent_early_wait_for_the_computer(tmp_path):
    _, printed = play(tmp_path, GAMES / "counting.py", "--bots", 2, answers=[3, "stop"])
    assert only(printed, "say", "text") == ["ann added 3", "Bot added 1", "Bot-2 added 1"]
    assert only(printed, "over", "winners") == [["ann"]]


def test_too_many_players_for_the_game_is_an_error(tmp_path):
    status, printed = play(tmp_path, "tictactoe", "--bots", 2, answers=[])
    assert (status, only(printed, "error", "code")) == (1, ["bad_players"])
