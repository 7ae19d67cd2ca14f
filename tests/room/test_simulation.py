"""Seeded schedules of joins, answers, drops, crashes, partitions and handovers."""

import os
from itertools import count

import pytest

from peer.protocol import commands, events
from peer.room.outbox import Outbox
from tests.room.world import World

SCHEDULES = int(os.environ.get("SIMULATED_SCHEDULES", "2000"))
BATCHES = 4
NAMES = "ann", "bob", "cat", "dan"


def stories(node):
    return [say.text for say in node.all(events.Say) if say.text.startswith("story")]


def play(world, numbers):
    """Someone answers, chats or starts a match, and part of what is under way happens."""
    random = world.random
    for node in world.nodes:
        if node.alive and node.ask and random.random() < 0.7:
            node.ask = None
            node.do(commands.Answer("bad" if random.random() < 0.15 else next(numbers)))
        if node.alive and node.seat and random.random() < 0.1:
            node.do(commands.Chat(f"chat {next(numbers)}"))
        if node.room and node.room.state.rank.confirmed and not node.room.state.match and not node.room.away:
            node.do(commands.Start())
    world.stir(random.randrange(40))


def disturb(world, names):
    random = world.random
    alive = [node for node in world.nodes if node.alive and node.seat]
    if not alive:
        return
    node, host = random.choice(alive), random.choice(world.hosts or [None])
    match random.choice(
        ["drop", "crash", "restart", "split", "heal", "join", "give", "leave", "wait", "wait"]
    ):
        case "drop" if node.wire and not node.room:
            world.cut(node.wire)
        case "crash":
            random.choice([node, host or node]).crash()
        case "restart":
            for each in world.nodes:
                if not each.alive and not each.left:
                    each.restart(resume=random.random() < 0.3)
        case "split":
            for each in world.nodes:
                each.side = random.randrange(2)
        case "heal":
            for each in world.nodes:
                each.side = 0
        case "join" if host and len(world.nodes) < 6:
            newcomer = world.add(next(names), watch=random.random() < 0.5)
            newcomer.side = host.side
            newcomer.dial(host, newcomer.member.greeting())
        case "give" if host:
            host.do(commands.GiveHost(node.name))
        case "leave" if host and len(world.hosts) == 1 and host.view and host.view.heir and len(alive) > 2:
            leaver = random.choice([node, host])
            leaver.do(commands.Leave())
            leaver.left = True
        case "wait":
            for _ in range(random.choice([2, 6, 14])):
                world.tick(0.8)
                world.stir(25)


def heal(world):
    for node in world.nodes:
        node.side = 0
        if not node.alive and not node.left and node.seat:
            node.restart()
    world.wait(8, pace=0.8)
    if not world.hosts:  # Both the host and its heir crashed, which is what `--resume` is for.
        for node in [node for node in world.nodes if node.alive and node.disk][:1]:
            node.crash()
            node.restart(resume=True)
            world.drain()
    for _ in range(12):
        if len(world.hosts) == 1 and not any(node.lost_at is not None for node in world.nodes if node.alive):
            break
        world.wait(4, pace=0.8)


def check_agreement(world, members):
    [host] = world.hosts
    match = host.room.state.match
    for node in members:
        assert node.member.connected, f"{node.name} is adrift"
        assert node.view == host.view
        if match and host.room.state.rank.confirmed:
            assert node.all(events.Show)[-1].text == " ".join(host.game.story)
            # Whoever is waited for has been asked: nothing is stuck.
            assert node.name not in host.view.waiting_for or node.ask.prompt == " ".join(host.game.story)
    if heir := next((node for node in members if node.name == host.view.heir), None):
        assert heir.member.copy.match == match


def chaos(seed):
    world, numbers, names = (
        World(seed, NAMES[: 2 + seed % 3], length=9),
        count(),
        (f"new{n}" for n in count()),
    )
    founders = list(world.nodes)
    for _ in range(10):
        play(world, numbers)
        disturb(world, names)
    heal(world)
    # Someone seated by a host that then lost has a seat that the winner never heard of, and joins anew.
    known = {seat.id for host in world.hosts for seat in host.room.state.seats}
    members = [
        node
        for node in world.nodes
        if node.alive and node.seat and not node.left and (node in founders or node.seat.seat in known)
    ]
    if world.hosts:
        check_agreement(world, members)
    elif members:
        # A room ends only with a host who leaves: with nobody there, or just as its heir crashes.
        assert world.last_host.left


def single_crash(seed):
    world, numbers = World(seed, NAMES[: 2 + seed % 3]), count()
    for _ in range(world.random.randrange(2, 8)):
        play(world, numbers)
    victim = world.random.choice([*world.nodes, *world.hosts * 3])
    victim.crash()
    for _ in range(5):
        play(world, numbers)
        world.tick(0.5)
    heal(world)
    play(world, numbers)
    world.drain()

    check_agreement(world, world.nodes)
    story = f"story {' '.join(world.hosts[0].game.story)} " if world.hosts[0].game else ""
    for node in world.nodes:
        assert all(story.startswith(f"{seen} ") for seen in stories(node)), "an answer that was seen is lost"
        assert node is victim or len(stories(node)) == len(set(stories(node))), "an answer was shown twice"
        chat = [line.text for line in node.all(events.Chat)]
        assert node is victim or all(
            chat.count(line.text) == 1 for line in node.all(events.Chat) if line.sender == node.name
        )
    answers = [part.split(":")[1] for step in story.split()[2:] for part in step.split("+")]
    assert len(answers) == len(set(answers)), "an answer was applied twice"


@pytest.mark.parametrize("batch", range(BATCHES))
def test_after_any_schedule_heals_there_is_one_host_and_everyone_agrees(batch):
    for seed in range(batch, SCHEDULES, BATCHES):
        try:
            chaos(seed)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise


def test_no_single_crash_loses_or_repeats_an_answer_that_was_seen():
    for seed in range(SCHEDULES // 2):
        try:
            single_crash(seed)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise


def test_the_simulation_catches_a_host_that_does_not_wait_for_its_heir(monkeypatch):
    monkeypatch.setattr(Outbox, "hold", lambda *_: None)
    with pytest.raises(AssertionError, match="an answer that was seen is lost"):
        for seed in range(SCHEDULES):
            single_crash(seed)
