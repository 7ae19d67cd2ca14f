"""A whole room with no sockets: the real rules of host, member and listing, over a network of our own.

Messages are encoded and decoded as on the wire. Peers on one `side` share a local network. With a directory,
the others are behind NAT: they are reached only through the listing, and only while both sides are online.
"""

from collections import deque
from itertools import count
from random import Random

from msgspec.structs import replace

from matchmaker import listing
from matchmaker.contract import LEASE_SECONDS, Announcement, key_hash
from matchmaker.errors import Refusal
from peer.native import NativeCipher
from peer.protocol import commands, messages
from peer.protocol.claims import CodeClaim
from peer.room import inputs, rules
from peer.room.model import HostSetup
from tests.room.node import Node
from tests.room.toy_game import SCRIPT, ToyGame

SILENCE_SECONDS = 8
PACE = 0.6
CIPHER = NativeCipher()


class Wire:
    """One connection. None in a queue is the sender hanging up."""

    def __init__(self, number, guest, host, claim):
        self.number, self.guest, self.host, self.room, self.claim = number, guest, host, host.room, claim
        self.up, self.down = deque(), deque()
        self.guest_open = self.host_open = True
        self.silent_since = self.yielded = None
        self.cut = False
        self.heard_at = host.world.now

    def close_guests_end(self):
        if self.guest_open:
            self.guest_open = False
            self.up.append(None)
            if self.yielded and not self.yielded.room:
                self.yielded.close_hosts_end()

    def close_hosts_end(self):
        if self.host_open:
            self.host_open = False
            self.down.append(None)

    def reverse(self):
        """The same connection, with the roles swapped."""
        self.guest_open = self.host_open = False
        return self.yielded


