"""Hosts a room: feeds its rules what happens, and performs the effects that come back."""

import asyncio
import time
from contextlib import aclosing, suppress
from dataclasses import replace

from games.script import Script
from peer.codes import Code
from peer.errors import Failure
from peer.net.connection import Connection
from peer.network import HeirPorts, HostPaths, Ports, RoomFate, RoomListing, SearchTarget, ShareServer
from peer.protocol import events, messages
from peer.protocol.claims import Claim, CodeClaim, Credential, SeatClaim, ShareClaim
from peer.protocol.state import State
from peer.room import door, effects, inputs, rivals, rules, sharing, views
from peer.room.model import HostedRoom
from peer.session.channels import HostConnections, LocalChannel, RemoteChannel
from peer.session.context import Context
from peer.session.match_runner import MatchRunner
from peer.session.saved import SavedSeat
from peer.tasks import Tasks

TICK_SECONDS = 0.25


class RoomHost:
    """Until it is opened, the room is for this machine alone, and nothing listens or is saved."""

    def __init__(self, context: Context, room: HostedRoom, runner: MatchRunner | None = None) -> None:
        self.successor: RemoteChannel | None = None
        """Our connection to the rival that we yielded to."""
        self._context, self._room = context, room
        self._runner = runner or MatchRunner(context.platform.sandboxes)
        self._connections = HostConnections(self.step, context.emit)
        self._calls: dict[int, RemoteChannel] = {}
        """Our connections to rivals, while the rules consider their answers."""
        self._tasks, self._closing = Tasks(), Tasks()
        self._alarm: asyncio.TimerHandle | None = None
        self._shown_code: Code | None = None
        self._target = SearchTarget(None)
        self._saved: SavedSeat | None = None
        self._paths: HostPaths | None = None
        self._shares: ShareServer | None = None

    def open(self, target: SearchTarget, saved: SavedSeat, reserved: HeirPorts | None) -> None:
        """Let guests in. It must come before `connect`."""
        room, setup, network = self._room, self._room.setup, self._context.network
        listing = _listing(views.announcement(room, views.overview(room)))
        paths = network.open_host(
            target.directory, self, listing, reserved=reserved, preferred=Ports(*setup.ports)
        )
        self._target, self._saved, self._paths = target, saved, paths
        setup.directory, setup.ports = target.directory_url, (paths.ports.room, paths.ports.page)
        self._show_code(paths, room.state.code)
        if setup.shares:
            self._shares = network.serve_shares(setup.shares, self._context.emit)

    def connect(self, *, as_host: bool = True) -> LocalChannel:
        channel = self._connections.add_local()
        claim = SeatClaim(self._room.state.host.id) if as_host else CodeClaim()
        self.step(inputs.Connected(channel.number, claim))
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

    def cancel_unlisting(self) -> None:
        """This peer hosts again, with the same key, so it must not give the listing up after all."""
        if self._paths:
            self._paths.cancel_unlisting()

    # The door

    def password_for(self, claim: Claim) -> str:
        return door.password_for(self._room, claim)

    def wrong_password(self, claim: Claim) -> None:
        if isinstance(claim, CodeClaim):
            self.step(inputs.WrongCode())

    def admit(self, connection: Connection, claim: Claim) -> None:
        if isinstance(claim, ShareClaim):
            if self._shares and (grant := sharing.find(self._room, claim)):
                self._shares.admit(connection, claim, grant.name)
            else:
                connection.close()
            return
        number = next(self._connections.numbers)
        self._connections.add(number, connection)
        self.step(inputs.Connected(number, claim, connection.from_browser))

    def connection_of(self, seat: str) -> Connection | None:
        client = self._room.attendance.present.get(seat)
        return self._connections.get(client.connection) if client else None

    def listing_changed(self, *, ours: bool) -> None:
        self.step(inputs.ListingAnswered(ours=ours))

    def reach_changed(self, event: events.Reach) -> None:
        self._context.emit(event)

    # The effects

    def _perform(self, effect: effects.Effect) -> None:
        match effect:
            case effects.Send():
                self._connections.send(effect)
            case effects.Save(change) if self._saved:
                if isinstance(change, State):
                    self._saved.keep_room(change, self._room.setup, self._context)
                else:
                    self._saved.add_to_room(change)
            case effects.Ping(numbers):
                for guest in filter(None, map(self._connections.get, numbers)):
                    guest.ping()
            case _ if isinstance(effect, effects.SandboxJob):
                self._runner.start(effect, lambda outcome: self.step(inputs.JobFinished(effect, outcome)))
            case effects.StopSandbox():
                self._runner.stop()
            case effects.Close(number):
                self._connections.hang_up(number)
            case effects.Wake(at):
                if self._alarm:
                    self._alarm.cancel()
                self._alarm = asyncio.get_running_loop().call_later(at - time.monotonic(), self._ring)
            case effects.Announce(code) if self._paths:
                self._show_code(self._paths, code)
                self._paths.update(_listing(effect))
            case effects.ClaimListing() if self._paths:
                self._paths.announce_again()
            case effects.AdoptRival(number):
                connection = self._calls.pop(number).connection
                connection.swap_roles()
                self._connections.add(number, connection)
            case effects.AnswerIceOffer(number, offer) if self._paths:
                if caller := self._connections.get(number):
                    self._paths.answer_offer(offer, caller)
            case effects.RenameShareUser(claim, name) if self._shares:
                self._shares.rename(claim, name)
            case effects.RevokeShare(claim) if self._shares:
                self._shares.revoke(claim)
            case (
                effects.FindGame() | effects.ReloadGame() | effects.DeliverInvitation() | effects.SeekRival()
            ):
                self._tasks.start(self._run_job(effect))
            case effects.Ended():
                self._end(effect)

    def _show_code(self, paths: HostPaths, code: Code) -> None:
        if code != self._shown_code:
            self._shown_code, directory = code, self._target.directory_url
            link = code.link(directory) if directory else None
            lan_link = code.link(f"http://{paths.page}") if paths.page else None
            self._context.emit(events.Hosting(str(code), link, lan_link))

    def _ring(self) -> None:
        self.step(inputs.Tick(heard_at=self._connections.heard_at))

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self.step(inputs.Tick(self._connections.routes, self._connections.heard_at))

    async def _run_job(self, job: effects.SessionJob) -> None:
        outcome: Script | Failure | None = None
        try:
            match job:
                case effects.FindGame(command):
                    outcome = await self._context.game_store.find(command.game)
                case effects.ReloadGame(name=name):
                    with suppress(OSError):  # The copy that was loaded will do.
                        if self._context.library.has_file(name):
                            outcome = await self._context.game_store.find(name)
                case effects.DeliverInvitation():
                    await self._context.deliver_invitation(job)
                case effects.SeekRival() if self._paths:
                    await self._seek_rival(job, self._paths.fingerprint)
        except Failure as failure:
            outcome = failure
        except OSError as error:
            outcome = Failure("system_error", f"This machine could not do that: {error.strerror}.")
        self.step(inputs.JobFinished(job, outcome))

    async def _seek_rival(self, job: effects.SeekRival, own_fingerprint: str) -> None:
        target = self._target if job.ask_directory else replace(self._target, directory=None)
        credential, locator = Credential(job.claim, job.password), self._room.state.code.locator
        hosts = self._context.network.find_host(target, locator, credential, skip=[own_fingerprint])
        async with aclosing(hosts):
            async for connection in hosts:
                await self._challenge(RemoteChannel(connection))

    async def _challenge(self, channel: RemoteChannel) -> None:
        answer: messages.ToGuest | Failure
        try:
            answer = await channel.ask(*rivals.challenge(self._room))
        except Failure as failure:
            answer = failure
        number = next(self._connections.numbers)
        self._calls[number] = channel
        self.step(inputs.RivalAnswered(number, answer, by_door_value=channel.connection.naming is not None))
        if self._calls.pop(number, None):
            await channel.close()

    def _end(self, ended: effects.Ended) -> None:
        if self._saved and not ended.resumable:
            self._saved.forget_room()
        if ended.successor is not None:
            self.successor = self._calls.pop(ended.successor, None)
            if caller := self._connections.take(ended.successor):
                caller.swap_roles()
                self.successor = RemoteChannel(caller)
        if self._alarm:
            self._alarm.cancel()
        self._runner.close()
        self._closing.start(self._tasks.close())
        self._closing.start(self._connections.close())
        if shares := self._shares:
            self._shares = None
            self._closing.start(shares.close())
            stays_as_guest = not ended.closed and (ended.resumable or ended.successor is not None)
            if stays_as_guest:
                self._context.emit(events.Shares([]))
        if self._paths:
            self._closing.start(self._paths.close(_fate(ended)))


def _fate(ended: effects.Ended) -> RoomFate:
    if ended.closed:
        return "ended"
    return "paused" if ended.paused else "passed"


def _listing(announce: effects.Announce) -> RoomListing:
    return RoomListing(
        announce.code.locator,
        announce.key,
        announce.heir,
        announce.provisional,
        announce.summary,
        public=not announce.code.secret,
        resumable=True,
    )
