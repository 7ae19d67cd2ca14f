"""Hosts that can be reached and guests that search, with no room behind them."""

import secrets
from contextlib import aclosing

import pytest
from msgspec.structs import replace

from peer.directory import Directory
from peer.net.handshake import Credential
from peer.session.paths.base import Listing
from peer.session.paths.reach import HostPaths
from peer.session.paths.search import search
from peer.settings import Settings
from tests.directories import DirectoryProcess
from tests.net.doors import SECRET, Door, new_locator
from tests.support import eventually

LOOPBACK = Settings(interface="127.0.0.1", upnp=False)


class Host(Door):
    def __init__(
        self, directory=None, *, listing=None, secret=SECRET, standby=None, preferred=None, **settings
    ):
        super().__init__(secret, seats={"seat-1": "token"})
        self.listing = listing or Listing(new_locator(), secrets.token_urlsafe())
        self.locator = self.listing.locator
        self.way_in = HostPaths(
            replace(LOOPBACK, **settings), directory, self, standby=standby, preferred=preferred
        )

    async def __aenter__(self):
        self.way_in.open(self.listing)
        await eventually(lambda: self.reach and not self.way_in.reachability.pending())
        return self

    async def __aexit__(self, *_):
        await self.way_in.close(last=True)

    def change(self, **fields):
        self.listing = replace(self.listing, **fields)
        self.way_in.update(self.listing)


def searching(directory, locator, password=SECRET, seat=None, *, settings=None, **options):
    credential = Credential(seat, password)
    return aclosing(search(replace(LOOPBACK, **settings or {}), directory, locator, credential, **options))


async def join(*arguments, **options):
    async with searching(*arguments, **options) as found:
        return await anext(found)


@pytest.fixture(scope="module", name="directory")
def shared_directory(tmp_path_factory):
    with DirectoryProcess(tmp_path_factory.mktemp("directory")) as process:
        yield Directory(process.url)


@pytest.fixture(autouse=True)
def patient_closing(monkeypatch):
    """A busy test machine may need longer to say goodbye than a player is ever kept waiting."""
    monkeypatch.setattr("peer.session.paths.reach.CLOSE_SECONDS", 3)
