import asyncio
import base64
import hashlib
import hmac
import json
import random
import socket
import ssl
from contextlib import closing

import pytest
from spake2 import SPAKE2_A

from peer.errors import Failure
from peer.net import handshake
from peer.net.addresses import Endpoint
from peer.net.certificate import Certificate
from peer.net.handshake import MAX_SEALED_BYTES, Credential
from peer.net.lines import MAX_HANDSHAKE_LINE
from peer.net.listener import MAX_HANDSHAKES, Listener
from peer.net.pake import Exchange
from peer.net.race import MAX_CERTIFICATES, MAX_DIALS, Race, dial
from peer.net.sealing import unseal
from peer.net.sockets import accept, bind
from peer.net.tls import secure_as_host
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
        host, admitted_seat = await door.admitted.get()
        assert (admitted_seat, host.path, guest.path) == (seat, "lan", "lan")
        assert host.fingerprint == guest.fingerprint == listener.fingerprint


@pytest.mark.parametrize(
    ("password", "seat", "code", "counted"),
    [
        ("XXXX", None, "wrong_code", [None]),
        ("", None, "wrong_code", [None]),
        ("token", None, "wrong_code", [None]),
        (SECRET, "seat-1", "unknown_seat", ["seat-1"]),
        ("token", "seat-2", "unknown_seat", []),
    ],
)
async def test_any_other_credential_is_refused(listener, door, password, seat, code, counted):
    assert (await failure_of(call(listener, password, seat))).code == code
    assert door.wrong == counted and door.admitted.empty()


async def test_a_client_written_from_the_manual_gets_in(listener, door):
    def join():
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        with context.wrap_socket(socket.create_connection(listener.endpoint)) as tls, tls.makefile() as lines:
            fingerprint = hashlib.sha256(tls.getpeercert(binary_form=True)).hexdigest()
            spake = SPAKE2_A(SECRET.encode(), idA=b"code", idB=f"peerlobby:{fingerprint}".encode())
            tls.sendall(line({"protocol": 1, "share": base64.b64encode(spake.start()).decode(), "new": 1}))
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
        ["share", "unseals"],
        ["error", "message"],
    ]
    assert await guest.next() is None


async def test_guesses_made_side_by_side_cannot_outrun_the_lock(listener, door):
    failures = await asyncio.gather(*(failure_of(call(listener, f"{n:04}")) for n in range(30)))
    assert sorted(failure.code for failure in failures) == ["room_locked"] * 10 + ["wrong_code"] * 20
    assert (await failure_of(call(listener))).code == "room_locked"
    await call(listener, "token", "seat-1")


@pytest.mark.parametrize(
    ("path", "size", "sealed"),
    [
        ("relay", 20, True),
        ("direct", MAX_SEALED_BYTES, True),
        ("direct", MAX_SEALED_BYTES + 1, False),
        ("lan", 20, False),
    ],
)
async def test_first_lines_from_afar_come_with_the_proof_if_they_fit(listener, door, path, size, sealed):
    said = b"x" * (size - 3)
    guest = await call_without_handshake(listener.endpoint)
    guest.stream.path = path
    written, write = [], guest.stream.write
    guest.stream.write = lambda data: (written.append(data), write(data))
    await handshake.greet(guest, Credential(None, SECRET, said + b"\ny\n"))
    guest.send(b"z\n")
    host = await door.guest()
    assert [await host.next() for _ in range(3)] == [said, b"y", b"z"]
    assert ("sealed" in json.loads(written[1])) == sealed


