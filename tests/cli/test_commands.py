"""The commands that finish at once, and the exit statuses."""

import json
import stat

import pytest

from tests.directories import DirectoryProcess
from tests.peers import run_peer
from tests.support import free_port

SPELLING = """
PLAYERS = 1
OPTIONS = {"word": "", "points": 1}

def play(table):
    table.ask(table.players[0], "Spell it")
    table.score({table.players[0]: table.options["points"]})
"""


def test_an_account_from_registering_to_deleting(tmp_path, peer):
    with DirectoryProcess(tmp_path / "directory") as directory:

        def run(*arguments, input="", home="ann"):
            done = run_peer(
                tmp_path / home, *arguments, "--json", input=input, env={"PEER_DIRECTORY": directory.url}
            )
            printed = json.loads(done.stdout)
            assert done.returncode == ("event" in printed and printed["event"] == "error")
            return printed.get("code") or printed

        assert run("who") == "not_logged_in"
        assert run("register", "Ann", "--password-stdin", input="first secret\r\n")["logged_in"]
        [login] = (tmp_path / "ann" / "logins").iterdir()
        assert stat.S_IMODE(login.stat().st_mode) == 0o600
        assert run("login", "ANN", "--password-stdin", input="first secret", home="laptop")["name"] == "Ann"
        peer("ann", "host", "--directory", directory.url).expect("reach", directory=True)
        assert [user["name"] for user in run("who", home="laptop")["users"]] == ["Ann"]

        elsewhere = directory.url.replace("127.0.0.1", "localhost")
        assert run("who", "--directory", elsewhere) == "not_logged_in"

        assert run("passwd", "--password-stdin", input="first secret\nsecond secret\n")["logged_in"]
        assert run("who", home="laptop") == "not_logged_in"
        assert not run("unregister", "--password-stdin", input="second secret\n")["logged_in"]
        assert not login.exists()


def test_settings_are_saved_checked_and_cleared(tmp_path):
    def config(*arguments):
        return run_peer(tmp_path, "config", *arguments)

    assert config("directory", "Lobby.Example.org/").stdout == "directory = https://lobby.example.org\n"
    assert "not a directory's URL" in config("directory", "ftp://x").stderr
    assert config("name", "x" * 25).returncode == 1
    config("name", " Zoë ")
    config("directory", "")
    assert json.loads(config("--json").stdout) == {"directory": None, "name": "Zoë"}


@pytest.mark.parametrize(
    ("content", "words"), [("{", "is damaged"), ('{"version": 2, "name": {}}', "newer Peerlobby")]
)
def test_settings_that_cannot_be_read_are_named_and_left_alone(tmp_path, content, words):
    (tmp_path / "config.json").write_text(content)
    done = run_peer(tmp_path, "config", "name", "ann")
    assert (done.returncode, (tmp_path / "config.json").read_text()) == (1, content)
    assert "config.json" in done.stderr
    assert words in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ("nonsense",),
        ("games", "new", "caf\udce9"),
        ("join",),
        ("join", "K7MQ", "--at", "nowhere"),
        ("host", "--lan", "--relay-only"),
    ],
)
def test_wrong_usage_is_status_2_and_an_error_event(tmp_path, arguments):
    done = run_peer(tmp_path, *arguments, "--json")
    assert (done.returncode, json.loads(done.stdout)["code"]) == (2, "usage")


def test_an_unreachable_directory_is_named(tmp_path):
    url = f"http://127.0.0.1:{free_port()}"
    done = run_peer(tmp_path, "join", f"{url}/j/K7MQ#4XPD", "--plain")
    assert done.returncode == 1
    assert f"{url} does not answer" in done.stderr


def test_a_code_that_was_left_out_is_asked_for(tmp_path, peer):
    code, ann = peer.room("tictactoe", "ann")
    assert run_peer(tmp_path / "bob", "join", input=f"{code}\nhello\n").returncode == 0
    ann.expect("chat", text="hello")


def test_a_teacher_hosts_with_options_from_a_file_and_the_debug_log_holds_no_secret(tmp_path, peer):
    game, words, log = tmp_path / "spelling.py", tmp_path / "words.txt", tmp_path / "peer.log"
    game.write_text(SPELLING)
    words.write_text("zażółć", encoding="utf-8-sig")
    with DirectoryProcess(tmp_path / "directory") as directory:
        env = {"PEER_LOG": str(log), "PEER_DIRECTORY": directory.url}
        run_peer(tmp_path / "ann", "register", "ann", "--password-stdin", input="open sesame", env=env)
        setting = "--watch", "--no-heir", "--no-browsers", "--set", f"word=@{words}", "--set", "points=7"
        ann = peer("ann", "host", game, *setting, env=env)
        hosting = ann.expect("hosting", lan_link=None)
        ann.expect("options", options={"word": "zażółć", "points": 7})
        bob = peer("bob", "join", f"peer join {hosting['link']}", "--relay-only", env=env)
        ann.expect("room", players=["bob"], watchers=["ann"], heir=None)
        bob.send("chat", text="my own words")
        ann.expect("chat")
        ann.send("start")
        bob.answer("my own answer")
        ann.expect("over", scores={"bob": 7})
        stored = [*(tmp_path / "ann").glob("logins/*.json"), *(tmp_path / "bob").glob("seats/*.json")]
        tokens = [json.loads(path.read_text())["token"] for path in stored]
        assert (bob.finish(), ann.finish(), len(tokens)) == (0, 0, 2)
    written = log.read_text(encoding="utf-8")
    assert "Command answer" in written
    secrets = [hosting["code"], f"#{hosting['code'][5:]}", "open sesame", "my own", "zażółć", *tokens]
    assert [secret for secret in secrets if secret in written] == []


@pytest.mark.parametrize(
    ("arguments", "env", "code"),
    [
        (("--set", "nothing=1"), {}, "bad_option"),
        (("--set", "rounds"), {}, "usage"),
        ((), {"PEER_LOG": "."}, "bad_log"),
    ],
)
def test_a_bad_setting_stops_a_room_before_it_opens(tmp_path, arguments, env, code):
    done = run_peer(tmp_path, "host", "--lan", "--json", *arguments, env=env)
    assert (json.loads(done.stdout)["code"], done.returncode) == (code, 2 if code == "usage" else 1)
