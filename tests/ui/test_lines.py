"""The line-by-line front end, against a scripted player."""

import asyncio
import os
import sys

import pytest

from games.match import Span
from peer.protocol import commands, events
from peer.ui import lines, listings, stdin, streams, transcript
from peer.ui.view import View
from tests.support import eventually
from tests.ui.scripted import NASTY, ScriptedPlayer, grid, joined, profile, room, your_turn

LOBBY = events.Lobby([], [])
BOBS_TURN = room(phase="playing", waiting_for=["Bob"])


@pytest.fixture
def typed(monkeypatch):
    typed = []

    async def read_lines():
        for line in typed:
            yield line.encode()

    monkeypatch.setattr(stdin, "read_lines", read_lines)
    monkeypatch.setattr(os, "isatty", lambda _: False)
    return typed


@pytest.mark.parametrize(
    ("script", "line", "command"),
    [
        ([profile(), LOBBY], "hi", commands.LobbyChat("hi")),
        ([profile(), joined(), room()], "b2", commands.Chat("b2")),
        ([joined(), *your_turn()], " two words ", commands.Answer("two words")),
        ([joined(), *your_turn()], "/chat hi", commands.Chat("hi")),
        ([joined(), BOBS_TURN], "good luck", commands.Chat("good luck")),
        ([joined(), BOBS_TURN], "B2", commands.Answer("B2")),
        ([joined(), *your_turn(choices=("heal",)), BOBS_TURN], "Heal", commands.Answer("Heal")),
        ([joined("Watcher"), BOBS_TURN], "b2", commands.Chat("b2")),
        ([events.Joined("", "Ada", "lan"), room()], "heal", commands.Answer("heal")),
        ([joined(), *your_turn()], "", commands.Answer("")),
    ],
)
async def test_a_plain_line_follows_the_rule(typed, script, line, command):
    typed.append(line)
    player = ScriptedPlayer(*script)
    await lines.run(player)
    assert player.commands == [command]


async def test_a_pipe_that_runs_ahead_sends_nothing_to_the_wrong_place(typed):
    typed += ["/join K7MQ", "for the room", "/start", "b2"]
    player = ScriptedPlayer(profile(), LOBBY)
    await lines.run(player)
    assert [command.action for command in player.commands] == ["join", "chat", "start", "answer"]


async def test_a_mistake_is_reported_and_the_rest_goes_on(typed, capfd):
    typed += ["/strat", "", "/login ada", " pass word ", "/who"]
    player = ScriptedPlayer(profile(), LOBBY)
    await lines.run(player)
    printed = capfd.readouterr()
    assert player.commands == [commands.Login("ada", " pass word ")]
    assert printed.err == "! There is no /strat. Did you mean /start?\n"
    assert "pass word" not in printed.out


async def test_a_host_with_no_input_stays_and_has_its_link_copied(typed, clipboard):
    player = ScriptedPlayer(events.Hosting("K7MQ-4XPD", "https://d.example/j/K7MQ#4XPD"), joined(), room())
    running = asyncio.create_task(lines.run(player, commands.Host()))
    assert await eventually(lambda: clipboard) == ["https://d.example/j/K7MQ#4XPD"]
    assert not player.finished
    player.emit(None)
    await running


def told(*script, view=None, paint=None):
    view = view or View()
    return [
        line
        for event in script
        for text in transcript.follow(event, view, paint)
        for line in text.splitlines()
    ]


def test_a_match_reads_as_a_story():
    turn = your_turn(cells=((0, 1),))
    over = events.Over(["Ada"], "quit", "Bob left.")
    assert told(joined(), room(), turn[0], grid("X "), turn[1], BOBS_TURN, over, room(players=["Ada"])) == [
        "* Joined K7MQ-4XPD as Ada, on the LAN. /help lists the commands.",
        "* Send a friend: peer join K7MQ-4XPD",
        "* Tic-tac-toe, with Ada and Bob. Ready to start. Type /start.",
        "* Tic-tac-toe begins.",
        "",
        "     a  b",
        "  1  X  ·",
        "? Well? [b1]",
        "* Waiting for Bob.",
        "* You win! Bob left.",
        "* Bob left.",
        "* Tic-tac-toe, with Ada. Waiting for 1 more player.",
    ]


def test_who_shows_each_connection():
    view = View()
    links = {"Bob": events.Route("relay", 41.2), "Cy": events.Route("lan", 0.2)}
    told(joined(), room(watchers=["Cy"]), events.Connections(links), view=view)
    assert listings.listing("who", view) == "  Ada  host\n  Bob  relay 41 ms\n  Cy   watching LAN <1 ms"


