import sys

import pyperclip
import pytest
import segno

from games.runner.limits import MAX_BOARD_NAMES
from peer.protocol import commands, events
from peer.ui import links
from peer.ui.clipboard import copy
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
    assert links.join_line(view.room) == "peer join X9PD"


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
    ("link", "address", "join_line"),
    [
        ("https://d.example/j/K7MQ#4XPD", "11.0.0.1:5", "https://d.example/j/K7MQ#4XPD"),
        (None, "192.168.1.2:5", "peer join K7MQ-4XPD"),
        (None, "11.0.0.1:5", "peer join K7MQ-4XPD --at 11.0.0.1:5"),
        (None, "home.example:5", "peer join K7MQ-4XPD --at home.example:5"),
        (None, "[2a00::1]:5", 'peer join K7MQ-4XPD --at "[2a00::1]:5"'),
    ],
)
def test_a_friend_is_given_what_works_with_no_settings(link, address, join_line):
    view = folded(events.Hosting("K7MQ-4XPD", link), events.Reach(False, bool(link), False, [address], ""))
    assert links.join_line(view.room) == join_line


HTTPS, HTTP, LAN = (
    f"{origin}/j/K7MQ#4XPD" for origin in ("https://d.example", "http://d.example", "http://10.0.0.2:8")
)


@pytest.mark.parametrize(
    ("link", "lan_link", "relay", "addresses", "chosen"),
    [
        (HTTPS, LAN, True, ["10.0.0.2:5"], HTTPS),
        (HTTPS, LAN, False, ["10.0.0.2:5"], LAN),
        (HTTP, LAN, True, ["10.0.0.2:5"], LAN),
        (None, LAN, False, ["10.0.0.2:5"], LAN),
        (HTTPS, None, True, [], HTTPS),  # --relay-only
        (HTTP, None, True, [], HTTP),
        (HTTPS, None, True, ["10.0.0.2:5"], None),  # --no-browsers
    ],
)
def test_a_phone_is_given_a_link_that_its_browser_can_come_by(link, lan_link, relay, addresses, chosen):
    view = folded(
        events.Hosting("K7MQ-4XPD", link, lan_link), events.Reach(False, True, relay, addresses, "")
    )
    assert links.browser_link(view.room) == chosen


def test_half_blocks_hold_the_whole_qr_code_and_fit_a_small_terminal():
    rows = links.qr_text("https://peerlobby-abcd.onrender.com/j/K7MQ#4XPD")
    drawn = [[each in half for each in row] for row in rows for half in ("▀█", "▄█")]
    code = segno.make_qr("https://peerlobby-abcd.onrender.com/j/K7MQ#4XPD", error="l")
    assert [row[2:-2] for row in drawn[2:31]] == [list(map(bool, row)) for row in code.matrix]
    assert (len(rows[0]), len(rows)) == (33, 17)


def test_boards_are_kept_by_name_up_to_a_limit():
    named = [events.Show("", text="x", name=str(number)) for number in range(MAX_BOARD_NAMES + 1)]
    view = folded(joined(), *your_turn(), *named, grid("X"), again := events.Show("", text="y", name="0"))
    assert list(view.room.boards.values()) == [again, *named[1:-1], grid("X")]


def test_the_unnamed_board_takes_none_of_the_names():
    named = [events.Show("", text="x", name=str(number)) for number in range(MAX_BOARD_NAMES)]
    view = folded(joined(), *your_turn(), grid("X"), *named)
    assert list(view.room.boards.values()) == [grid("X"), *named]


def test_the_countdown_is_the_questions_and_then_the_rounds():
    view = folded(joined(), *your_turn(seconds=10), events.Clock(100))
    assert 0 < view.room.seconds_left <= 10
    view.sent(commands.Answer("a"))
    assert 10 < view.room.seconds_left <= 100
    view.fold(OVER)
    assert view.room.seconds_left is None


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no clipboard program")
@pytest.mark.parametrize(
    ("program", "copied"),
    [('case "$*" in *-o) cat "$0.text";; *) cat >"$0.text";; esac', True), ("exit 1", False)],
)
async def test_a_clipboard_program_that_fails_has_copied_nothing(tmp_path, monkeypatch, program, copied):
    (tmp_path / "xclip").write_text(f"#!/bin/sh\n{program}\n")
    (tmp_path / "xclip").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    for name, function in zip(("copy", "paste"), pyperclip.init_xclip_clipboard(), strict=True):
        monkeypatch.setattr(pyperclip, name, function)
    assert await copy(LAN) == copied
