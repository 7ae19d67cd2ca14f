from contextlib import suppress
from typing import get_args

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer.errors import Failure
from peer.protocol import commands
from peer.ui import slash, transcript
from peer.ui.view import View

MEMBERS = ["Mary", "Mary Ann", "Mary Ann-2", "Jo O'Brien", "Sam", 'The "Boss"']


def parse(line):
    name, rest = slash.split(line)
    typed = slash.find(name)
    return typed.build(typed.read(rest, MEMBERS))


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("/start", commands.Start()),
        ("/Quit-Game ", commands.QuitGame()),
        ("/chat  so -- what now? --public", commands.Chat("so -- what now? --public")),
        ("/kick Mary Ann", commands.Kick("Mary Ann")),
        ('/kick "Mary Ann"', commands.Kick("Mary Ann")),
        ('/silence The "Boss"', commands.Silence('The "Boss"')),
        ("/readmit Big Joe", commands.Readmit("Big Joe")),
        ("/silence", commands.Silence()),
        ("/give_seat mary ann Mary Ann-2", commands.GiveSeat("mary ann", "Mary Ann-2")),
        ("/rename Jo O'Brien Jo B", commands.Rename("Jo O'Brien", "Jo B")),
        ("/rename Sam a=b", commands.Rename("Sam", "a=b")),
        ("/rename “Mary Ann” Ann Lee", commands.Rename("Mary Ann", "Ann Lee")),
        ("/pause", commands.PauseRoom()),
        ("/answer 0123", commands.Answer("0123")),
        ("/host", commands.Host()),
        ("/host --public", commands.Host(public=True)),
        (r"/host C:\my games\dice.py --public", commands.Host(r"C:\my games\dice.py", True)),
        ("/join k7mq 4xpd --at 10.0.0.2:5 --watch", commands.Join("k7mq 4xpd", True, "10.0.0.2:5")),
        ('/join peer join K7MQ --at "[::1]:5"', commands.Join("peer join K7MQ", at="[::1]:5")),
        ("/join K7MQ -- see you there", commands.Join("K7MQ -- see you there")),
        ("/play dice --bots=2", commands.Play("dice", bots=2)),
        ("/accept", commands.Accept()),
        ("/end-match", commands.EndMatch()),
        ("/set_option rounds 5", commands.SetOption("rounds", "5")),
        ("/set_option title = a = b --c", commands.SetOption("title", "a = b --c")),
        ("/set_option questions @/etc/passwd", commands.SetOption("questions", "@/etc/passwd")),
        (
            "/host quiz --watch --no-heir --set rounds=5 --set=title=Two words",
            commands.Host("quiz", False, True, True, {"rounds": "5", "title": "Two words"}),
        ),
        ("/play dice --seed 7", commands.Play("dice", seed=7)),
    ],
)
def test_a_command_is_read_as_people_type_it(line, command):
    assert parse(line) == command


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("/strat", "Did you mean /start?"),
        ("/", "/help"),
        ("/kick", "/kick USER"),
        ("/set_option rounds", "/set_option NAME VALUE"),
        ("/host --set rounds", "a name and a value"),
        ("/skip 3", "Type it as: /skip"),
        ("/rename Mary Ann", "needs more"),
        ("/rename Mary Ann Lee", "between quotes"),
        ("/start now", "takes nothing more"),
        ("/host --secret", "no --secret"),
        ("/play --bots many", "Expected `int`"),
        ("/login ada hunter2", "asked for on the next line"),
        ("/delete_account hunter2", "asked for on the next line"),
    ],
)
def test_a_mistake_is_explained(line, cause):
    with pytest.raises(Failure) as raised:
        parse(line)
    assert cause in raised.value.message
    assert "hunter2" not in raised.value.message


def test_text_may_be_as_long_as_the_limit_and_no_longer():
    assert len(parse("/chat " + "x" * commands.MAX_TEXT).text) == commands.MAX_TEXT
    with pytest.raises(Failure, match="1001 characters long; the most is 1000"):
        parse("/chat " + "x" * (commands.MAX_TEXT + 1))


def test_help_covers_every_command():
    shown = transcript.command_output("help", View())
    for kind in set(get_args(commands.AnyCommand)) - set(get_args(commands.FileCommand)):
        assert f"/{kind.__struct_config__.tag}" in shown.split()
        assert kind.__doc__ in shown


@given(
    st.sampled_from(sorted(slash.SLASH_COMMANDS)),
    st.lists(st.text() | st.sampled_from(["--bots", "--at", "3"])),
)
def test_any_line_is_refused_or_gives_a_command_that_a_host_would_take(name, words):
    with suppress(Failure):
        command = parse(" ".join([f"/{name}", *words]))
        assert msgspec.json.decode(msgspec.json.encode(command), type=commands.AnyCommand) == command
