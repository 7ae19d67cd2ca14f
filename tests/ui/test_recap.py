"""What a reloaded `--web` tab is told of a room that has moved on."""

from peer.protocol import events
from peer.ui.web.recap import Qr, Recap
from tests.ui.scripted import joined, room

HOSTING = events.Hosting("K7MQ-4XPD", None, "http://192.168.1.20:4000/j/K7MQ#4XPD")
CHAT, SAY, OVER = events.Chat("Bob", "Again?"), events.Say("Dealt."), events.Over(["Bob"], "finished", "")


def told_after(recap, *script):
    for event in script:
        recap.fold(event)
    return [each for each in recap.replay() if each in (CHAT, SAY, OVER)]


def test_a_matchs_lines_and_result_last_until_another_match_or_game():
    recap, match = Recap(), [room(phase="playing"), SAY, OVER, room()]
    assert told_after(recap, HOSTING, joined(), room(), CHAT, *match, *match) == [CHAT, SAY, OVER]
    assert told_after(recap, room(game="quiz")) == [CHAT]


def test_the_qr_code_goes_with_the_room_and_comes_back_with_it():
    recap = Recap()
    told_after(recap, HOSTING, joined(), room(), room(host="Bob"))
    assert HOSTING.lan_link not in repr(list(recap.replay()))
    assert isinstance(recap.fold(HOSTING)[-1], Qr)


def test_a_hosts_controls_its_audience_and_its_open_wait_are_replayed_and_retracted_lines_are_not():
    recap = Recap()
    present = [events.Controls(4, kicked=["Eve"]), events.Audience(2, closed=True), events.Wait(4, "Next")]
    kept, retracted = events.Chat("Bob", "Hello", 1), events.Chat("Eve", "It is B", 2)
    told_after(
        recap, HOSTING, joined(), room(phase="playing"), kept, retracted, events.Retract([2]), *present
    )
    replayed = list(recap.replay())
    assert [each for each in replayed if each in present] == present
    assert [each for each in replayed if isinstance(each, events.Chat)] == [kept]