class World:
    def __init__(
        self,
        seed=0,
        names=("ann", "bob", "cat"),
        length=1000,
        script=SCRIPT,
        game=ToyGame,
        directory=False,
        setup=None,
        **host,
    ):
        self.random, self.now, self.length, self.game = Random(seed), 0.0, length, game
        self.wires, self.nodes, self.invitations, self.later = [], [], [], []
        self.directory, self.record, self.offline, self._partings = directory, None, set(), []
        self.games, self.cipher = {}, CIPHER
        self._numbers = count()
        first = self.add(names[0])
        opened = rules.open_room(
            script, names[0], commands.Host(**host), setup or HostSetup(CIPHER), self.random, self.now
        )
        first.member.key = opened.state.key
        first.host(opened)
        for name in names[1:]:
            self.join(name)
        self.drain()

    @property
    def hosts(self):
        return [node for node in self.nodes if node.room]

    def add(self, name, watch=False, device=None):
        self.nodes.append(Node(self, name, watch, device or f"device-{len(self.nodes)}"))
        return self.nodes[-1]

    def join(self, name, watch=False, greeting=None, device=None, **credential):
        node = self.add(name, watch, device)
        node.refusal = node.dial(self.hosts[0], greeting or node.member.greeting(), **credential)
        self.drain()
        return node

    # The network

    def online(self, node):
        return self.directory and node.side not in self.offline

    def linked(self, one, other):
        return one.side == other.side or (self.online(one) and self.online(other))

    def awake(self, node):
        return node.frozen_until <= self.now

    def can_dial(self, caller, host, ask_directory=True):
        if host is caller or not self.awake(host):
            return False
        if caller.side == host.side and not host.firewalled:
            return True
        return ask_directory and self.online(caller) and self.online(host) and self.is_listed(host)

    def find_host(self, caller, ask_directory=True, among=None):
        hosts = self.hosts if among is None else among
        found = [host for host in hosts if self.can_dial(caller, host, ask_directory)]
        return self.random.choice(found) if found else None

    def connect(self, guest, host, claim):
        self.wires.append(made := Wire(next(self._numbers), guest, host, claim))
        host.step(inputs.Connected(made.number, claim))
        return made

    def reversed(self, wire):
        back = Wire(wire.number, wire.host, wire.guest, CodeClaim())
        back.room = None  # Until the caller adopts it.
        self.wires.append(back)
        if wire.cut or not wire.guest_open:
            self.cut(back)
        return back

    def cut(self, wire):
        wire.up, wire.down, wire.cut = deque([None]), deque([None]), True

    def deliver_up(self, wire):
        line = wire.up.popleft()
        if wire.host_open and wire.room and wire.host.room is wire.room:
            wire.host_open = line is not None
            message = line and messages.from_guest(line)
            wire.host.step(
                inputs.Received(wire.number, message) if line else inputs.Disconnected(wire.number)
            )

    def deliver_down(self, wire):
        line = wire.down.popleft()
        if wire.guest_open:
            wire.guest_open = line is not None
            wire.guest.received.append(line or b"")
            wire.guest.hear(wire, line and messages.from_host(line))
            if line is None and wire.yielded:
                wire.yielded.close_hosts_end()

    # The directory

    def is_listed(self, host):
        live = self.record.live(self.now) if self.record else []
        return any(holder.key_hash == key_hash(host.listing.key) for holder, _ in live)

    def announce(self, node, wanted):
        """Whether the listing is the node's, or None if the directory cannot be asked."""
        if not self.online(node):
            return None
        announcement = Announcement(fingerprint="", heir=wanted.heir, provisional=wanted.provisional)
        try:
            self.record = listing.announce(self.record, key_hash(wanted.key), announcement, self.now)
        except Refusal:
            return False
        return True

    def unlist(self, node, closed):
        self._partings.append((node, node.listing, closed, self.now + LEASE_SECONDS))

    def stop_unlisting(self, node):
        self._partings = [parting for parting in self._partings if parting[0] is not node]

    def _part(self):
        waiting, self._partings = self._partings, []
        for parting in waiting:
            node, wanted, closed, deadline = parting
            if self.online(node) and not self.record:
                continue
            if self.announce(node, replace(wanted, provisional=True)):
                self.record = None if closed else listing.vacate(self.record, key_hash(wanted.key))
            elif self.now < deadline and (wanted.heir or not self.online(node)):
                self._partings.append(parting)

    # Time

    def moves(self):
        """Everything that could happen next without time passing."""
        moves = [(Node.run_job, node) for node in self.nodes if node.jobs and self.awake(node)]
        for wire in self.wires:
            if (wire.up or wire.down) and (wire.cut or self.linked(wire.guest, wire.host)):
                if wire.up and self.awake(wire.host):
                    moves.append((self.deliver_up, wire))
                if wire.down and self.awake(wire.guest):
                    moves.append((self.deliver_down, wire))
        return moves

    def stir(self, steps):
        """Let some of what is under way happen, in any order."""
        for _ in range(steps):
            if not (moves := self.moves()):
                return
            act, subject = self.random.choice(moves)
            act(subject)

    def drain(self):
        for _ in range(10_000):
            while self.later:
                self.later.pop(0)()
            if not (moves := self.moves()):
                return
            for act, subject in moves:
                if (
                    subject.jobs
                    if act is Node.run_job
                    else subject.up
                    if act == self.deliver_up
                    else subject.down
                ):
                    act(subject)
        raise AssertionError("The room never comes to rest")

    def tick(self, seconds):
        self.now += seconds
        self.wires = [wire for wire in self.wires if wire.guest_open or wire.host_open]
        for wire in self.wires:
            ends = wire.guest, wire.host
            if wire.cut or wire.guest is wire.host or (self.linked(*ends) and all(map(self.awake, ends))):
                wire.silent_since, wire.heard_at = None, wire.heard_at if wire.cut else self.now
            elif wire.silent_since is None:
                wire.silent_since = self.now
            elif self.now - wire.silent_since >= SILENCE_SECONDS:
                self._time_out(wire)
        if self.record and self.record.expires_at <= self.now:
            self.record = None
        self._part()
        for node in self.nodes:
            if node.alive and self.awake(node):
                node.think()

    def wait(self, seconds, pace=PACE):
        for _ in range(round(seconds / pace)):
            self.drain()
            self.tick(pace)
        self.drain()

    def _time_out(self, wire):
        # What had reached a frozen peer's socket is still there when it wakes.
        unread = [*wire.down] if self.linked(wire.guest, wire.host) else []
        self.cut(wire)
        wire.down.extendleft(reversed(unread))
