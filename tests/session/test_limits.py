"""The limits of a player's own session, each just below and just above."""

import asyncio
import os
import time

import msgspec
import pytest

from matchmaker import contract
from peer.connect import neighbours
from peer.home import Config, Home
from peer.lobby import account, invitations, roster
from peer.native import native_platform
from peer.net import race
from peer.net.addresses import Endpoint
from peer.protocol import commands, events
from peer.protocol.claims import CodeClaim, Credential
from peer.session import saved
from peer.session.player import MAX_QUEUED, Player
from peer.settings import Settings
from tests.support import eventually

SETTINGS = Settings(interface="127.0.0.1")


@pytest.fixture
def home():
    return Home.from_environment()


def invitation(number, lifetime=60):
    return contract.InvitationNotice(str(number), "ann", "ticket", "K7MQ", "tictactoe", lifetime)


async def outcome(home, *sent):
    async with Player(native_platform(home), SETTINGS, visible=False) as player:
        for command in sent:
            await player.send(command)
        player.finish()
        return [event async for event in player.events()]


def errors(emitted):
    return [event.code for event in emitted if isinstance(event, events.Error)]


async def test_a_text_has_a_thousand_characters_at_most(home):
    texts = ["é" * commands.MAX_TEXT, "é" * (commands.MAX_TEXT + 1), "\ud800"]
    emitted = await outcome(home, commands.Host(), *map(commands.Chat, texts))
    assert [event.text for event in emitted if isinstance(event, events.Chat)] == texts[:1]
    assert errors(emitted) == ["bad_command"] * 2
    assert commands.Answer(texts[0]).value == texts[0]
    with pytest.raises(ValueError, match="length"):
        commands.Answer(texts[1])


async def test_commands_beyond_the_queue_wait_and_none_is_lost(home):
    async with Player(
        native_platform(home), SETTINGS, visible=False, opening=commands.Join("K7MQ-4XPD")
    ) as searching:
        for _ in range(MAX_QUEUED):
            await searching.send(commands.Lock())
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(searching.send(commands.Lock()), 0.1)
    emitted = await outcome(home, *[commands.Lock()] * (2 * MAX_QUEUED))
    assert errors(emitted) == ["not_in_room"] * (2 * MAX_QUEUED)


async def test_a_thousand_players_can_be_muted(home):
    home.save_config(Config(muted=tuple(map(str, range(account.MAX_MUTED - 1)))))
    assert errors(await outcome(home, commands.Mute("ann"), commands.Mute("bob"))) == ["too_many_muted"]
    assert home.config().muted[-1] == "ann"


async def test_twenty_invitations_are_held_and_each_expires(home):
    emitted = []
    held = invitations.Inbox(account.Mutes(home), emitted.append)
    for number in range(invitations.MAX_HELD):
        held.receive(invitation(number), verified=True)
    assert len(emitted) == invitations.MAX_HELD
    held.receive(invitation("brief", lifetime=0), verified=True)
    await eventually(lambda: events.InvitationEnded("brief", "expired") in emitted)
    assert events.InvitationEnded("0", "expired") in emitted
    held.close()


def test_a_roster_names_a_thousand_and_counts_the_rest():
    known = roster.Roster(has_directory=True)
    users = [contract.OnlineUser(str(number), "idle") for number in range(roster.MAX_KNOWN + 1)]
    known.apply(contract.Snapshot(users, [], len(users)))
    [snapshot] = known.news()
    assert (len(snapshot.users), snapshot.online) == (roster.MAX_KNOWN, len(users))


async def test_knocks_from_the_lan_are_few_and_only_a_true_invitation_gets_through(monkeypatch):
    received, ports = [], []
    monkeypatch.setattr(neighbours, "MAX_CALLERS", 3)
    announcer = neighbours.Announcer
    monkeypatch.setattr(neighbours, "Announcer", lambda *given: ports.append(given[2]) or announcer(*given))
    door = neighbours.MdnsNeighbours("127.0.0.1", lambda: None, received.append)

    async def knock(line=None):
        at = [Endpoint("127.0.0.1", ports[0])]
        connection = await race.dial(at, Credential(CodeClaim(), ""), fingerprint=None, interface="127.0.0.1")
        if line:
            connection.send(line + b"\n")
            await connection.wait_closed()
        return connection

    good = msgspec.json.encode(invitation(1))
    for bad in (b"[" * 9999, b"\xff", good.replace(b"K7MQ", b"../x"), good.replace(b"60", b"1e9")):
        await knock(bad)
    silent = [await knock() for _ in range(2)]
    await knock(good)
    silent.append(await knock())
    await knock(good)
    assert received == [invitation(1)]
    await door.close()


async def test_seats_are_swept_after_thirty_days(home):
    home.seats.mkdir(parents=True)
    for name, age in (("young.json", -60), ("old.json", 60)):
        (home.seats / name).touch()
        os.utime(home.seats / name, (0, time.time() - saved.KEPT_SECONDS - age))
    await outcome(home, commands.Host())
    assert [path.name for path in home.seats.iterdir()] == ["young.json"]


async def test_a_home_that_cannot_be_written_costs_only_the_way_back(home):
    home.folder.mkdir()
    home.seats.touch()
    emitted = await outcome(home, commands.Host(), commands.Chat("still here"))
    assert [event.kind for event in emitted if isinstance(event, events.Status)] == ["not_saved"]
    assert any(isinstance(event, events.Chat) for event in emitted)


async def test_a_players_own_peer_waits_rather_than_send_too_fast(home, monkeypatch):
    monkeypatch.setattr("peer.room.model.BURST", 10)
    emitted = await outcome(home, commands.Host(), *[commands.Chat("hi")] * 30)
    assert (sum(isinstance(event, events.Chat) for event in emitted), errors(emitted)) == (30, [])
