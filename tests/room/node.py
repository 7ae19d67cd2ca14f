"""One simulated peer. Like `peer/session`, it only carries messages and performs effects."""

from collections import deque

import msgspec

from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.protocol.state import Advance, State
from peer.room import door, effects, inputs, rivalry, rules, succession
from peer.room.member import Member
from peer.room.reconnecting import Reconnection, Stage

NOT_FOUND = Failure("room_not_found", "")


class Node:
    def __init__(self, world, name, watch=False):
        self.world, self.name = world, name
        self.member = Member(name, watch=watch)
        self.room = self.game = self.wire = self.dialling = self.reconnection = None
        self.jobs, self.search = deque(), None
        self.alive, self.firewalled, self.frozen_until = True, False, 0
        self.side = 0
        """Its local network."""
        self.listing = self.listed = None
        """What it wants the directory to say, and what that last answered."""
        self.seat = self.disk = self.view = self.ask = self.left = self.refusal = self.ended = None
        self.events, self.received = [], []

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def do(self, command):
        self.perform(self.member.submit(command))

    def host(self, room):
        self.hang_up()
        self.room, self.reconnection, self.search, self.listed = room, None, None, None
        self.world.last_host = self
        self.world.stop_unlisting(self)
        self.wire = self.world.connect(self, self, room.state.host.id)
        self.wire.up.append(messages.encode(self.member.greeting()[0]))
        self.world.deliver_up(self.wire)

    def dial(self, host, greeting, claim=None, password=None):
        """Returns the refusal's code, if the handshake fails."""
        try:
            if door.password_for(host.room, claim) != (password or host.room.state.code.secret):
                return "unknown_seat"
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
                state.apply(msgspec.json.decode(line, type=Advance))
            self.member = Member(self.name, key=state.key)
            self.host(succession.take_over(state, state.host.id, None, self.world.random, self.world.now))
        else:
            self.member = Member(self.name)
            self.member.seated = self.seat
            self.reconnection = Reconnection(self.member, self.world.now) if self.seat else None

    def step(self, given):
        for effect in rules.step(self.room, given, self.world.now):
            self._effect(effect)

    def run_job(self):
        job = self.jobs.popleft()
        if isinstance(job, effects.Begin | effects.Rebuild):
            self.game = self.world.game(job.log, self.world.length)
        self.step(inputs.Finished(job, self.game.run(job)))

    def think(self):
        if self.room:
            self.step(inputs.Tick())
        if self.room:
            self._keep_listed()
            self._seek_rival()
        elif self.reconnection:
            self._reconnect()

    def hear(self, source, message):
        if source is self.dialling:
            self._hear_answer(source, message)
        elif message is None:
            self.wire = None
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
            self.step(inputs.Listed(ours))

    def _seek_rival(self):
        if (job := self.search) and not self.dialling:
            rival = self.world.find_host(self, job.ask_directory)
            code = (
                self.dial(rival, rivalry.challenge(self.room), job.claim, job.password) if rival else "none"
            )
            if code:
                self._end_search(Failure(code, ""))

    def _end_search(self, reason):
        job, self.search = self.search, None
        self.step(inputs.Finished(job, reason))

    def _reconnect(self):
        reconnection, now = self.reconnection, self.world.now
        stage = reconnection.stage(now)
        if stage is Stage.TAKING_OVER:
            self.host(reconnection.take_over(self.world.random, now))
        elif not stage.searching:
            self._leave(reconnection.farewell(now))
        elif not self.dialling:
            claim, password = reconnection.credential(now)
            host = self.world.find_host(self)
            if code := self.dial(host, reconnection.greeting(now), claim, password) if host else "none":
                reconnection.hear_refusal(Failure(code, ""), claim, now)

    def _hear_answer(self, source, message):
        assert not isinstance(message, messages.Copy), "a copy came before the seat"
        match message:
            case events.Error(code, text) | events.Left(code, text):
                self.events.append(message)
                message = Failure(code, text)
            case events.Status() | messages.Moving() | None:
                message = NOT_FOUND
        if self.room:
            self.step(inputs.RivalAnswered(source.number, message))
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
            case effects.Begin() | effects.Rebuild() | effects.Submit() | effects.Expire():
                self.jobs.append(effect)
            case effects.StopSandbox():
                self.jobs.clear()
            case effects.SeekRival():
                self.search = effect
            case effects.Adopt():
                self.dialling.reverse().room, self.dialling = self.room, None
            case effects.Announce():
                self.listing = effect
            case effects.Deliver():
                world.invitations.append(effect.invitation)
                world.later.append(lambda: self.room and self.step(inputs.Finished(effect, None)))
            case effects.FindGame(name) | effects.Reload(name):
                world.later.append(lambda: self.step(inputs.Finished(effect, world.games[name])))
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
