"""One stay in a room, as its guest or its host, through every lost connection and change of host."""

import asyncio
import logging
import time
from contextlib import suppress
from functools import partial
from random import SystemRandom
from typing import TYPE_CHECKING

from peer.errors import Failure
from peer.net.handshake import Credential
from peer.protocol import commands, events, messages
from peer.room.member import Member, Output
from peer.room.reconnecting import RETRY_SECONDS, Reconnection, Stage
from peer.session.channel import Channel, RemoteChannel, take_seat
from peer.session.context import Context
from peer.session.paths.direct import DirectPaths
from peer.session.paths.moves import MoveSchedule, move_credential
from peer.session.room_session import RoomSession
from peer.session.saved import SavedSeat
from peer.session.timing import at_most
from peer.session.understudy import Understudy
from peer.session.venue import Venue
from peer.tasks import Tasks

if TYPE_CHECKING:
    from peer.room.room import HostedRoom
    from peer.session.hosting import RoomHost
    from peer.session.sharing import GuestShares

STAGE_CHECK_SECONDS = 0.05
PARTING_SECONDS = 0.3

log = logging.getLogger(__name__)


class Membership(RoomSession):
    def __init__(
        self, context: Context, member: Member, saved: SavedSeat, venue: Venue, *, same_ports: bool = False
    ) -> None:
        super().__init__(context.emit)
        self._context, self._member, self._saved, self._venue = context, member, saved, venue
        venue.heirs = member.heir_addresses
        self._channel: Channel | None = None
        self._host: RoomHost | None = None
        self._last_host: RoomHost | None = None
        self._understudy = Understudy(context, member, self._tell_readiness)
        self._same_ports = same_ports
        self._shares: GuestShares | None = None
        self._joined = self._dismissed = False
        self._tasks, self._parting, self._moving = Tasks(), Tasks(), Tasks()
        self._moves = MoveSchedule()

    @property
    def backlog(self) -> int:
        return len(self._member.backlog)

    def pending(self, action: str) -> int:
        return sum(command.action == action for command in self._member.backlog)

    @property
    def code(self) -> str | None:
        return str(self._member.seated.code) if self._member.seated else None

    def host(self, room: "HostedRoom") -> None:
        from peer.session.hosting import RoomHost  # It takes 50 ms, and few guests ever host.

        if self._last_host:
            self._last_host.stop_parting()
        referee, standby = self._understudy.hand_over(room.state.script)
        host = RoomHost(self._context, room, referee)
        host.open(self._venue, self._saved, standby)
        self._host = self._last_host = host
        channel = host.connect()
        channel.send(self._member.greeting()[0])
        self._listen(channel)

    def join(self, channel: RemoteChannel) -> None:
        self._saved.forget_room()
        self._understudy.stand_by()
        self._listen(channel)
        if channel is self._channel and channel.path == "relay" and not self._context.settings.relay_only:
            self._moving.start(self._leave_relay(channel))

    def submit(self, command: commands.RoomCommand) -> None:
        self._perform(self._member.submit(command))

    async def close(self) -> None:
        if not self.left:
            self._perform(self._member.leave_now())
            await at_most(PARTING_SECONDS, self.until(lambda: False))
        self._part()
        await self._tasks.close()
        await self._moving.close()
        if self._shares:
            await self._shares.close()
        await self._understudy.close()
        await self._parting.join()
        if self._dismissed:
            self._saved.forget()
        self._saved.release()

    def _listen(self, channel: Channel) -> None:
        self._channel, self._joined = channel, False
        channel.listen(partial(self._receive, channel), partial(self._lose, channel))
        self._tell_readiness()

    async def _leave_relay(self, channel: RemoteChannel) -> None:
        connection, member = channel.connection, self._member
        for delay in self._moves.delays(connection.fingerprint):
            await asyncio.sleep(delay)
            assert member.seated
            paths = DirectPaths(self._venue, member.seated.code.locator, channel)
            with suppress(Failure):
                successor = await paths.any(move_credential(member.seated))
                self._moves.count(connection.fingerprint)
                if await connection.move_to(successor):
                    self.emit(events.Joined(str(member.seated.code), member.seated.you, channel.path))
                return

    def _tell_readiness(self) -> None:
        if self._channel:
            self._channel.send(self._understudy.readiness)

    def _receive(self, channel: Channel, message: messages.ToGuest) -> None:
        if channel is self._channel:
            self._perform(self._member.receive(message))
            if isinstance(message, messages.Copy | messages.CopyStep):
                self._understudy.keep_up()

    def _perform(self, outputs: list[Output]) -> None:
        for output in outputs:
            if not isinstance(output, commands.Command):
                self._show(output)
            elif self._channel:
                self._channel.send(output)
        self.notify()

    def _show(self, event: messages.ToGuest) -> None:
        match event:
            case events.Chat():
                self.emit(event)
            case messages.Seated():
                if self._channel and not self._joined:
                    log.info("Seated by a %s connection, under %s", self._channel.path, event.rank)
                    self._joined = True
                    self.emit(events.Joined(str(event.code), event.you, self._channel.path))
                if self._shares:
                    self._shares.follow(event)
                self._remember(event)
            case messages.ShareOffer():
                self._take_shares(event)
            case messages.GameScript(script, sha256):
                if not self._host and script.sha256 == sha256:
                    self._context.library.keep_from_host(script)
            case events.Left():
                self._dismissed = True
                self._end(event)
            case events.Room():
                # An heir that reconnects is without its copy for a moment, and keeps its sandbox meanwhile.
                if event.heir is not None and not self._member.copy:
                    self._understudy.keep_up()
                self.view = event
                self.emit(event)
            case _:
                self.emit(event)

    def _take_shares(self, offer: messages.ShareOffer) -> None:
        from peer.session.sharing import GuestShares  # It takes 6 ms, and most rooms share nothing.

        if self._member.seated and isinstance(self._channel, RemoteChannel):
            self._shares = self._shares or GuestShares(
                self._context, self._venue, same_ports=self._same_ports
            )
            self._shares.take_offer(offer, self._member.seated, self._channel)

    def _remember(self, seated: messages.Seated) -> None:
        venue = self._venue
        with suppress(Failure):
            venue.directory = venue.directory or self._context.directory_at(seated.directory)
        self._saved.keep_seat(seated, self._member.name, venue.directory_url, venue.at)

    def _end(self, left: events.Left) -> None:
        log.info("The stay is over: %s", left.reason)
        self.left = left
        self.emit(left)
        self._part()
        self.notify()

    def _part(self) -> None:
        """Let go of the host, whether it is another peer or this one."""
        channel, host, self._channel, self._host = self._channel, self._host, None, None
        self._moving.cancel()
        if isinstance(channel, RemoteChannel):
            self._parting.start(channel.close())
        if host:
            self._parting.start(host.close())

    def _lose(self, channel: Channel, cause: Failure | None) -> None:
        if channel is self._channel:
            host = self._host
            self._part()
            self._perform(self._member.lose_host())
            self._tasks.start(self._reconnect(host, cause))

    async def _reconnect(self, former: "RoomHost | None", cause: Failure | None) -> None:
        if former and (successor := former.successor):
            with suppress(Failure):
                await successor.enter()
                self.join(successor)
                return
        reconnection = Reconnection(self._member, time.monotonic())
        self._perform([*reconnection.explain(cause)])
        seeking = self._tasks.start(self._seek(reconnection))
        while not seeking.done() and (stage := reconnection.stage(time.monotonic())).searching:
            await asyncio.wait([seeking], timeout=STAGE_CHECK_SECONDS)
        if seeking.done():
            self.join(seeking.result())
            return
        seeking.cancel()
        if stage is Stage.TAKING_OVER:
            try:
                self.host(reconnection.take_over(SystemRandom(), time.monotonic()))
            except Failure as failure:
                self._end(events.Left("lost", failure.message))
        else:
            self._perform(self._member.give_up())
            self._end(reconnection.farewell(time.monotonic()))

    async def _seek(self, reconnection: Reconnection) -> RemoteChannel:
        assert self._member.seated
        locator = self._member.seated.code.locator
        while True:
            claim, password = reconnection.credential(time.monotonic())
            hosts = self._venue.search(locator, Credential(claim, password))
            try:
                return await take_seat(hosts, lambda: reconnection.greeting(time.monotonic()))
            except Failure as failure:
                self._perform([*reconnection.hear_refusal(failure, claim, time.monotonic())])
            await asyncio.sleep(RETRY_SECONDS)
