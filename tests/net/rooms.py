"""Hosts that can be reached and guests that search, with no room behind them."""

import secrets
from contextlib import aclosing
from functools import partial

import pytest
from msgspec.structs import replace

from peer.connect.guest import find_host
from peer.connect.host import open_host
from peer.network import RoomListing, SearchTarget
from peer.protocol.claims import Credential, from_wire
from peer.settings import Settings
from tests.directories import DirectoryProcess, directory_at
from tests.net.doors import SECRET, Door, new_locator
from tests.support import eventually

LOOPBACK = Settings(interface="127.0.0.1", upnp=False)


class Host(Door):
    def __init__(
        self, directory=None, *, listing=None, secret=SECRET, reserved=None, preferred=None, **settings
    ):
        super().__init__(secret, seats={"seat-1": "token"})
        self.listing = listing or RoomListing(new_locator(), secrets.token_urlsafe())
        self.locator = self.listing.locator
        settings = replace(LOOPBACK, **settings)
        self._open = partial(open_host, settings, directory, self, reserved=reserved, preferred=preferred)

    async def __aenter__(self):
        self.way_in = self._open(self.listing)
        await eventually(lambda: self.reach and not self.way_in.reachability.pending())
        return self

    async def __aexit__(self, *_):
        await self.way_in.close("ended")

    def change(self, **fields):
        self.listing = replace(self.listing, **fields)
        self.way_in.update(self.listing)


def searching(
    directory,
    locator,
    password=SECRET,
    seat=None,
    *,
    settings=None,
    at=None,
    heirs=(),
    patient=True,
    **options,
):
    settings, target = replace(LOOPBACK, **settings or {}), SearchTarget(directory, at, heirs)
    credential = Credential(from_wire(seat), password)
    return aclosing(find_host(settings, target, locator, credential, patient=patient, **options))


async def join(*arguments, **options):
    async with searching(*arguments, **options) as found:
        return await anext(found)


@pytest.fixture(scope="module", name="directory")
def shared_directory(tmp_path_factory):
    with DirectoryProcess(tmp_path_factory.mktemp("directory")) as process:
        yield directory_at(process.url)


@pytest.fixture(autouse=True)
def patient_closing(monkeypatch):
    """A busy test machine may need longer to say goodbye than a player is ever kept waiting."""
    monkeypatch.setattr("peer.connect.host.CLOSE_SECONDS", 3)
