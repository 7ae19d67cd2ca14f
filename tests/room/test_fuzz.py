"""Whatever a guest or a host sends, the other side's rules carry on."""

import json
from random import Random

from peer.protocol import commands, events, messages
from peer.room import inputs
from peer.room.guest import Member
from peer.room.model import HostSetup
from peer.room.reconnection import GuestState, Reconnection
from tests.room.world import World

JUNK = [None, True, -1, 0, 1, 2**70, 1.5, "", "ann", "../x", "\0", "x" * 1001, [], [0, 0], [[]], {}, {"a": 1}]
GARBAGE = [b"", b"\xff", b"[" * 9999, b'{"x":' * 9999, b"null", b'{"action":1}', b'{"event":"\\ud800"}']


def mutate(value, random):
    if isinstance(value, dict | list) and value and random.random() < 0.85:
        key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if random.random() < 0.15:
            del value[key]
        else:
            value[key] = mutate(value[key], random)
        return value
    return random.choice(JUNK)


def mutants(lines, random, count):
    yield from GARBAGE
    for _ in range(count):
        line = random.choice(lines)
        yield line if random.random() < 0.3 else json.dumps(mutate(json.loads(line), random)).encode()


def played(seed):
    world = World(seed)
    ann, bob, cat = world.nodes
    for node, command in [(ann, commands.Start()), (cat, commands.Chat("hi")), (ann, commands.Answer(1))]:
        node.do(command)
        world.drain()
    return world, ann, bob, cat


def test_a_hostile_guest_or_heir_gains_no_power_and_stops_nothing():
    for seed in range(40):
        world, ann, bob, cat = played(seed)
        hostile, honest = (bob, cat) if seed % 2 else (cat, bob)
        sent = [
            *hostile.member.greeting(),
            *(commands.Chat("x"), commands.Answer("x", 1), messages.Ack(10**9), commands.Decline()),
            *(
                commands.Kick("ann"),
                commands.GiveHost("cat"),
                commands.SetGame("/etc/passwd"),
                commands.Lock(),
            ),
        ]
        for line in mutants([messages.encode(each) for each in sent], world.random, 150):
            if message := messages.from_guest(line):
                ann.step(inputs.Received(hostile.wire.number, message))
                world.stir(3)
        ann.do(commands.Chat("still here"))
        world.wait(3)
        assert honest.all(events.Chat)[-1].text == "still here"
        assert (honest.view.host, honest.view.locked, honest.view.phase) == ("ann", False, "playing")


def test_a_hostile_host_cannot_break_a_member_or_the_room_that_it_inherits():
    inherited = 0
    for seed in range(300):
        world, _, bob, _ = played(seed)
        member, random = Member("bob"), Random(seed)
        member.receive(bob.seat)
        for line in mutants(
            [*filter(None, bob.received), messages.encode(messages.Moving("x", True))], random, 40
        ):
            if message := messages.from_host(line):
                member.receive(message)
        member.lose_host()
        reconnection = Reconnection(member, world.now - 10)
        if reconnection.state(world.now) is GuestState.TAKING_OVER:
            inherited += 1
            bob.jobs.clear()
            bob.host(reconnection.take_over(HostSetup(world.cipher), random, world.now))
            bob.step(inputs.Tick())
            assert bob.room.state.host.id == member.seated.seat
    assert inherited > 50


def test_a_host_cannot_speak_for_the_players_own_peer():
    for forged in (events.Hosting("K7MQ", "https://evil.example"), events.LobbyChat("admin", "hello")):
        assert messages.from_host(messages.encode(forged)) is None
