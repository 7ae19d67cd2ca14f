"""Seeded schedules of joins, answers, drops, crashes, outages, slow machines and handovers."""

import os
import re
from itertools import count

import pytest
from msgspec.structs import replace

from peer.protocol import commands, events, messages
from peer.protocol.state import BRIEF_ABSENCE_SECONDS, step_of
from peer.room import clock, failover, guest, matches, results, rivals, views
from peer.room.commit import Outbox
from peer.room.effects import Expire
from tests.room.toy_game import LESSON, SCRIPT, TIMED, Contest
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
        and (len(within_reach) < 2 or world.now >= host.room.term.confirmable_at)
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
        if room.run and room.run.round and not room.term.provisional:
            story = " ".join(host.game.story)
            assert node.all(events.Show)[-1].text == story, "there are two histories"
            # Whoever is waited for has been asked: nothing is stuck.
            waited_for = node.seat.you in host.view.waiting_for and node.seat.you not in host.view.bots
            assert not waited_for or node.ask.prompt == story
    if heir := next((node for node in seated if node.seat.you == host.view.heir), None):
        assert (heir.opened_copy.match, heir.opened_copy.answers) == (room.state.match, room.state.answers)
    for node in world.nodes:
        hands = set(re.findall(rb"hand of (\w+)", b"".join(node.received)))
        assert hands <= {each.you.encode() for each in node.all(messages.Seated)}, "a secret was sent"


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
        world.now - min(node.room.term.heir_since for node in world.hosts) < PACE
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


def cut_off_heir(seed):
    """The heir loses its own link, and is back just as another player's connection breaks."""
    world = World(seed)
    host, heir, other = world.nodes
    world.numbers = count()
    play(world)
    world.wait(PACE, PACE)
    heir.side = 1
    pass_time(world, world.random.uniform(10, 14))
    world.cut(other.wire)
    world.drain()
    heir.side = 0
    world.random.shuffle(world.nodes)
    for _ in range(4):
        world.tick(PACE)
        world.stir(60)
    wait_for_one_room(world, REUNION_SECONDS)
    check_one_room(world)
    assert (world.hosts, heir.disk) == ([host], None)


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


class Evening:
    """People come and go during one long match. It notes what each of them really answered."""

    def __init__(self, seed, script, **room):
        self.world = world = World(seed, NAMES, 60, script, Contest, directory=True, **room)
        self.answers, self.numbers, self.online_at, self.away_while_online = {}, count(), 0, set()
        for side, node in enumerate(world.nodes):
            node.side = min(side, 1)
        self.first = world.nodes[0]
        self.first.do(commands.Start())
        world.wait(PACE, PACE)

    def pass_time(self, seconds, pace=PACE):
        world = self.world
        for _ in range(round(seconds / pace)):
            for node in world.nodes:
                if node.alive and node.ask and world.awake(node) and world.random.random() < 0.4:
                    number, node.ask = str(next(self.numbers)), None
                    self.answers[number] = node.seat.you
                    node.do(commands.Answer(number))
            world.stir(world.random.choice([20, 500]))
            world.tick(pace)
            self._check_that_no_question_is_missed()

    def disturb(self, kinds):
        world, random = self.world, self.world.random
        host = random.choice(world.hosts or [None])
        guests = [
            node for node in world.nodes if node.seat and not (node.room or node.left or node is self.first)
        ]
        if not (host and guests and host.view):
            return
        node = random.choice(guests)
        match random.choice(kinds.split()):
            case "lock":
                node.frozen_until = world.now + random.choice([3, 12, 40])
            case "close":
                node.crash()
            case "return" if not node.alive:
                node.restart()
            case "leave" if node.alive:
                node.do(commands.Leave())
            case "late" if len(world.nodes) < 7 and world.can_dial(node, host):
                name, device = random.choice([(f"new{len(world.nodes)}", None), (node.name, node.device)])
                newcomer = world.add(name, device=device)
                newcomer.side = 1
                newcomer.dial(host, newcomer.member.greeting())
            case "kick":
                host.do(commands.Kick(node.seat.you))
            case "replace" if host.view.away:
                host.do(commands.Replace(random.choice(host.view.away)))
            case "give" if (controls := host.all(events.Controls)) and controls[-1].namesakes:
                to, user = next(iter(controls[-1].namesakes.items()))
                host.do(commands.GiveSeat(user, to))
            case "offline":
                world.offline = {0}
                self.pass_time(random.choice([4, 20]))
                world.offline = set()
            case "pause":
                host.do(commands.PauseRoom()) if random.random() < 0.5 else host.crash()
                world.wait(4 * PACE, PACE)
                self.pass_time(random.choice([0, 30]))
                if not host.alive:
                    host.restart(resume=True)
            case "long" if random.random() < 0.2:
                self.pass_time(BRIEF_ABSENCE_SECONDS + 10, pace=10)

    def finish(self):
        """Return the host's results, once they have been checked against what people answered."""
        world = self.world
        world.offline = set()
        for node in world.nodes:
            node.frozen_until = 0
        wait_for_one_room(world, 90)
        assert len(world.hosts) == 1, "the room is split"
        [host] = world.hosts
        if not (match := host.room.state.match) or host.room.sealed_copy:
            return
        log = [*match.log.steps, step_of(host.room.state.answers, "")]
        given = [
            (name, value)
            for step in log
            for name, value in step.answers.items()
            if value not in (None, "bot")
        ]
        assert len({value for _, value in given}) == len(given), "an answer was applied twice"
        played_for = {name for step in log for name in step.computer}
        winners = host.game.winners() if host.game.points else ()
        matches.end(host.room, "finished", "", winners)
        world.wait(2 * PACE, PACE)
        for player in host.results[match.id].players:
            own = sum(name == player.name for name, _ in given)
            assert (player.score or 0) <= own, "a result has points that the computer made"
            assert player.name not in played_for or player.result == "left", "the computer won for someone"
        assert not (played_for and host.view.drop_in), "the computer answered for a pupil"

    def _check_that_no_question_is_missed(self):
        """While the host is offline, no clock may close a question on a pupil whom that cut off."""
        world, room = self.world, self.first.room
        if not world.offline:
            locked = {node.seat.you for node in world.nodes if node.seat and not world.awake(node)}
            self.online_at, self.away_while_online = world.now, locked.union(views.away(room) if room else ())
        if room and room.run and isinstance(room.run.job, Expire) and (round_ := room.run.round).deadline:
            in_class = [name for name in round_.people if room.state.match.has_part(name)]
            ran_out_offline = self.online_at < round_.deadline <= world.now and world.offline
            cut_off = round_.questions.keys() - self.away_while_online
            assert not (ran_out_offline and cut_off and len(in_class) > 1), "a class missed a question"


