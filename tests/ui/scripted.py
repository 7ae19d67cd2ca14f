"""A player whose events a test writes, and the events that tests most often need."""

import asyncio
from functools import partial

from peer.protocol import events
from tests.support import eventually

NASTY = "\x1b[2J\x1b]0;x\x07[bold red]m[/] [/x] <b>h</b> 🎲👨‍👩‍👧 漢字 שלום\u202egnp\n2nd\r\x9b\x00"


class ScriptedPlayer:
    def __init__(self, *script):
        self.commands, self.receipts = [], []
        self.finished = False
        self._events = asyncio.Queue()
        self.emit(*script)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        pass

    def emit(self, *script):
        for event in script:
            self._events.put_nowait(event)

    async def send(self, command):
        self.commands.append(command)
        self.receipts.append(asyncio.get_running_loop().create_future())
        return self.receipts[-1]

    def complete(self, *script):
        """Emit what the latest command caused, and then give its receipt. An error among it refuses it."""
        self.emit(*script)
        error = next((event for event in script if isinstance(event, events.Error)), None)
        self.emit(partial(self.receipts[-1].set_result, error))

    async def gets(self, command):
        await eventually(lambda: self.commands[-1:] == [command])

    def finish(self):
        self.finished = True
        self.emit(None)

    async def events(self):
        while (event := await self._events.get()) is not None:
            if callable(event):
                event()
            else:
                yield event


def profile(name="Ada", **changes):
    return events.Profile(**{"name": name, "named": True, "logged_in": False, "directory": None, **changes})


def room(**changes):
    nobody = {key: [] for key in ("watchers", "bots", "away", "invited", "waiting_for")}
    usual = {"host": "Ada", "heir": None, "players": ["Ada", "Bob"], "seats": 2, "min_players": 2}
    game = {"game": "tictactoe", "title": "Tic-tac-toe", "locked": False, "phase": "waiting"}
    return events.Room(**{**nobody, **usual, **game, **changes})


def joined(you="Ada"):
    return events.Joined("K7MQ-4XPD", you, "lan")


def your_turn(**question):
    return room(phase="playing", waiting_for=["Ada"]), events.Ask(1, "Ada", "Well?", **question)


def grid(*rows, caption=""):
    return events.Show(caption, grid=tuple(map(tuple, rows)))


def in_room(*script):
    return ScriptedPlayer(profile(), joined(), room(), *script)
