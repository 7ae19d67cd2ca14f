"""The front ends as real programs: on pipes, and on a terminal."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from peer.ui.streams import MAX_LINE_BYTES
from tests.support import require_program, wait_until

PEER = [sys.executable, "-m", "peer"]


def peer(*arguments, given):
    return subprocess.run([*PEER, *arguments], input=given, capture_output=True, check=True).stdout.decode()


def test_json_reports_each_bad_line_and_carries_on():
    def chat(text, size=0):
        return json.dumps({"action": "chat", "text": text}).encode().ljust(size)

    bad = [b"{", b"[" * 60_000, b'{"action": "fly"}', b'{"action": "chat", "text": "\xff"}', chat("x" * 1001)]
    good = [b"\xef\xbb\xbf" + chat("first"), b"", chat("full", MAX_LINE_BYTES)]
    given = b"\r\n".join([*good, *bad, chat("over", MAX_LINE_BYTES + 1), chat("long", 500_000), chat("last")])
    printed = [json.loads(line) for line in peer("host", "--lan", "--json", given=given).splitlines()]
    assert [each["text"] for each in printed if each["event"] == "chat"] == ["first", "full", "last"]
    assert [each["code"] for each in printed if each["event"] == "error"] == ["bad_command"] * (len(bad) + 2)


def test_pipes_are_utf_8_whatever_the_system_prefers(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert peer("config", "name", "Łukasz", given=b"").strip() == "name = Łukasz"
    given = "café\n".encode("cp1252") + "café\n".encode()
    done = subprocess.run([*PEER, "host", "--lan"], input=given, capture_output=True, check=True)
    assert done.stdout.decode().count("<Łukasz> caf") == done.stdout.decode().count("<Łukasz> café") == 1
    assert b"not UTF-8" in done.stderr


def test_input_from_the_null_device_is_no_terminal():
    done = subprocess.run(
        [*PEER, "lobby", "--lan", "--plain"], stdin=subprocess.DEVNULL, capture_output=True, check=True
    )
    assert (b"You are" in done.stdout, done.stderr) == (True, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a shell, and signals")
@pytest.mark.parametrize("form", ["--json", "--plain"])
def test_output_that_is_closed_or_never_read_ends_quietly(form):
    host = [*PEER, "host", "--lan", form]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["sh", "-c", 'exec "$@" >&-', "sh", *host], **pipes) as closed:
        assert (closed.wait(40), closed.stderr.read()) == (0, b"")

    listing = subprocess.run(["sh", "-c", 'exec "$@" >&-', "sh", *PEER, "config", form], **pipes, check=False)
    assert listing.stderr == b""

    with subprocess.Popen(host, stdout=subprocess.PIPE, **pipes) as unread:
        code = re.search(rb"\w{4}-\w{4}", unread.stdout.readline())[0].decode()
        lines = (json.dumps({"action": "chat", "text": "漢" * 1000}).encode() + b"\n") * 50
        assert peer("join", code, "--lan", "--json", given=lines).count("漢") == 50_000  # The room goes on.
        unread.terminate()
        assert (unread.wait(40), unread.stderr.read()) == (0, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="It needs /dev/full")
@pytest.mark.parametrize("form", ["--json", "--plain"])
def test_output_on_a_full_disk_ends_the_peer_with_the_cause(form):
    pipes = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*PEER, "host", "--lan", form], stdout=full, **pipes, check=False, timeout=40)
    assert (done.returncode, done.stderr) == (1, b"Cannot write the output: No space left on device.\n")


def test_a_guest_whose_reader_goes_away_gives_up_its_seat_as_on_ctrl_c():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*PEER, "host", "--lan", "--json", "--name", "Ada"], **pipes) as ada:
        heard = map(json.loads, ada.stdout)
        code = next(event["code"] for event in heard if event["event"] == "hosting")
        with subprocess.Popen([*PEER, "join", code, "--lan", "--json", "--name", "Bob"], **pipes) as bob:
            assert "room" in (json.loads(line)["event"] for line in bob.stdout)
            bob.stdout.close()
            ada.stdin.write(b'{"action": "chat", "text": "hello"}\n')
            ada.stdin.flush()
            assert bob.wait(40) == 0
        seats = ((event["players"], event["away"]) for event in heard if event["event"] == "room")
        assert (["Ada", "Bob"], []) in seats
        assert next(each for each in seats if each != (["Ada", "Bob"], [])) == (["Ada"], [])


def test_a_whole_match_can_be_piped_in():
    printed = peer("play", "tictactoe", "--name", "Ada", given=b"a1\r\nA2\n b1 \nb1\nb2\nc1")
    assert "  1  X  X  X\n  2  O  O  ·\n" in printed
    assert "* Ada wins!" in printed


class Terminal:
    def __init__(self, tmux):
        self._tmux = tmux

    def tmux(self, *arguments):
        return subprocess.run([*self._tmux, *arguments], capture_output=True, text=True, check=True).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p").rstrip()

    def sees(self, text):
        wait_until(lambda: text in self.screen(), timeout=60)


@pytest.fixture
def terminal(tmp_path):
    @contextmanager
    def running(*arguments, env=()):
        terminal = Terminal([require_program("tmux"), "-u", "-f", os.devnull, "-S", tmp_path / "tmux"])
        shell = ["sh", "-c", '"$@"; echo "status $?"; cat', "sh", "env", *env, *PEER, *arguments]
        terminal.tmux("new-session", "-d", "-x", "80", "-y", "24", *shell)
        try:
            yield terminal
        finally:
            terminal.tmux("kill-server")

    return running


def test_news_leaves_a_half_typed_line_alone_and_a_password_is_never_shown(terminal):
    with terminal("host", "--lan", "--plain", "--name", "Ada") as host:
        host.sees("joins room ")  # The first line with the code is soon scrolled away by the QR code.
        host.sees("room>")
        code = host.screen().partition("joins room ")[2][:9]
        host.tmux("send-keys", "half a li")
        host.sees("room> half a li")
        peer("join", code, "--lan", "--name", "Bob", given=b"hello\n")
        host.sees("Bob left.")
        assert "<Bob> hello" in host.screen()
        wait_until(lambda: host.screen().endswith("\nroom> half a li"))

        host.tmux("send-keys", "C-u", "/logi", "Tab")
        host.sees("room> /login")
        host.tmux("send-keys", " ada", "Enter")
        host.sees("Password:")
        host.tmux("send-keys", "hunter22", "Enter")
        host.sees("directory")
        assert "hunter22" not in host.screen()
        host.tmux("send-keys", "C-c")
        host.sees("status 0")


def test_the_full_screen_is_the_default_and_ctrl_c_ends_it(terminal):
    with terminal("host", "--lan") as player:
        player.sees("Add bot")
        player.tmux("send-keys", "/add_bot", "Enter", "/start", "Enter")
        player.sees("Where does your X go?")
        player.tmux("send-keys", "typed in one burst")
        player.sees("typed in one burst")
        player.tmux("send-keys", "C-c")
        player.sees("status 0")
        assert "Peerlobby" not in player.screen()


def test_a_dumb_terminal_gets_lines_and_still_hides_a_password(terminal):
    with terminal("--lan", "--name", "Ada", env=["TERM=dumb"]) as player:
        player.sees("* You are Ada")
        player.tmux("send-keys", "/login ada", "Enter")
        player.sees("Password:")
        player.tmux("send-keys", "hunter22", "Enter")
        player.sees("directory")
        assert "hunter22" not in player.screen()
        player.tmux("send-keys", "C-d")
        player.sees("status 0")
