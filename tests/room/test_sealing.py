"""The heir's sealed copy: what it shows, what opens it, and its limits."""

import hmac
import json
from copy import deepcopy
from random import Random
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from msgspec.structs import replace

from peer.connect.guest import CALL_BACK_BEFORE_RELAY_SECONDS, DIAL_BEFORE_RELAY_SECONDS
from peer.errors import Failure
from peer.protocol import commands, messages
from peer.protocol.claims import RivalClaim, unlock_value
from peer.room import guest, inputs, rivals, sealing
from tests.room.test_evening import do, started
from tests.room.toy_game import Contest
from tests.room.world import World


def unlock_by(node, copy):
    return node.seat.seat, unlock_value(node.seat.token, copy.whole.naming)


def test_it_opens_as_the_manual_says():
    _, ann, bob, cat = started()
    whole = bob.member.copy.whole

    def decrypt(key, kind, sealed):
        return ChaCha20Poly1305(key).decrypt(sealed[:12], sealed[12:], f"{kind} {whole.naming}".encode())

    unlock = hmac.digest(cat.seat.token.encode(), f"peerlobby 2 unlock {whole.naming}".encode(), "sha256")
    plain = decrypt(decrypt(unlock, "key", whole.wrapped_keys[cat.seat.seat]), "state", whole.sealed)
    assert len(plain) % 128 == 0
    assert json.loads(plain)["match"]["log"]["seed"] == ann.room.state.match.log.seed


def test_the_host_and_each_other_player_can_open_it_and_the_heir_and_a_watcher_cannot():
    world, ann, bob, cat = started()
    eve = world.join("eve", watch=True)
    copy = bob.member.copy
    opens = [deepcopy(copy).unlock(world.cipher, *unlock_by(node, copy)) for node in (ann, bob, cat, eve)]
    assert opens == [True, False, True, False]


def test_what_opened_one_naming_does_not_open_the_next():
    world, _, bob, cat = started()
    first = bob.member.copy
    world.cut(bob.wire)
    world.wait(3)
    [heir] = [node for node in (bob, cat) if node.member.copy]
    assert not deepcopy(heir.member.copy).unlock(world.cipher, *unlock_by(world.nodes[0], first))


def test_a_player_who_slept_through_a_change_of_heir_opens_the_new_copy():
    world, ann, bob, cat, dan = started(names=["ann", "bob", "cat", "dan"])
    dan.crash()
    do(bob, commands.Leave())
    ann.crash()
    world.wait(5)
    assert cat.room.sealed_copy
    dan.restart()
    world.wait(3)
    assert (cat.room.sealed_copy, cat.room.state.rank.confirmed, dan.ask.player) == (None, True, "dan")


@pytest.mark.parametrize("lie", ["a higher rank", "another's seat"])
def test_an_heir_that_lies_to_its_host_gains_nothing(lie):
    _, ann, bob, cat = started()
    answer = (
        replace(ann.seat, rank=replace(ann.room.state.rank, epoch=99, seat=bob.seat.seat))
        if lie == "a higher rank"
        else messages.Yielding(cat.seat.seat, messages.Enter("cat"))
    )
    ann.step(inputs.RivalAnswered(1000, answer, by_door_value=True))
    assert ann.room.attendance.present[cat.seat.seat].connection == cat.wire.number


def test_a_damaged_copy_does_not_open_and_leaves_the_open_part_as_it_was():
    world, ann, bob, cat = started()
    for node in (ann, bob, cat, ann):
        do(node, commands.Answer(1))
    random = Random(1)
    for _ in range(200):
        copy = deepcopy(bob.member.copy)
        pieces = random.choice([copy.steps, copy.answers])
        index = random.randrange(len(pieces))
        at = random.randrange(len(pieces[index]))
        flipped = pieces[index][:at] + bytes([pieces[index][at] ^ 1]) + pieces[index][at + 1 :]
        pieces[index] = random.choice([flipped, pieces[index][:at], copy.whole.sealed])
        assert not copy.unlock(world.cipher, *unlock_by(cat, copy))
        assert copy.state == bob.member.copy.state


def test_a_copy_that_has_grown_is_sent_whole_again_and_one_that_grows_without_end_is_dropped(monkeypatch):
    monkeypatch.setattr(sealing, "MAX_ADDED_BYTES", 1000)
    _, ann, bob, cat = started()
    for _ in range(20):
        for node in (ann, bob, cat):
            do(node, commands.Answer(1))
    assert len(bob.member.copy.steps) < 10 and bob.opened_copy.match == ann.room.state.match
    bob.member.receive(messages.CopyAnswer(bytes(3001)))
    assert bob.member.copy is None


def test_no_member_knows_the_password_with_which_a_host_calls_a_rival():
    world, ann, bob, cat = started()
    for node in (bob, cat):
        node.crash()
    world.drain()
    known = b"".join([*bob.received, *cat.received])
    calls = rivals._credentials(ann.room)
    assert [claim for claim, _ in calls][1:] == [RivalClaim(bob.seat.seat), RivalClaim(cat.seat.seat)]
    assert not [
        each for each in (ann.room.state.hosts_secret, *dict(calls).values()) if each.encode() in known
    ]


def test_a_rival_who_yields_gets_no_seat_whose_token_it_cannot_prove():
    _, ann, _, cat = started()
    ann.dialling = SimpleNamespace(reverse=SimpleNamespace)
    ann.step(inputs.RivalAnswered(1000, messages.Yielding(cat.seat.seat, messages.Enter("cat"))))
    assert ann.room.attendance.present[cat.seat.seat].connection == cat.wire.number


def test_a_player_who_has_gone_cannot_open_a_later_copy():
    world = World()
    ann, bob, cat = world.nodes
    wrapped = bob.member.copy.whole.wrapped_keys
    do(ann, commands.Kick("cat"), commands.AddBot(), commands.Start())
    copy = bob.member.copy
    copy.whole = replace(copy.whole, wrapped_keys=wrapped)
    assert not copy.unlock(world.cipher, *unlock_by(cat, copy))


def test_a_watcher_who_came_before_the_copy_was_opened_is_told_its_token_afterwards():
    world, ann, _, cat = started()
    eve = world.join("eve", watch=True)
    for node in (ann, cat):
        node.crash()
    world.wait(5)
    eve.received.clear()
    cat.restart()
    world.wait(3)
    assert eve.seat.token.encode() in b"".join(eve.received)


def test_a_match_that_cannot_be_rebuilt_does_not_replace_the_hosts_results_so_far():
    world = World(game=Contest, watch=True)
    ann = world.nodes[0]
    do(ann, commands.Start(), commands.PauseRoom())
    ann.events.clear()
    ann.restart(resume=True)
    ann.step(inputs.JobFinished(ann.jobs.popleft(), Failure("sandbox_failed", "It does not start.")))
    world.drain()
    assert [each.hosted for each in ann.all(messages.Results)] == [False]


def test_a_fresh_look_outlasts_the_head_starts_that_come_before_the_relay():
    head_starts = DIAL_BEFORE_RELAY_SECONDS + CALL_BACK_BEFORE_RELAY_SECONDS
    for round_trip_ms in (0, 40, 150, 600):
        assert guest.fresh_look_seconds(round_trip_ms, relayed=True) > head_starts + 10 * round_trip_ms / 1000
