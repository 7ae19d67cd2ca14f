"""The peer as a real program, on a terminal that has no size, closes or stops reading."""

import json
import os
import re
import select
import signal
import subprocess
import sys
import termios
import threading
from contextlib import contextmanager, suppress

import pytest

from peer.ui.screen.terminal import MAX_BACKLOG_BYTES, TerminalWriter
from tests.support import wait_until

PEER = [sys.executable, "-m", "peer"]


class Terminal:
    def __init__(self, size):
        self.outside, self.inside = os.openpty()
        termios.tcsetwinsize(self.inside, size)
        self.shown = b""

    def sees(self, text):
        def read():
            while select.select([self.outside], [], [], 0)[0]:
                self.shown += os.read(self.outside, 1 << 16)
            return text.encode() in self.shown

        wait_until(read, timeout=60)


@contextmanager
def hosting(*flags, size=(24, 80)):
    terminal = Terminal(size)
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal.inside)
    command = [*PEER, "host", "--lan", "--name", "Ada", *flags]
    environment = {**os.environ, "TERM": "xterm", "BROWSER": "true", "COLUMNS": "", "LINES": ""}
    with subprocess.Popen(command, **streams, env=environment, start_new_session=True) as process:
        try:
            yield terminal, process
        finally:
            process.kill()
            for end in (terminal.inside, terminal.outside):
                with suppress(OSError):
                    os.close(end)


@pytest.mark.parametrize(("hangup", "size"), [(signal.SIGHUP, (24, 80)), (None, (0, 0))])
def test_a_match_is_drawn_even_with_no_size_and_closing_the_terminal_ends_the_peer(hangup, size):
    with hosting(size=size) as (terminal, process):
        terminal.sees("Add bot")
        os.write(terminal.outside, b"/add_bot\r/start\r")
        terminal.sees("Quit match")
        os.close(terminal.outside)
        if hangup:
            process.send_signal(hangup)
        assert process.wait(30) == 0


@pytest.mark.parametrize(("flag", "ready"), [("--plain", "room>"), ("--json", '"reach"')])
def test_closing_the_terminal_ends_the_other_front_ends_as_ctrl_c_does(flag, ready):
    with hosting(flag, size=(0, 0)) as (terminal, process):
        terminal.sees(ready)
        os.close(terminal.outside)
        assert process.wait(30) == 0


def test_a_stuck_terminal_holds_up_neither_the_room_nor_sigterm(tmp_path):
    with hosting() as (terminal, process):
        terminal.sees("Add bot")
        code = re.search(rb"\b[0-9A-Z]{4}-[0-9A-Z]{4}\b", terminal.shown)[0].decode()
        termios.tcflow(terminal.inside, termios.TCOOFF)
        os.write(terminal.outside, b"\x1b[O\x1b[I/add_bot\r/start\r")
        command = [*PEER, "join", code, "--watch", "--lan", "--json", "--name", "Bob"]
        environment = {**os.environ, "PEER_HOME": str(tmp_path / "bob")}
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as bob:
            heard = (event.get("kind", event["event"]) for event in map(json.loads, bob.stdout))
            assert "show" in heard
            process.terminate()
            assert process.wait(30) == 0
            assert "room_paused" in heard
            bob.terminate()


def test_a_stop_says_how_to_resume_and_resuming_brings_back_the_front_end_unless_another_is_named():
    def stop(number):
        process.send_signal(number)
        terminal.sees("`peer host --resume` brings it back.")
        assert process.wait(30) == 0

    def address_of_page():
        terminal.sees("Play in your browser: ")
        return wait_until(lambda: re.search(rb"browser: (\S+)/#", terminal.shown))[1]

    with hosting("--plain") as (terminal, process):
        terminal.sees("room>")
        os.write(terminal.outside, b"/add_bot\r/start\r")
        terminal.sees("Where does your")
        stop(signal.SIGTERM)
    with hosting("--resume") as (terminal, process):
        terminal.sees("? Where does your")
        stop(signal.SIGINT)
    with hosting("--resume", "--web") as (terminal, process):
        address = address_of_page()
        stop(signal.SIGHUP)
    with hosting("--resume") as (terminal, process):
        assert address_of_page() == address


def test_frames_are_dropped_while_the_terminal_is_behind_and_then_redrawn():
    reading, writing = os.pipe()
    caught_up, frame = threading.Event(), "x" * (MAX_BACKLOG_BYTES // 4)
    writer = TerminalWriter(writing, caught_up.set, lambda: None)
    for _ in range(100):
        writer.write(frame, droppable=True)
    writer.write("restore", droppable=False)
    assert not caught_up.is_set()
    with os.fdopen(reading, "rb", buffering=0) as terminal:
        shown = b""
        while not shown.endswith(b"restore"):
            shown += terminal.read(1 << 20)
        assert caught_up.wait(20)
        writer.close()
    os.close(writing)
    assert len(shown) < 3 * MAX_BACKLOG_BYTES