def lesson(seed):
    evening = Evening(seed, LESSON, watch=True)
    for _ in range(8):
        evening.disturb("lock close return leave late late kick replace give offline pause long")
        evening.pass_time(evening.world.random.choice([1, 4]))
    assert all(node is evening.first or not node.ended for node in evening.world.nodes), "a pupil hosted"
    evening.finish()


def friends(seed):
    evening = Evening(seed, SCRIPT)
    for _ in range(8):
        evening.disturb("lock close close return return late replace replace give offline pause long")
        evening.pass_time(evening.world.random.choice([1, 4]))
    evening.finish()


def run(schedule, share):
    for seed in range(FIRST, FIRST + int(SCHEDULES * share)):
        try:
            schedule(seed)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise


def test_after_any_outage_there_is_one_room_within_fifteen_seconds():
    run(outage, 0.25)


@pytest.mark.parametrize(
    ("schedule", "seed"), [*((outage, seed) for seed in (5408, 14213, 14543, 15869, 31213)), (chaos, 23024)]
)
def test_a_listing_is_never_left_with_hosts_who_have_all_gone(schedule, seed):
    schedule(seed)


def test_after_any_schedule_there_is_one_host_and_one_history():
    run(chaos, 0.25)


def test_no_single_crash_loses_or_repeats_an_answer_an_expiry_or_a_race_that_was_seen():
    run(single_crash, 0.17)


def test_a_handover_to_a_slow_machine_undoes_nothing():
    run(slow_handover, 0.05)


def test_an_heir_that_was_only_cut_off_never_opens_its_copy():
    run(cut_off_heir, 0.03)


def test_a_class_misses_no_question_and_no_pupil_gets_a_mark_that_they_did_not_earn():
    run(lesson, 0.15)


def test_no_result_credits_a_friend_with_what_the_computer_played():
    run(friends, 0.1)


def test_it_finds_a_clock_that_runs_on_while_the_host_is_offline(monkeypatch):
    monkeypatch.setattr(clock, "_majority_lost_at", lambda *_: None)
    with pytest.raises(AssertionError, match="a class missed a question"):
        run(lesson, 1)


def test_it_finds_a_result_that_has_the_computers_points(monkeypatch):
    monkeypatch.setattr(results, "earned_points", lambda match, points: points)
    with pytest.raises(AssertionError, match="points that the computer made"):
        run(friends, 1)


def test_it_finds_a_player_who_unlocks_the_copy_without_looking_for_the_host(monkeypatch):
    monkeypatch.setattr(guest, "FRESH_LOOK_SECONDS", 0)
    with pytest.raises(AssertionError, match="a copy was opened"):
        run(cut_off_heir, 1)


def test_it_finds_the_split_when_a_loser_must_find_the_winner(monkeypatch):
    """A host that is outranked only says so, because the caller brings no proof."""
    challenge = rivals.challenge

    def unproven(room):
        enter, ready = challenge(room)
        return replace(enter, proofs=()), ready

    monkeypatch.setattr(rivals, "challenge", unproven)
    with pytest.raises(AssertionError, match="the room is split"):
        run(outage, 1)


def test_it_finds_the_lost_history_when_a_host_steps_back_in_at_once(monkeypatch):
    """It does so as an heir would, and at the epoch that it gave away."""
    take_over = failover.take_over

    def forgetful(copy, seat, moving, *rest):
        room = take_over(copy, seat, moving, *rest)
        if room.term.successor:
            room.term.confirmable_at = 0
            room.state.rank = replace(room.state.rank, epoch=room.state.rank.epoch - 1)
        return room

    monkeypatch.setattr(failover, "take_over", forgetful)
    with pytest.raises(AssertionError, match=r"an answer that was seen is lost|two hosts had one epoch"):
        run(slow_handover, 1)


def test_it_finds_a_host_that_does_not_wait_for_its_heir(monkeypatch):
    monkeypatch.setattr(Outbox, "hold", lambda *_: None)
    with pytest.raises(AssertionError, match=r"an answer (that was seen is lost|was shown twice)"):
        run(single_crash, 1)
