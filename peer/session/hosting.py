"""Hosts a room: feeds its rules what happens, and performs the effects that come back."""

import asyncio
import time
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from games.script import Script
from peer.codes import Code
from peer.errors import Failure
from peer.net.connection import Connection
from peer.net.handshake import Credential
from peer.protocol import events, messages
from peer.room import door, effects, inputs, names, rivalry, rules, sharing, views
from peer.room.room import HostedRoom
from peer.session.channel import RemoteChannel
from peer.session.context import Context
from peer.session.paths.base import Listing
from peer.session.paths.reach import HostPaths
from peer.session.paths.standby import Ports, Standby
from peer.session.referee import Referee
from peer.session.saved import SavedSeat
from peer.session.switchboard import LocalChannel, Switchboard
from peer.session.venue import Venue
from peer.tasks import Tasks
from peer.threads import in_thread

if TYPE_CHECKING:
    from peer.share.host import ShareHost

TICK_SECONDS = 0.25


class RoomHost:
    """Until it is opened, the room is for this machine alone, and nothing listens or is saved."""

    def __init__(self, context: Context, room: HostedRoom, referee: Referee | None = None) -> None:
        self.successor: RemoteChannel | None = None
        """Our connection to the rival that we yielded to."""
        self._context, self._room = context, room
        self._referee = referee or Referee(context.home.cache)
        self._switchboard = Switchboard(self.step, context.emit)
        self._calls: dict[int, RemoteChannel] = {}
        """To rivals, while the rules consider their answers."""
        self._tasks, self._closing = Tasks(), Tasks()
        self._alarm: asyncio.TimerHandle | None = None
        self._shown_code: Code | None = None
        self._venue = Venue(context.settings, None)
        self._saved: SavedSeat | None = None
        self._paths: HostPaths | None = None
        self._shares: ShareHost | None = None

    def open(self, venue: Venue, saved: SavedSeat, standby: Standby | None) -> None:
        """Let guests in. It must come before `connect`."""
        room, setup = self._room, self._room.setup
        paths = HostPaths(
            venue.settings, venue.directory, self, standby=standby, preferred=Ports(*setup.ports)
        )
        self._venue, self._saved, self._paths = venue, saved, paths
        setup.directory, setup.ports = venue.directory_url, (paths.ports.room, paths.ports.page)
        # First, so that the code is shown before the paths' tasks load their libraries.
        self._show_code(paths, room.state.code)
        paths.open(_listing(views.announcement(room, views.overview(room))))
        self._tasks.start(in_thread(names.load_tables))
        if setup.shares:
            from peer.share.host import ShareHost  # It takes 4 ms, and most rooms share nothing.

            self._shares = ShareHost(setup.shares, self._context.emit)

    def connect(self, *, as_host: bool = True) -> LocalChannel:
        channel = self._switchboard.add_local()
        self.step(inputs.Connected(channel.number, self._room.state.host.id if as_host else None))
        if as_host:
            self._tasks.start(self._tick())
        return channel

    def step(self, given: inputs.Input) -> None:
        for effect in rules.step(self._room, given, time.monotonic()):
            self._perform(effect)

    async def close(self) -> None:
        """Stop as a crash would, unless the room has ended: an heir takes over, or it can be resumed."""
        self.step(inputs.Abandoned())
        await self._closing.join()

    def stop_parting(self) -> None:
        """This peer hosts again, with the same key, so it must not give the listing up after all."""
        if self._paths:
            self._paths.stop_parting()

    # The door

    def password_for(self, seat: str | None) -> str:
        return door.password_for(self._room, seat)

    def wrong_password(self, seat: str | None) -> None:
        if seat is None:
            self.step(inputs.WrongCode())

    def admit(self, connection: Connection, seat: str | None) -> None:
        if self._shares and (grant := sharing.find(self._room, seat)):
            self._shares.admit(connection, grant.claim, grant.name)
            return
        number = next(self._switchboard.numbers)
        self._switchboard.add(number, connection)
        self.step(inputs.Connected(number, seat))

    def connection_of(self, seat: str) -> Connection | None:
        client = self._room.attendance.present.get(seat)
        return self._switchboard.get(client.connection) if client else None

    def listing_held(self, slot: str) -> None:
        self.step(inputs.Listed(ours=True))

    def locator_taken(self) -> None:
        self.step(inputs.Listed(ours=False))

    def reach_changed(self, event: events.Reach) -> None:
        self._context.emit(event)

    # The effects

    def _perform(self, effect: effects.Effect) -> None:
        match effect:
            case effects.Send():
                self._switchboard.send(effect)
            case effects.Save(change) if self._saved:
                self._saved.keep_room(change, self._room.setup)
            case effects.Submit() | effects.Expire() | effects.Begin() | effects.Rebuild():
                self._referee.start(effect, lambda outcome: self.step(inputs.Finished(effect, outcome)))
            case effects.StopSandbox():
                self._referee.stop()
            case effects.Close(number):
                self._switchboard.hang_up(number)
            case effects.Wake(at):
                if self._alarm:
                    self._alarm.cancel()
                self._alarm = asyncio.get_running_loop().call_later(at - time.monotonic(), self._ring)
            case effects.Announce(code) if self._paths:
                self._show_code(self._paths, code)
                self._paths.update(_listing(effect))
            case effects.ClaimListing() if self._paths:
                self._paths.announce_again()
            case effects.Adopt(number):
                connection = self._calls.pop(number).connection
                connection.swap_roles()
                self._switchboard.add(number, connection)
            case effects.AnswerOffer(number, offer) if self._paths:
                if guest := self._switchboard.get(number):
                    self._paths.on_offer(offer, guest)
            case effects.RevokeShare(claim) if self._shares:
                self._shares.revoke(claim)
            case effects.FindGame() | effects.Reload() | effects.Deliver() | effects.SeekRival():
                self._tasks.start(self._run_errand(effect))
            case effects.Ended():
                self._end(effect)

    def _show_code(self, paths: HostPaths, code: Code) -> None:
        if code != self._shown_code:
            self._shown_code, directory = code, self._venue.directory_url
            link = code.link(directory) if directory else None
            lan_link = code.link(f"http://{paths.page}") if paths.page else None
            self._context.emit(events.Hosting(str(code), link, lan_link))

    def _ring(self) -> None:
        self.step(inputs.Tick())

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self.step(inputs.Tick(self._switchboard.routes))

    async def _run_errand(self, job: effects.Errand) -> None:
        outcome: Script | Failure | None = None
        try:
            match job:
                case effects.FindGame(name):
                    outcome = await self._context.game_store.find(name)
                case effects.Reload(name):
                    with suppress(OSError):  # The copy that was loaded will do.
                        if self._context.library.has_file(name):
                            outcome = await self._context.game_store.find(name)
                case effects.Deliver():
                    await self._context.deliver(job)
                case effects.SeekRival() if self._paths:
                    await self._seek_rival(job, self._paths.fingerprint)
        except Failure as failure:
            outcome = failure
        except OSError as error:
            outcome = Failure("system_error", f"This machine could not do that: {error.strerror}.")
        self.step(inputs.Finished(job, outcome))

    async def _seek_rival(self, job: effects.SeekRival, own_fingerprint: str) -> None:
        venue = self._venue if job.ask_directory else replace(self._venue, directory=None)
        credential, locator = Credential(job.claim, job.password), self._room.state.code.locator
        async with aclosing(venue.search(locator, credential, skip=[own_fingerprint])) as rivals:
            async for connection in rivals:
                await self._challenge(RemoteChannel(connection))

    async def _challenge(self, channel: RemoteChannel) -> None:
        answer: messages.ToGuest | Failure
        try:
            answer = await channel.ask(*rivalry.challenge(self._room))
        except Failure as failure:
            answer = failure
        number = next(self._switchboard.numbers)
        self._calls[number] = channel
        self.step(inputs.RivalAnswered(number, answer))
        if self._calls.pop(number, None):
            await channel.close()

    def _end(self, ended: effects.Ended) -> None:
        if self._saved and not ended.resumable:
            self._saved.forget_room()
        if ended.successor is not None:
            self.successor = self._calls.pop(ended.successor, None)
            if caller := self._switchboard.take(ended.successor):
                caller.swap_roles()
                self.successor = RemoteChannel(caller)
        if self._alarm:
            self._alarm.cancel()
        self._referee.close()
        for step in (self._tasks.close(), self._switchboard.close()):
            self._closing.start(step)
        if shares := self._shares:
            self._shares = None
            self._closing.start(shares.close())
            if not ended.closed and (ended.resumable or ended.successor is not None):  # It stays as a guest.
                self._context.emit(events.Shares([]))
        if self._paths:
            self._closing.start(self._paths.close(ended.closed))


def _listing(announce: effects.Announce) -> Listing:
    return Listing(announce.code.locator, announce.key, announce.heir, announce.provisional, announce.summary)
