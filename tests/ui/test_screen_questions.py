"""Picks, moves, drawings and waits on the smallest screen, and what becomes of an answer when time is up."""

import pytest

from games.match import Picture, Stroke
from peer.protocol import commands, events
from peer.ui.screen.boards import Boards
from tests.ui.driver import using
from tests.ui.scripted import grid, in_room, room, your_turn

MOVES = ((2, 0), (1, 0)), ((2, 0), (0, 0)), ((2, 2), (1, 2))


async def test_choices_that_read_alike_are_ticked_one_by_one_and_no_more_than_the_most():
    turn = your_turn(choices=("five", "five", "six"), many=(2, 2))
    async with using(player := in_room(*turn)) as person:
        await person.clicks_text("○ six")
        await person.clicks_text("✓ six")
        await person.sees("0 chosen")
        for count in (1, 2):
            await person.clicks_text("○ five")
            await person.sees(f"{count} chosen")
        await person.press("enter")
        await player.gets(commands.Answer(("five", "five"), 1))

        player.emit(events.Error("bad_answer", "Not those.", "answer"), turn[1])
        await person.sees("Not those.")
        await person.clicks_text("○ six")
        await person.presses("Send")
        await person.sees("Your turn", shown=False)
        assert player.commands == [commands.Answer(("five", "five"), 1)] * 2


async def test_a_large_hand_is_played_by_keys():
    hand = tuple(f"card {number:02}" for number in range(18))
    async with using(player := in_room(*your_turn(choices=hand, many=(1, 4)))) as person:
        await person.sees("0 chosen")
        await person.pause()
        below = next(card for card in hand[1:] if person.place_of(card)[0] == person.place_of(hand[0])[0])
        await person.press("enter", "down", "space")
        await person.sees("2 chosen")
        await person.press("tab", "enter")
        await player.gets(commands.Answer((hand[0], below), 1))


async def test_cells_are_ticked_on_the_board_and_each_can_be_reached_by_keys():
    turn = your_turn(cells=((0, 0), (0, 2), (1, 1), (2, 0), (2, 2)), many=(1, 3))
    async with using(player := in_room(turn[0], grid("   ", "   ", "   "), turn[1])) as person:
        await person.sees("0 chosen")
        await person.pause()
        await person.press("right", "enter")
        await person.clicks_cell((2, 2))
        await person.sees("2 chosen")
        await person.presses("Send")
        await player.gets(commands.Answer(((1, 1), (2, 2)), 1))


async def test_a_piece_is_moved_by_clicks_by_keys_by_dragging_or_by_name():
    async def asked(number):
        player.emit(events.Ask(number, "Ada", f"Move {number}", ("Resign",), moves=MOVES))
        await person.sees(f"Move {number}")
        await person.pause()

    async with using(player := in_room(your_turn()[0], grid("   ", "   ", "R R"))) as person:
        await asked(1)
        for cell in ((1, 0), (2, 2), (2, 0), (0, 0)):
            await person.clicks_cell(cell)
        await player.gets(commands.Answer(((2, 0), (0, 0)), 1))

        await asked(2)
        await person.press("enter", "escape", "right", "enter", "enter")
        await player.gets(commands.Answer(((2, 2), (1, 2)), 2))

        await asked(3)
        board = person.app.query_one(Boards)
        await person.mouse_down(board, offset=board.region_of((2, 0)).offset)
        await person.clicks_cell((1, 0))
        await player.gets(commands.Answer(((2, 0), (1, 0)), 3))

        await asked(4)
        await person.enters("a3a1")
        await player.gets(commands.Answer("a3a1", 4))
        assert len(player.commands) == 4


async def test_a_drawing_can_be_chosen_and_one_that_is_asked_for_can_be_passed():
    drawings = {f"Drawing {n}": Picture((Stroke("red", 4, ((0, 0), (1000, 0))),)) for n in range(1, 13)}
    async with using(player := in_room(*your_turn(choices=tuple(drawings), drawings=drawings))) as person:
        await person.sees("⠉" * 18)
        await person.pause()
        await person.press(*["right"] * 11)
        await person.sees("Drawing 12")
        await person.press("enter")
        await player.gets(commands.Answer("Drawing 12", 1))

        player.emit(events.Ask(2, "Ada", "Draw a cat", draw=True))
        await person.sees("--web")
        await person.presses("Pass")
        await player.gets(commands.Answer("pass", 2))


async def test_the_host_goes_on_from_a_wait_with_enter_and_only_once():
    script = room(phase="playing"), events.Wait(9, "Next question", 600), events.Controls(skip_id=9)
    async with using(player := in_room(*script)) as person:
        await person.sees("Next question")
        await person.press("enter", "enter")
        await person.sees("Next question", shown=False)
        assert player.commands == [commands.Skip(9)]


async def test_what_is_typed_or_ticked_is_sent_when_the_clock_ends_and_the_rest_goes_nowhere(monkeypatch):
    monkeypatch.setattr("peer.ui.screen.room.OVERRUN_SECONDS", 600)
    async with using(player := in_room(*your_turn(seconds=600))) as person:
        await person.can_answer()
        await person.press("h", "a")
        player.emit(events.Clock(0))
        await player.gets(commands.Answer("ha", 1))
        await person.sees("Your turn", shown=False)
        await person.press("l", "f", "enter")

        player.emit(events.Ask(2, "Ada", "Which?", ("red", "blue"), seconds=600, many=(1, 2)))
        await person.clicks_text("○ blue")
        await person.sees("1 chosen")
        player.emit(events.Clock(1))
        await player.gets(commands.Answer(("blue",), 2))
        assert len(player.commands) == 2


@pytest.mark.parametrize(
    ("race", "news"),
    [
        (True, ()),
        (False, (events.Status("reconnecting", "Reconnecting."),)),
        (False, (room(phase="playing", waiting_for=["Ada"], stalled="dropped"),)),
    ],
)
async def test_nothing_is_sent_unfinished_in_a_race_or_while_the_clock_may_have_stopped(race, news):
    async with using(player := in_room(*your_turn(seconds=600, race=race))) as person:
        await person.can_answer()
        await person.press("h")
        player.emit(*news, events.Clock(0), events.Chat("Bob", "Up!"))
        await person.sees("Up!")
        await person.press("i", "enter")
        await player.gets(commands.Answer("hi", 1))
        assert len(player.commands) == 1
