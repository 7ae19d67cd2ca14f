"""The page's SPAKE2 against the `spake2` package, and its handshake against a peer's."""

import asyncio
import base64

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from hypothesis import example, given, settings
from hypothesis import strategies as st

from peer.net.browser import BrowserStream
from peer.net.connection import Connection
from peer.net.noise import NoiseSocket
from peer.net.reception import Reception
from peer.net.spake import Spake2
from peer.protocol.claims import CodeClaim, HeirClaim, SeatClaim, door_value, unlock_value
from tests.net.doors import SECRET, Door
from tests.web.test_noise import Relay
from tests.web.test_parsers import any_json

EXCHANGE = """(side, password, share) => {
  const exchange = new Spake2(side, password, "code", "peerlobby:é");
  const reflected = Uint8Array.of((side === "A" ? "B" : "A").charCodeAt(0), ...exchange.share.subarray(1));
  const key = authentic(() => exchange.finish(share ? fromHex(share) : reflected));
  return [toHex(exchange.share), toHex(key)];
}"""
GREET = """(port, seat, secret, fingerprint) => overTcp(port, async (socket) => {
  const stream = await secureAsGuest(socket);
  const connection = new Connection(stream);
  return greet(connection, fingerprint ?? stream.fingerprint, seat, secret).finally(() => connection.close());
})"""
SEAT = {"id": "seat-1", "token": "token"}
NAMING = "ab" * 16
DERIVED = {"door": door_value("token", NAMING), "unlock": unlock_value("token", NAMING)}
HEIR_SEAT = {"id": "seat-1", "naming": NAMING, **DERIVED}
BASE_POINT = "58" + "66" * 31


@pytest.mark.parametrize("password", ["", SECRET, "zoë🎲" * 20])
@pytest.mark.parametrize(("ours", "theirs"), ["AB", "BA"])
def test_either_side_gets_the_packages_key_only_with_its_password(js, password, ours, theirs):
    for tried in (password, password + "x"):
        package = Spake2(theirs, password, "code", "peerlobby:é")
        share, key = js(EXCHANGE, ours, tried, package.share.hex())
        assert (package.finish(bytes.fromhex(share)).hex() == key) == (tried == password)


@pytest.mark.parametrize(
    "share",
    [
        pytest.param(None, id="reflected"),
        pytest.param("41" + BASE_POINT, id="of our own side"),
        pytest.param("42" + BASE_POINT[2:], id="short"),
        pytest.param("4201" + "00" * 31, id="the identity"),
        pytest.param("42ec" + "ff" * 30 + "7f", id="of order two"),
        pytest.param("4295" + "99" * 31, id="the base point plus that one"),
        pytest.param("4202" + "00" * 31, id="off the curve"),
    ],
)
def test_a_share_that_is_not_in_the_group_is_refused(js, share):
    assert js(EXCHANGE, "A", SECRET, share) == {"failure": "false_host"}
    assert len(js(EXCHANGE, "A", SECRET, "42" + BASE_POINT)) == 2


async def greeted(js, door, seat=None, secret=SECRET, fingerprint=None):
    reception = Reception(door, Spake2)

    async def answer(relay):
        secured = await NoiseSocket.as_host(relay, X25519PrivateKey.generate())
        stream = BrowserStream(secured, "lan", secured.fingerprint, from_browser=True)
        return await reception.answer(Connection(stream))

    def on_call(reader, writer):
        reception.adopt(answer(Relay(reader, writer)), "page")

    async with await asyncio.start_server(on_call, "127.0.0.1") as server:
        port = server.sockets[0].getsockname()[1]
        return await asyncio.to_thread(js, GREET, port, seat, secret, fingerprint)


async def test_a_page_proves_the_code_or_a_seat_as_a_peer_does(js):
    door = Door(seats={"seat-1": "token"})
    assert [await greeted(js, door), await greeted(js, door, SEAT)] == [None, None]
    assert [(await door.admitted.get())[1] for _ in range(2)] == [CodeClaim(), SeatClaim("seat-1")]
    assert await greeted(js, door, secret="0000") == {"failure": "wrong_code"}
    assert await greeted(js, door, SEAT | {"token": SECRET}) == {"failure": "unknown_seat"}


async def test_a_proof_made_for_another_key_opens_nothing(js):
    assert await greeted(js, Door(), fingerprint="0" * 64) == {"failure": "wrong_code"}


async def test_a_page_proves_a_derived_value_to_a_sealed_heir_and_it_opens_no_other_door(js):
    door = Door(seats={"seat-1": "token"})
    assert await greeted(js, door, HEIR_SEAT) == {"failure": "unknown_seat"}
    door.seal(NAMING)
    assert [await greeted(js, door, seat) for seat in (SEAT, HEIR_SEAT)] == [HEIR_SEAT, HEIR_SEAT]
    assert [(await door.admitted.get())[1] for _ in range(2)] == [HeirClaim("seat-1", NAMING)] * 2


@pytest.mark.parametrize("proof", [{}, {"proof": "AAAA"}, {"proof": "A" * 43 + "="}, {"proof": "é"}], ids=str)
def test_a_host_that_cannot_prove_the_password_is_refused(js, proof):
    posing = """(proof) => {
      const replies = [{ share: Buffer.from(new Spake2("B", "", "", "").share).toString("base64") }, proof];
      return greet({ send() {}, receive: async () => replies.shift() }, "", null, "4XPD");
    }"""
    assert js(posing, proof) == {"failure": "false_host"}


REFUSALS = ["newer_protocol", "room_locked", "wrong_code", "unknown_seat", "sealed_copy", "bad_handshake"]
junk = any_json | st.just({"toString": 1})
junk_replies = st.fixed_dictionaries(
    {},
    optional={
        "error": st.sampled_from([*REFUSALS, "kicked"]) | junk,
        "message": junk,
        "naming": st.just(NAMING) | junk,
        "share": st.just(base64.b64encode(bytes.fromhex("42" + BASE_POINT)).decode()) | junk,
        "proof": st.binary(min_size=32, max_size=32).map(lambda proof: base64.b64encode(proof).decode())
        | junk,
    },
)


@settings(max_examples=60, deadline=None)
@given(st.lists(junk_replies, min_size=4, max_size=4), st.sampled_from([None, SEAT, HEIR_SEAT]))
@example([{"error": "wrong_code", "message": {"toString": 1}}] * 4, None)
def test_junk_in_the_handshake_is_never_taken_for_a_proof_or_a_kick(js, replies, seat):
    greeting = """(replies, seat) =>
      greet({ send() {}, receive: async () => replies.shift() }, "", seat, "4XPD")"""
    assert js(greeting, replies, seat)["failure"] in [*REFUSALS, "false_host"]


@settings(max_examples=30, deadline=None)
@given(st.binary(max_size=120) | st.binary(min_size=96, max_size=96))
def test_junk_in_the_place_of_a_hosts_key_is_refused(js, reply):
    securing = """(frame) => secureAsGuest({ write() {}, read: async () => fromHex(frame) })"""
    assert js(securing, (len(reply).to_bytes(2) + reply).hex()) == {"failure": "false_host"}
