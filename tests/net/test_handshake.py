import asyncio
import base64
import hashlib
import hmac
import json
import random
import socket
import ssl
import time

import pytest
from spake2 import SPAKE2_A

from peer.errors import Failure
from peer.net import handshake
from peer.net.addresses import Endpoint
from peer.net.connection import MAX_HANDSHAKE_LINE
from peer.net.listener import Listener
from peer.net.race import MAX_CERTIFICATES, MAX_DIALS, Race, dial
from peer.net.reception import MAX_HANDSHAKES
from peer.net.sockets import accept, bind
from peer.net.spake import Spake2
from peer.net.tls import Certificate, secure_as_host
from peer.protocol.claims import CodeClaim, Credential, HeirClaim, SealedDoor, SeatClaim, from_wire
from tests.net.doors import HELLO, SECRET, SHARE, Door, End, call, call_without_handshake, failure_of
from tests.support import eventually

ODD_VALUES = [None, True, -1, 10**400, 1.5, "", "\0", "\ud800", "A" * 300, "QUFB" * 11, [], {}, SHARE]


def line(message):
    return json.dumps(message).encode() + b"\n"


def mutations(message, count):
    """The message with odd values in it, with bytes changed, and replaced by noise."""
    chance = random.Random(0)
    yield from (line({**message, key: odd}) for key in [*message, "seat", "error"] for odd in ODD_VALUES)
    yield from (b"[" * 2000 + b"\n", b'{"x":' + b"[" * 2000 + b"\n", b"\n", b"\xff\xfe\n")
    for _ in range(count):
        changed = bytearray(line(message)[:-1])
        changed[chance.randrange(len(changed))] = chance.randrange(256)
        yield chance.choice([bytes(changed), chance.randbytes(60)]) + b"\n"


async def test_the_code_and_a_seats_token_both_open_the_door(listener, door):
    for password, seat in [(SECRET, None), ("token", "seat-1")]:
        guest = await call(listener, password, seat)
        host, claim = await door.admitted.get()
        assert (claim, host.path, guest.path) == (from_wire(seat), "lan", "lan")
        assert host.fingerprint == guest.fingerprint == listener.fingerprint


@pytest.mark.parametrize(
    ("password", "seat", "code", "counted"),
    [
        ("XXXX", None, "wrong_code", [CodeClaim()]),
        ("", None, "wrong_code", [CodeClaim()]),
        ("token", None, "wrong_code", [CodeClaim()]),
        (SECRET, "seat-1", "unknown_seat", [SeatClaim("seat-1")]),
        ("token", "seat-2", "unknown_seat", []),
    ],
)
async def test_any_other_credential_is_refused(listener, door, password, seat, code, counted):
    assert (await failure_of(call(listener, password, seat))).code == code
    assert door.wrong == counted and door.admitted.empty()


async def test_a_seat_proves_its_door_value_to_an_heir_whose_copy_is_sealed(listener, door):
    assert (await call(listener, "token", "seat-1")).naming is None
    await door.admitted.get()
    door.seal("ab" * 16)
    assert (await call(listener, "token", "seat-1")).naming == "ab" * 16
    assert (await door.admitted.get())[1] == HeirClaim("seat-1", "ab" * 16)
    assert (await failure_of(call(listener, "another token", "seat-1"))).code == "unknown_seat"


async def test_a_door_that_stays_sealed_gets_two_hellos_and_no_more(listener, door):
    asked = []

    def password_for(claim):
        asked.append(claim)
        raise SealedDoor("ab" * 16)

    door.password_for = password_for
    assert (await failure_of(call(listener, "token", "seat-1"))).code == "sealed_copy"
    assert (await failure_of(call(listener))).code == "sealed_copy"
    assert asked == [SeatClaim("seat-1"), HeirClaim("seat-1", "ab" * 16), CodeClaim()]


async def test_a_ping_sent_on_demand_is_answered_at_once(listener, door):
    guest, host = End(await call(listener)), await door.guest()
    await eventually(lambda: host.connection.round_trip_ms and guest.connection.round_trip_ms)
    before = time.monotonic()
    host.connection.ping()
    assert host.connection.heard_at <= before
    await eventually(lambda: host.connection.heard_at > before)
    assert guest.connection.heard_at > before


