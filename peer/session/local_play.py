"""A match on this machine alone: a room with nothing listening, whose people share the one keyboard.

Each person is an ordinary member of that room. `OneKeyboard` makes their events into one stream, with one
question open at a time.
"""

import asyncio
import time
from dataclasses import dataclass, field
from functools import partial
from random import SystemRandom

from msgspec.structs import replace

from games.script import Script
from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.room import rules, views
from peer.room.guest import Member, MemberOutput
from peer.room.model import HostSetup
from peer.session import match_runner
from peer.session.context import Context
from peer.session.hosting import RoomHost
from peer.session.room_session import PendingCommand, RoomSession
from peer.tasks import Tasks


@dataclass
class _LocalSeat:
    ask: events.Ask | None = None
    boards: dict[str | None, events.Show] = field(default_factory=dict)
    unread: list[events.Say] = field(default_factory=list)
    """Private lines wait for the seat's next turn. Shown at once, they could be covered unread."""


class OneKeyboard:
    """The first seat is the host's. With `keeps_secrets`, no seat is shown what was meant for another."""

    def __init__(self, seats: int, *, keeps_secrets: bool) -> None:
        self.holder = 0
        """The seat that has the keyboard."""
        self.ask: events.Ask | None = None
        """The question on the screen."""
        self.room: events.Room | None = None
        self._room_shown: events.Room | None = None
        self._seats = [_LocalSeat() for _ in range(seats)]
        self._keeps_secrets = keeps_secrets and seats > 1
        self._secret_on_screen = False
        self._last_say = 0
        self._last_racer = -1

    def hear(self, number: int, message: messages.ToGuest) -> list[events.Event]:
        """What to show of a message to one seat."""
        seat = self._seats[number]
        match message:
            case events.Ask():
                seat.ask = message
            case events.Show():
                seat.boards[message.name] = message
                if number == self.holder:
                    return [message]
            case events.Say(private=True) if self._keeps_secrets:
                seat.unread.append(message)
            case events.Say() if message.id > self._last_say:
                self._last_say = message.id
                return [message]
            case events.Say():
                pass  # Another seat has heard it, so it is on the screen already.
            case events.Error() | messages.Done():
                return [message]
            case events.Room():
                # Only a seat's own view tells whether it is being asked in secret.
                if seat.ask and (
                    seat.ask.player not in message.waiting_for or seat.ask.player in message.bots
                ):
                    seat.ask = None
                if number == 0:
                    self.room = message
                    return self._show_room()
            case events.Over() if number == 0:
                return [*self._end_match(), message]
            case messages.Results() if number == 0:
                return [message]
            case messages.Seated() if number == 0:
                return [events.Joined("", message.you, "lan")]
            case _ if number == 0 and isinstance(message, events.RoomEvent):
                return [message]
        return []

    def next_question(self, *, race: bool) -> list[events.Event]:
        """What to show once every seat has heard all that the room had to say."""
        asks = {number: seat.ask for number, seat in enumerate(self._seats) if seat.ask}
        if self.ask and self.ask == asks.get(self.holder):
            return []
        self.ask = None
        if not asks:
            return self._show_room()
        if race:  # Nobody can be quicker at one keyboard, so people take turns at having the first try.
            number = self._last_racer = min(asks, key=lambda number: (number <= self._last_racer, number))
        else:
            number = min(asks, key=lambda number: asks[number].id)
        self.ask = ask = asks[number]
        shown = self._pass_to(number, ask)
        simultaneous = len(asks) > 1 and not race
        self._secret_on_screen |= ask.secret or simultaneous
        return [*self._show_room(), *shown, ask]

    def answered(self) -> None:
        """Take the question off the screen. If its answer is refused, the room puts it again."""
        self.ask = self._seats[self.holder].ask = None

    def _pass_to(self, number: int, ask: events.Ask) -> list[events.Event]:
        last, seat = self._seats[self.holder], self._seats[number]
        shown: list[events.Event] = [
            each for each in seat.boards.values() if each != last.boards.get(each.name)
        ]
        secrets = self._secret_on_screen or ask.secret or seat.unread or seat.boards != last.boards
        if self._keeps_secrets and number != self.holder and secrets:
            request = events.Status("pass_keyboard", f"Pass the keyboard to {ask.player}.", done=True)
            shown, self._secret_on_screen = [request, *seat.boards.values()], False
        self._secret_on_screen |= bool(seat.unread)
        shown += seat.unread
        self.holder, seat.unread = number, []
        return shown

    def _show_room(self) -> list[events.Event]:
        room = self.room
        if room and self.ask and self.ask.secret and self._seats[self.holder].ask:
            room = replace(room, waiting_for=[self.ask.player])
        before, self._room_shown = self._room_shown, room
        return [room] if room and room != before else []

    def _end_match(self) -> list[events.Say]:
        unread = {line.id: line for seat in self._seats for line in seat.unread}
        self._seats = [_LocalSeat() for _ in self._seats]
        self._secret_on_screen = False
        return [unread[number] for number in sorted(unread)]


