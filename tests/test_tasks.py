"""No background work fails unseen."""

import asyncio

import pytest

from peer.home import Home
from peer.native import native_platform
from peer.protocol import commands
from peer.session.hosting import RoomHost
from peer.session.player import Player
from peer.settings import Settings
from peer.tasks import Tasks, supervise


async def fail(*_):
    raise LookupError("planted")


async def test_each_supervisor_hears_of_its_own_failures_at_any_depth():
    async def owner(fails):
        heard, tasks = [], Tasks()
        supervise(heard.append)

        async def parent():
            tasks.start(fail() if fails else asyncio.sleep(0))

        await tasks.start(parent())
        await tasks.join()
        await asyncio.sleep(0)
        return [str(error) for error in heard]

    assert await asyncio.gather(owner(True), owner(False)) == [["planted"], []]


async def test_a_failure_deep_in_a_hosted_room_ends_its_player_with_that_failure(monkeypatch):
    monkeypatch.setattr(RoomHost, "_tick", fail)
    settings = Settings(interface="127.0.0.1", upnp=False)
    async with Player(
        native_platform(Home.from_environment()), settings, visible=False, opening=commands.Host()
    ) as player:
        with pytest.raises(LookupError, match="planted"):
            async for _ in player.events():
                pass
