"""Seeded schedules of joins, answers, drops, crashes, outages, slow machines and handovers."""

import os
from itertools import count

import pytest

from peer.protocol import commands, events, features, messages
from peer.room import succession
from peer.room.outbox import Outbox
from tests.room.toy_game import SCRIPT, TIMED
from tests.room.world import World

SCHEDULES = int(os.environ.get("SIMULATED_SCHEDULES", "1200"))
FIRST = int(os.environ.get("FIRST_SCHEDULE", "0"))
NAMES = "ann", "bob", "cat", "dan"
PACE = 0.8
REUNION_SECONDS = 15


def make_world(seed, **options):
    """Two to four peers: on one network, where one may be behind a firewall, or in homes with a directory."""
    online = seed % 5 >= 2
    script = TIMED if seed % 4 == 3 else SCRIPT
    world = World(seed, NAMES[: 2 + seed % 3], script=script, directory=online, **options)
    world.numbers = count()
    for node in world.nodes:
        node.side = world.random.randrange(3) if online else 0
    world.wait(PACE, PACE)
    return world


def stories(node):
    return [say.text for say in node.all(events.Say) if say.text.startswith("story")]


def play(world):
    """Someone answers, chats or starts a match, and part of what is under way happens."""
    random = world.random
    for node in [node for node in world.nodes if node.alive and world.awake(node)]:
        if node.ask and random.random() < 0.7:
            node.ask = None
            node.do(commands.Answer("bad" if random.random() < 0.15 else next(world.numbers)))
        if node.seat and random.random() < 0.1:
            node.do(commands.Chat(f"chat {next(world.numbers)}"))
        room = node.room
        if room and room.state.rank.confirmed and not room.state.match and not room.attendance.away:
            node.do(commands.Start())
    world.stir(random.randrange(40))


def pass_time(world, seconds):
    for _ in range(round(seconds / PACE)):
        world.tick(PACE)
        world.stir(25)


def split(world):
    if world.directory:
        world.offline = {side for side in range(3) if world.random.random() < 0.4}
    else:
        for node in world.nodes:
            node.side = world.random.randrange(2)


def reconnect(world):
    world.offline = set()
    for node in world.nodes:
        node.side, node.frozen_until = node.side if world.directory else 0, 0


def disturb(world, kinds):
    random = world.random
    alive = [node for node in world.nodes if node.alive and node.seat]
    if not alive:
        return
    node, host = random.choice(alive), random.choice(world.hosts or [None])
    match random.choice(kinds.split()):
        case "drop" if node.wire and not node.room:
            world.cut(node.wire)
        case "crash":
            random.choice([node, host or node]).crash()
        case "restart":
            for each in world.nodes:
                if not each.alive and not each.left:
                    each.restart(resume=random.random() < 0.5)
        case "split":
            split(world)
        case "heal":
            reconnect(world)
        case "wipe":
            world.record = None
            random.shuffle(world.nodes)  # Whoever comes first in the list announces first.
        case "freeze":
            node.frozen_until = world.now + random.choice([1, 3, 7, 12])
        case "join" if host and len(world.nodes) < 6 and world.awake(host):
            newcomer = world.add(f"new{len(world.nodes)}", watch=random.random() < 0.5)
            newcomer.side = host.side
            newcomer.dial(host, newcomer.member.greeting())
        case "give" if host:
            host.do(commands.GiveHost(node.seat.you))
        case "leave" if host and len(world.hosts) == 1 and host.view and host.view.heir and len(alive) > 2:
            leaver = random.choice([node, host])
            leaver.do(commands.Leave())
            leaver.left = True
        case "wait":
            pass_time(world, random.choice([1.6, 5, 11]))


def members(world):
    return [node for node in world.nodes if node.alive and node.seat and not node.left]


def is_one_room(world):
    if len(world.hosts) != 1:
        return False
    [host] = world.hosts
    within_reach = [node for node in members(world) if not host.firewalled or node.member.copy]
    return (
        (not world.directory or world.is_listed(host))
        and all(node.member.connected for node in within_reach)
        and (len(within_reach) < 2 or world.now >= host.room.tenure.confirmable_at)
    )


def wait_for_one_room(world, seconds):
    deadline = world.now + seconds
    world.wait(PACE, PACE)
    while not is_one_room(world) and world.now < deadline:
        world.wait(PACE, PACE)


def check_one_room(world):
    assert len(world.hosts) == 1, "the room is split"
    assert is_one_room(world), "someone is adrift"
    world.wait(PACE, PACE)
    [host] = world.hosts
    room, seated = host.room, [node for node in members(world) if node.member.connected]
    for node in seated:
        assert node.view == host.view
        if room.run and room.run.round and not room.tenure.paused:
            story = " ".join(host.game.story)
            assert node.all(events.Show)[-1].text == story, "there are two histories"
            # Whoever is waited for has been asked: nothing is stuck.
            waited_for = node.seat.you in host.view.waiting_for and node.seat.you not in host.view.bots
            assert not waited_for or node.ask.prompt == story
    if heir := next((node for node in seated if node.seat.you == host.view.heir), None):
        assert heir.member.copy.match == room.state.match


def outage(seed):
    """Nobody crashes, and no seat is away for long enough to be given up."""
    world = make_world(seed, length=9)
    if not world.directory and seed % 2:
        world.random.choice(world.nodes).firewalled = True
    while world.now < 60 and world.random.random() < 0.92:
        play(world)
        disturb(world, "drop split split heal wipe freeze join give wait wait wait")
    reconnect(world)
    wait_for_one_room(world, REUNION_SECONDS)
    assert not [node.name for node in world.nodes if node.left], "someone was thrown out"
    check_one_room(world)


