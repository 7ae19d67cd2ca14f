"""One stay in a room, as its guest or its host, through every lost connection and change of host."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from random import SystemRandom
from typing import TYPE_CHECKING

from peer.errors import Failure
from peer.net.handshake import Credential
from peer.protocol import commands, events, messages
from peer.room import succession
from peer.room.member import Member, Output
from peer.room.room import Room
from peer.session import referee
from peer.session.channel import Channel, RemoteChannel, take_seat
from peer.session.context import Context
from peer.session.room_session import RoomSession
from peer.session.saved import SavedSeat
from peer.session.timing import at_most
from peer.tasks import Tasks

if TYPE_CHECKING:
    from peer.session.hosting import RoomHost

PLAN_SECONDS = 0.05
RETRY_SECONDS = 0.2
# One host that does not know our seat may be a stale one. If no other turns up, the seat is gone.
UNKNOWN_SEAT_SECONDS = 10
PARTING_SECONDS = 0.3

LOST = events.Left("lost", "The host did not come back, and nobody took over.")


class Membership(RoomSession):
    def __init__(
        self, context: Context, member: Member, saved: SavedSeat, at: tuple[str, int] | None = None
    ) -> None:
        super().__init__(context.emit)
        self._context, self._member, self._saved, self._at = context, member, saved, at
        self._channel: Channel | None = None
        self._hosting: RoomHost | None = None
        self._joined = self._sandbox_built = self._dismissed = False
        self._may_host = asyncio.Event()
        self._tasks, self._parting = Tasks(), Tasks()

    @property
    def backlog(self) -> int:
        return self._member.backlog

    @property
    def code(self) -> str | None:
        return str(self._member.seated.code) if self._member.seated else None

    def host(self, room: Room) -> None:

        from peer.session.hosting import RoomHost  # Certificates are slow to import, and guests need none.

        self._hosting = RoomHost(self._context, room, self._saved)
        self._may_host.set()
        channel = self._hosting.connect()
        channel.send(messages.Enter(self._member.name))
        self._listen(channel)

    def join(self, channel: RemoteChannel) -> None:
        self._saved.forget_room()
        self._listen(channel)

    def submit(self, command: commands.RoomCommand) -> None:
        self._perform(self._member.submit(command))

    async def close(self) -> None:
        if not self.left:
            self._perform(self._member.leave_now())
            await at_most(PARTING_SECONDS, self.until(lambda: False))
        self._part()
        await self._tasks.close()
        await self._parting.join()
        if self._dismissed:
            self._saved.forget()
        self._saved.release()

    def _listen(self, channel: Channel) -> None:
        if not self._tasks and not self._sandbox_built:
            self._tasks.start(self._prepare_sandbox())
        self._channel, self._joined = channel, False
        channel.listen(partial(self._receive, channel), partial(self._lose, channel))
        self._tell_readiness()

    def _tell_readiness(self) -> None:
        if self._channel:
            lan_only = self._context.settings.lan_only
            self._channel.send(self._member.ready(sandbox=self._sandbox_built, lan_only=lan_only))

    def _receive(self, channel: Channel, message: messages.ToGuest) -> None:
        if channel is self._channel:
            self._perform(self._member.receive(message))

    def _perform(self, outputs: list[Output]) -> None:
        for output in outputs:
            if not isinstance(output, commands.Command):
                self._show(output)
            elif self._channel:
                self._channel.send(output)
        self.stir()

    def _show(self, event: messages.ToGuest) -> None:
        context = self._context
        match event:
            case events.Chat():
                self.emit(event)
            case messages.Seated():
                if self._channel and not self._joined:
                    self._joined = True
                    self.emit(events.Joined(str(event.code), event.you, self._channel.path))
                self._remember(event)
            case messages.GameScript(script, sha256):
                if not self._hosting and script.sha256 == sha256:
                    context.library.keep_from_host(script)
            case events.Left():
                self._dismissed = True
                self._end(event)
            case events.Room():
                if self._member.copy:
                    self._may_host.set()
                self.view = event
                self.emit(event)
            case _:
                self.emit(event)

    def _remember(self, seated: messages.Seated) -> None:
        if not self._context.directory:
            with suppress(Failure):
                self._context = self._context.through(seated.directory)
        directory = self._context.directory
        self._saved.keep_seat(seated, self._member.name, directory.url if directory else None, self._at)

    def _end(self, left: events.Left) -> None:
        self.left = left
        self.emit(left)
        self._part()
        self.stir()

    def _part(self) -> None:
        """Let go of the host, whether it is another peer or this one."""
        channel, hosting, self._channel, self._hosting = self._channel, self._hosting, None, None
        if isinstance(channel, RemoteChannel):
            self._parting.start(channel.close())
        if hosting:
            self._parting.start(hosting.close())

    def _lose(self, channel: Channel, cause: Failure | None) -> None:
        if channel is self._channel:
            hosting = self._hosting
            self._part()
            self._perform(self._member.lose_host())
            self._tasks.start(self._recover(hosting, cause))

    async def _recover(self, hosting: "RoomHost | None", cause: Failure | None) -> None:
        if hosting and hosting.successor:
            self.join(hosting.successor)
            return
        why = "The host is changing." if self._member.moving else "Lost the connection to the host."
        why = cause.message if cause and cause.code.startswith("relay_") else why
        self.emit(events.Status("reconnecting", f"{why} Reconnecting."))
        lost_at = time.monotonic()
        seeking = asyncio.create_task(self._seek(lost_at))
        try:
            while not seeking.done() and (plan := self._member.plan(time.monotonic() - lost_at)) == "look":
                await asyncio.wait([seeking], timeout=PLAN_SECONDS)
            if seeking.done():
                self.join(seeking.result())
            elif plan == "host":
                self.host(succession.take_over(*self._member.inherit(), SystemRandom(), time.monotonic()))
            else:
                self._perform(self._member.give_up())
                self._end(events.Left("left") if plan == "leave" else LOST)
        except Failure as failure:
            self._end(events.Left("kicked" if failure.code == "kicked" else "lost", failure.message))
        finally:
            seeking.cancel()

    async def _seek(self, lost_at: float) -> RemoteChannel:
        from peer.session.paths.search import search

        context, seated, told = self._context, self._member.seated, set()
        assert seated
        credential = Credential(seated.seat, seated.token)
        known_at = time.monotonic()
        while True:
            hosts = search(
                context.settings,
                context.directory,
                seated.code.locator,
                credential,
                at=self._at,
                patient=False,
            )
            try:
                return await take_seat(hosts, lambda: self._member.greeting(time.monotonic() - lost_at))
            except Failure as failure:
                if failure.code != "unknown_seat":
                    known_at = time.monotonic()
                if (
                    failure.code in succession.FINAL_REFUSALS
                    or time.monotonic() - known_at > UNKNOWN_SEAT_SECONDS
                ):
                    raise
                if failure.code.startswith("relay_") and failure.message not in told:
                    told.add(failure.message)
                    self.emit(events.Status("reconnecting", f"{failure.message} Still trying."))
            await asyncio.sleep(RETRY_SECONDS)

    async def _prepare_sandbox(self) -> None:
        """Only a host or an heir needs one, so nobody else pays for building it."""
        if not await referee.is_built(self._context):
            await self._may_host.wait()
            if not await referee.build(self._context):
                return
        self._sandbox_built = True
        self._tell_readiness()