@pytest.mark.parametrize("unseals", [True, False])
async def test_a_false_host_cannot_read_the_first_lines(unseals):
    async def pose(listening):
        connection = await secure_as_host((await accept(listening))[0], Certificate())
        exchange = Exchange("host", "XXXX", None, connection.fingerprint)
        key = exchange.finish(handshake.decode(await connection.receive(), handshake.Hello).share)
        handshake.send(connection, handshake.Challenge(exchange.share, unseals))
        sealed = handshake.decode(await connection.receive(), handshake.Proof).sealed
        handshake.send(connection, handshake.Proof(key.proof("host")))
        assert await End(connection).next() is None
        return key, sealed

    async def greet_from_afar(listening):
        with closing(await call_without_handshake(Endpoint(*listening.getsockname()))) as guest:
            guest.stream.path = "direct"
            await handshake.greet(guest, Credential(None, SECRET, b"my name\n"))

    with bind("127.0.0.1", 0) as listening:
        failure, (key, sealed) = await asyncio.gather(failure_of(greet_from_afar(listening)), pose(listening))
    assert failure.code == "false_host" and bool(sealed) == unseals
    if sealed:
        assert b"my name" not in sealed
        with pytest.raises(ValueError, match="not sealed"):
            unseal(key, sealed)


@pytest.mark.parametrize(("protocol", "words"), [(2, "Ask the host to upgrade"), (0, "newer than yours")])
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
        attempt = dial(middle, Credential(None, SECRET), fingerprint=None, interface=None)
        failure, _ = await asyncio.gather(failure_of(attempt), forward(listening))
    assert failure.code == "wrong_code" and door.admitted.empty()


async def test_an_unexpected_certificate_gets_no_guess(listener, door):
    attempt = dial([listener.endpoint], Credential(None, "XXXX"), fingerprint="0" * 64, interface=None)
    assert (await failure_of(attempt)).code == "host_unreachable"
    assert door.wrong == []


async def test_each_certificate_gets_one_guess_and_only_three_get_any():
    door = Door()
    listeners = [Listener(door) for _ in range(MAX_CERTIFICATES + 1)]
    race = Race(Credential(None, "XXXX"), None)
    race.dial([Endpoint("127.0.0.1", each.listen("127.0.0.1")) for each in listeners * 3], None)
    assert [connection async for connection in race.winners()] == []
    assert len(door.wrong) == len(race.refusals) == MAX_CERTIFICATES
    await asyncio.gather(*(each.close() for each in listeners))


@pytest.mark.parametrize(("dead_ends", "reached"), [(MAX_DIALS - 1, 1), (MAX_DIALS, 0)])
async def test_one_host_can_have_us_dial_only_so_many_endpoints(listener, dead_ends, reached):
    race = Race(Credential(None, SECRET), "127.0.0.1")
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
            attempt = dial(host, Credential(None, SECRET), fingerprint=None, interface=None)
            posing = pose(listening, replies + line({"proof": "AAAA"}))
            failure, _ = await asyncio.gather(failure_of(attempt), posing)
            assert failure.code in {"bad_handshake", "false_host"}, replies


async def test_a_flood_of_half_handshakes_displaces_only_itself(listener, door):
    friend = await call_without_handshake(listener.endpoint)
    flood = [
        End(await call_without_handshake(listener.endpoint, "127.0.0.2")) for _ in range(MAX_HANDSHAKES - 1)
    ]
    assert all(end.heard.empty() for end in flood)
    for _ in range(20):
        flood.append(End(await call_without_handshake(listener.endpoint, "127.0.0.2")))
    await eventually(lambda: sum(not end.heard.empty() for end in flood) == 20)
    await handshake.greet(friend, Credential(None, SECRET))
    await call(listener)
    for end in flood:
        end.connection.close()


async def test_a_class_joins_at_once_from_one_machine(listener, door):
    await asyncio.gather(*(call(listener) for _ in range(31)))
    assert door.admitted.qsize() == 31


def test_a_credential_keeps_its_password_out_of_logs():
    assert SECRET not in repr(Credential(None, SECRET))


def test_a_taken_port_and_a_foreign_address_are_named():
    with bind("127.0.0.1", 0) as taken, pytest.raises(Failure, match="is in use"):
        bind(*taken.getsockname())
    with pytest.raises(Failure, match="not an address of this machine"):
        bind("192.0.2.1", 0)
