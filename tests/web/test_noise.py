"""The page's Noise, which is written on WebCrypto, against the host's, which is the library's."""

import asyncio
import base64
import hmac
from random import Random
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from hypothesis import example, given
from hypothesis import strategies as st

from peer.errors import Failure
from peer.net.noise import NoiseSocket

KEY = X25519PrivateKey.generate()
SIZES = [1, 100, 65519, 65520, 200_000]

ECHO_TEST = """async (port, key, sizes) => {
  const socket = tcp.connect(port, "127.0.0.1");
  const chunks = socket[Symbol.asyncIterator]();
  const read = async () => (await chunks.next().catch(() => ({}))).value ?? Promise.reject(unreachable());
  try {
    const channel = await secure({ read, write: (bytes) => socket.write(bytes) }, Uint8Array.from(key));
    const sent = sizes.map((size) => Uint8Array.from({ length: size }, (_, index) => index % 251));
    sent.forEach(channel.write);
    let [echo, whole] = [Buffer.alloc(0), Buffer.concat(sent)];
    while (echo.length < whole.length) echo = Buffer.concat([echo, await channel.read()]);
    return { intact: echo.equals(whole), proof: await channel.prove("token", "guest") };
  } finally {
    socket.destroy();
  }
}"""


class Relay:
    """Cuts the bytes anywhere, and may flip one on its way in or out."""

    def __init__(self, reader, writer, flip_in=None, flip_out=None):
        self._reader, self._writer, self._random = reader, writer, Random(1)
        self._flips = {"in": flip_in, "out": flip_out}

    async def receive(self):
        return self._pass("in", await self._reader.read(self._random.choice([1, 7, 5000])))

    async def send(self, data):
        self._writer.write(self._pass("out", data))

    def _pass(self, way, data):
        data, offset = bytearray(data), self._flips[way]
        if offset is not None:
            if 0 <= offset < len(data):
                data[offset] ^= 1
            self._flips[way] -= len(data)
        return bytes(data)


async def echo_through(js, key=KEY, **flips):
    """What the page reports, and the host's handshake hash or failure."""
    host = asyncio.Future()

    async def echo(reader, writer):
        try:
            channel = await NoiseSocket.accept(Relay(reader, writer, **flips), KEY.private_bytes_raw())
            host.set_result(channel.handshake_hash)
            received = b""
            while len(received) < sum(SIZES) and (data := await channel.receive()):
                received += data
            await channel.send(received)
        except Failure as failure:
            host.set_result(failure.code)
        writer.close()

    async with await asyncio.start_server(echo, "127.0.0.1") as server:
        port, public = server.sockets[0].getsockname()[1], list(key.public_key().public_bytes_raw())
        return await asyncio.to_thread(js, ECHO_TEST, port, public, SIZES), await host


async def test_messages_of_every_size_arrive_in_order_and_both_ends_hold_one_hash(js):
    page, handshake_hash = await echo_through(js)
    proof = base64.b64encode(hmac.digest(b"token", b"guest" + handshake_hash, "sha256")).decode()
    assert page == {"intact": True, "proof": proof}


async def test_a_host_without_the_slots_key_cannot_answer(js):
    outcome = await echo_through(js, key=X25519PrivateKey.generate())
    assert outcome == ({"failure": "host_unreachable"}, "bad_handshake")


@pytest.mark.parametrize("offset", [5, 40, 60, 70_000])
@pytest.mark.parametrize(("way", "failure"), [("flip_in", "host_unreachable"), ("flip_out", "false_host")])
async def test_one_flipped_bit_ends_the_channel(js, way, failure, offset):
    page, _ = await echo_through(js, **{way: offset})
    assert page == {"failure": failure}


def framed(message):
    return len(message).to_bytes(2) + message


LOW_ORDER_POINT = framed(bytes(48))
any_opening = (
    st.binary(max_size=9)
    | st.builds(
        lambda key, rest: framed(key + rest), st.binary(min_size=32, max_size=32), st.binary(max_size=20)
    )
    | st.binary(max_size=40).map(framed)
)


@given(any_opening)
@example(LOW_ORDER_POINT)
def test_the_host_refuses_any_other_opening(opening):
    chunks = [b"", opening]

    async def receive():
        return chunks.pop()

    with pytest.raises((Failure, ConnectionResetError)):
        asyncio.run(NoiseSocket.accept(SimpleNamespace(receive=receive), KEY.private_bytes_raw()))


@given(any_opening)
@example(LOW_ORDER_POINT)
def test_the_page_refuses_any_other_answer(js, answer):
    answered = """(key, chunks) => secure({
      read: async () => (chunks.length ? Uint8Array.from(chunks.pop()) : Promise.reject(unreachable())),
      write() {},
    }, Uint8Array.from(key))"""
    outcome = js(answered, list(KEY.public_key().public_bytes_raw()), [list(answer)])
    assert outcome in ({"failure": "false_host"}, {"failure": "host_unreachable"})
