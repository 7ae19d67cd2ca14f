"""Partitions and rival hosts, by the rules alone."""

from peer.protocol import commands, events
from peer.protocol.state import SEAT_HELD_SECONDS
from tests.room.world import World


def started(*names):
    world = World(names=names)
    world.nodes[0].do(commands.Start())
    world.drain()
    return world, *world.nodes


def test_nothing_is_shown_until_the_heir_has_it_and_a_silent_heir_is_replaced():
    world, ann, bob, cat = started("ann", "bob", "cat")
    bob.side = 1
    ann.do(commands.Answer(7))
    world.wait(1.8)
    assert cat.view.waiting_for == ann.view.waiting_for == ["ann"]
    world.wait(0.6)
    assert (cat.view.waiting_for, cat.view.heir) == (["bob"], "cat")


def test_an_heir_that_was_only_cut_off_displaces_nobody():
    world, ann, bob, cat = started("ann", "bob", "cat")
    bob.side = 1
    world.wait(30)
    assert world.hosts == [ann, bob]
    bob.side = 0
    world.wait(2)
    assert world.hosts == [ann]
    assert bob.view == cat.view
    assert (bob.view.epoch, bob.view.away) == (1, [])


def test_a_partition_in_a_room_of_two_never_makes_two_winners():
    world, ann, bob = started("ann", "bob")
    bob.side = 1
    world.wait(SEAT_HELD_SECONDS + 20)
    assert [node.all(events.Over)[0].winners for node in (ann, bob)] == [["ann"], []]


def test_a_provisional_host_cannot_win_by_kicking_the_host():
    world, _, bob = started("ann", "bob")
    bob.side = 1
    world.wait(15)
    bob.do(commands.Kick("ann"))
    world.drain()
    assert bob.all(events.Over)[0].winners == []


def test_a_host_that_played_on_alone_yields_and_says_that_the_match_goes_back():
    world, ann, _, cat = started("ann", "bob", "cat")
    ann.side = 1
    ann.do(commands.Answer(7))
    world.wait(15)
    assert ann.view.waiting_for == ["bob"]
    ann.side = 0
    world.wait(2)
    assert "rewound" in [status.kind for status in ann.all(events.Status)]
    assert (ann.view, ann.view.host) == (cat.view, "bob")


def test_a_host_that_slept_past_its_seat_still_wakes_as_a_guest():
    world, ann, bob, _ = started("ann", "bob", "cat")
    ann.side, ann.alive = 1, False
    for wire in world.wires:
        wire.up.clear()
    frozen, world.wires = world.wires, []
    for node in world.nodes[1:]:
        node.hear(node.wire, None)
    world.wait(SEAT_HELD_SECONDS + 20)
    assert bob.view.bots == ["ann"]
    ann.side, ann.alive, ann.room.now = 0, True, world.now
    world.wires += frozen
    for wire in frozen[1:]:
        wire.guest_open = False
        world.cut(wire)
    world.wait(2)
    assert (world.hosts, ann.view.host) == ([bob], "bob")


def test_guests_hold_out_for_the_heir_that_knows_all_they_have_seen():
    world, ann, bob, cat, dan = started("ann", "bob", "cat", "dan")
    bob.side = 1
    ann.do(commands.Answer(7))
    world.wait(12)
    ann.crash()
    bob.side, cat.side = 0, 1
    world.wait(12)
    assert not dan.member.connected
    cat.side = 0
    world.wait(4)
    assert (world.hosts, dan.view.waiting_for) == ([cat], ["bob"])


def test_in_a_match_the_heir_is_someone_whose_sandbox_is_built():
    world = World()
    ann, _, cat = world.nodes
    watcher = world.join("eve", watch=True)
    for node in (watcher, cat):
        node.perform([node.member.ready(sandbox=True)])
    ann.do(commands.Start())
    world.drain()
    assert ann.view.heir == "cat"


def test_the_last_player_to_leave_closes_the_room_for_its_watchers():
    world = World(names=["ann"])
    ann, eve = world.nodes[0], world.join("eve", watch=True)
    ann.do(commands.Leave())
    world.drain()
    assert (eve.left.reason, ann.ended.closed, ann.disk) == ("closed", True, None)


def test_what_was_said_to_an_empty_room_is_said_again_on_yielding():
    world, ann, bob, _ = started("ann", "bob", "cat")
    bob.side = 1
    world.wait(15)
    bob.do(commands.Chat("anyone?"))
    world.drain()
    bob.side = 0
    world.wait(2)
    assert [line.text for line in ann.all(events.Chat)] == ["anyone?"]


def test_an_heir_who_leaves_as_the_host_dies_hands_the_room_on():
    world, ann, bob, cat = started("ann", "bob", "cat")
    ann.crash()
    bob.do(commands.Leave())
    world.wait(5)
    assert (world.hosts, bob.left.reason, cat.view.phase) == ([cat], "left", "playing")


def test_what_could_not_be_sent_before_leaving_is_reported():
    world, ann, bob = started("ann", "bob")
    ann.crash()
    for command in (commands.Chat("bye"), commands.Leave()):
        bob.do(command)
    world.drain()
    assert [(error.code, error.action) for error in bob.member.give_up()] == [("connection_lost", "chat")]


def test_a_newcomer_hears_of_its_seat_before_it_is_sent_a_copy():
    world, ann, bob = started("ann", "bob")
    ann.do(commands.QuitGame())
    world.drain()
    bob.side = 1
    cat = world.join("cat")
    world.wait(4)
    assert cat.view.heir == "cat"
    world.nodes[0].do(commands.Leave())
    world.wait(1)
    assert cat in world.hosts
