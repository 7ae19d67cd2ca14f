"""The line-by-line front end: chat, answers and /commands in, plain text out."""

import asyncio
import os
import re
from contextlib import suppress

from peer.errors import Failure
from peer.protocol import commands, events
from peer.ui import share, slash, transcript
from peer.ui.console import Pipe, Terminal
from peer.ui.player import Player
from peer.ui.tasks import alongside
from peer.ui.text import one_line
from peer.ui.view import View

_MOVE = re.compile(r"[a-z]?\d+", re.IGNORECASE)


async def run(player: Player, hold_open: bool) -> None:
    """Drive the player until its events end. With `hold_open`, an empty input does not end it."""
    with suppress(EOFError):
        await _Lines(player).run(hold_open)


class _Lines:
    def __init__(self, player: Player) -> None:
        self._player = player
        self._view = View()
        names = [f"/{name}" for name in [*slash.SLASHES, *transcript.OWN_COMMANDS]]
        self._console = Terminal(self._prompt, names) if os.isatty(0) else Pipe()
        self._arrived = asyncio.Event()
        """Set once this player has seen a room or the lobby."""
        self._room_changed = asyncio.Event()
        self._under_way: commands.Command | None = None
        """A command that will change what plain lines mean. A pipe runs ahead of its effects."""
        self._choices: set[str] = set()

    async def run(self, hold_open: bool) -> None:
        await alongside(self._print_events(), self._read_input(hold_open), self._keep_copied())

    async def _print_events(self) -> None:
        async for event in self._player.events():
            lines = transcript.follow(event, self._view)
            self._notice(event)
            await self._console.write("\n".join(lines), error=isinstance(event, events.Error))

    def _notice(self, event: events.Event) -> None:
        match event, self._under_way:
            case events.Ask(choices=choices), _:
                self._choices = {choice.casefold() for choice in choices or ()}
            case events.Hosting() | events.Reach(), _:
                self._room_changed.set()
            case events.Room(phase="waiting"), commands.Start():
                pass
            case events.Room(), _:
                self._under_way = None
            case events.Error(action=action), commands.Command() as command if action == command.action:
                self._under_way = None
        if isinstance(event, events.Lobby | events.Room):
            self._arrived.set()

    async def _keep_copied(self) -> None:
        copied = None
        while await self._room_changed.wait():
            self._room_changed.clear()
            if self._view.room and (way_in := share.way_in(self._view.room)) != copied:
                copied = way_in
                if await share.copy(way_in):
                    await self._console.write(one_line(f"* Copied to the clipboard: {way_in}"))

    def _prompt(self) -> str:
        if room := self._view.room:
            return "answer> " if room.ask else "room> "
        return "lobby> " if self._view.profile else "> "

    async def _read_input(self, hold_open: bool) -> None:
        while True:
            try:
                line = (await self._console.read()).strip()
                hold_open = False
                if line:
                    await self._obey(line)
            except Failure as failure:
                await self._console.write(one_line(f"! {failure.message}"), error=True)
            except EOFError:
                if isinstance(self._console, Terminal):
                    raise  # A person wants out now, whatever is still queued.
                if not hold_open:
                    self._player.finish()
                return

    async def _obey(self, line: str) -> None:
        if not line.startswith("/"):
            await self._let_events_catch_up()
            await self._send(slash.SLASHES[self._meaning(line)], line)
            return
        name, rest = slash.split(line)
        if name in slash.EXITS:
            raise EOFError
        if name in transcript.OWN_COMMANDS:
            await self._let_events_catch_up()
            await self._console.write(transcript.listing(name, self._view))
        else:
            await self._send(slash.find(name, transcript.OWN_COMMANDS), rest)

    async def _let_events_catch_up(self) -> None:
        if isinstance(self._console, Pipe):
            await self._arrived.wait()

    def _meaning(self, line: str) -> str:
        """The command that a plain line stands for: `transcript.RULE`."""
        room = self._view.room
        if (room and (room.ask or room.local)) or isinstance(self._under_way, commands.Play):
            return "answer"
        in_match = (room and room.playing and room.seated) or isinstance(self._under_way, commands.Start)
        if in_match and (_MOVE.fullmatch(line) or line.casefold() in self._choices):
            return "answer"
        return "chat" if room or self._under_way or not self._view.profile else "lobby_chat"

    async def _send(self, typed: slash.Slash, text: str) -> None:
        fields = typed.read(text)
        if typed.secrets and self._view.profile and (warning := self._view.profile.warning):
            await self._console.write(one_line(f"! {warning}"), error=True)
        for name in typed.secrets:
            fields[name] = await self._console.read_secret(f"{name.replace('_', ' ').capitalize()}: ")
        command = typed.build(fields)
        if isinstance(command, commands.EntryCommand | commands.Start):
            self._under_way = command
        self._view.sent(command)
        await self._player.send(command)
