from functools import partialmethod

from peer.protocol import commands, events
from peer.ui import screen
from peer.ui.screen import PeerApp
from tests.support import eventually
from tests.ui.driver import using
from tests.ui.scripted import ScriptedPlayer, joined, profile, room

DIRECTORY = "http://play.example"
DICE = events.Game("dice", "Dice", "Roll them.", 3, 6)


async def sent(player, command):
    await eventually(lambda: command in player.commands)


async def test_a_first_run_asks_for_a_name_and_then_for_the_code():
    player = ScriptedPlayer(profile("root", named=False))
    async with using(player, ask_code=True) as person:
        await person.sees("What should your friends call you?")
        await person.enters("Ada")
        await sent(player, commands.SetName("Ada"))
        player.emit(profile())
        await person.sees("Code or link")
        await person.enters('peer join K7MQ-4XPD --at "[::1]:5"')
        await sent(player, commands.Join('peer join K7MQ-4XPD --at "[::1]:5"'))

        player.complete(events.Error("wrong_code", "That code is wrong.", "join"))
        await person.sees("That code is wrong.")
        await person.sees("peer join K7MQ-4XPD")
        player.emit(joined(), room())
        await person.sees("Ready to start.")


async def test_a_link_pasted_on_the_start_page_is_not_sent_to_the_lobby():
    player = ScriptedPlayer(profile(logged_in=True))
    async with using(player) as person:
        await person.enters(f"{DIRECTORY}/j/K7MQ#4XPD\n")
        assert await eventually(lambda: player.commands) == [commands.Join(f"{DIRECTORY}/j/K7MQ#4XPD")]


async def test_registering_needs_encryption_hides_the_password_and_wants_it_twice():
    player = ScriptedPlayer(profile(directory=DIRECTORY, warning="Not encrypted."))
    async with using(player) as person:
        await person.presses("Register")
        await person.sees("Not encrypted.")
        await person.sees("Password", shown=False)
        player.emit(profile(directory=DIRECTORY))
        await person.presses("Close")
        await person.presses("Register")
        await person.sees("Password")
        for text in ("ada", "hunter22", "hunter2"):
            await person.enters(text)
        await person.sees("The two passwords differ.")
        await person.sees("hunter", shown=False)
        await person.press("2", "enter")
        await sent(player, commands.Register("ada", "hunter22"))
        player.complete(profile("ada", directory=DIRECTORY, logged_in=True))
        await person.sees("Register", shown=False)


async def test_the_lobby_offers_its_invitations_rooms_and_people():
    listed = events.OpenRoom("X9PD", "dice", "Mira", 1, 6, "waiting")
    player = ScriptedPlayer(profile(logged_in=True), events.Lobby([events.User("Chen", "idle")], [listed]))
    async with using(player) as person:
        player.emit(events.Invitation("7", "Bob", "dice", verified=False))
        await person.sees("Bob (on the LAN, name unverified) invites you to dice.")
        assert person.bells == 1
        await person.presses("Decline")
        player.emit(events.InvitationEnded("7", "declined"))
        await person.sees("Accept", shown=False)
        await person.clicks_text("1/6 dice Mira")
        await person.presses("Watch")
        await person.clicks_text("Chen")
        await person.presses("Invite")
        await person.press("h", "i", "enter")
        await sent(player, commands.LobbyChat("hi"))
    assert player.commands[:3] == [
        commands.Decline("7"),
        commands.Join("X9PD", True),
        commands.Invite("Chen"),
    ]


async def test_games_are_fetched_and_published():
    player = ScriptedPlayer(profile(logged_in=True, directory=DIRECTORY))
    async with using(player) as person:
        await person.presses("Games")
        await person.sees("Catalogue")
        await person.press("shift+tab", "right")
        await sent(player, commands.SearchGames())
        player.complete(events.Games("catalogue", [DICE]))
        await person.sees("dice · 3-6 players")
        await person.presses("Fetch")
        await sent(player, commands.GetGame("dice"))
        player.complete(events.Error("no_game", "It was withdrawn.", "get_game"))
        await person.sees("It was withdrawn.")

        await person.clicks_text("Your library")
        await person.clicks_text("Search, or type")
        await person.press(*"m.py")
        await person.presses("Publish")
        await person.sees("Publish m.py?")
        await person.press("enter")
        await sent(player, commands.PublishGame("m.py"))


async def test_quick_match_asks_for_the_game_and_lists_files_first():
    player = ScriptedPlayer(profile())
    async with using(player) as person:
        await person.presses("Quick match")
        await player.gets(commands.ListGames())
        mine = events.Game("mine.py", "My game", "", 2, 2)
        player.complete(events.Games("files", [mine]), events.Games("library", [DICE]))
        await person.sees("My game mine.py")
        await person.press("down", "enter")
        await player.gets(commands.Quick("dice"))


async def test_someone_who_arrives_mid_match_is_offered_to_watch_and_told_of_their_seat():
    player = ScriptedPlayer(profile("Cy"), events.Error("room_started", "It has started.", "join"))
    async with using(player, opening=commands.Join("K7MQ-4XPD", at="host:1")) as person:
        await person.presses("Watch, and play next")
        await player.gets(commands.Join("K7MQ-4XPD", True, "host:1"))
        player.emit(joined("Cy"), room(watchers=["Cy"], phase="playing", seats=3))
        await person.sees("You are in the next match")
        player.emit(room(watchers=["Cy"]))
        await person.sees("You will take the next")
        player.emit(room(players=["Ada", "Cy"]))
        await person.sees("You will take the next", shown=False)


async def test_a_search_shows_and_can_be_cancelled():
    player = ScriptedPlayer(profile())
    async with using(player) as person:
        player.emit(events.Status("finding", "Looking for the room."))
        await person.sees("Looking for the room. Esc cancels.")
        await person.press("escape")
        await sent(player, commands.Leave())
        player.emit(events.Status("finding", "Stopped.", done=True))
        await person.sees("Looking for the room.", shown=False)


async def test_a_last_error_outlives_the_screen(monkeypatch, capfd):
    monkeypatch.setattr(PeerApp, "run_async", partialmethod(PeerApp.run_async, headless=True))
    opening = profile(), events.Hosting("K7MQ-4XPD", None), joined(), room()
    await screen.run(
        ScriptedPlayer(*opening, events.Error("any", "It \x1bfailed."), None), opening=commands.Host()
    )
    assert tuple(capfd.readouterr()) == ("", "It ␛failed.\n")
