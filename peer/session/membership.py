"""One stay in a room, as its guest or its host, through every lost connection and change of host."""

import asyncio
import dataclasses
import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from random import SystemRandom

from msgspec.structs import replace

from peer.errors import Failure
from peer.network import SearchTarget, ShareClient
from peer.protocol import commands, events, messages
from peer.protocol.claims import Credential
from peer.protocol.state import State
from peer.room.guest import Member, MemberOutput
from peer.room.model import HostedRoom, HostSetup
from peer.room.reconnection import GuestState, Reconnection
from peer.session.channels import Channel, RemoteChannel
from peer.session.context import Context
from peer.session.hosting import RoomHost
from peer.session.room_session import RoomSession
from peer.session.saved import SavedSeat
from peer.session.seat_search import SeatSearch
from peer.session.standby import Standby
from peer.tasks import Tasks, at_most

STATE_CHECK_SECONDS = 0.05
LEAVE_SECONDS = 0.3
"""How long a peer that is being stopped waits for its host to confirm that it has left."""

log = logging.getLogger(__name__)


class Membership(RoomSession):
    def __init__(
        self,
        context: Context,
        member: Member,
        saved: SavedSeat,
        target: SearchTarget,
        *,
        same_ports: bool = False,
    ) -> None:
        super().__init__(context.emit)
        self._context, self._member, self._saved, self._target = context, member, saved, target
        target.heirs = member.heir_addresses
        self._channel: Channel | None = None
        self._host: RoomHost | None = None
        self._last_host: RoomHost | None = None
        self._standby = Standby(context, member, self._tell_readiness)
        self._same_ports = same_ports
        self._shares: ShareClient | None = None
        self._joined_as: str | None = None
        self._host_address: tuple[str, int] | None = None
        """Where the last host took our call, if we dialled it."""
        self._dismissed = False
        """The host has ended the stay for good, so the saved seat is of no more use."""
        self._tasks, self._closings, self._relay_exit = Tasks(), Tasks(), Tasks()

    @property
    def code(self) -> str | None:
        return str(self._member.seated.code) if self._member.seated else None

    def host(self, room: HostedRoom) -> None:
        if self._last_host:
            self._last_host.cancel_unlisting()
        runner, ports = self._standby.hand_over(room.state.script)
        host = RoomHost(self._context_for(room.state), room, runner)
        host.open(self._target, self._saved, ports)
        self._host = self._last_host = host
        channel = host.connect()
        channel.send(self._member.greeting()[0])
        self._listen(channel)

    def join(self, channel: RemoteChannel) -> None:
        self._saved.forget_room()
        self._standby.reserve_ports()
        self._listen(channel)
        if channel is self._channel and channel.path == "relay":
            self._relay_exit.start(self._leave_relay(channel))

    def submit(self, command: commands.RoomCommand) -> None:
        self._perform(self._member.submit(command))

    async def close(self) -> None:
        if not self.left:
            self._perform(self._member.stop_now())
            await at_most(LEAVE_SECONDS, self.until(lambda: self.left))
        self._release_host()
        await self._tasks.close()
        await self._relay_exit.close()
        if self._shares:
            await self._shares.close()
        await self._standby.close()
        await self._closings.join()
        if self._dismissed:
            self._saved.forget()
        self._saved.release()

    def _context_for(self, state: State) -> Context:
        """What the first host chose in order to guard the room holds for every later one."""
        settings = self._context.settings
        settings = replace(settings, browsers=settings.browsers and state.browsers)
        if state.lan_only:
            settings = replace(settings, directory=None, lan_only=True, upnp=False, relay=False)
            self._target.directory = None
        return self._context.under(settings)

    def _listen(self, channel: Channel) -> None:
        self._channel, self._joined_as = channel, None
        channel.listen(partial(self._receive, channel), partial(self._lose, channel))
        self._tell_readiness()

    async def _leave_relay(self, channel: RemoteChannel) -> None:
        if await self._context.network.leave_relay(self._target, channel, self._seated):
            self.emit(events.Joined(str(self._seated().code), self._seated().you, channel.path))

    def _seated(self) -> messages.Seated:
        assert self._member.seated
        return self._member.seated

    def _tell_readiness(self) -> None:
        if self._channel:
            self._channel.send(self._standby.readiness)

    def _receive(self, channel: Channel, message: messages.ToGuest) -> None:
        if channel is self._channel:
            self._perform(self._member.receive(message))
            if isinstance(message, messages.Copy):
                self._standby.follow_copy()

    def _perform(self, outputs: Iterable[MemberOutput]) -> None:
        for output in outputs:
            if not isinstance(output, commands.Command):
                self._show(output)
            elif self._channel:
                self._channel.send(output)

    def _show(self, event: messages.ToGuest) -> None:
        match event:
            case messages.Seated():
                if self._channel and event.you != self._joined_as:
                    log.info("Seated by a %s connection, under %s", self._channel.path, event.rank)
                    self._joined_as = event.you
                    self.emit(events.Joined(str(event.code), event.you, self._channel.path))
                if self._shares:
                    self._shares.follow(event)
                self._remember(event)
            case messages.ShareOffer():
                self._take_shares(event)
            case messages.GameScript(script, sha256):
                if not self._host and script.sha256 == sha256:
                    self._context.library.keep_from_host(script)
            case messages.Results() if not self._host:
                # Another host's word cannot pass for this peer's own record.
                players = tuple(replace(player, records=()) for player in event.players)
                self.show(replace(event, players=players, hosted=False))
            case events.Left():
                # A host who closes the room in the middle of a match may yet resume it.
                playing = self.view is not None and self.view.phase == "playing"
                self._dismissed = not (playing and event.reason == "closed")
                self._end(event)
            case events.Room():
                # An heir that reconnects is without its copy for a moment, and keeps its sandbox meanwhile.
                if event.heir is not None and not self._member.copy:
                    self._standby.follow_copy()
                self.show(event)
            case _:
                self.show(event)

    def _take_shares(self, offer: messages.ShareOffer) -> None:
        if self._member.seated and isinstance(self._channel, RemoteChannel):
            self._shares = self._shares or self._context.network.use_shares(
                self._target, self._context.emit, same_ports=self._same_ports
            )
            self._shares.take_offer(offer, self._member.seated, self._channel)

    def _remember(self, seated: messages.Seated) -> None:
        target = self._target
        with suppress(Failure):
            target.directory = target.directory or self._context.directory_at(seated.directory)
        self._saved.keep_seat(seated, self._member.name, target.directory_url, target.at)

    def _end(self, left: events.Left) -> None:
        log.info("The stay is over: %s", left.reason)
        self.show(left)
        self._release_host()

    def _release_host(self) -> None:
        """Let go of the host, whether it is another peer or this one."""
        channel, host, self._channel, self._host = self._channel, self._host, None, None
        self._relay_exit.cancel()
        if isinstance(channel, RemoteChannel):
            self._closings.start(channel.close())
        if host:
            self._closings.start(host.close())

    def _lose(self, channel: Channel, cause: Failure | None) -> None:
        if channel is self._channel:
            host = self._host
            if isinstance(channel, RemoteChannel):
                self._host_address = channel.connection.stream.called
                self._member.route = events.Route(channel.path, channel.connection.round_trip_ms)
            self._release_host()
            self._perform(self._member.lose_host())
            self._tasks.start(self._reconnect(host, cause))

    async def _reconnect(self, former: RoomHost | None, cause: Failure | None) -> None:
        if former and (successor := former.successor):
            with suppress(Failure):
                await successor.enter()
                self.join(successor)
                return
        reconnection = Reconnection(self._member, time.monotonic())
        self._perform(reconnection.explain(cause))
        seeking = self._tasks.start(self._seek(reconnection))
        while not seeking.done() and (state := reconnection.state(time.monotonic())).searching:
            await asyncio.wait([seeking], timeout=STATE_CHECK_SECONDS)
        if seeking.done():
            self.join(seeking.result())
            return
        seeking.cancel()
        if state is GuestState.TAKING_OVER:
            self._take_over(reconnection)
        else:
            self._perform(self._member.give_up())
            self._end(reconnection.farewell(time.monotonic()))

    def _take_over(self, reconnection: Reconnection) -> None:
        setup = HostSetup(self._context.platform.cipher)
        try:
            self.host(reconnection.take_over(setup, SystemRandom(), time.monotonic()))
        except Failure as failure:
            self._end(events.Left("lost", failure.message))

    async def _seek(self, reconnection: Reconnection) -> RemoteChannel:
        while True:
            credential = Credential(*reconnection.credential(time.monotonic()))
            try:
                return await self._search(reconnection, credential).take_seat()
            except Failure as failure:
                self._perform(reconnection.hear_refusal(failure, credential.claim, time.monotonic()))
            await asyncio.sleep(reconnection.retry_seconds(time.monotonic()))

    def _search(self, reconnection: Reconnection, credential: Credential) -> SeatSearch:
        network, locator = self._context.network, self._seated().code.locator
        # The fresh look also dials the last host's address, so that false announcements cannot hide it.
        fresh = dataclasses.replace(self._target, at=self._host_address or self._target.at)
        return SeatSearch(
            lambda skip: network.find_host(fresh if skip else self._target, locator, credential, skip=skip),
            credential.password,
            lambda: reconnection.greeting(time.monotonic()),
            self._member.fresh_look_seconds,
        )