async def test_a_client_written_from_the_manual_gets_in(listener, door):
    def join():
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        with context.wrap_socket(socket.create_connection(listener.endpoint)) as tls, tls.makefile() as lines:
            fingerprint = hashlib.sha256(tls.getpeercert(binary_form=True)).hexdigest()
            spake = SPAKE2_A(SECRET.encode(), idA=b"code", idB=f"peerlobby:{fingerprint}".encode())
            tls.sendall(line({"protocol": 2, "share": base64.b64encode(spake.start()).decode(), "new": 1}))
            key = spake.finish(base64.b64decode(json.loads(next(lines))["share"]))
            tls.sendall(line({"proof": base64.b64encode(hmac.digest(key, b"guest", "sha256")).decode()}))
            assert base64.b64decode(json.loads(next(lines))["proof"]) == hmac.digest(key, b"host", "sha256")
            tls.sendall(b'{"ping":7}\n')
            return tls.version(), next(lines), next(lines)

    assert await asyncio.to_thread(join) == ("TLSv1.3", '{"ping":1}\n', '{"pong":7}\n')


async def test_a_wrong_secret_is_sent_a_challenge_and_a_refusal_and_nothing_else(listener):
    guest = End(await call_without_handshake(listener.endpoint))
    guest.send(line(HELLO) + line({"proof": "AAAA"}))
    assert [list(json.loads(await guest.next())) for _ in range(2)] == [
        ["share"],
        ["error", "message"],
    ]
    assert await guest.next() is None


async def test_guesses_made_side_by_side_cannot_outrun_the_lock(listener, door, monkeypatch):
    monkeypatch.setattr(handshake, "HANDSHAKE_SECONDS", 100)
    guessers = [End(await call_without_handshake(listener.endpoint)) for _ in range(30)]
    for guesser in guessers:  # Each is let past the door's first look, before any guess is counted.
        guesser.send(line(HELLO))
        assert "share" in json.loads(await guesser.next())
    for guesser in guessers:
        guesser.send(line({"proof": "AAAA"}))
    refusals = [json.loads(await guesser.next())["error"] for guesser in guessers]
    assert sorted(refusals) == ["room_locked"] * 10 + ["wrong_code"] * 20
    assert (await failure_of(call(listener))).code == "room_locked"
    await call(listener, "token", "seat-1")


@pytest.mark.parametrize(("protocol", "words"), [(3, "Ask the host to upgrade"), (1, "newer than yours")])
async def test_another_protocol_is_told_who_must_upgrade(listener, protocol, words):
    guest = await call_without_handshake(listener.endpoint)
    guest.send(line({"protocol": protocol, "share": {"quite": "different"}}))
    refusal = json.loads(await guest.receive())
    assert refusal["error"] == "newer_protocol" and words in refusal["message"]


async def test_someone_in_the_middle_cannot_pass_the_handshake_on(listener, door):
    async def forward(listening):
        plain, _ = await accept(listening)
        near = await secure_as_host(plain, Certificate())
        far = await call_without_handshake(listener.endpoint)
        near.start(lambda said: far.send(said + b"\n"), far.close)
        far.start(lambda said: near.send(said + b"\n"), near.close)

    with bind("127.0.0.1", 0) as listening:
        middle = [Endpoint(*listening.getsockname())]
        attempt = dial(middle, Credential(CodeClaim(), SECRET), fingerprint=None, interface=None)
        failure, _ = await asyncio.gather(failure_of(attempt), forward(listening))
    assert failure.code == "wrong_code" and door.admitted.empty()


async def test_an_unexpected_certificate_gets_no_guess(listener, door):
    attempt = dial([listener.endpoint], Credential(CodeClaim(), "XXXX"), fingerprint="0" * 64, interface=None)
    assert (await failure_of(attempt)).code == "host_unreachable"
    assert door.wrong == []


async def test_each_certificate_gets_one_guess_and_only_three_get_any():
    door = Door()
    listeners = [Listener(door) for _ in range(MAX_CERTIFICATES + 1)]
    race = Race(Credential(CodeClaim(), "XXXX"), None)
    race.dial([Endpoint("127.0.0.1", each.listen("127.0.0.1")) for each in listeners * 3], None)
    assert [connection async for connection in race.winners()] == []
    assert len(door.wrong) == len(race.refusals) == MAX_CERTIFICATES
    await asyncio.gather(*(each.close() for each in listeners))


