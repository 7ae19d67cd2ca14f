import pytest

from peer.net.addresses import Endpoint
from peer.net.listener import Listener
from tests.net.doors import Door


@pytest.fixture
def door():
    return Door(seats={"seat-1": "token"})


@pytest.fixture
async def listener(door):
    listener = Listener(door)
    listener.endpoint = Endpoint("127.0.0.1", listener.listen("127.0.0.1"))
    yield listener
    await listener.close()
