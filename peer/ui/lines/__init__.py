"""The line-by-line front end: chat, answers and /commands in, plain text out."""

import asyncio
import re
import sys
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from games.answers import fold
from peer.errors import Failure
from peer.protocol import commands, events
from peer.tasks import alongside
from peer.ui import clipboard, host_choices, links, slash, streams, transcript, wording
from peer.ui.grid import is_on_offer, takes_any_text
from peer.ui.host_choices import Decision
from peer.ui.lines.console import PlainConsole, PromptConsole, terminal_paint
from peer.ui.player import PlayerHandle, Receipt
from peer.ui.streams import OutputQueue
from peer.ui.text import one_line
from peer.ui.view import OVERRUN_SECONDS, View

TICK_SECONDS = 0.2
RECAP_LINES = 8
"""This many of the game's public lines are shown again after the screen is wiped."""

_MOVE = re.compile(r"[a-z]?\d+", re.IGNORECASE)


async def run(player: PlayerHandle, opening: commands.EntryCommand | None = None) -> None:
    """Drive the player until its events end. `opening` is the command that it was started with."""
    with suppress(EOFError):
        await LinesFrontEnd(player, opening).run()


class LineContext(NamedTuple):
    """A line is meant for the audience, or the question, that was shown at its first keystroke."""

    audience: events.Audience
    ask: events.Ask | None