class LocalPlay(RoomSession):
    def __init__(
        self, context: Context, script: Script, name: str, command: commands.Play, *, attended: bool
    ) -> None:
        """A program's commands wait for the next question. If the play is `attended` by a person, none do."""
        super().__init__(context.emit)
        people = _count_people(script, command)
        opening = commands.Host(options=command.options)
        setup = HostSetup(context.platform.cipher, source=command.game, seed=command.seed, in_turn=True)
        self._room = rules.open_room(script, name, opening, setup, SystemRandom(), time.monotonic())
        self._context, self._attended = context, attended
        self._keyboard = OneKeyboard(people, keeps_secrets=attended)
        self._heard = asyncio.Event()
        self._tasks = Tasks()
        self._tasks.start(self._prepare_sandbox())
        self._tasks.start(self._keep_asking())
        self._hosting = RoomHost(context, self._room)
        self._members = [Member(f"Player {seat + 1}" if seat else name) for seat in range(people)]
        self._channels = [self._hosting.connect(as_host=seat == 0) for seat in range(people)]
        for seat, (member, channel) in enumerate(zip(self._members, self._channels, strict=True)):
            channel.listen(partial(self._receive, seat), lambda _: None)
            channel.send(member.greeting()[0])
        for _ in range(command.bots):
            self.submit(commands.AddBot())
        self.submit(commands.Start())

    async def carry_out(self, pending: PendingCommand) -> None:
        if isinstance(pending.command, commands.MemberCommand | commands.PauseRoom):
            raise Failure(
                "not_shared", "This match is on this machine alone. Host a room to play with others."
            )
        # Who holds the keyboard next is known only when the last command has had all of its effects.
        await self.until(lambda: self._is_ready)
        await super().carry_out(pending)

    def submit(self, command: commands.RoomCommand) -> None:
        keyboard = self._keyboard
        if isinstance(command, commands.Answer) and keyboard.ask and command.id in (None, keyboard.ask.id):
            keyboard.answered()
        seat = keyboard.holder if isinstance(command, commands.Answer | commands.QuitGame) else 0
        self._perform(seat, self._members[seat].submit(command))

    async def close(self) -> None:
        await self._tasks.close()
        await self._hosting.close()

    @property
    def _is_ready(self) -> bool:
        if self._heard.is_set() or not self.view or not self._is_idle:
            return False
        is_asked = self._keyboard.ask is not None or views.wait(self._room) is not None
        return self._attended or is_asked or self.view.phase == "waiting"

    @property
    def _is_idle(self) -> bool:
        return all(member.idle for member in self._members)

    async def _prepare_sandbox(self) -> None:
        if not await match_runner.is_built(self._context):
            await match_runner.build(self._context)

    def _receive(self, seat: int, message: messages.ToGuest) -> None:
        self._perform(seat, self._members[seat].receive(message))
        self._heard.set()

    def _perform(self, seat: int, outputs: list[MemberOutput]) -> None:
        for output in outputs:
            if isinstance(output, commands.Command):
                self._channels[seat].send(output)
            else:
                for event in self._keyboard.hear(seat, output):
                    self.show(event)

    async def _keep_asking(self) -> None:
        """This is a task of its own, so that it runs only when the room has finished telling every seat."""
        while await self._heard.wait() and not self.left:
            self._heard.clear()
            if self._is_idle:
                round_ = self._room.round
                for event in self._keyboard.next_question(race=bool(round_ and round_.race)):
                    self.show(event)
            self._progressed.set()


def _count_people(script: Script, command: commands.Play) -> int:
    bots = command.bots
    people = max(script.min_players - bots, 1) if command.players is None else command.players
    if people < 1 or bots < 0 or not script.min_players <= people + bots <= script.max_players:
        fewest, most = script.min_players, script.max_players
        seats = str(most) if fewest == most else f"{fewest} to {most}"
        raise Failure(
            "bad_players",
            f"{script.title} is for {seats} players, at least one of them a person, "
            f"not {people} and {bots} of the computer's.",
        )
    return people
