"""One simulated peer. Like `peer/session`, it only carries messages and performs effects."""

import copy
from collections import deque
from itertools import count

import msgspec
from msgspec.structs import replace

from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.protocol.claims import CodeClaim, HeirClaim, SealedDoor, SeatClaim, door_value, unlock_value
from peer.protocol.state import State, decode_addition
from peer.room import door, effects, failover, inputs, rivals, rules
from peer.room.guest import Member, with_unlock
from peer.room.model import HostSetup
from peer.room.reconnection import GuestState, Reconnection

NOT_FOUND = Failure("room_not_found", "")


class Node:
    def __init__(self, world, name, watch, device):
        self.world, self.name, self.device = world, name, device
        self.member = Member(name, watch=watch, device=device)
        self.heir_met_at, self.stale_rooms = None, []
        self.hostless_at = None
        """When it last had no way to a host that has the room's secrets."""
        self.results = {}
        self.room = self.game = self.wire = self.dialling = self.reconnection = None
        self.jobs, self.search = deque(), None
        self.alive, self.firewalled, self.frozen_until = True, False, 0
        self.side = 0
        """Its local network."""
        self.listing = self.listed = None
        """What it wants the directory to say, and what that last answered."""
        self.seat = self.disk = self.view = self.ask = self.left = self.refusal = self.ended = None
        self.events, self.received, self._numbers = [], [], count()

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def do(self, command):
        if isinstance(command, commands.Chat) and command.audience is None:
            command = replace(command, audience=self.audience.id)
        self.perform(self.member.submit(replace(command, seq=next(self._numbers))))

    @property
    def audience(self):
        return [events.Audience(0, closed=False), *self.all(events.Audience)][-1]

    @property
    def opened_copy(self):
        """What this heir would have if its host unlocked the copy."""
        opened, host = copy.deepcopy(self.member.copy), self.wire.room.state.host
        assert opened.unlock(self.world.cipher, host.id, unlock_value(host.token, opened.whole.naming))
        return opened.state

    def host(self, room):
        self.hang_up()
        self.room, self.reconnection, self.search, self.listed = room, None, None, None
        self.world.last_host = self
        self.world.stop_unlisting(self)
        self.wire = self.world.connect(self, self, SeatClaim(room.state.host.id))
        self.wire.up.append(messages.encode(self.member.greeting()[0]))
        self.world.deliver_up(self.wire)

    def dial(self, host, greeting, claim=None, password=None):
        """Returns the refusal's code, if the handshake fails."""
        claim, password = claim or CodeClaim(), password or host.room.state.code.secret
        try:
            if door.password_for(host.room, claim) != password:
                return "unknown_seat"
        except SealedDoor as sealed:
            if not self.room:
                greeting = with_unlock(greeting, password, sealed.naming)
            claim = HeirClaim(claim.seat, sealed.naming)
            return self.dial(host, greeting, claim, door_value(password, sealed.naming))
        except Failure as failure:
            return failure.code
        self.dialling = self.world.connect(self, host, claim)
        self.dialling.up.extend(map(messages.encode, greeting))
        return None

    def hang_up(self):
        for each in (self.wire, self.dialling):
            if each:
                each.close_guests_end()
        self.wire = self.dialling = None

    def crash(self):
        self.hang_up()
        for each in self.world.wires:
            if each.host is self and each.host_open:
                each.down.clear()  # What was never written to the socket.
                each.close_hosts_end()
        self.alive, self.room, self.ask, self.view, self.reconnection = False, None, None, None, None
        self.jobs.clear()
        self.world.stop_unlisting(self)

    def restart(self, resume=False):
        self.alive, self.frozen_until = True, 0
        if resume and self.disk:
            state = msgspec.json.decode(self.disk[0], type=State)
            for line in self.disk[1:]:
                state.apply(decode_addition(line))
            self.member, self.left = Member(self.name, key=state.key, device=self.device), None
            self.host(failover.resume(state, HostSetup(self.world.cipher), self.world.random, self.world.now))
        else:
            self.member = Member(self.name, watch=self.member.watch, device=self.device)
            self.member.seated = self.seat
            self.reconnection = Reconnection(self.member, self.world.now) if self.seat else None

    def step(self, given):
        room, was_sealed = self.room, self.room.sealed_copy
        for effect in rules.step(room, given, self.world.now):
            self._effect(effect)
        if (
            was_sealed
            and not room.sealed_copy
            and isinstance(getattr(given, "message", None), messages.Enter)
        ):
            [caller] = [wire.guest for wire in self.world.wires if wire.number == given.connection]
            assert caller.hostless_at is not None, "a copy was opened for a player who could reach the host"

    def run_job(self):
        job = self.jobs.popleft()
        if isinstance(job, effects.StartMatch | effects.Rebuild):
            self.game = self.world.game(job.log, self.world.length)
        self.step(inputs.JobFinished(job, self.game.run(job)))

    def think(self):
        if self.room:
            wires = (wire for wire in self.world.wires if wire.room is self.room)
            self.step(inputs.Tick(heard_at={wire.number: wire.heard_at for wire in wires}))
        if self.room:
            self._keep_listed()
            self._seek_rival()
        elif self.reconnection:
            self._reconnect()

    def hear(self, source, message):
        if source is self.dialling:
            self._hear_answer(source, message)
        elif message is None:
            self.wire, self.heir_met_at, self.hostless_at, self.stale_rooms = None, None, None, []
            self.perform(self.member.lose_host())
            self.reconnection = Reconnection(self.member, self.world.now)
        else:
            self.perform(self.member.receive(message))

    def perform(self, outputs):
        for output in outputs:
            if isinstance(output, commands.Command):
                self.wire.up.append(messages.encode(output))
                continue
            self.events.append(output)
            match output:
                case messages.Seated():
                    self.seat = output
                case messages.Results():
                    self.results[output.match] = output
                case events.Room():
                    self.view = output
                    self.ask = self.ask if self.seat.you in output.waiting_for else None
                case events.Ask():
                    self.ask = output
                case events.Left():
                    self._leave(output)

    def _keep_listed(self):
        if (ours := self.world.announce(self, self.listing)) not in (None, self.listed):
            self.listed = ours
            self.step(inputs.ListingAnswered(ours))

    def _seek_rival(self):
        if (job := self.search) and not self.dialling:
            rival = self.world.find_host(self, job.ask_directory)
            code = self.dial(rival, rivals.challenge(self.room), job.claim, job.password) if rival else "none"
            if code:
                self._end_search(Failure(code, ""))

    def _end_search(self, reason):
        job, self.search = self.search, None
        self.step(inputs.JobFinished(job, reason))

    def _reconnect(self):
        reconnection, now = self.reconnection, self.world.now
        stage = reconnection.state(now)
        if stage is GuestState.TAKING_OVER:
            self.host(reconnection.take_over(HostSetup(self.world.cipher), self.world.random, now))
        elif not stage.searching:
            self._leave(reconnection.farewell(now))
        elif not self.dialling:
            claim, password = reconnection.credential(now)
            host = self._choose_host()
            if code := self.dial(host, reconnection.greeting(now), claim, password) if host else "none":
                reconnection.hear_refusal(Failure(code, ""), claim, now)

    def _choose_host(self):
        """Once an heir with a sealed copy has answered, it looks afresh for the host for a while."""
        world = self.world
        live = [
            each for each in world.hosts if not each.room.sealed_copy and each.room not in self.stale_rooms
        ]
        host, live_host = world.find_host(self), world.find_host(self, among=live)
        if not live_host:
            self.hostless_at = world.now
        if not (host and host.room.sealed_copy):
            self.heir_met_at = None
            return host
        if self.heir_met_at is None:
            self.heir_met_at = world.now
        if world.now - self.heir_met_at >= self.member.fresh_look_seconds:
            return host
        if live_host:
            self.heir_met_at = None
        return live_host

    def _hear_answer(self, source, message):
        assert not isinstance(message, messages.Copy), "a copy came before the seat"
        match message:
            case events.Error(code, text) | events.Left(code, text):
                self.events.append(message)
                message = Failure(code, text)
                self.stale_rooms += [source.room] if code == "stale_host" else []
            case events.Status() | messages.Moving() | messages.Paused() | None:
                message = NOT_FOUND
        if self.room:
            self.step(inputs.RivalAnswered(source.number, message, isinstance(source.claim, HeirClaim)))
            if self.room:
                self._end_search(NOT_FOUND)
        if self.dialling is not source:
            return  # The rival yielded, and the connection is now its way to us.
        self.dialling = None
        if isinstance(message, messages.Seated) and not self.room:
            self.wire, self.reconnection, self.disk = source, None, None
            self.hear(source, message)
            self.perform([self.member.ready()])
            return
        source.close_guests_end()
        if self.reconnection:
            self.reconnection.hear_refusal(message, source.claim, self.world.now)

    def _leave(self, left):
        self.left, self.alive, self.reconnection = left, False, None
        self.hang_up()

    def _effect(self, effect):
        world = self.world
        match effect:
            case effects.Send(to, message):
                line = messages.encode(message)
                for each in world.wires:
                    if each.number in to and each.room is self.room and each.host_open:
                        each.down.append(line)
            case effects.Close(number):
                for each in world.wires:
                    if each.number == number and each.room is self.room:
                        each.close_hosts_end()
            case effects.Save(change):
                self.disk = [*([] if isinstance(change, State) else self.disk), msgspec.json.encode(change)]
            case _ if isinstance(effect, effects.SandboxJob):
                self.jobs.append(effect)
            case effects.StopSandbox():
                self.jobs.clear()
            case effects.SeekRival():
                self.search = effect
            case effects.AdoptRival():
                self.dialling.reverse().room, self.dialling = self.room, None
            case effects.Announce():
                self.listing = effect
            case effects.DeliverInvitation():
                world.invitations.append(effect.invitation)
                world.later.append(lambda: self.room and self.step(inputs.JobFinished(effect, None)))
            case effects.FindGame(commands.SetGame(name)) | effects.ReloadGame(_, name):
                world.later.append(lambda: self.step(inputs.JobFinished(effect, world.games[name])))
            case effects.Ended():
                self._end(effect)

    def _end(self, ended):
        world, call = self.world, self.dialling
        self.room, self.ended, self.dialling = None, ended, None
        self.disk = self.disk if ended.resumable else None
        world.unlist(self, ended.closed)
        while self.wire:
            world.deliver_down(self.wire)
        if call and call.number != ended.successor:
            call.close_guests_end()
        elif call:
            self.dialling = call
        if not self.dialling and ended.successor is not None:
            [caller] = [each for each in world.wires if each.number == ended.successor]
            self.dialling = caller.yielded = world.reversed(caller)
