"""What a large room sends, by the rules alone."""

from itertools import count

from msgspec.structs import replace

from peer.protocol import commands, events
from peer.room import inputs
from tests.room.toy_game import SCRIPT, ToyGame
from tests.room.world import World


class AskAll(ToyGame):
    def questions(self, turn, text):
        return super().questions(3, "Which?")

    def output(self, turn, text):
        return ()


def class_of(size):
    world = World(names=["teacher"], script=replace(SCRIPT, max_players=32), game=AskAll, watch=True)
    for number in range(size):
        world.join(f"pupil{number}")
    world.nodes[0].do(commands.Start())
    world.wait(4)
    for node in world.nodes:
        node.received.clear()
    return world, world.nodes[0], world.nodes[1:]


def lines_for_a_question(size):
    world, teacher, pupils = class_of(size)
    for pupil in pupils:
        pupil.do(commands.Answer(1))
        world.drain()
        assert pupil is pupils[-1] or pupil.seat.you not in pupil.view.waiting_for + teacher.view.waiting_for
    assert all(pupil.view == teacher.view for pupil in pupils)
    return len(pupils[-2].received)


def test_a_guest_is_sent_no_more_lines_for_a_question_in_a_room_of_thirty_than_in_one_of_ten():
    assert lines_for_a_question(30) == lines_for_a_question(10)


def test_who_else_has_answered_reaches_everyone_within_a_second_or_so():
    world, teacher, pupils = class_of(30)
    for pupil in pupils[:20]:
        pupil.do(commands.Answer(1))
    world.wait(1.2)
    assert len(teacher.view.waiting_for) == 10
    assert all(pupil.view == teacher.view for pupil in pupils)


def test_in_a_large_room_a_guest_hears_of_its_own_connection_alone_and_seldom():
    world, teacher, pupils = class_of(30)
    jitter = count()
    for _ in range(60):
        routes = {pupil.wire.number: events.Route("relay", 1 + next(jitter) * 37 % 200) for pupil in pupils}
        teacher.step(inputs.Tick(routes))
        world.wait(1, pace=1)
    assert len(teacher.all(events.Connections)[-1].members) == 30
    told = pupils[5].all(events.Connections)
    assert 1 <= len(told) <= 6
    assert {name for each in told for name in each.members} == {"pupil5"}
