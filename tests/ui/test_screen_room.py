import pytest
from rich.cells import cell_len

from peer.codes import ALPHABET
from peer.protocol import commands, events
from peer.ui.screen import lettering
from peer.ui.screen.chat import MAX_LINES
from peer.ui.screen.question import MAX_BUTTONS
from tests.support import eventually
from tests.ui.driver import LARGE, SMALL, using
from tests.ui.scripted import NASTY, ScriptedPlayer, grid, in_room, profile, room, your_turn

LINK = "https://play.example/j/K7MQ#4XPD"


async def test_the_host_sees_the_code_and_the_members_and_has_every_control(clipboard):
    player = in_room(
        events.Hosting("K7MQ-4XPD", LINK),
        events.Reach(True, True, True, [], "Anyone can join."),
        room(players=["Ada", "Bob", "Cy"], away=["Cy"], seats=4),
        events.Connections({"Bob": events.Route("relay", 41.2)}),
    )
    async with using(player) as person:
        headline = lettering.large("K7MQ-4XPD", doubled=False)
        await person.presses("Hide QR")
        for text in (*headline, LINK, "Copied", "Anyone can join.", "Ada (you) host", "Cy away"):
            await person.sees(text)
        assert clipboard == [LINK]
        for label in ("Add bot", "Lock", "Start"):
            await person.presses(label)
        await person.clicks_text("Bob relay 41 ms")
        await person.presses("Kick")
        await person.presses("Invite")
        await person.sees("or type a name")
        await person.enters("Dee")
        await player.gets(commands.Invite("Dee"))
        assert [each.action for each in player.commands] == ["add_bot", "lock", "start", "kick", "invite"]

        player.emit(room(host="Bob"))
        await person.sees("Waiting for Bob to start.")
        await person.sees("Add bot", shown=False)


async def test_a_board_takes_only_open_cells_by_mouse_arrows_or_name():
    turn = your_turn(cells=((0, 1), (1, 1)))
    player = in_room(turn[0], grid("X ", "O "), turn[1])
    async with using(player) as person:
        await person.sees("Your turn")
        await person.clicks_cell((0, 0))
        await person.press("down", "enter", "enter")
        await person.sees("Your turn", shown=False)
        assert player.commands == [commands.Answer((1, 1), 1)]

        player.emit(events.Error("bad_answer", "Not there.", "answer"), turn[1])
        await person.sees("Not there.")
        await person.press("B", "1", "enter")
        await player.gets(commands.Answer("B1", 1))
        assert person.bells == 1


async def test_a_column_can_be_clicked_where_the_choices_are_columns():
    turn = your_turn(choices=("a", "c"))
    player = in_room(turn[0], grid("   ", "   "), turn[1])
    async with using(player) as person:
        await person.sees("Well?")
        await person.clicks_cell((0, 1))
        await person.clicks_cell((1, 2))
        assert await eventually(lambda: player.commands) == [commands.Answer("c", 1)]


async def test_a_question_leaves_a_half_typed_message_alone():
    player = in_room(room(phase="playing"))
    async with using(player) as person:
        await person.sees("Quit match")
        await person.press("g")
        player.emit(*your_turn())
        await person.sees("Type your answer")
        await person.press("g", "enter")
        await person.enters("0123")
        await player.gets(commands.Answer("0123", 1))
        assert player.commands[0] == commands.Chat("gg", 0)


async def test_choices_are_buttons_until_there_are_too_many():
    choices = tuple(f"pick {number}" for number in range(MAX_BUTTONS + 1))
    player = in_room(*your_turn(choices=choices[:-1]))
    async with using(player) as person:
        await person.presses(choices[-2])
        await player.gets(commands.Answer(choices[-2], 1))
        player.emit(events.Ask(2, "Ada", "Again?", choices))
        await person.sees("Type your answer")
        await person.can_answer()
        await person.press("2", "4")
        await person.clicks_text(choices[-1])
        await player.gets(commands.Answer(choices[-1], 2))


async def test_a_board_too_large_for_the_screen_scrolls_to_the_cursor():
    turn = your_turn(cells=((0, 0), (99, 99)))
    player = in_room(turn[0], grid(*["." * 100] * 99, "." * 99 + "@"), turn[1])
    async with using(player) as person:
        await person.sees("Your turn")
        await person.press("down")
        await person.clicks_text("@")
        await player.gets(commands.Answer((99, 99), 1))


async def test_a_flood_of_chat_keeps_the_newest_lines():
    player = in_room(*(events.Chat("Bob", f"line {number}.") for number in range(MAX_LINES + 1)))
    async with using(player) as person:
        await person.sees(f"line {MAX_LINES}.")
        assert person.app.query_one("RoomPage ChatPanel MessageLog").lines[0].text == "line 1."


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_hostile_text_is_shown_as_text_and_moves_no_border(size):
    async def check(person, *texts):
        for text in texts:
            await person.sees(text)
        lines = person.lines()
        assert {cell_len(line) for line in lines} == {person.app.size.width}
        assert not set("".join(lines)) & set("\x1b\x07\x9b\r\n\u202e")
        return lines

    player = ScriptedPlayer(
        profile(NASTY, directory=NASTY),
        events.Lobby([events.User(NASTY + "!", NASTY)], [events.OpenRoom(NASTY, NASTY, NASTY, 1, 2, NASTY)]),
        events.Invitation(NASTY, NASTY, NASTY),
        events.LobbyChat(NASTY, NASTY),
    )
    async with using(player, size) as person:
        await check(person, "[bold red]m[/]", "Accept")
        await person.presses("Games")
        player.emit(events.Games("library", [events.Game(NASTY, NASTY, NASTY, 2, 2)]))
        await check(person, "[bold red]m[/]", "players")
        player.emit(events.Joined(NASTY, "Ada", "lan"), room(players=["Ada", NASTY], title=NASTY))
        await check(person, "Ready to start.")
        player.emit(room(players=["Ada", NASTY], title=NASTY, phase="playing"), events.Say(NASTY))
        player.emit(grid(["漢", "🎲"], ["[/x]", "\x1b"], caption=NASTY), events.Chat(NASTY, NASTY))
        player.emit(events.Ask(1, "Ada", NASTY, (NASTY, "[/]")))
        lines = await check(person, "Your turn", "Leave")
        assert all(line[-1] in "╮│╯" for line in lines[1:-1])

        await person.resize_terminal(*(LARGE if size == SMALL else SMALL))
        await check(person, "Your turn", "Leave")
        player.emit(
            events.Error(NASTY, NASTY), events.Status(NASTY, NASTY), events.Over([NASTY], NASTY, NASTY)
        )
        await check(person, "Play again")
        await person.resize_terminal(12, 4)
        await check(person, "Peerlobby")


def test_every_character_of_a_code_has_its_own_large_letter():
    assert len({tuple(lettering.large(letter, doubled=False)) for letter in ALPHABET}) == len(ALPHABET)
