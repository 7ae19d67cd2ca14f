"""`peer games`, and the shelf behind it, against a real directory."""

import asyncio
import json
import re
import shlex
import signal
import socket
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from games.library import Library
from games.sandbox.process import ProcessRuntime
from peer.cli.games import games
from peer.errors import Failure
from peer.home import Home, SavedLogin
from peer.session import game_store
from peer.ui import streams
from tests.directories import DirectoryProcess, directory_at
from tests.support import free_port

GUIDE = Path(__file__).parents[2] / "docs" / "games.md"


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    with DirectoryProcess(tmp_path_factory.mktemp("directory")) as process:
        yield process


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    """An empty folder to work in. The commands run in this process, and would keep its signals."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    # JSON goes straight to the file descriptor, where click's runner would not see it.
    monkeypatch.setattr(streams, "write_now", click.echo)


@pytest.fixture
def become(directory, tmp_path, monkeypatch):
    def become(name):
        monkeypatch.setenv("PEER_DIRECTORY", directory.url)
        monkeypatch.setenv("PEER_HOME", str(tmp_path / name))
        session = asyncio.run(directory_at(directory.url).register(name, "long enough"))
        Home.from_environment().save_login(
            SavedLogin(directory=directory.url, name=name, token=session.token)
        )

    return become


def run(line, status=0):
    result = CliRunner().invoke(games, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def document(line, status=0):
    return json.loads(run(f"{line} --json", status).stdout)


def write(name, title="Coin", body="return table.players[0]"):
    Path(name).write_text(f"TITLE = {title!r}\ndef play(table):\n    {body}\n", encoding="utf-8")


def find(ref, url):
    """As `peer host` would. Returns the script, and what the player was told."""
    home, events = Home.from_environment(), []
    finder = game_store.GameStore(
        Library(home.library),
        ProcessRuntime(home.cache),
        url and directory_at(url),
        lambda: None,
        events.append,
    )
    return asyncio.run(finder.find(ref)), [(event.kind, event.done) for event in events]


def test_the_guides_commands_work(become):
    become("ada")
    lines = "".join(re.findall(r"```sh\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)).splitlines()
    printed = {line.split()[2]: run(line.removeprefix("peer games ")).stdout for line in lines}
    assert printed["check"].endswith("stones passed after 50 matches.\n")
    assert printed["publish"] == "Published ada/stones@1. To play: peer host ada/stones\n"
    assert printed["search"].startswith("ada/stones@1: Stones, for 2 to 4 players\n    Take one")
    assert printed["search"] in printed["list"]
    assert "stones" not in run("list").stdout
    assert run("search stones").stdout == "No games match.\n"


def test_another_player_gets_the_latest_version_and_keeps_it(become, directory):
    become("bea")
    write("coin toss.py", "First")
    assert document("publish 'coin toss.py'")["created"]
    assert not document("publish 'coin toss.py'")["created"]
    write("coin toss.py", "Second")
    assert document("publish 'coin toss.py'")["release"]["version"] == 2

    become("cal")
    assert document("withdraw bea/coin_toss", 1)["code"] == "not_publisher"
    directory.restart()
    script, told = find("bea/coin_toss", directory.url)
    assert (script.name, script.title, told) == ("bea/coin_toss@2", "Second", [])
    assert find("bea/coin_toss@1", directory.url)[0].title == "First"

    away = f"http://127.0.0.1:{free_port()}"
    assert find("bea/coin_toss", away) == find("bea/coin_toss", None) == (script, [("library_copy", True)])
    assert find("bea/coin_toss@2", away) == (script, [])

    next(Home.from_environment().library.rglob("*@2*")).write_text("def play(table): 'altered'")
    with pytest.raises(Failure, match="catalogue is at a directory"):
        find("bea/coin_toss@2", None)
    assert find("bea/coin_toss@2", directory.url)[0] == script


def test_a_silent_directory_does_not_hold_up_a_game_in_the_library(become, monkeypatch):
    become("dee")
    write("coin.py")
    run("publish coin.py")
    run("get dee/coin")
    monkeypatch.setattr(game_store, "BRIEF_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        script, told = find("dee/coin", f"http://127.0.0.1:{silent.getsockname()[1]}")
    assert (script.name, told) == ("dee/coin@1", [("library_copy", True)])


def test_a_game_that_fails_its_check_is_not_published(become):
    become("eli")
    write("broken.py", body="table.ask(table.players[0], '?', ['go']); input()")
    assert document("publish broken.py", 1)["code"] == "check_failed"
    assert document("get eli/broken", 1)["code"] == "game_not_found"
    assert run("check broken.py", 1).stdout.splitlines() == [
        "broken.py, line 3: RuntimeError: A game cannot call input(): use table.ask(player, prompt).",
        "With 2 players, the last answers were:",
        "    Player 1: go",
        "broken failed after 1 match.",
    ]
    failure = document("check broken.py", 1)
    assert (failure["event"], failure["report"]["problems"][0]["kind"]) == ("error", "crash")


def test_a_strangers_text_cannot_drive_the_terminal(become):
    become("fay")
    write("loud.py", "Loud\x1b[2J\x07")
    run("publish loud.py")
    assert run("search loud").stdout == "fay/loud@1: Loud␛[2J␇, for 2 players\n"


def test_new_names_the_game_and_overwrites_nothing():
    assert document("""new 'café "7".py'""")["kind"] == "game_created"
    assert Library(Path()).find('café "7"').title == 'Café "7"'
    write("mine.py")
    assert "File exists" in run("new mine", 1).stderr
    assert "Coin" in Path("mine.py").read_text()


def test_new_gives_windows_a_command_that_runs_there(monkeypatch):
    monkeypatch.setattr(import_module("peer.cli.games"), "sys", SimpleNamespace(platform="win32"))
    assert 'peer play "my game.py" --bots 1' in run("new 'my game'").stdout
    assert "peer play mine.py --bots 1" in run("new mine").stdout


def test_check_sets_options_and_shows_a_crashs_callers():
    Path("mine.csv").write_text("One?;a;b\nTwo?\n")
    assert "Row 2 of the questions" in run("check quiz --set questions=@mine.csv", 1).stderr
    Path("mine.py").write_text(
        'OPTIONS = {"rows": ""}\n'
        "def count(table): raise ValueError(f\"It has {len(table.options['rows'].split())} rows.\")\n"
        "def play(table): count(table)\n"
    )
    printed = run("check mine.py --set rows=@mine.csv", 1).stdout
    assert "It has 2 rows." in printed
    assert ", in play\n" in printed
    assert document("check quiz --set seconds=soon", 1)["code"] == "bad_option"


def test_check_counts_wins_by_seat():
    write("coin.py")
    assert document("check coin.py --matches 3")["tallies"] == [
        {"players": 2, "wins": [3, 0], "draws": 0, "matches": 3}
    ]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("search", "no_directory"),
        ("get chess", "bad_game"),
        ("get ../../x", "bad_game"),
        ("remove tictactoe", "bad_game"),
        ("check gone.py", "bad_game"),
        ("withdraw ada/chess@1", "bad_game"),
        ("publish tictactoe --directory http://127.0.0.1:{port}", "not_logged_in"),
    ],
)
def test_a_failure_is_one_error_event(line, code):
    failure = document(line.format(port=free_port()), 1)
    assert (failure["event"], failure["code"], failure["action"]) == ("error", code, line.split()[0])


async def test_a_wait_that_fails_is_still_ended(monkeypatch):
    monkeypatch.setattr(game_store, "BRIEF_SECONDS", 1)
    home, events = Home.from_environment(), []
    away = directory_at(f"http://127.0.0.1:{free_port()}")
    with pytest.raises(Failure, match="does not answer"):
        await game_store.GameStore(
            Library(home.library), ProcessRuntime(home.cache), away, lambda: None, events.append
        ).find("ada/go")
    assert [(event.kind, event.done) for event in events] == [("catalogue", False), ("catalogue", True)]
