"""The relay's client against servers that the real relay would not be. The session tests use the real one."""

import asyncio

import pytest
from websockets.asyncio.server import serve

from matchmaker.contract import RELAY_REFUSED, RelayPass
from peer.net.relay import MAX_FRAME_BYTES, meet
from peer.net.tls import secure_as_guest
from tests.net.doors import failure_of


def pass_to(server, scheme="ws"):
    return RelayPass(f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}", "token")


async def read_all(plain):
    reader, writer = await asyncio.open_connection(sock=plain.sock)
    received = await reader.read()
    writer.close()
    await plain.carrier.release()
    return received


@pytest.mark.parametrize(
    ("size", "passed_on"), [(MAX_FRAME_BYTES, MAX_FRAME_BYTES), (MAX_FRAME_BYTES + 1, 0)]
)
async def test_a_frame_has_a_largest_size(size, passed_on):
    async with serve(lambda websocket: websocket.send(bytes(size)), "127.0.0.1", 0) as server:
        assert len(await read_all(await meet(pass_to(server)))) == passed_on


async def test_a_refusal_during_tls_is_told_in_our_own_words():
    async with serve(
        lambda websocket: websocket.close(RELAY_REFUSED, "relay_busy"), "127.0.0.1", 0
    ) as server:
        plain = await meet(pass_to(server))
        assert (await failure_of(secure_as_guest(plain))).code == "relay_busy"


@pytest.mark.parametrize(
    "url", ["", "file:///etc/passwd", "http://127.0.0.1", "ws://[", "ws://127.0.0.1:99999"]
)
async def test_a_pass_to_no_websocket_is_refused(url):
    assert (await failure_of(meet(RelayPass(url, "token")))).code == "relay_unreachable"
