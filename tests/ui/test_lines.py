"""The line-by-line front end, against a scripted player."""

import asyncio
import os
import sys

import pytest
from prompt_toolkit.application import create_app_session, get_app
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from games.match import Picture, Span, Stroke
from peer.protocol import commands, events
from peer.ui import lines, streams, transcript
from peer.ui.lines import console
from peer.ui.view import View
from tests.support import eventually
from tests.ui.scripted import NASTY, ScriptedPlayer, grid, joined, profile, room, your_turn

LOBBY = events.Lobby([], [])
LINE = Picture((Stroke("red", 4, ((0, 0), (1000, 0))),))
BOBS_TURN = room(phase="playing", waiting_for=["Bob"])


@pytest.fixture
def typed(monkeypatch):
    typed = []

    async def read_lines():
        for line in typed:
            yield line.encode()

    monkeypatch.setattr(streams, "read_lines", read_lines)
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
    assert (
        transcript.command_output("who", view) == "  Ada  host\n  Bob  relay 41 ms\n  Cy   watching LAN <1 ms"
    )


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


def tagged(runs):
    return "".join(f"<{run.color}>{run.text}</>" if run.color else run.text for run in runs)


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


@pytest.fixture
def keyboard(monkeypatch):
    """A terminal that obeys no escape codes, and so hands over whole lines."""
    if sys.platform == "win32":
        pytest.skip("Every console there has a prompt")
    lines_typed = asyncio.Queue()

    async def read_lines():
        while True:
            yield await lines_typed.get()

    monkeypatch.setattr(streams, "read_lines", read_lines)
    monkeypatch.setattr(streams, "is_terminal", lambda _: True)
    monkeypatch.setattr(streams, "can_draw", lambda _: False)
    return lambda line: lines_typed.put_nowait(line.encode())


@pytest.fixture
def sees(capfd):
    printed = []

    def has(text):
        printed.extend(capfd.readouterr())
        return text in "".join(printed)

    return lambda text: eventually(lambda: has(text))


async def test_a_person_is_offered_to_watch_and_told_of_their_seat(keyboard, sees):
    player = ScriptedPlayer(events.Error("room_started", "It has started.", "join"))
    running = asyncio.create_task(lines.run(player, commands.Join("K7MQ")))
    await sees("Watch")
    keyboard("")
    await player.gets(commands.Join("K7MQ", watch=True))
    player.complete(joined("Cy"), room(phase="playing", watchers=["Cy"], seats=3))
    await sees("* You are in the next match.")
    player.finish()
    await running


async def test_a_host_skips_what_is_shown_goes_on_with_enter_and_is_asked_how_to_leave(keyboard, sees):
    player = ScriptedPlayer(joined(), BOBS_TURN)
    running = asyncio.create_task(lines.run(player))
    await sees("Waiting for Bob")
    keyboard("/skip")
    await sees("nothing to skip")
    player.emit(events.Controls(skip_id=4), events.Say("Shown."))
    await sees("Shown.")
    keyboard("/skip")
    await player.gets(commands.Skip(4))
    player.emit(events.Controls(skip_id=5), events.Wait(5, "Next question"))
    await sees("? Next question [Enter]")
    for line in ("", "/leave", "no", "/leave", "e"):
        keyboard(line)
    await player.gets(commands.Leave())
    await sees("[pause | end | no]")
    assert player.commands[1:] == [commands.Skip(5), commands.EndMatch(), commands.Leave()]
    player.finish()
    await running


