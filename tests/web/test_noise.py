"""The page's Noise, in both roles, against a published vector and against the `noiseprotocol` package."""

import asyncio
import json
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from hypothesis import example, given
from hypothesis import strategies as st

from peer.errors import Failure
from peer.net.noise import NAME, NoiseSocket, fingerprint_of

KEY = X25519PrivateKey.generate()
SIZES = [1, 100, 65519, 65520, 200_000]

FINGERPRINT = fingerprint_of(KEY.public_key().public_bytes_raw())
ROLES = ["guest", "host"]

SECURE = """(socket, secretKey) =>
  secretKey ? secureAsHost(socket, newKeyPair(fromHex(secretKey))) : secureAsGuest(socket)"""
ECHO_TEST = """(port, secure, secretKey, sizes) => overTcp(port, async (socket) => {
  const channel = await eval(secure)(socket, secretKey);
  const sent = sizes.map((size) => Uint8Array.from({ length: size }, (_, index) => index % 251));
  sent.forEach(channel.write);
  let [echo, whole] = [Buffer.alloc(0), Buffer.concat(sent)];
  while (echo.length < whole.length) echo = Buffer.concat([echo, await channel.read()]);
  return { intact: echo.equals(whole), fingerprint: channel.fingerprint };
})"""
PLAY_VECTOR = """(vector) => {
  const [first, second, ...rest] = vector.messages.map(({ payload }) => fromHex(payload));
  const keys = (name) => newKeyPair(fromHex(vector[name]));
  const guest = initiate(fromHex(vector.init_prologue), keys("init_ephemeral"), first);
  const hostKeys = [keys("resp_ephemeral"), keys("resp_static")];
  const host = respond(fromHex(vector.resp_prologue), ...hostKeys, guest.message, second);
  const sessions = [guest.finish(host.message).session, host.session];
  const sent = rest.map((payload, index) => sessions[index % 2].outward.encrypt(payload));
  const read = sent.map((message, index) => sessions[1 - (index % 2)].inward.decrypt(message));
  return [[guest.message, host.message, ...sent].map(toHex), read.map(toHex)];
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

    async def close(self):
        self._writer.close()

    def abort(self):
        self._writer.close()

    def _pass(self, way, data):
        data, offset = bytearray(data), self._flips[way]
        if offset is not None:
            if 0 <= offset < len(data):
                data[offset] ^= 1
            self._flips[way] -= len(data)
        return bytes(data)


async def echo_through(js, role, **flips):
    """What the page reports in this role, and the fingerprint that the peer saw in the other."""
    seen = []

    async def echo(reader, writer):
        relay = Relay(reader, writer, **flips)
        with closing(writer), suppress(Failure, OSError):
            channel = await (
                NoiseSocket.as_guest(relay) if role == "host" else NoiseSocket.as_host(relay, KEY)
            )
            seen.append(channel.fingerprint)
            received = b""
            while len(received) < sum(SIZES) and (data := await channel.receive()):
                received += data
            await channel.send(received)

    async with await asyncio.start_server(echo, "127.0.0.1") as server:
        port = server.sockets[0].getsockname()[1]
        return await asyncio.to_thread(js, ECHO_TEST, port, SECURE, secret_key(role), SIZES), seen


def secret_key(role):
    return KEY.private_bytes_raw().hex() if role == "host" else None


def test_both_roles_give_the_published_vector(js):
    vector = json.loads(Path(__file__).with_name("noise-vector.json").read_text())
    sent, read = js(PLAY_VECTOR, vector)
    assert vector["protocol_name"] == NAME.decode()
    assert sent == [each["ciphertext"] for each in vector["messages"]]
    assert read == [each["payload"] for each in vector["messages"][2:]]


@pytest.mark.parametrize("role", ROLES)
async def test_messages_of_every_size_arrive_in_order_and_both_ends_hold_one_fingerprint(js, role):
    assert await echo_through(js, role) == ({"intact": True, "fingerprint": FINGERPRINT}, [FINGERPRINT])


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("offset", [5, 40, 90, 70_000])
@pytest.mark.parametrize("way", ["flip_in", "flip_out"])
async def test_one_flipped_bit_ends_the_channel(js, role, way, offset):
    page, _ = await echo_through(js, role, **{way: offset})
    assert page in ({"failure": "false_host"}, {"failure": "host_unreachable"})


def framed(message):
    return len(message).to_bytes(2) + message


LOW_ORDER_POINT = bytes(32)
bad_opening = st.binary(max_size=9) | st.binary(max_size=31).map(framed) | st.just(framed(LOW_ORDER_POINT))
bad_answer = bad_opening | st.binary(min_size=32, max_size=120).map(framed)


def assert_both_refuse(js, role, sent):
    chunks, aborted = [b"", sent], []

    async def receive():
        return chunks.pop()

    async def send(data):
        pass

    carrier = SimpleNamespace(receive=receive, send=send, abort=lambda: aborted.append(True))
    with pytest.raises((Failure, ConnectionResetError)):
        asyncio.run(NoiseSocket.as_host(carrier, KEY) if role == "host" else NoiseSocket.as_guest(carrier))
    assert aborted
    told = """(secure, secretKey, chunks) => eval(secure)({
      read: async () => (chunks.length ? fromHex(chunks.pop()) : Promise.reject(unreachable())),
      write() {},
    }, secretKey)"""
    outcome = js(told, SECURE, secret_key(role), [sent.hex()])
    assert outcome in ({"failure": "false_host"}, {"failure": "host_unreachable"})


@given(bad_opening)
def test_a_host_refuses_an_opening_with_no_usable_key(js, opening):
    assert_both_refuse(js, "host", opening)


@given(bad_answer)
@example(framed(LOW_ORDER_POINT * 3))
def test_a_guest_refuses_any_other_answer(js, answer):
    assert_both_refuse(js, "guest", answer)
