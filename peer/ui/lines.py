"""The line-by-line front end: chat, answers and /commands in, plain text out."""

import asyncio
import re
import sys
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from games.labels import fold
from peer.errors import Failure
from peer.protocol import commands, events
from peer.ui import links, listings, slash, streams, transcript, wording
from peer.ui.console import PlainConsole
from peer.ui.grid import typed_cell
from peer.ui.output import Output
from peer.ui.paint import terminal_paint
from peer.ui.player import PlayerHandle, Receipt
from peer.ui.tasks import alongside
from peer.ui.text import one_line
from peer.ui.view import View

if TYPE_CHECKING:
    from peer.ui.prompt import PromptConsole

TICK_SECONDS = 0.25
RECAP_LINES = 8
"""How many of the game's public lines are shown again after the screen is wiped."""

_MOVE = re.compile(r"[a-z]?\d+", re.IGNORECASE)


async def run(player: PlayerHandle, opening: commands.EntryCommand | None = None) -> None:
    """Drive the player until its events end. `opening` is the command that it was started with."""
    with suppress(EOFError):
        await _Lines(player, opening).run()


class _Lines:
    def __init__(self, player: PlayerHandle, opening: commands.EntryCommand | None) -> None:
        self._player = player
        self._view = View()
        self._has_lobby = opening is None
        self._output, self._paint = Output(), terminal_paint()
        self._person = streams.is_terminal(streams.STDIN)
        self._prompts = streams.can_draw(streams.STDIN) or (self._person and sys.platform == "win32")
        self._console = self._open_console()
        self._progressed, self._way_in_changed = asyncio.Event(), asyncio.Event()
        self._arrived = False
        """This player has seen a room or the lobby."""
        self._entry = opening
        """The last way into a room that was tried."""
        self._last_sent: Receipt | None = None
        self._under_way: tuple[commands.Command, Receipt] | None = None
        """The last command that changes what plain lines mean. A pipe runs ahead of its effects."""
        self._last_ask: events.Ask | None = None
        self._start_failed = False
        self._watch_offer: commands.Join | None = None
        self._wants_seat = False
        self._recap: deque[str] = deque(maxlen=RECAP_LINES)

    async def run(self) -> None:
        jobs = self._read_input(), self._keep_copied(), self._count_down(), self._output.pump()
        await alongside(self._print_events(), *jobs)

    def _open_console(self) -> "PlainConsole | PromptConsole":
        if not self._prompts:
            return PlainConsole(self._output)
        from peer.ui.prompt import PromptConsole  # It takes 75 ms, and a pipe needs none.

        names = [f"/{name}" for name in [*slash.SLASHES, *slash.OWN_COMMANDS]]
        return PromptConsole(self._output, self._prompt, names)

    # Events

    async def _print_events(self) -> None:
        async for event in self._player.events():
            lines = transcript.follow(event, self._view, self._paint)
            if self._view.room and self._view.room.pass_keyboard:
                await self._pass_keyboard(self._view.room.pass_keyboard)
                continue
            if isinstance(event, events.Say) and not event.private:
                self._recap.extend(lines)
            await self._console.write("\n".join(lines), error=isinstance(event, events.Error))
            await self._react(event)
            self._progressed.set()
        await self._output.drain()

    async def _react(self, event: events.Event) -> None:
        room = self._view.room
        match event:
            case events.Ask():
                self._last_ask = event
            case events.Over():
                self._recap.clear()
            case events.Hosting() | events.Reach() | events.Shares(shares=[_, *_]):
                self._way_in_changed.set()
            case events.Lobby() | events.Room():
                self._arrived = True
            case events.Left():
                self._wants_seat = False
            case events.Error(action="start"):
                self._start_failed = True
            case events.Error(action="join", code="room_full" | "room_started"):
                await self._offer_to_watch()
        if self._wants_seat and room and room.can_sit:
            self._wants_seat = False
            await self._send(commands.Sit())

    async def _offer_to_watch(self) -> None:
        if self._person and isinstance(self._entry, commands.Join) and not self._entry.watch:
            self._watch_offer = replace(self._entry, watch=True)
            await self._console.write("? Watch, and play once a seat is free? [yes | no]")
        elif not self._has_lobby:
            self._player.finish()

    async def _pass_keyboard(self, request: str) -> None:
        """Show nothing more until the next player has pressed Enter."""
        self._console.clear()
        await self._console.write(one_line(f"* {request} Then press Enter."))
        while self._view.room and self._view.room.pass_keyboard:
            self._progressed.clear()
            await self._progressed.wait()
        await self._console.write("\n".join(self._recap))

    async def _keep_copied(self) -> None:
        copied = None
        while await self._way_in_changed.wait():
            self._way_in_changed.clear()
            if self._view.room and (wanted := links.most_wanted(self._view.room)) != copied:
                copied = wanted
                if await links.copy(wanted):
                    await self._console.write(one_line(f"* Copied to the clipboard: {wanted}"))

    async def _count_down(self) -> None:
        while self._prompts:
            await asyncio.sleep(TICK_SECONDS)
            if self._view.room and self._view.room.seconds_left is not None:
                self._console.refresh()

    # Input

    def _prompt(self) -> str:
        if not (room := self._view.room):
            return "watch> " if self._watch_offer else "lobby> " if self._has_lobby else "> "
        clock = "" if (seconds := room.seconds_left) is None else f" ({wording.countdown(seconds)})"
        return f"{'Enter' if room.pass_keyboard else 'answer' if room.ask else 'room'}{clock}> "

    async def _read_input(self) -> None:
        hold_open = isinstance(self._entry, commands.Host | commands.Resume)
        while True:
            try:
                line = (await self._console.read()).strip()
                hold_open = False
                await self._obey(line)
            except Failure as failure:
                await self._console.write(one_line(f"! {failure.message}"), error=True)
            except EOFError:
                if self._person:
                    raise  # A person wants out now, whatever is still queued.
                if not hold_open:  # A host that is given no input at all keeps its room open.
                    self._player.finish()
                return

    async def _obey(self, line: str) -> None:
        room = self._view.room
        offer, self._watch_offer = self._watch_offer, None
        if room and room.pass_keyboard and not (line.startswith("/") and slash.split(line)[0] in slash.EXITS):
            room.pass_keyboard = None
            self._progressed.set()
        elif offer:
            await self._answer_offer(offer, accepted=line.casefold() in ("", "y", "yes"))
        elif line.startswith("/"):
            await self._obey_slash(*slash.split(line))
        elif line:
            await self._let_events_catch_up()
            await self._send_typed(slash.SLASHES[self._meaning(line)], line)
        elif await self._takes_empty_answer():
            await self._send(commands.Answer(""))

    async def _answer_offer(self, offer: commands.Join, *, accepted: bool) -> None:
        if accepted:
            self._wants_seat = True
            (await self._send(offer)).add_done_callback(self._end_if_refused)
        elif not self._has_lobby:
            self._player.finish()

    def _end_if_refused(self, receipt: Receipt) -> None:
        if receipt.result():
            self._wants_seat = False
            if not self._has_lobby:
                self._player.finish()

    async def _obey_slash(self, name: str, rest: str) -> None:
        if name in slash.EXITS:
            raise EOFError
        if name in slash.OWN_COMMANDS:
            await self._let_events_catch_up()
            await self._console.write(listings.listing(name, self._view, self._paint))
        else:
            await self._send_typed(slash.find(name, slash.OWN_COMMANDS), rest)

    async def _let_events_catch_up(self) -> None:
        while not (self._person or self._arrived):
            self._progressed.clear()
            await self._progressed.wait()

    async def _takes_empty_answer(self) -> bool:
        """Enter answers a question that takes any text. A pipe's empty line waits for its question."""
        if not self._person:
            await self._let_events_catch_up()
            if self._last_sent:
                await asyncio.wait([self._last_sent])
            while (
                (room := self._view.room)
                and room.local
                and not (room.ask or room.result or self._start_failed)
            ):
                self._progressed.clear()
                await self._progressed.wait()
        ask = self._view.room and self._view.room.ask
        return bool(ask and not (ask.choices or ask.cells))

    def _meaning(self, line: str) -> str:
        """The command that a plain line stands for: `listings.RULE`."""
        room = self._view.room
        coming = self._under_way[0] if self._under_way and not self._under_way[1].done() else None
        if (room and (room.ask or room.local)) or isinstance(coming, commands.Play):
            return "answer"
        in_match = (room and room.playing and room.seated) or isinstance(coming, commands.Start)
        if in_match and self._looks_like_a_move(line):
            return "answer"
        return "chat" if room or coming or not self._has_lobby else "lobby_chat"

    def _looks_like_a_move(self, line: str) -> bool:
        ask, board = self._last_ask, self._view.room.board if self._view.room else None
        if ask and ask.cells and typed_cell(line, board) in ask.cells:
            return True
        return bool(_MOVE.fullmatch(line) or (ask and fold(line) in map(fold, ask.choices or ())))

    async def _send_typed(self, typed: slash.Slash, text: str) -> None:
        fields = typed.read(text)
        if typed.secrets and self._view.profile and (warning := self._view.profile.warning):
            await self._console.write(one_line(f"! {warning}"), error=True)
        for name in typed.secrets:
            fields[name] = await self._console.read_secret(f"{name.replace('_', ' ').capitalize()}: ")
        await self._send(typed.build(fields))

    async def _send(self, command: commands.AnyCommand) -> Receipt:
        if isinstance(command, commands.EntryCommand):
            self._entry = command
        self._view.sent(command)
        self._last_sent = receipt = await self._player.send(command)
        if isinstance(command, commands.EntryCommand | commands.Start):
            self._under_way, self._start_failed = (command, receipt), False
        return receipt