class LinesFrontEnd:
    def __init__(self, player: PlayerHandle, opening: commands.EntryCommand | None) -> None:
        self._player = player
        self._view = View(entry=opening)
        self._has_lobby = opening is None
        self._output, self._paint = OutputQueue(), terminal_paint()
        self._interactive = streams.is_terminal(streams.STDIN)
        self._has_prompt = streams.can_draw(streams.STDIN) or (self._interactive and sys.platform == "win32")
        self._console = self._open_console()
        self._progressed, self._join_line_changed = asyncio.Event(), asyncio.Event()
        self._arrived = False
        """It is true once this player has seen a room or the lobby."""
        self._last_sent: Receipt | None = None
        self._pending_change: tuple[commands.Command, Receipt] | None = None
        """This is the latest command that changes what a plain line means.

        A pipe sends its next lines before that command has taken effect.
        """
        self._last_ask: events.Ask | None = None
        self._start_failed = False
        self._decision: Decision | None = None
        """The next line chooses among these options."""
        self._begun_in: LineContext | None = None
        """It is None until a line is begun in a room."""
        self._cut_short: tuple[float, LineContext | None] = 0.0, None
        """This holds when the clock last ended a line, and what that line was for."""
        self._recap: deque[str] = deque(maxlen=RECAP_LINES)

    async def run(self) -> None:
        jobs = self._read_input(), self._keep_clipboard_current(), self._count_down(), self._output.pump()
        await alongside(self._print_events(), *jobs)

    def _open_console(self) -> PlainConsole | PromptConsole:
        if not self._has_prompt:
            return PlainConsole(self._output)
        names = [f"/{name}" for name in [*slash.SLASH_COMMANDS, *slash.FRONT_END_COMMANDS]]
        return PromptConsole(self._output, self._prompt, names, self._on_edit)

    # Events

    async def _print_events(self) -> None:
        async for event in self._player.events():
            lines = transcript.follow(event, self._view, self._paint)
            if self._view.room and self._view.room.pass_keyboard:
                await self._pass_keyboard(self._view.room.pass_keyboard)
                continue
            if isinstance(event, events.Say) and not event.private:
                self._recap.extend(lines)
            elif isinstance(event, events.Error) and event.text and self._has_prompt:
                lines.append("  The up arrow brings it back.")
            await self._console.write("\n".join(lines), error=isinstance(event, events.Error))
            await self._react(event)
            self._progressed.set()
        await self._output.drain()

    async def _react(self, event: events.Event) -> None:
        match event:
            case events.Ask():
                self._last_ask = event
            case events.Audience(members=tuple()) if self._interactive and not self._has_prompt:
                # Such a terminal hides keystrokes, so the next line may have been begun for this group.
                self._begun_in = self._begun_in or LineContext(event, None)
            case events.Over():
                self._recap.clear()
            case events.Hosting() | events.Reach() | events.Shares(shares=[_, *_]):
                self._join_line_changed.set()
            case events.Lobby() | events.Room():
                self._arrived = True
            case events.Left():
                self._decision = None
            case events.Error(action="start"):
                self._start_failed = True
            case events.Error(action="join") if offer := self._view.watch_offer:
                await self._offer_to_watch(offer)

    async def _offer_to_watch(self, offer: commands.Join) -> None:
        if self._interactive:
            await self._ask_to_decide(Decision("Watch, and play once a seat is free?", "", {"Yes": (offer,)}))
        elif not self._has_lobby:
            self._player.finish()

    async def _ask_to_decide(self, decision: Decision) -> None:
        self._decision = decision
        hint = " | ".join([*map(str.lower, decision.options), "no"])
        await self._console.write(
            " ".join(filter(None, ["?", decision.question, decision.note, f"[{hint}]"]))
        )

    async def _pass_keyboard(self, request: str) -> None:
        """Show nothing more until the next player has pressed Enter."""
        self._console.clear()
        await self._console.write(one_line(f"* {request} Then press Enter."))
        while self._view.room and self._view.room.pass_keyboard:
            self._progressed.clear()
            await self._progressed.wait()
        await self._console.write("\n".join(self._recap))

    async def _keep_clipboard_current(self) -> None:
        copied = None
        while await self._join_line_changed.wait():
            self._join_line_changed.clear()
            if self._view.room and (wanted := links.text_to_copy(self._view.room)) != copied:
                copied = wanted
                if await clipboard.copy(wanted):
                    await self._console.write(one_line(f"* Copied to the clipboard: {wanted}"))

    async def _count_down(self) -> None:
        while isinstance(self._console, PromptConsole):
            await asyncio.sleep(TICK_SECONDS)
            if (room := self._view.room) and room.seconds_left is not None:
                self._console.refresh()
                if self._view.seconds_to_hand_in == 0 and self._is_typing_answer(room.ask):
                    self._cut_short = time.monotonic(), self._begun_in
                    self._console.enter()

    def _is_typing_answer(self, ask: events.Ask | None) -> bool:
        line, meant_for = self._console.typed.strip(), self._begun_in and self._begun_in.ask
        return bool(line and not line.startswith("/") and ask and meant_for and meant_for.id == ask.id)

    # Input

    def _on_edit(self) -> None:
        when, context = self._cut_short
        if not self._begun_in and time.monotonic() - when < OVERRUN_SECONDS:
            self._begun_in = context  # The rest of that answer is refused as late, and is not taken for chat.
        self._begun_in = self._context() if self._console.typed else None

    def _context(self) -> LineContext | None:
        if not (room := self._view.room):
            return None
        if self._begun_in and not self._has_prompt:
            return self._begun_in._replace(ask=room.ask)
        return self._begun_in or LineContext(room.audience, room.ask)

    def _prompt(self) -> str:
        room, context = self._view.room, self._context()
        if self._decision:
            return "choose> " if room else "watch> "
        if not (room and context):
            return "lobby> " if self._has_lobby else "> "
        clock = "" if (seconds := room.seconds_left) is None else f" ({wording.countdown(seconds)})"
        if room.pass_keyboard:
            return f"Enter{clock}> "
        return f"{'answer' if context.ask else _addressee(context.audience)}{clock}> "

    async def _read_input(self) -> None:
        hold_open = isinstance(self._view.entry, commands.Host | commands.Resume)
        while True:
            try:
                line = (await self._console.read()).strip()
                hold_open = False
                await self._handle_line(line)
            except Failure as failure:
                await self._console.write(one_line(f"! {failure.message}"), error=True)
            except EOFError:
                if self._interactive:
                    raise  # A person wants out now, whatever is still queued.
                if not hold_open:  # A host that is given no input at all keeps its room open.
                    self._player.finish()
                return

    async def _handle_line(self, line: str) -> None:
        # A pipe's lines were written with nothing in view, so the player ties each to what is in force.
        room, context = self._view.room, self._context() if self._interactive else None
        decision, self._decision, self._begun_in = self._decision, None, None
        if room and room.pass_keyboard and not (line.startswith("/") and slash.split(line)[0] in slash.EXITS):
            room.pass_keyboard = None
            self._progressed.set()
        elif decision:
            await self._decide(decision, line)
        elif line.startswith("/"):
            await self._handle_slash_command(*slash.split(line), context)
        elif line:
            await self._let_events_catch_up()
            await self._send_typed(slash.SLASH_COMMANDS[self._command_name_for(line, context)], line, context)
        elif command := await self._command_for_enter():
            await self._send(command)

    async def _decide(self, decision: Decision, line: str) -> None:
        """The start of an option will do, and Enter alone takes the first."""
        labels = [label for label in decision.options if fold(label).startswith(fold(line))]
        for command in decision.options[labels[0]] if labels else ():
            receipt = await self._send(command)
            if isinstance(command, commands.Join):
                receipt.add_done_callback(self._end_if_refused)
        if labels:
            return
        if self._view.room:
            await self._console.write("* You stay in the room.")
        elif not self._has_lobby:
            self._player.finish()

    def _end_if_refused(self, receipt: Receipt) -> None:
        if receipt.result() and not self._has_lobby:
            self._player.finish()

    async def _handle_slash_command(self, name: str, rest: str, context: LineContext | None) -> None:
        if name in slash.EXITS:
            raise EOFError
        if name in slash.FRONT_END_COMMANDS:
            await self._let_events_catch_up()
            await self._console.write(transcript.command_output(name, self._view, self._paint))
        else:
            await self._send_typed(slash.find(name, slash.FRONT_END_COMMANDS), rest, context)

    async def _let_events_catch_up(self) -> None:
        while not (self._interactive or self._arrived):
            self._progressed.clear()
            await self._progressed.wait()

    async def _command_for_enter(self) -> commands.AnyCommand | None:
        """Enter answers a question that takes any text, or goes on. A pipe's empty line waits for either."""
        if not self._interactive:
            await self._let_events_catch_up()
            if self._last_sent:
                await asyncio.wait([self._last_sent])
            while (
                (room := self._view.room)
                and room.local
                and not (room.ask or room.wait or room.result or self._start_failed)
            ):
                self._progressed.clear()
                await self._progressed.wait()
        if not (room := self._view.room):
            return None
        if room.wait:
            return commands.Skip(room.wait.id)
        return commands.Answer("") if (ask := room.ask) and takes_any_text(ask) else None

    def _command_name_for(self, line: str, context: LineContext | None) -> str:
        """Decide which command a plain line stands for, by the rule that `/help` states."""
        room = self._view.room
        coming = None
        if self._pending_change:
            command, receipt = self._pending_change
            coming = None if receipt.done() else command
        if (room and ((context or room).ask or room.local)) or isinstance(coming, commands.Play):
            return "answer"
        in_match = (room and room.playing and room.seated) or isinstance(coming, commands.Start)
        if in_match and self._looks_like_a_move(line):
            return "answer"
        return "chat" if room or coming or not self._has_lobby else "lobby_chat"

    def _looks_like_a_move(self, line: str) -> bool:
        ask, board = self._last_ask, self._view.room.board if self._view.room else None
        return bool(_MOVE.fullmatch(line) or (ask and is_on_offer(line, ask, board)))

    async def _send_typed(self, typed: slash.SlashCommand, text: str, context: LineContext | None) -> None:
        room = self._view.room
        fields = typed.read(text, room.members if room else ())
        if typed.secrets and self._view.profile and (warning := self._view.profile.warning):
            if not self._interactive:
                for _ in typed.secrets:  # A pipe's next line is the password, which must not pass for chat.
                    await self._console.read()
            raise Failure("insecure_directory", warning)
        for name in typed.secrets:
            fields[name] = await self._console.read_secret(f"{name.replace('_', ' ').capitalize()}: ")
        command = typed.build(fields)
        if not (room and context):
            await self._send(command)
        elif isinstance(command, commands.Leave) and (decision := host_choices.how_to_leave(room)):
            await self._ask_to_decide(decision)
        else:
            await self._send(slash.tied(command, room, context.audience, context.ask))

    async def _send(self, command: commands.AnyCommand) -> Receipt:
        self._view.sent(command)
        self._last_sent = receipt = await self._player.send(command)
        if isinstance(command, commands.EntryCommand | commands.Start):
            self._pending_change, self._start_failed = (command, receipt), False
        return receipt


def _addressee(audience: events.Audience) -> str:
    if audience.closed:
        return "chat closed"
    if audience.members:
        return f"to {wording.listed(audience.members)}"
    return "to some" if audience.private else "room"
