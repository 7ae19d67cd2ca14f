"""Partitions and rival hosts, by the rules alone."""

from msgspec.structs import replace

from peer.protocol import commands, events, messages
from peer.protocol.claims import SeatClaim
from peer.protocol.state import SEAT_HELD_SECONDS, Rank
from peer.room import rivals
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


def test_an_heir_who_waits_alone_is_told_so_and_how_the_old_host_comes_back():
    world, ann, bob = started("ann", "bob")
    ann.crash()
    world.wait(15)
    assert (bob.view.host, bob.view.stalled) == ("bob", "takeover")
    assert "ann can come back with `peer host --resume`." in bob.all(events.Status)[-1].message
    ann.restart(resume=True)
    world.wait(5)
    assert (len(world.hosts), ann.view.stalled, bob.view.stalled, ann.ask.player) == (1, None, None, "ann")
    assert not any("--resume" in status.message for status in ann.all(events.Status))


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
    error, done = bob.member.give_up()
    assert (error.code, error.action, done) == ("connection_lost", "chat", messages.Done("chat", error.seq))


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


def split_homes():
    """The heir and one more share a home, whose uplink fails for so long that they play on by themselves."""
    world = World(directory=True)
    ann, bob, cat = world.nodes
    bob.side = cat.side = 1
    ann.do(commands.Start())
    world.wait(1)
    world.offline = {1}
    world.wait(15)
    assert world.hosts == [ann, bob]
    return world, ann, bob, cat


def test_a_winner_that_nobody_can_dial_gets_the_loser_and_the_listing():
    world, ann, bob, cat = split_homes()
    world.offline = set()
    world.wait(4)
    assert (world.hosts, world.is_listed(bob), ann.view, ann.view.away) == ([bob], True, cat.view, [])


def test_two_hosts_become_one_even_after_each_gave_up_the_others_seats():
    world, ann, bob, _ = split_homes()
    world.wait(SEAT_HELD_SECONDS + 200, pace=2)
    world.offline = set()
    world.wait(35, pace=1)
    assert (world.hosts, ann.view.host) == ([bob], "bob")


def test_two_hosts_become_one_although_a_kick_changed_the_losers_token():
    world = World(names=["dan", "ann", "bob", "cat"], directory=True)
    dan, ann, bob, cat = world.nodes
    dan.do(commands.GiveHost("ann"))
    world.wait(2)
    bob.side = cat.side = 1
    world.wait(1)
    world.offline = {1}
    world.wait(15)
    old = ann.seat.token
    ann.do(commands.Kick("dan"))
    world.wait(1)
    assert ann.seat.token != old
    world.offline = set()
    world.wait(8)
    assert (world.hosts, cat.view.host, cat.view.away) == ([ann], "ann", [])


def test_an_heir_who_announces_first_at_a_wiped_directory_gives_the_listing_back():
    world = World(names=["ann", "bob"], directory=True)
    ann, bob = world.nodes
    bob.side = 1
    ann.do(commands.Start())
    world.wait(1)
    world.offline, world.record = {0}, None
    world.wait(12)
    assert world.is_listed(bob)
    world.offline = set()
    world.wait(4)
    assert (world.hosts, world.is_listed(ann), bob.view.phase) == ([ann], True, "playing")


def test_an_heir_who_gave_up_waiting_alone_never_displaces_a_room_that_played_on():
    world, ann, bob, cat = started("ann", "bob", "cat")
    bob.side = 1
    world.wait(SEAT_HELD_SECONDS + 30, pace=1)
    bob.side = 0
    world.wait(35, pace=1)
    assert (world.hosts, bob.view.phase, bob.view.bots, cat.view.epoch) == ([ann], "playing", [], 1)


def test_a_guest_who_names_a_high_rank_is_not_believed():
    world, ann, _, cat = started("ann", "bob", "cat")
    enter, ready = cat.member.greeting()
    rank = Rank(9, True, 99, cat.seat.seat)
    guess = rivals._proof(ann.room.state.seat(cat.seat.seat), rank)
    claim = {"claim": SeatClaim(cat.seat.seat), "password": cat.seat.token}
    impostor = world.join("cat", greeting=[replace(enter, rank=rank, proofs=(guess, "é")), ready], **claim)
    assert [error.code for error in impostor.all(events.Error)] == ["stale_host"]
    assert (world.hosts, ann.view.epoch) == ([ann], 1)


def test_someone_who_joined_the_losing_host_gets_a_new_seat_at_the_winner():
    world = World()
    ann, bob, _ = world.nodes
    bob.side = 1
    world.wait(15)
    dan = world.add("dan")
    dan.side = 1
    dan.dial(bob, dan.member.greeting())
    world.wait(1)
    bob.side = dan.side = 0
    world.wait(8)
    assert (world.hosts, dan.view.players) == ([ann], ["ann", "bob", "cat", "dan"])


def test_only_a_private_rooms_members_are_told_where_the_heir_will_be():
    address = messages.HeirAddress(("192.168.1.7",), 4000, 4001)
    for secret, told in (("4XPD", [address]), ("", [])):
        world = World()
        ann, bob, cat = world.nodes
        ann.room.state.code = replace(ann.room.state.code, secret=secret)
        bob.perform([bob.member.ready(address=address)])
        world.drain()
        assert [list(node.member.heir_addresses) for node in (cat, world.join("dan"))] == [told, told]


def test_a_long_rebuild_is_explained_to_everyone():
    world, ann, bob, cat = started("ann", "bob", "cat")
    ann.crash()
    world.drain()
    while not bob.jobs:
        world.tick(0.5)
        world.stir(1)
    rebuild = bob.jobs.popleft()
    world.wait(2)
    bob.jobs.append(rebuild)
    world.drain()
    assert [status.done for status in cat.all(events.Status) if status.kind == "rebuilding"] == [False, True]
