"""Drives real `peer --json` processes, as an engine or a bot would."""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from tests.forks import start_process

PATIENCE_SECONDS = float(os.environ.get("TEST_PATIENCE_SECONDS", "40"))
GAMES = Path(__file__).with_name("scripts")


def environment(home, env=None):
    return {**os.environ, "PEER_HOME": str(home), **(env or {})}


def run_peer(home, *arguments, input="", env=None, prefix=()):
    """A command that finishes by itself."""
    command = [*prefix, sys.executable, "-m", "peer", *map(str, arguments)]
    return subprocess.run(
        command, input=input, env=environment(home, env), capture_output=True, encoding="utf-8", timeout=90
    )


class Peer:
    def __init__(self, home, *arguments, env=None, prefix=(), program=(sys.executable, "-m", "peer")):
        self.home = home
        self.events = []
        self._cursors = {}
        self._arrived = threading.Condition()
        self._ended = False
        self.stderr = ""
        self.process = start_process(
            [*program, *map(str, arguments), "--json"],
            env={key: value for key, value in environment(home, env).items() if value is not None},
            prefix=prefix,
            cwd=Path(home).parent if Path(home).parent.exists() else None,
        )
        self._readers = [
            threading.Thread(target=read, daemon=True) for read in (self._read, self._read_errors)
        ]
        for reader in self._readers:
            reader.start()

    def send(self, action, **keys):
        self.process.stdin.write(json.dumps({"action": action, **keys}).encode() + b"\n")
        self.process.stdin.flush()

    def expect(self, event, where=lambda event: True, timeout=PATIENCE_SECONDS, **keys):
        """The next event of this kind that matches. Each kind has its own place in the stream."""
        deadline = time.monotonic() + timeout
        with self._arrived:
            while True:
                for index in range(self._cursors.get(event, 0), len(self.events)):
                    found = self.events[index]
                    if (
                        found["event"] == event
                        and all(found.get(k) == v for k, v in keys.items())
                        and where(found)
                    ):
                        self._cursors[event] = index + 1
                        return found
                left = deadline - time.monotonic()
                assert left > 0 and not self._ended, f"no {event} with {keys}\n{self._story()}"
                self._arrived.wait(left)

    def skip(self):
        """From now on, expect only what is yet to come."""
        with self._arrived:
            self._cursors = {event["event"]: len(self.events) for event in self.events}

    def all(self, event):
        return [each for each in list(self.events) if each["event"] == event]

    def answer(self, value):
        """Wait for the next question, and answer it."""
        self.send("answer", value=value, id=self.expect("ask")["id"])

    def finish(self):
        """End its input, and return its exit status."""
        self.process.stdin.close()
        return self.wait()

    def wait(self):
        status = self.process.wait(40)
        for reader in self._readers:
            reader.join(5)
        return status

    def signal(self, number):
        self.process.send_signal(number)

    def kill(self):
        self.process.kill()
        self.wait()

    def _read(self):
        for line in self.process.stdout:
            with self._arrived:
                self.events.append(json.loads(line))
                self._arrived.notify_all()
        with self._arrived:
            self._ended = True
            self._arrived.notify_all()

    def _read_errors(self):
        for line in self.process.stderr:
            self.stderr += line.decode(errors="replace")

    def _story(self):
        return "\n".join([*(json.dumps(event)[:300] for event in self.events[-25:]), self.stderr])


class Peers:
    """Starts peers, each in a home named after it, and at the end kills them and checks for tracebacks."""

    def __init__(self, folder):
        self._folder = folder
        self._started = []

    def __call__(self, name, *arguments, **options):
        peer = Peer(self._folder / name, *arguments, "--name", name, **options)
        self._started.append(peer)
        return peer

    def room(self, game, host, *guests, options=()):
        """A host and its guests, seated in this order, with the first guest as the heir."""
        members = [self(host, "host", game, *options)]
        code = members[0].expect("hosting")["code"]
        for guest in guests:
            members.append(self(guest, "join", code, *options))
            members[-1].expect("joined")
        for member in members:
            member.expect("room", players=[host, *guests], heir=guests[0] if guests else None)
        return code, *members

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for peer in self._started:
            peer.process.kill()
        for peer in self._started:
            peer.wait()
            assert "Traceback" not in peer.stderr, peer.stderr
