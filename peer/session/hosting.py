"""Hosts a room: feeds its rules what happens, and performs the effects that come back."""

import asyncio
import time
from contextlib import aclosing, suppress
from functools import partial
from itertools import count

from peer.codes import Code
from peer.errors import Failure
from peer.net.connection import Connection
from peer.net.handshake import Credential
from peer.protocol import events, messages
from peer.room import effects, rules, seating, succession, views
from peer.room.room import Room
from peer.session.channel import OnClose, OnMessage, RemoteChannel, hang_up
from peer.session.context import Context
from peer.session.paths.reach import Listing, Reach
from peer.session.referee import Referee
from peer.session.saved import SavedSeat
from peer.tasks import Tasks

TICK_SECONDS = 0.25
RIVAL_PAUSE_SECONDS = 2


class LocalChannel:
    """The in-memory connection of a member on the host's own machine."""

    path: events.Path = "lan"

    def __init__(self, hosting: "RoomHost", number: int) -> None:
        self._hosting, self._number = hosting, number
        self.deliver: OnMessage
        self.on_close: OnClose

    def listen(self, on_message: OnMessage, on_close: OnClose) -> None:
        self.deliver, self.on_close = on_message, on_close

    def send(self, message: messages.ToHost) -> None:
        # Later, because the rules may be in the middle of delivering what this answers.
        asyncio.get_running_loop().call_soon(self._hosting.step, rules.Received(self._number, message))


class RoomHost:
    def __init__(self, context: Context, room: Room, saved: SavedSeat | None) -> None:
        """With no seat to save, the room is for this machine alone, and nothing listens."""
        self.successor: RemoteChannel | None = None
        """Our seat at the rival that we yielded to."""
        self._context, self._room, self._saved = context, room, saved
        room.directory = context.directory.url if context.directory else None
        self._numbers = count()
        self._locals: dict[int, LocalChannel] = {}
        self._remotes: dict[int, Connection] = {}
        self._referee = Referee(context, lambda job, outcome: self.step(rules.Finished(job, outcome)))
        self._tasks, self._hang_ups = Tasks(), Tasks()
        self._looking: asyncio.Task[None] | None = None
        self._closing: asyncio.Task[None] | None = None
        self._code: Code | None = None
        self._reach = Reach(context.settings, context.directory, self) if saved else None
        if self._reach:
            self._reach.open(_listing(views.announcement(room, views.overview(room))))
            self._show_code(room.state.code)
        self._tasks.start(self._tick())

    def connect(self, *, as_host: bool = True) -> LocalChannel:
        number = next(self._numbers)
        channel = self._locals[number] = LocalChannel(self, number)
        self.step(rules.Connected(number, self._room.state.host.id if as_host else None))
        return channel

    def step(self, given: rules.Input) -> None:
        for effect in rules.step(self._room, given, time.monotonic()):
            self._perform(effect)

    async def close(self) -> None:
        """Stop as a crash would, unless the room has ended: an heir takes over, or it can be resumed."""
        self.step(rules.Abandoned())
        assert self._closing
        await asyncio.shield(self._closing)

    # The door

    def password_for(self, seat: str | None) -> str:
        return seating.password_for(self._room, seat)

    def wrong_password(self, seat: str | None) -> None:
        if seat is None:
            self.step(rules.WrongCode())

    def admit(self, connection: Connection, seat: str | None) -> None:
        number = next(self._numbers)
        self._remotes[number] = connection
        connection.start(partial(self._on_line, number), partial(self._on_lost, number))
        self.step(rules.Connected(number, seat))

    def locator_taken(self) -> None:
        self.step(rules.LocatorTaken())

    def reach_changed(self, event: events.Reach) -> None:
        self._context.emit(event)

    def _on_line(self, number: int, line: bytes) -> None:
        if (message := messages.from_guest(line)) is not None:
            self.step(rules.Received(number, message))

    def _on_lost(self, number: int) -> None:
        if self._remotes.pop(number, None):
            self.step(rules.Disconnected(number))

    # The effects

    def _perform(self, effect: effects.Effect) -> None:
        match effect:
            case effects.Send():
                self._send(effect)
            case effects.Save(change) if self._saved:
                self._saved.keep_room(change, self._room.directory)
            case effects.Submit() | effects.Begin() | effects.Rebuild():
                self._referee.start(effect)
            case effects.StopSandbox():
                self._referee.stop()
            case effects.Close(number) if number in self._locals:
                self._locals.pop(number).on_close(None)
            case effects.Close(number) if number in self._remotes:
                self._hang_ups.start(hang_up(self._remotes.pop(number)))
            case effects.Announce(code) if self._reach:
                self._show_code(code)
                self._reach.update(_listing(effect))
            case effects.LookForRival(wanted):
                if self._looking:
                    self._looking.cancel()
                self._looking = self._tasks.start(self._look_for_rival()) if wanted else None
            case effects.FindGame() | effects.Deliver():
                self._tasks.start(self._run(effect))
            case effects.Ended(closed, resumable):
                if self._saved and not resumable:
                    self._saved.forget_room()
                self._closing = asyncio.create_task(self._wind_up(closed))

    def _show_code(self, code: Code) -> None:
        if code != self._code:
            self._code, directory = code, self._room.directory
            self._context.emit(events.Hosting(str(code), code.link(directory) if directory else None))

    def _send(self, effect: effects.Send) -> None:
        if remotes := [self._remotes[number] for number in effect.to if number in self._remotes]:
            Connection.broadcast(remotes, messages.encode(effect.message))
        for number, local in list(self._locals.items()):
            if number in effect.to:
                local.deliver(effect.message)

    async def _run(self, job: effects.FindGame | effects.Deliver) -> None:
        try:
            if isinstance(job, effects.FindGame):
                self.step(rules.Finished(job, await self._context.game_store.find(job.name)))
            else:
                await self._context.deliver(job)
                self.step(rules.Finished(job, None))
        except Failure as failure:
            self.step(rules.Finished(job, failure))

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            paths = {n: events.Route(each.path, each.round_trip_ms) for n, each in self._remotes.items()}
            self.step(rules.Tick(paths))

    async def _look_for_rival(self) -> None:
        from peer.session.paths.search import search  # Few hosts ever need it, and the code shows sooner.

        assert self._reach
        context, state = self._context, self._room.state
        while True:
            credential, ours = Credential(state.host.id, state.host.token), [self._reach.fingerprint]
            rivals = search(
                context.settings, context.directory, state.code.locator, credential, skip=ours, patient=False
            )
            with suppress(Failure):
                async with aclosing(rivals):
                    async for connection in rivals:
                        await self._challenge(RemoteChannel(connection))
                        if self._closing:
                            return
            await asyncio.sleep(RIVAL_PAUSE_SECONDS)

    async def _challenge(self, channel: RemoteChannel) -> None:
        try:
            seated = await channel.enter(succession.challenge(self._room))
        except Failure as failure:
            if failure.code in succession.FINAL_REFUSALS:
                self.step(rules.MetRival(None))
            return
        self.step(rules.MetRival(seated.rank))
        if self._closing:
            self.successor = channel
        else:
            await channel.close()

    async def _wind_up(self, closed: bool) -> None:
        self._referee.close()
        await self._tasks.close()
        await asyncio.gather(
            *([self._reach.close(closed)] if self._reach else []),
            *map(hang_up, self._remotes.values()),
            self._hang_ups.join(),
        )


def _listing(announce: effects.Announce) -> Listing:
    return Listing(announce.code.locator, announce.key, announce.heir, announce.provisional, announce.summary)
