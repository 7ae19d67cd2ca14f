"""Real players in this process, for a front end to drive or to play against."""

import asyncio
import os
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import mkdtemp

from peer.home import Home
from peer.native import native_platform
from peer.session.player import Player
from peer.settings import Settings
from peer.ui.view import View


def real_player(folder, name=None, directory=None):
    home = Home(Path(mkdtemp(dir=folder)), Path(os.environ["PEER_CACHE"]))
    settings = Settings(directory=directory, interface="127.0.0.1", upnp=False)
    return Player(native_platform(home), settings, name, lobby=True, visible=False)


class Friend:
    def __init__(self, player):
        self.player, self.view, self._unheard = player, View(), asyncio.Queue()

    @classmethod
    @asynccontextmanager
    async def start(cls, folder, name=None, directory=None):
        async with real_player(folder, name, directory) as player:
            friend = cls(player)
            following = asyncio.create_task(friend._follow())
            try:
                yield friend
            finally:
                following.cancel()

    async def _follow(self):
        async for event in self.player.events():
            self.view.fold(event)
            self._unheard.put_nowait(event)

    async def send(self, *commands):
        for command in commands:
            await self.player.send(command)

    async def hears(self, kind):
        async with asyncio.timeout(60):
            while not isinstance(event := await self._unheard.get(), kind):
                pass
        return event
