"""Boards and questions of every shape, on the smallest screen."""

from games.match import Span
from peer.protocol import commands, events
from peer.ui.screen import colors
from tests.ui.driver import using
from tests.ui.scripted import grid, in_room, room, your_turn

PLAYING = room(phase="playing", waiting_for=["Ada"])


def art(lines, width):
    return [f"{number:02}".ljust(width - 3, "#") + f"<{number:02}" for number in range(lines)]


def next_match(player, *script):
    player.emit(room(), PLAYING, *script)


async def test_text_keeps_its_lines_if_the_screen_can_and_otherwise_wraps_and_scrolls():
    async with using(player := in_room()) as person:
        for lines in (art(12, 46), art(8, 76)):
            next_match(
                player, events.Show("", "\n".join(lines)), events.Say("Look."), events.Ask(1, "Ada", "?")
            )
            for text in (*lines, "Look.", "Type your answer"):
                await person.sees(text)

        next_match(player, events.Show("", "\n".join(art(24, 90))))
        await person.sees("to scroll it")
        await person.sees("<00")
        await person.press(*["pagedown"] * 3)
        await person.sees("<23")

        next_match(player, events.Show("", "Your hand: " + "10 diamonds, " * 9 + "the joker"))
        await person.sees("joker")
        await person.sees("Your hand:")


async def test_long_choices_can_be_told_apart_and_an_empty_line_answers():
    choices = tuple(f"A long answer that differs only at its very end: No{last}" for last in "1234")
    turn, ask = your_turn(choices=choices)
    async with using(player := in_room(turn, events.Show("", "\n".join(art(12, 20))), ask)) as person:
        for number in "1234":
            await person.sees(f"No{number}")
        await person.clicks_text("No4")
        await player.gets(commands.Answer(choices[3], 1))

        player.emit(events.Ask(2, "Ada", "Press Enter to begin"))
        await person.can_answer()
        await person.press("enter")
        await player.gets(commands.Answer("", 2))


async def test_five_columns_of_words_fit_beside_their_buttons():
    async with using(player := in_room()) as person:
        for length in (10, 14):
            words = [[f"{row}{column}".rjust(length, "W") for column in range(5)] for row in range(5)]
            next_match(player, grid(*words), events.Ask(length, "Ada", "Guess", ("Pass",), ((4, 4),)))
            for text in (words[0][0], words[4][4], "Pass", "Type to chat"):
                await person.sees(text)
            await person.clicks_cell((4, 4))
            await player.gets(commands.Answer((4, 4), length))
        player.emit(events.Ask(3, "Ada", "Again", ("Pass",), ((4, 4),)))
        await person.sees("Again")
        await person.pause()
        await person.press("down", "enter")
        await player.gets(commands.Answer("Pass", 3))


async def test_a_board_stays_put_and_a_piece_has_one_colour_whichever_comes_first():
    rows = [" " * 8] * 7
    async with using(player := in_room(PLAYING, grid("@Q      ", *rows))) as person:
        await person.sees("@")
        await person.pause()
        place, color = person.place_of("@"), person.looks_of("@").color
        player.emit(grid("@Q      ", *rows, caption="A long caption. " * 6), *[events.Say("First.")] * 9)
        player.emit(
            events.Error("bad_answer", "No.", "answer"), events.Ask(1, "Ada", "?", ("Undo",), ((0, 0),))
        )
        await person.sees("Undo")
        await person.pause()
        assert person.place_of("@") == place

        next_match(player, grid("Q@      ", *rows))
        await person.sees("Undo", shown=False)
        await person.sees("@")
        assert person.looks_of("@").color == color
    assert len({colors.mark_color(mark) for mark in "WBX"}) == 3


async def test_named_boards_stand_side_by_side_with_their_labels_and_colours():
    sea = (("~",) * 10,) * 10
    painted = {"grid/0/0": (Span(0, 1, "#ffffff", "#003366"),)}
    player = in_room(
        PLAYING,
        events.Show("3 afloat", grid=(("%", *sea[0][1:]), *sea[1:]), name="Your fleet", styles=painted),
        events.Show("Theirs", grid=sea, rows=tuple("ABCDEFGHIJ"), columns=tuple("0123456789")),
        events.Say("A hit!", private=True, styles={"text": (Span(2, 5, "#ff5555"),)}),
        events.Ask(1, "Ada", "Fire", cells=((1, 2), (9, 9))),
    )
    async with using(player) as person:
        for text in ("Your fleet", "3 afloat", "Theirs", "0 1 2 3", "(private) A hit!", "Fire"):
            await person.sees(text)
        assert person.place_of("Theirs")[1] == person.place_of("3 afloat")[1]
        assert person.looks_of("%").bgcolor.triplet.hex == "#003366"
        assert person.looks_of("hit").color.triplet.hex == "#ff5555"
        await person.press("2", "b", "enter")
        await player.gets(commands.Answer("2b", 1))


def test_a_game_cannot_choose_a_colour_that_hides_its_text():
    assert colors.game_style("black", None, False) != "#000000"
    assert colors.game_style(None, "white", False).startswith("#000000 on")
    assert colors.game_style("black", "#b58863", True) == "bold #000000 on #B58863"