async def test_at_a_prompt_a_line_goes_where_it_was_begun_and_an_answer_is_handed_in(monkeypatch, sees):
    async def types(text):
        keys.send_text(text)
        await eventually(lambda: get_app().current_buffer.text.endswith(text))

    monkeypatch.setattr(streams, "is_terminal", lambda _: True)
    monkeypatch.setattr(streams, "can_draw", lambda _: True)
    monkeypatch.setattr(console, "create_output", lambda **_: DummyOutput())
    monkeypatch.setattr(lines, "OVERRUN_SECONDS", 600)
    player = ScriptedPlayer(joined(), BOBS_TURN, events.Audience(7, False, True, ("Ada", "Bob")))
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        running = asyncio.create_task(lines.run(player))
        await sees("Only Ada and Bob will hear.")
        await types("eat")
        player.emit(events.Audience(0, False), *your_turn(seconds=600))
        await sees("? Well?")
        keys.send_text(" Cy\r")
        await player.gets(commands.Chat("eat Cy", 7))
        player.emit(events.Error("audience_changed", "Not sent.", "chat", text="eat Cy"))
        await sees("You wrote: eat Cy")

        await types("half an ans")
        player.emit(events.Clock(0))
        await player.gets(commands.Answer("half an ans", 1))
        keys.send_text("wer\r")
        await player.gets(commands.Answer("wer", 1))
        player.finish()
        await running


async def test_with_no_keystrokes_to_see_a_line_is_for_the_group_that_it_may_have_been_begun_in(
    keyboard, sees
):
    night = events.Audience(7, False, True, ("Ada", "Bob"))
    player = ScriptedPlayer(joined(), BOBS_TURN, night, events.Audience(0, False))
    running = asyncio.create_task(lines.run(player))
    await sees("Everyone will hear.")
    keyboard("eat Cy")
    keyboard("good morning")
    await player.gets(commands.Chat("good morning", 0))
    assert player.commands[0] == commands.Chat("eat Cy", 7)
    player.finish()
    await running


def test_a_host_is_told_who_is_away_and_what_to_type():
    table = {"players": ["Ada", "Mary Ann"], "away": ["Mary Ann"]}
    asked = {**table, "phase": "playing", "waiting_for": ["Mary Ann"], "watchers": ["Mary Ann-2"]}
    printed = told(
        joined(),
        room(**table, sitting_out=["Mary Ann"]),
        room(**asked),
        events.Controls(3, namesakes={"Mary Ann-2": "Mary Ann"}),
        room(**asked, stalled="dropped"),
        room(**asked, stalled="takeover"),
        events.Over(["Ada"], "finished", "", left=["Mary Ann"]),
    )
    assert {
        "* Tic-tac-toe, with Ada and Mary Ann. Waiting for 1 more player. "
        "Mary Ann would sit out, having been away for a while.",
        "* Waiting for Mary Ann, who is away.",
        '* Stop waiting for Mary Ann: /replace "Mary Ann"',
        '* Give Mary Ann\'s seat to Mary Ann-2: /give_seat "Mary Ann" "Mary Ann-2"',
        "* The clock has stopped for Mary Ann, who is away.",
        "* Go on without them: /skip",
        "* Paused until another player is back.",
        "* You win! Mary Ann left before the end.",
    } <= set(printed)


def test_a_television_prints_no_private_line():
    secrets = events.Chat("Bob", "a secret", private=True), events.Say("a secret", private=True)
    assert "a secret" in "".join(told(joined(), room(), *secrets))
    assert "a secret" not in "".join(told(joined(), room(players=["Bob"], watchers=["Ada"]), *secrets))


@pytest.mark.parametrize(
    ("question", "hint"),
    [
        ({"moves": (((1, 0), (0, 1)),), "choices": ("Resign",)}, "? Well? [a2-b1 | Resign]"),
        ({"choices": ("a", "b"), "many": (1, 2)}, "  Choose 1 to 2, with commas between."),
        ({"draw": True}, "--web"),
        ({"choices": ("Drawing 1",), "drawings": {"Drawing 1": LINE}}, "⠉" * 22),
    ],
)
def test_each_kind_of_question_says_how_to_answer(question, hint):
    assert hint in "\n".join(told(joined(), *your_turn(**question)))


async def test_no_password_is_read_as_chat_where_none_may_be_sent(typed, capfd):
    typed += ["/who", "/login ada", "hunter2"]
    player = ScriptedPlayer(profile(warning="Not encrypted."), LOBBY)
    await lines.run(player)
    assert (player.commands, capfd.readouterr().err) == ([], "! Not encrypted.\n")