def chaos(seed):
    world = make_world(seed, length=9)
    for _ in range(12):
        play(world)
        disturb(world, "drop crash restart split heal wipe freeze join give leave wait wait wait")
    if seed % 50 == 0:
        pass_time(world, 130)
    reconnect(world)
    for node in world.nodes:
        if not node.alive and not node.left and node.seat:
            node.restart()
    world.wait(8, PACE)
    if not world.hosts:  # Both the host and its heir crashed, which is what `--resume` is for.
        for node in [node for node in world.nodes if node.alive and node.disk][:1]:
            node.crash()
            node.restart(resume=True)
    # A dead host keeps the listing until its lease runs out.
    wait_for_one_room(world, 90)
    if world.hosts:
        check_one_room(world)
    elif members(world):
        # A room ends only with a host who leaves, or with the crash of a winner whose rival had just yielded.
        assert world.last_host.left or not any(node.disk for node in members(world))


def single_crash(seed):
    world = make_world(seed)
    for _ in range(world.random.randrange(2, 8)):
        play(world)
        world.tick(world.random.choice([0.1, 0.1, 1.5]))
        world.stir(world.random.choice([0, 500]))
    if (
        world.now - min(node.room.tenure.heir_since for node in world.hosts) < PACE
        or not world.hosts[0].view.heir
    ):
        world.wait(2 * PACE, PACE)
    victim = world.random.choice([*world.nodes, *world.hosts * 3])
    victim.crash()
    for _ in range(5):
        play(world)
        world.wait(0.5, 0.5)
    victim.restart(resume=seed % 2)
    wait_for_one_room(world, REUNION_SECONDS)
    play(world)
    check_one_room(world)
    answers = check_nothing_seen_is_undone(world, but=victim)
    assert len(answers) == len(set(answers)), "an answer was applied twice"
    for node in world.nodes:
        own_chat = [line.text for line in node.all(events.Chat) if line.sender == node.name]
        # One who hosted an empty room, and then yielded, says again what nobody heard.
        assert node is victim or node.ended or len(own_chat) == len(set(own_chat))


def slow_handover(seed):
    """The new host's machine stalls, for longer than the old host waits for it."""
    world = make_world(seed)
    for _ in range(3):
        play(world)
    world.wait(PACE, PACE)
    [host] = world.hosts
    heir = next(node for node in world.nodes if node.name == host.view.heir)
    host.do(commands.GiveHost(heir.name))
    world.stir(world.random.randrange(12))
    heir.frozen_until = world.now + world.random.uniform(5, 14)
    for _ in range(25):
        play(world)
        world.wait(PACE, PACE)
    wait_for_one_room(world, REUNION_SECONDS)
    check_one_room(world)
    check_nothing_seen_is_undone(world, but=heir)
    ranks = {seated.rank for node in world.nodes for seated in node.all(messages.Seated)}
    epochs = [rank.epoch for rank in ranks if rank.confirmed]
    assert len(epochs) == len(set(epochs)), "two hosts had one epoch"


def check_nothing_seen_is_undone(world, but):
    game = world.hosts[0].game
    story = f"story {' '.join(game.story)} " if game else ""
    for node in world.nodes:
        if node is but and "rewound" in [status.kind for status in node.all(events.Status)]:
            continue
        assert all(story.startswith(f"{seen} ") for seen in stories(node)), "an answer that was seen is lost"
        assert node is but or len(stories(node)) == len(set(stories(node))), "an answer was shown twice"
    answers = [part.split(":")[1].split("@")[0] for step in story.split()[2:] for part in step.split("+")]
    return [answer for answer in answers if answer != "late"]


def run(schedule, share):
    for seed in range(FIRST, FIRST + int(SCHEDULES * share)):
        try:
            schedule(seed)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise


def test_after_any_outage_there_is_one_room_within_fifteen_seconds():
    run(outage, 0.35)


@pytest.mark.parametrize(
    ("schedule", "seed"), [*((outage, seed) for seed in (5408, 14213, 14543, 15869, 31213)), (chaos, 23024)]
)
def test_a_listing_is_never_left_with_hosts_who_have_all_gone(schedule, seed):
    schedule(seed)


def test_after_any_schedule_there_is_one_host_and_one_history():
    run(chaos, 0.35)


def test_no_single_crash_loses_or_repeats_an_answer_an_expiry_or_a_race_that_was_seen():
    run(single_crash, 0.25)


def test_a_handover_to_a_slow_machine_undoes_nothing():
    run(slow_handover, 0.05)


def test_it_finds_the_split_when_a_loser_must_find_the_winner(monkeypatch):
    """As in version 1.0, a host that is outranked only says so."""
    monkeypatch.setattr(features, "OF_A_PEER", tuple(set(features.OF_A_PEER) - {features.YIELDING}))
    with pytest.raises(AssertionError, match="the room is split"):
        run(outage, 1)


def test_it_finds_the_lost_history_when_a_host_steps_back_in_at_once(monkeypatch):
    """As in version 1.0, it does so as an heir would, and at the epoch that it gave away."""
    take_over = succession.take_over

    def forgetful(state, seat, moving, *rest):
        return take_over(state, seat, moving if moving and moving.to == seat else None, *rest)

    monkeypatch.setattr(succession, "take_over", forgetful)
    with pytest.raises(AssertionError, match=r"an answer that was seen is lost|two hosts had one epoch"):
        run(slow_handover, 1)


def test_it_finds_a_host_that_does_not_wait_for_its_heir(monkeypatch):
    monkeypatch.setattr(Outbox, "hold", lambda *_: None)
    with pytest.raises(AssertionError, match=r"an answer (that was seen is lost|was shown twice)"):
        run(single_crash, 1)
