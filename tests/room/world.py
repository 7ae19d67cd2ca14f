"""A whole room with no sockets: the real rules of host and member, over a network that a test controls.

Messages are encoded and decoded as on the wire. The sandbox is played by a small game that is just as
deterministic: turns alternate with rounds of sealed answers, and each step says the answers so far.
"""

import zlib
from collections import deque
from itertools import count
from random import Random

import msgspec

from games.match import Accepted, Progress, Question, Refused, Say, Show
from games.script import Script
from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.protocol.state import Advance, State
from peer.room import effects, rules, seating, succession
from peer.room.member import Member

SCRIPT = Script("toy", "Toy", "", 2, 6, "# played by ToyGame")
SILENCE_SECONDS = 8


class ToyGame:
    def __init__(self, log, length):
        self.players, self.length, self.story = log.players, length, [log.seed[:6]]
        self.history = [self._progress()]
        for step in log.steps[1:]:
            for player, value in step.answers.items():
                self.answer(player, value)
            assert self.history[-1].digest == step.digest

    def answer(self, player, value):
        if value == "bad":
            return Refused("Not that.")
        self.open.remove(player)
        self.given[player] = value
        if self.open:
            return Accepted(value, None)
        self.story.append("+".join(f"{each}:{self.given[each]}" for each in sorted(self.given)))
        self.history.append(self._progress())
        return Accepted(value, self.history[-1])

    def _progress(self):
        turn, text = len(self.story) - 1, " ".join(self.story)
        asked = self.players if turn % 4 == 3 else [self.players[turn % len(self.players)]]
        over = turn >= self.length
        self.open, self.given = [] if over else list(asked), {}
        hands = (Say(f"hand of {player}", (player,)) for player in self.players if turn == 0)
        return Progress(
            (Say(f"story {text}"), Show(text), *hands),
            tuple(Question(player, text) for player in self.open),
            winners=self.players[:1] if over else (),
            digest=str(zlib.crc32(text.encode())),
        )


class Wire:
    """One connection. None in a queue is the sender hanging up."""

    def __init__(self, number, guest, host):
        self.number, self.guest, self.host, self.room = number, guest, host, host.room
        self.up, self.down = deque(), deque()
        self.guest_open = self.host_open = True
        self.silent_since = None


class Node:
    """One peer: what `Membership` and `Hosting` do, less the waiting."""

    def __init__(self, world, name, watch=False):
        self.world, self.name = world, name
        self.member = Member(name, watch=watch)
        self.room = self.game = self.wire = self.dialling = self.lost_at = None
        self.jobs = deque()
        self.looking = False
        self.alive = True
        self.side = 0
        self.seat = self.disk = self.view = self.ask = self.left = None
        self.events, self.received = [], []

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def do(self, command):
        self.perform(self.member.submit(command))

    def host(self, room):
        self.hang_up()
        self.room, self.lost_at, self.looking = room, None, False
        self.world.last_host = self
        self.wire = self.world.connect(self, self, room.state.host.id)
        self.wire.up.append(messages.encode(messages.Enter(self.name)))
        self.world.deliver_up(self.wire)

    def dial(self, host, greeting, claim=None, password=None):
        """Returns the refusal, if the handshake fails."""
        if self.seat and claim is None:
            claim, password = self.seat.seat, self.seat.token
        try:
            if seating.password_for(host.room, claim) != (password or host.room.state.code.secret):
                return "unknown_seat"
        except Failure as failure:
            return failure.code
        self.dialling = self.world.connect(self, host, claim)
        self.dialling.up.extend(map(messages.encode, greeting))
        return None

    def hang_up(self):
        for each in (self.wire, self.dialling):
            if each and each.guest_open:
                each.guest_open = False
                each.up.append(None)
        self.wire = self.dialling = None

    def crash(self):
        self.hang_up()
        for each in self.world.wires:
            if each.host is self and each.host_open:
                each.host_open = False
                each.down.clear()  # What was never written to the socket.
                each.down.append(None)
        self.alive, self.room, self.ask, self.view = False, None, None, None
        self.jobs.clear()

    def restart(self, resume=False):
        self.alive, self.member, self.lost_at = True, Member(self.name), self.world.now
        if resume and self.disk:
            state = msgspec.json.decode(self.disk[0], type=State)
            for line in self.disk[1:]:
                state.apply(msgspec.json.decode(line, type=Advance))
            self.host(succession.take_over(state, state.host.id, None, self.world.random, self.world.now))

    def step(self, given):
        for effect in rules.step(self.room, given, self.world.now):
            self._effect(effect)

    def run_job(self):
        job = self.jobs.popleft()
        if isinstance(job, effects.Submit):
            outcome = self.game.answer(job.player, str(job.answer.value) if job.answer else "bot")
        else:
            self.game = ToyGame(job.log, self.world.length)
            outcome = self.game.history[0] if isinstance(job, effects.Begin) else list(self.game.history)
        self.step(rules.Finished(job, outcome))

    def think(self):
        world = self.world
        if self.room:
            self.step(rules.Tick())
        rivals = [node for node in world.nodes if node.room and node is not self and node.side == self.side]
        if self.room:
            if self.looking and rivals and not self.dialling:
                self.dial(world.random.choice(rivals), succession.challenge(self.room))
        elif self.lost_at is not None:
            adrift = world.now - self.lost_at
            plan = self.member.plan(adrift)
            if plan == "host":
                self.host(succession.take_over(*self.member.inherit(), world.random, world.now))
            elif plan != "look":
                self._leave(events.Left("left" if plan == "leave" else "lost"))
            elif rivals and not self.dialling:
                self.dial(world.random.choice(rivals), self.member.greeting(adrift))

    def hear(self, source, message):
        if source is self.dialling:
            self._hear_answer(source, message)
        elif message is None:
            self.wire, self.lost_at = None, self.world.now
            self.perform(self.member.lose_host())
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
                    self.ask = self.ask if self.name in output.waiting_for else None
                case events.Ask():
                    self.ask = output
                case events.Left():
                    self._leave(output)

    def _hear_answer(self, source, message):
        assert not isinstance(message, messages.Copy), "a copy came before the seat"
        self.dialling = None
        final = isinstance(message, events.Left) or getattr(message, "code", "") in succession.FINAL_REFUSALS
        if self.room and (final or isinstance(message, messages.Seated)):
            self.step(rules.MetRival(None if final else message.rank))
            while not self.room and self.wire:
                self.world.deliver_down(self.wire)
        if isinstance(message, messages.Seated) and not self.room and self.alive:
            self.wire, self.lost_at, self.disk = source, None, None
            self.hear(source, message)
            return
        source.guest_open = False
        source.up.append(None)
        if isinstance(message, events.Error):
            self.events.append(message)
        if final and not self.room:
            self._leave(events.Left("kicked"))

    def _leave(self, left):
        self.left, self.alive, self.lost_at = left, False, None
        self.hang_up()

    def _effect(self, effect):
        own = {each.number: each for each in self.world.wires if each.room is self.room and each.host_open}
        match effect:
            case effects.Send(to, message):
                for number in filter(own.__contains__, to):
                    own[number].down.append(messages.encode(message))
            case effects.Close(number) if number in own:
                own[number].host_open = False
                own[number].down.append(None)
            case effects.Save(change):
                self.disk = [*([] if isinstance(change, State) else self.disk), msgspec.json.encode(change)]
            case effects.Begin() | effects.Rebuild() | effects.Submit():
                self.jobs.append(effect)
            case effects.StopSandbox():
                self.jobs.clear()
            case effects.LookForRival(wanted):
                self.looking = wanted
            case effects.Announce():
                self.listing = effect
            case effects.Deliver():
                self.world.invitations.append(effect.invitation)
                self.step(rules.Finished(effect, None))
            case effects.Ended():
                self.room, self.ended = None, effect
                self.disk = self.disk if effect.resumable else None


