"""Comings and goings, and who hears the chat, on the smallest screen."""

from peer.protocol import commands, events
from tests.ui.driver import using
from tests.ui.scripted import ScriptedPlayer, in_room, joined, profile, room

NIGHT = events.Audience(7, closed=False, private=True, members=("Ada", "Bob"))
DAY = events.Audience(0, closed=False)


async def test_a_host_sees_who_is_awaited_and_what_to_press():
    table = {"phase": "playing", "waiting_for": ["Bob"], "away": ["Bob"], "watchers": ["Bob-2"]}
    async with using(player := in_room(room(away=["Bob"], sitting_out=["Bob"]))) as person:
        await person.sees("Bob would sit out")
        assert person.app.query_one("#start").disabled

        player.emit(room(**table), events.Controls(3, namesakes={"Bob-2": "Bob"}))
        await person.sees("Waiting for Bob, who is away")
        await person.presses("Stop waiting for Bob")
        await person.presses("Give Bob's seat to Bob-2")
        player.emit(room(**table, stalled="dropped"))
        await person.sees("The clock has stopped for Bob")
        await person.presses("Go on without them")
        await player.gets(commands.Skip(3))
        player.emit(room(**table, stalled="takeover"))
        await person.sees("Paused until another player is back")
        await person.sees("Go on without them", shown=False)
        assert player.commands[:2] == [commands.Replace("Bob"), commands.GiveSeat("Bob", "Bob-2")]


async def test_a_host_silences_renames_kicks_and_readmits_and_the_name_leaves_the_screen():
    guests = room(players=["Ada", "Bob", "Rude"], seats=3)
    async with using(player := in_room(guests, events.Chat("Rude", "boo", 4))) as person:
        await person.sees("Rude: boo")
        await person.clicks_text("Rude   ")
        await person.presses("Silence")
        player.emit(events.Retract([4]))
        await person.sees("boo", shown=False)
        await person.clicks_text("Rude   ")
        await person.presses("Rename")
        await person.sees("New name")
        await person.enters("Ruth Ann")
        await player.gets(commands.Rename("Rude", "Ruth Ann"))
        player.complete(events.Controls(silenced=["Rude"]))
        await person.sees("Rude cannot chat now.")

        player.emit(events.Retract([], "Rude"), room(), events.Controls(kicked=["Rude"]))
        await person.sees("1 removed")
        await person.sees("Rude", shown=False)
        await person.clicks_text("1 removed")
        await person.presses("Let Rude back in")
        await person.clicks_text("Ada (you)")
        await person.presses("Silence everyone")
        await player.gets(commands.Silence())
        assert [each.action for each in player.commands] == ["silence", "rename", "readmit", "silence"]


async def test_leaving_asks_a_host_and_a_paused_room_can_be_resumed_from_the_lobby():
    async with using(player := in_room()) as person:
        await person.presses("Leave")
        await person.sees("Close the room?")
        await person.presses("Stay")
        player.emit(room(phase="playing", heir="Bob"))
        await person.sees("End match")
        await person.enters("/leave")
        await person.sees("Hand over")
        await person.presses("Pause")
        await player.gets(commands.PauseRoom())
        player.emit(events.Left("paused"))
        await person.presses("Resume")
        await player.gets(commands.Resume())
        assert len(player.commands) == 2


async def test_a_guest_sees_that_the_room_is_paused_until_the_host_is_back():
    player = ScriptedPlayer(profile("Bob"), joined("Bob"), room(phase="playing", waiting_for=["Bob"]))
    async with using(player) as person:
        player.emit(events.Ask(1, "Bob", "Well?", seconds=600), events.Status("room_paused", "Seat held."))
        for text in ("The host has paused the room", "Seat held."):
            await person.sees(text)
        player.emit(joined("Bob"))
        for text in ("The host is back.", "Your turn"):
            await person.sees(text)
        await person.sees("Seat held.", shown=False)


async def test_a_line_is_for_those_shown_at_its_first_key_and_comes_back_if_refused():
    async with using(player := in_room(room(phase="playing"), NIGHT)) as person:
        await person.sees("Only Ada and Bob will")
        await person.press("e", "a")
        player.emit(DAY)
        await person.sees("Chat with everyone")
        await person.press("t", "enter")
        await player.gets(commands.Chat("eat", 7))

        player.emit(events.Error("audience_changed", "Not sent.", "chat", text="eat"))
        await person.sees("│  eat ")
        await person.press("h", "i", "enter")
        await player.gets(commands.Chat("hi", 0))
        player.emit(events.Audience(8, closed=True))
        await person.sees("The chat is closed.")


async def test_a_television_shows_no_private_line_and_the_whole_reading_of_its_questions():
    script = room(players=["Bob"], watchers=["Ada"]), events.Status("reading", "Read 3.\nRow 4 is out.", True)
    async with using(player := in_room(*script)) as person:
        for text in ("Read 3.", "Row 4 is out."):
            await person.sees(text)
        player.emit(events.Chat("Bob", "a secret", private=True), events.Chat("Bob", "hello"))
        await person.sees("Bob: hello")
        await person.sees("a secret", shown=False)
