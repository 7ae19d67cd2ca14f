import pytest

from peer.protocol import commands, events
from peer.ui import share
from peer.ui.view import MAX_WAITS, View
from tests.ui.scripted import grid, joined, room, your_turn

OVER = events.Over(["Ada"], "finished", "")


def folded(*script):
    view = View()
    for event in script:
        view.fold(event)
    return view


@pytest.mark.parametrize("closing", [OVER, room(phase="playing", waiting_for=["Bob"])])
def test_a_question_stays_open_until_something_closes_it(closing):
    view = folded(joined(), *your_turn(), room(phase="playing", waiting_for=["Ada"], watchers=["Cy"]))
    assert view.room.ask
    view.fold(closing)
    assert view.room.ask is None


def test_an_answer_closes_its_question():
    view = folded(joined(), *your_turn())
    view.sent(commands.Answer("a1"))
    assert view.room.ask is None


def test_the_last_board_and_the_result_stay_until_the_next_match():
    view = folded(joined(), *your_turn(), grid("X"), OVER, room())
    assert (view.room.board, view.room.result) == (grid("X"), OVER)
    view.fold(room(phase="playing"))
    assert (view.room.board, view.room.result) == (None, None)


def test_a_match_that_ended_while_away_does_not_hide_the_next():
    view = folded(joined(), *your_turn(), joined(), room(phase="playing"), OVER, grid("O"), *your_turn())
    assert view.room.playing


def test_moving_to_another_room_forgets_the_first():
    view = folded(
        events.Hosting("K7MQ-4XPD", "a link"), joined(), room(), events.Joined("X9PD", "Ada", "lan")
    )
    assert share.way_in(view.room) == "peer join X9PD"


def test_notices_keep_the_lobby_current():
    open_room = events.OpenRoom("K7MQ", "tictactoe", "Bob", 1, 2, "waiting")
    view = folded(
        events.Lobby([events.User("Bob", "idle")], [], online=150),
        events.Notice("online", "Cy"),
        events.Notice("offline", "Bob"),
        events.Notice("room_opened", room=open_room),
    )
    assert (list(view.lobby.users), view.lobby.online, list(view.lobby.rooms)) == (["Cy"], 150, ["K7MQ"])
    view.fold(events.Notice("room_closed", room=open_room))
    assert not view.lobby.rooms


def test_a_host_cannot_pile_up_waits():
    view = folded(*(events.Status(str(kind), "…") for kind in range(MAX_WAITS + 1)))
    assert list(view.waits) == [str(kind) for kind in range(1, MAX_WAITS + 1)]


@pytest.mark.parametrize(
    ("link", "address", "way_in"),
    [
        ("https://d.example/j/K7MQ#4XPD", "11.0.0.1:5", "https://d.example/j/K7MQ#4XPD"),
        (None, "192.168.1.2:5", "peer join K7MQ-4XPD"),
        (None, "11.0.0.1:5", "peer join K7MQ-4XPD --at 11.0.0.1:5"),
        (None, "home.example:5", "peer join K7MQ-4XPD --at home.example:5"),
        (None, "[2a00::1]:5", 'peer join K7MQ-4XPD --at "[2a00::1]:5"'),
    ],
)
def test_a_friend_is_given_what_works_with_no_settings(link, address, way_in):
    view = folded(events.Hosting("K7MQ-4XPD", link), events.Reach(False, bool(link), False, [address], ""))
    assert share.way_in(view.room) == way_in