class World:
    def __init__(self, seed=0, names=("ann", "bob", "cat"), length=1000, script=SCRIPT):
        self.random, self.now, self.length = Random(seed), 0.0, length
        self.wires, self.nodes, self.invitations = [], [], []
        self._numbers = count()
        first = self.add(names[0])
        first.host(succession.open_room(script, names[0], False, self.random, self.now))
        for name in names[1:]:
            self.join(name)
        self.drain()

    @property
    def hosts(self):
        return [node for node in self.nodes if node.room]

    def add(self, name, watch=False):
        self.nodes.append(Node(self, name, watch))
        return self.nodes[-1]

    def join(self, name, watch=False, **credential):
        node = self.add(name, watch)
        node.refusal = node.dial(self.hosts[0], node.member.greeting(), **credential)
        self.drain()
        return node

    def connect(self, guest, host, claim):
        self.wires.append(made := Wire(next(self._numbers), guest, host))
        host.step(rules.Connected(made.number, claim))
        return made

    def deliver_up(self, each):
        line = each.up.popleft()
        if each.host_open and each.host.room is each.room:
            each.host_open = line is not None
            message = line and messages.from_guest(line)
            each.host.step(rules.Received(each.number, message) if line else rules.Disconnected(each.number))

    def deliver_down(self, each):
        line = each.down.popleft()
        if each.guest_open:
            each.guest_open = line is not None
            each.guest.received.append(line or b"")
            each.guest.hear(each, line and messages.from_host(line))

    def cut(self, each):
        each.up, each.down = deque([None]), deque([None])
        each.silent_since = -1

    def moves(self):
        """Everything that could happen next without time passing."""
        passable = [w for w in self.wires if w.guest.side == w.host.side or w.silent_since == -1]
        return [
            *((self.deliver_up, each) for each in passable if each.up),
            *((self.deliver_down, each) for each in passable if each.down),
            *((Node.run_job, node) for node in self.nodes if node.room and node.jobs),
        ]

    def stir(self, steps):
        """Let some of what is under way happen, in any order."""
        for _ in range(steps):
            if not (moves := self.moves()):
                return
            act, subject = self.random.choice(moves)
            act(subject)

    def drain(self):
        for _ in range(10_000):
            if not (moves := self.moves()):
                return
            for act, subject in moves:
                if (act, subject) in self.moves() if act is Node.run_job else self._waiting(act, subject):
                    act(subject)
        raise AssertionError("The room never comes to rest")

    def tick(self, seconds):
        self.now += seconds
        self.wires = [each for each in self.wires if each.guest_open or each.host_open]
        for each in self.wires:
            if each.silent_since == -1:
                continue
            if each.guest.side == each.host.side:
                each.silent_since = None
            elif each.silent_since is None:
                each.silent_since = self.now
            elif self.now - each.silent_since >= SILENCE_SECONDS:
                self.cut(each)
        for node in self.nodes:
            if node.alive:
                node.think()

    def wait(self, seconds, pace=0.6):
        for _ in range(round(seconds / pace)):
            self.drain()
            self.tick(pace)
        self.drain()

    def _waiting(self, act, each):
        return each.up if act == self.deliver_up else each.down
