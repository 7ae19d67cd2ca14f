"""`peer play`: one keyboard, with or without the computer."""

import json
import os
from pathlib import Path

from peer.home import Home
from peer.native import native_platform
from peer.protocol import commands, events
from peer.session.local_play import OneKeyboard
from peer.session.player import Player
from peer.settings import Settings
from tests.peers import GAMES, run_peer
from tests.ui.scripted import grid

EVENING = Path(__file__).with_name("evening.py")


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


def test_a_seed_gives_the_same_match_again(tmp_path):
    def first_hand(seed):
        _, printed = play(tmp_path, "crazy_eights", "--bots", 1, "--seed", seed, answers=[])
        return [event for event in printed if event["event"] == "show"]

    assert first_hand(7) == first_hand(7) != first_hand(8)


async def test_people_at_one_keyboard_keep_their_secrets_and_each_have_their_time(tmp_path):
    home, story = Home(tmp_path, Path(os.environ["PEER_CACHE"])), []
    opening = commands.Play(str(EVENING), options={"prize": "5"})
    async with Player(
        native_platform(home), Settings(), "ann", opening=opening, lobby=False, attended=True
    ) as player:
        async for event in player.events():
            match event:
                case events.Say(text=text) | events.Status(kind="pass_keyboard", message=text):
                    story.append(text)
                case events.Room():
                    waiting_for = event.waiting_for
                case events.Ask(player=name, prompt=prompt):
                    story.append(f"{name}: {prompt}")
                    assert name in waiting_for
                    if prompt != "Too slow?":
                        await player.send(commands.Answer(event.choices[0] if event.choices else ""))
                case events.Over():
                    break
    assert event.scores == {"ann": 5}
    assert story == [
        "You are the seer.",
        "ann: Press Enter to begin",
        "Pass the keyboard to Player 2.",
        "You are the wolf.",
        "Player 2: Eat whom?",
        "Pass the keyboard to ann.",
        "The other one is the wolf.",
        "ann: Vote?",
        "Pass the keyboard to Player 2.",
        "Player 2: Vote?",
        "ann: Buzz!",
        "Player 2: Buzz!",
        "ann: Too slow?",
        "['ann', 'Player 2'] yes",
    ]


def test_the_keyboard_is_passed_only_when_the_boards_differ():
    def second_turn(*boards):
        keyboard = OneKeyboard(2, keeps_secrets=True)
        for seat, board in enumerate(boards):
            keyboard.hear(seat, board)
        keyboard.hear(1, events.Ask(1, "Bob", "Well?"))
        return keyboard.next_question(race=False)[:-1]

    assert second_turn(grid("X"), grid("X")) == []
    request, board = second_turn(grid("A"), grid("B"))
    assert (request.kind, board) == ("pass_keyboard", grid("B"))