@pytest.mark.parametrize(("dead_ends", "reached"), [(MAX_DIALS - 1, 1), (MAX_DIALS, 0)])
async def test_one_host_can_have_us_dial_only_so_many_endpoints(listener, dead_ends, reached):
    race = Race(Credential(CodeClaim(), SECRET), "127.0.0.1")
    race.dial(
        [Endpoint(f"127.0.1.{n + 1}", listener.endpoint.port) for n in range(dead_ends)], listener.fingerprint
    )
    race.dial([listener.endpoint], listener.fingerprint)
    assert len([connection async for connection in race.winners()]) == reached


async def test_garbage_and_silence_are_dropped(listener, monkeypatch):
    monkeypatch.setattr(handshake, "HANDSHAKE_SECONDS", 0.5)
    for sent in [b"", b"GET / HTTP/1.1\r\n\r\n", random.Random(0).randbytes(5000)]:
        reader, writer = await asyncio.open_connection(*listener.endpoint)
        writer.write(sent)
        assert len(await reader.read()) < 10  # At most a TLS alert.
        writer.close()
    assert await End(await call_without_handshake(listener.endpoint)).next() is None


@pytest.mark.parametrize(("extra", "answered"), [(0, True), (1, False)])
async def test_a_hello_has_a_longest_length(listener, extra, answered):
    guest = End(await call_without_handshake(listener.endpoint))
    guest.send(line(HELLO)[:-1].ljust(MAX_HANDSHAKE_LINE + extra) + b"\n")
    assert (await guest.next() is not None) == answered


async def test_no_malformed_hello_or_proof_gets_in_or_breaks_the_listener(listener, door):
    door.lock_after = 1000
    hellos = [hello + line({"proof": "AAAA"}) for hello in mutations(HELLO, 40)]
    for sent in hellos + [line(HELLO) + proof for proof in mutations({"proof": "AAAA"}, 10)]:
        guest = End(await call_without_handshake(listener.endpoint))
        guest.send(sent)
        replies = [json.loads(await guest.next())]
        if "share" in replies[0]:
            replies.append(json.loads(await guest.next()))
        assert "error" in replies[-1] and await guest.next() is None, sent
    assert door.admitted.empty()
    await call(listener)


async def test_no_malformed_reply_passes_for_a_host():
    certificate = Certificate()
    challenge = {"share": base64.b64encode(b"B" + base64.b64decode(SHARE)[1:]).decode()}

    async def pose(listening, replies):
        plain, _ = await accept(listening)
        connection = await secure_as_host(plain, certificate)
        connection.send(replies)

    with bind("127.0.0.1", 0) as listening:
        host = [Endpoint(*listening.getsockname())]
        for replies in mutations(challenge, 20):
            attempt = dial(host, Credential(CodeClaim(), SECRET), fingerprint=None, interface=None)
            posing = pose(listening, replies + line({"proof": "AAAA"}))
            failure, _ = await asyncio.gather(failure_of(attempt), posing)
            assert failure.code in {"bad_handshake", "false_host"}, replies


async def test_a_flood_of_half_handshakes_displaces_only_itself(listener, door, monkeypatch):
    monkeypatch.setattr(handshake, "HANDSHAKE_SECONDS", 100)  # On a busy machine, the flood is slow to build.
    friend = await call_without_handshake(listener.endpoint)
    flood = [
        End(await call_without_handshake(listener.endpoint, "127.0.0.2")) for _ in range(MAX_HANDSHAKES - 1)
    ]
    assert all(end.heard.empty() for end in flood)
    for _ in range(20):
        flood.append(End(await call_without_handshake(listener.endpoint, "127.0.0.2")))
    await eventually(lambda: sum(not end.heard.empty() for end in flood) == 20)
    await handshake.greet(friend, Credential(CodeClaim(), SECRET), Spake2)
    await call(listener)
    for end in flood:
        end.connection.close()


async def test_a_class_joins_at_once_from_one_machine(listener, door, monkeypatch):
    # Here one thread does the work of 32 computers.
    for limit in ("sockets.DIAL_SECONDS", "tls.TLS_SECONDS", "handshake.HANDSHAKE_SECONDS"):
        monkeypatch.setattr(f"peer.net.{limit}", 60)
    await asyncio.gather(*(call(listener) for _ in range(31)))
    assert door.admitted.qsize() == 31


def test_a_credential_keeps_its_password_out_of_logs():
    assert SECRET not in repr(Credential(CodeClaim(), SECRET))


def test_a_taken_port_and_a_foreign_address_are_named():
    with bind("127.0.0.1", 0) as taken, pytest.raises(Failure, match="is in use"):
        bind(*taken.getsockname())
    with pytest.raises(Failure, match="not an address of this machine"):
        bind("192.0.2.1", 0)
