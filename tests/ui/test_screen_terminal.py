"""The full screen as a real program, on a terminal that closes or stops reading."""

import json
import os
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
    def __init__(self):
        self.outside, self.inside = os.openpty()
        termios.tcsetwinsize(self.inside, (24, 80))
        self.shown = b""

    def sees(self, text):
        def read():
            while select.select([self.outside], [], [], 0)[0]:
                self.shown += os.read(self.outside, 1 << 16)
            return text.encode() in self.shown

        wait_until(read, timeout=60)


@contextmanager
def hosting():
    terminal = Terminal()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal.inside)
    command, environment = [*PEER, "host", "--lan", "--name", "Ada"], {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, **streams, env=environment, start_new_session=True) as process:
        try:
            yield terminal, process
        finally:
            process.kill()
            for end in (terminal.inside, terminal.outside):
                with suppress(OSError):
                    os.close(end)


@pytest.mark.parametrize("hangup", [signal.SIGHUP, None])
def test_closing_the_terminal_in_a_match_ends_the_peer(hangup):
    with hosting() as (terminal, process):
        terminal.sees("Add bot")
        os.write(terminal.outside, b"/add_bot\r/start\r")
        terminal.sees("Quit match")
        os.close(terminal.outside)
        if hangup:
            process.send_signal(hangup)
        assert process.wait(30) == 0


def test_a_stuck_terminal_holds_up_neither_the_room_nor_sigterm(tmp_path):
    with hosting() as (terminal, process):
        terminal.sees("Add bot")
        code = terminal.shown.decode(errors="replace").partition("code is ")[2][:9]
        termios.tcflow(terminal.inside, termios.TCOOFF)
        os.write(terminal.outside, b"\x1b[O\x1b[I/add_bot\r/start\r")
        command = [*PEER, "join", code, "--watch", "--lan", "--json", "--name", "Bob"]
        environment = {**os.environ, "PEER_HOME": str(tmp_path / "bob")}
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as bob:
            heard = (json.loads(line)["event"] for line in bob.stdout)
            assert "show" in heard
            process.terminate()
            assert process.wait(30) == 0
            assert "left" in heard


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