def test_hostile_text_cannot_steer_the_terminal_or_forge_a_line():
    printed = told(
        events.Joined(NASTY, NASTY, "lan"),
        room(players=[NASTY], title=NASTY),
        events.Chat(NASTY, NASTY),
        events.Say(NASTY),
        events.Show(NASTY, text=NASTY),
        grid([NASTY]),
        events.Ask(1, NASTY, NASTY, (NASTY,)),
        events.Over([NASTY], NASTY, NASTY),
        events.Invitation(NASTY, NASTY, NASTY),
        events.Error(NASTY, NASTY),
    )
    assert not set("".join(printed)) & set("\x1b\x07\x9b\x00\u202e")
    assert not [line for line in printed if line.startswith("2nd")]
    assert sum("[bold red]m[/]" in line for line in printed) >= 10


def tagged(pieces):
    return "".join(f"<{piece.color}>{piece.text}</>" if piece.color else piece.text for piece in pieces)


def test_a_qr_code_is_printed_once_a_phone_has_a_game_to_play_and_a_link_that_will_last():
    def scanned(*script):
        return [line.rpartition(" ")[2] for line in told(*script, view=view, paint=tagged) if "phone" in line]

    view, link, lan_link = View(), "https://d.example/j/K7MQ#4XPD", "http://10.0.0.2:8/j/K7MQ#4XPD"
    assert scanned(events.Hosting("K7MQ-4XPD", None, lan_link), joined(), room(game="")) == []
    assert scanned(room(), room(locked=True)) == [lan_link]
    view = View()
    assert scanned(events.Hosting("K7MQ-4XPD", link, lan_link), joined(), room()) == []
    assert scanned(events.Reach(False, True, True, ["10.0.0.2:5"], "")) == [link]


def test_a_guest_hears_of_its_path_only_when_it_changes():
    by_relay = events.Joined("K7MQ-4XPD", "Bob", "relay")
    assert told(joined("Bob"), room(), joined("Bob"), by_relay)[2:] == ["* Now connected through the relay."]


def test_an_evening_reads_as_a_story():
    red = (Span(0, 3, "red"),)
    playing = room(phase="playing", waiting_for=["Ada"])
    script = [
        events.Options({"rounds": 3, "questions": "a\nb"}),
        playing,
        events.Say("Red is yours.", private=True, styles={"text": red}),
        events.Show(
            "",
            grid=(("Red", ""),),
            name="Your fleet",
            rows=("A",),
            columns=("1", "2"),
            styles={"grid/0/0": red},
        ),
        events.Ask(1, "Ada", "Well?", ("red", "undo"), ((0, 1),), 0, {"choices/0": red}),
        events.Chat("Bob", "psst", private=True),
        BOBS_TURN,
        events.Score({"Ada": 1, "Bob": 2.5}),
        events.Ask(2, "Ada", "Which?", ("a" * 40, "b" * 40)),
        events.Over(["Bob"], "finished", "", scores={"Ada": 1, "Bob": 3}),
        room(wins={"Bob": 1}, players=["Bob"], watchers=["Ada"]),
    ]
    assert told(joined(), room(), *script, paint=tagged)[3:] == [
        "* Options: rounds = 3, questions = 2 lines of text. /set_option changes one.",
        "* Tic-tac-toe begins.",
        "  (private) <red>Red</> is yours.",
        "",
        "  Your fleet",
        "      1    2",
        "  A  <red>Red</>   ·",
        "? Well? (0 s) [b1 | <red>red</> | undo]",
        "[group] <Bob> psst",
        "* Time is up.",
        "* Waiting for Bob.",
        "* Score: Bob 2.5, Ada 1",
        "? Which?",
        "    " + "a" * 40,
        "    " + "b" * 40,
        "* Bob wins!",
        "* Final score: Bob 3, Ada 1",
        "* Ada is watching.",
        "* Wins: Bob 1",
        "* Tic-tac-toe, with Bob. Waiting for 1 more player.",
    ]


async def test_enter_is_no_answer_to_a_choice(typed):
    typed.append("")
    player = ScriptedPlayer(joined(), *your_turn(choices=("a", "b")))
    await lines.run(player)
    assert player.commands == []


@pytest.mark.skipif(sys.platform == "win32", reason="Every console there has a prompt")
async def test_a_person_is_offered_to_watch_and_takes_the_next_free_seat(monkeypatch, capfd):
    keyboard = asyncio.Queue()

    async def read_lines():
        while True:
            yield await keyboard.get()

    monkeypatch.setattr(stdin, "read_lines", read_lines)
    monkeypatch.setattr(streams, "is_terminal", lambda _: True)
    monkeypatch.setattr(streams, "can_draw", lambda _: False)
    player = ScriptedPlayer(events.Error("room_started", "It has started.", "join"))
    running = asyncio.create_task(lines.run(player, commands.Join("K7MQ")))
    await eventually(lambda: "Watch" in capfd.readouterr().out)
    keyboard.put_nowait(b"")
    await player.gets(commands.Join("K7MQ", watch=True))
    player.complete(joined("Cy"), room(phase="playing", watchers=["Cy"]), room(watchers=["Cy"]))
    await eventually(player.receipts[-1].done)
    assert len(player.commands) == 1
    player.emit(room(players=["Ada"], watchers=["Cy"]))
    await player.gets(commands.Sit())
    player.finish()
    await running
