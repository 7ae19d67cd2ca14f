"""Who is offered the host's shared ports, by the rules alone."""

import msgspec
import pytest

from peer.errors import Failure
from peer.protocol import commands, messages
from peer.protocol.claims import from_wire
from peer.protocol.events import SharedPort
from peer.protocol.state import NO_GAME
from peer.room import door
from tests.room.world import World


def test_a_grant_is_one_guests_secret_and_lasts_as_long_as_its_seat():
    world = World(names=["ann"], script=NO_GAME)
    [ann] = world.nodes
    ann.room.setup.shares = (SharedPort(6000, "udp"),)
    bob, cat, dan = world.join("bob"), world.join("cat", watch=True), world.join("dan")
    [bobs], [cats], [dans] = (node.all(messages.ShareOffer) for node in (bob, cat, dan))
    assert not ann.all(messages.ShareOffer) and not bob.all(messages.GameScript)
    assert cats.password.encode() not in msgspec.json.encode(bob.opened_copy)

    for node, command in (ann, commands.Lock()), (ann, commands.Kick("bob")), (dan, commands.Leave()):
        node.do(command)
        world.drain()
    assert door.password_for(ann.room, from_wire(cats.claim)) == cats.password
    for ended in bobs, dans:
        with pytest.raises(Failure, match="no longer knows"):
            door.password_for(ann.room, from_wire(ended.claim))
