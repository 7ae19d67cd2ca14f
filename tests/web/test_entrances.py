"""The host's two entrances for browsers: their guards, their limits, and the proof of a code or a seat."""

import asyncio
import base64
import gzip
import hmac
import json
import socket
from contextlib import closing, suppress

import h11
import pytest
import requests
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from noise.connection import Keypair, NoiseConnection
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from matchmaker import contract
from peer.net import handshake, lan_link
from peer.net.addresses import Endpoint
from peer.net.lines import MAX_GUEST_LINE
from peer.net.stream import MAX_BACKLOG
from peer.page import requests as page_requests
from peer.page import server
from peer.page.websocket import PageSocket
from tests.net.doors import SECRET
from tests.net.rooms import Host, patient_closing, shared_directory  # noqa: F401
from tests.support import eventually
from tests.web.visitor import Visitor, exchange, request


@pytest.fixture
async def host():
    async with Host() as host:
        host.page = str(host.way_in.page)
        yield host


def upgrade(host):
    return (
        f"GET /socket HTTP/1.1\r\nHost: {host.way_in.page}\r\nOrigin: http://{host.way_in.page}\r\n"
        "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Extensions: a; b=1\r\n"
        "Sec-WebSocket-Protocol: c\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: a\r\n\r\n"
    ).encode()


async def greet(host, **hello):
    visitor = await Visitor.at(host.page)
    await visitor.send({"protocol": 1, **hello})
    return visitor, await visitor.next()


async def test_the_page_is_sent_compressed_under_a_strict_policy(host):
    page = await request(host.page, f"/j/{host.locator}%23{SECRET}/", Accept_Encoding="gzip, br")
    assert gzip.decompress(page.body).startswith(b"<!doctype html>")
    assert "default-src 'none'; script-src 'self';" in page.headers["Content-Security-Policy"]
    script = await request(host.page, "/play/net/index.js")
    assert b"export function connect(" in script.body
    assert (await request(host.page, "/play/net/index.js", "HEAD"))[::2] == (200, b"")


@pytest.mark.parametrize(
    "path", ["/play/../../static.py", "/play/%2e%2e/pages.py", "/play/protocol.d.ts", "/x"]
)
async def test_nothing_else_is_served(host, path):
    assert (await request(host.page, path)).status == 404


async def test_it_answers_only_to_its_own_address_and_its_own_page(host):
    assert (
        await request(host.page, "/j/K7MQ", Host=f"rebound.example:{host.way_in.page.port}")
    ).status == 421
    assert (await request(host.page, "/j/K7MQ", "POST")).status == 405
    for origin in (None, "null", "https://other.example", "http://127.0.0.1:1"):
        with pytest.raises(InvalidStatus, match="403"):
            await Visitor.at(host.page, origin=origin)
    assert "Access-Control-Allow-Origin" not in (await request(host.page, "/api/v1/rooms/K7MQ")).headers


async def test_a_request_that_is_too_long_too_slow_or_has_a_body_is_dropped(host, monkeypatch):
    assert await request(host.page, "/j/K7MQ", Cookie="x" * 2 * page_requests.MAX_REQUEST_BYTES) is None
    assert await request(host.page, "/j/K7MQ", Content_Length=5) is None
    assert await request(host.page, "/socket", Origin=f"http://{host.page}") is None
    monkeypatch.setattr(page_requests, "REQUEST_SECONDS", 0.05)
    assert await exchange(host.page, b"GET /j/K7MQ HT") == b""


async def test_a_flood_of_calls_costs_only_the_flooder(host):
    address = host.way_in.page
    friend = await asyncio.open_connection(*address, local_addr=("127.0.0.2", 0))
    flood = [await asyncio.open_connection(*address) for _ in range(server.MAX_CALLS + 10)]
    await eventually(lambda: sum(reader.at_eof() for reader, _ in flood) == 11)
    friend[1].write(f"GET /j/K7MQ HTTP/1.1\r\nHost: {address}\r\n\r\n".encode())
    assert await friend[0].readline() == b"HTTP/1.1 200 OK\r\n"
    for _, writer in (friend, *flood):
        writer.close()


@pytest.mark.parametrize("flooded", ["requests", "pings"])
async def test_a_flood_on_one_connection_lets_the_room_take_turns(host, flooded):
    reader, writer = await asyncio.open_connection(*host.way_in.page)
    if flooded == "pings":
        writer.write(upgrade(host))
        await reader.readuntil(b"\r\n\r\n")
        question, answer = b"\x89\x80\0\0\0\0", b"\x8a\0"
    else:
        question, answer = f"HEAD /x HTTP/1.1\r\nHost: {host.page}\r\n\r\n".encode(), b"\r\n\r\n"

    async def read_answers():
        for _ in range(300):
            await reader.readuntil(answer)

    writer.write(question * 300)
    reading, turns = asyncio.create_task(read_answers()), 0
    while not reading.done():
        turns += 1
        await asyncio.sleep(0)
    await reading
    assert turns >= 300
    writer.transport.abort()


def test_garbage_in_a_request_or_a_socket_never_troubles_the_host():
    async def call(head, frames):
        reader, writer = await asyncio.open_connection(*host.way_in.page)
        with closing(writer), suppress(ConnectionError):
            writer.write(head)
            if frames:
                await reader.readuntil(b"\r\n\r\n")
                writer.write(frames)
            writer.write_eof()
            await asyncio.wait_for(reader.read(), 20)

    @settings(max_examples=120, phases=[Phase.generate])
    @given(st.integers(0, 1000), st.integers(0, 3), st.binary(max_size=12))
    def mangle(at, cut, inserted):
        def mangled(data):
            return data[: at % len(data)] + inserted + data[at % len(data) + cut :]

        runner.run(call(mangled(look_up) + head if cut % 2 else mangled(head), b""))
        runner.run(call(head, mangled(hello)))

    with asyncio.Runner() as runner:
        failures = []
        runner.get_loop().set_exception_handler(lambda _, context: failures.append(context))
        host = runner.run(Host().__aenter__())
        head = upgrade(host)
        look_up = f"GET /api/v1/rooms/K7MQ?a HTTP/1.1\r\nHost: {host.way_in.page}\r\n\r\n".encode()
        # A message in two frames, with a ping between them.
        hello = b'\x02\x81\0\0\0\0{\x89\x80\0\0\0\0\x80\x8e\0\0\0\0"protocol":1}\n'
        mangle()
        runner.run(host.__aexit__())
    assert not failures and host.admitted.empty() and host.wrong


async def test_a_code_or_a_seat_lets_a_page_in_and_wrong_codes_lock_the_door(host):
    for hello, seat in [({"password": SECRET}, None), ({"seat": "seat-1", "password": "token"}, "seat-1")]:
        assert (await greet(host, **hello))[1] == {}
        connection, claimed = await host.admitted.get()
        assert (connection.path, claimed) == ("lan", seat)
    assert (await greet(host, seat="seat-1", password=SECRET))[1]["error"] == "unknown_seat"
    assert (await greet(host, protocol=2))[1]["error"] == "newer_protocol"
    guesses = await asyncio.gather(*(greet(host, password="é") for _ in range(host.lock_after + 5)))
    refusals = [reply["error"] for _, reply in guesses]
    assert (refusals.count("wrong_code"), refusals.count("room_locked")) == (host.lock_after, 5)
    assert (await greet(host, password=SECRET))[1]["error"] == "room_locked"


async def test_an_event_does_not_wait_for_the_last_one_to_be_acknowledged(host):
    await greet(host, password=SECRET)
    sock = (await host.guest()).connection.stream._websocket._writer.get_extra_info("socket")
    assert sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


async def test_a_silent_socket_and_a_long_line_are_dropped(host, monkeypatch):
    visitor, _ = await greet(host, password=SECRET)
    guest = await host.guest()
    await visitor.write(b"x" * MAX_GUEST_LINE + b"\n" + b"y" * (MAX_GUEST_LINE + 1))
    assert [await guest.next(), await guest.next()] == [b"x" * MAX_GUEST_LINE, None]
    monkeypatch.setattr(handshake, "HANDSHAKE_SECONDS", 0.05)
    assert await (await Visitor.at(host.page)).next() is None


async def test_a_page_that_stops_reading_is_dropped(host):
    visitor, _ = await greet(host, password=SECRET)
    guest = await host.guest()
    visitor.websocket.transport.pause_reading()
    for _ in range(24):
        guest.send(b"x" * (MAX_BACKLOG // 6) + b"\n")
        await asyncio.sleep(0)
    assert await guest.next() is None
    assert guest.connection.closed_because.code == "too_slow"
    visitor.websocket.transport.abort()


async def test_a_seated_page_outlives_the_listener_and_gets_its_last_line(host):
    visitor, _ = await greet(host, password=SECRET)
    guest = await host.guest()
    await host.way_in.close(last=True)
    with pytest.raises(ConnectionRefusedError):
        await request(host.page, "/j/K7MQ")
    guest.send(b'{"event":"moving"}\n')
    guest.connection.close()
    assert [await visitor.next(), await visitor.next()] == [{"event": "moving"}, None]


async def test_a_socket_that_closes_with_bytes_still_to_send_delivers_them():
    near, far = socket.socketpair()
    near.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    upgrade = {"Host": "x", "Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Key": "a"}
    opening = h11.Request(
        method="GET", target="/", headers=[*upgrade.items(), ("Sec-WebSocket-Version", "13")]
    )
    page = PageSocket(opening, *await asyncio.open_connection(sock=near))
    await page.send(b"z" * 50_000)
    closed = asyncio.create_task(page.close())
    reader, writer = await asyncio.open_connection(sock=far)
    assert (await reader.read()).count(b"z") >= 50_000
    await closed
    writer.close()


async def test_a_peer_tells_the_hosts_page_from_a_directory(host, directory):
    site, dialled = f"http://{host.page}", Endpoint("127.0.0.1", host.way_in.ports.room)
    assert await lan_link.find_host(site, host.locator, "127.0.0.1") == dialled
    assert await lan_link.find_host(site, "0000", "127.0.0.1") is None
    assert await lan_link.find_host(directory.url, host.locator, "127.0.0.1") is None


async def test_a_site_that_answers_nonsense_is_no_hosts_page():
    bodies = [b"", b"\xff", b'{"public":false,"port":0}', b'{"a":' + b"[" * 4000, b" " * 100_000]

    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n" + bodies.pop())
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1") as site:
        url = f"http://127.0.0.1:{site.sockets[0].getsockname()[1]}"
        assert [await lan_link.find_host(url, "K7MQ", "127.0.0.1") for _ in range(5)] == [None] * 5
    assert not bodies


@pytest.mark.parametrize(
    "site", ["http://[", "http://127.0.0.1:99999", "http://127.0.0.1:x", "http://:1", ""]
)
async def test_a_link_with_no_usable_address_is_no_hosts_page(site):
    assert await lan_link.find_host(site, "K7MQ", "127.0.0.1") is None


class RelayedVisitor(Visitor):
    @classmethod
    async def of(cls, host, directory):
        [slot] = (await directory.look_up(host.locator)).slots
        granted = (await ask_to_relay(host, directory)).json()
        url = directory.url.replace("http", "ws") + granted["url"]
        self = cls(
            await connect(url, subprotocols=[contract.RELAY_PROTOCOL, f"pass.{granted['pass']}"], proxy=None)
        )
        self._unread = b""
        self.noise = noise = NoiseConnection.from_name(b"Noise_NK_25519_AESGCM_SHA256")
        noise.set_as_initiator()
        noise.set_prologue("peerlobby browser 1")
        noise.set_keypair_from_public_bytes(Keypair.REMOTE_STATIC, bytes.fromhex(slot.noise_key))
        noise.start_handshake()
        await self._put(noise.write_message())
        noise.read_message(await self._get())
        return self

    def proof(self, token, side):
        return base64.b64encode(hmac.digest(token, side + self.noise.get_handshake_hash(), "sha256")).decode()

    async def write(self, data):
        await self._put(self.noise.encrypt(data))

    async def read(self):
        with suppress(ConnectionClosed):
            return self.noise.decrypt(await self._get())

    async def _put(self, message):
        await self.websocket.send(len(message).to_bytes(2) + message)

    async def _get(self):
        while len(self._unread) < (end := 2 + int.from_bytes(self._unread[:2])):
            self._unread += await self.websocket.recv()
        message, self._unread = self._unread[2:end], self._unread[end:]
        return message


async def ask_to_relay(host, directory):
    body = {"fingerprint": host.way_in.fingerprint, "browser": True}
    return await asyncio.to_thread(
        requests.post, f"{directory.url}/api/v1/rooms/{host.locator}/relay", json=body
    )


async def test_over_the_relay_a_seat_is_proved_both_ways_and_a_proof_is_good_once(directory):
    async with Host(directory, relay_only=True) as host:
        assert host.way_in.page is None
        visitor = await RelayedVisitor.of(host, directory)
        proved = {"seat": "seat-1", "proof": visitor.proof(b"token", b"guest")}
        await visitor.send({"protocol": 1, **proved})
        assert await visitor.next() == {"proof": visitor.proof(b"token", b"host")}
        guest = await host.guest()
        guest.send(json.dumps({"text": "x" * 200_000}).encode() + b"\n")
        assert (guest.connection.path, len((await visitor.next())["text"])) == ("relay", 200_000)

        for hello in (proved, {"seat": "seat-1", "password": "token"}, {"password": "0000"}):
            visitor = await RelayedVisitor.of(host, directory)
            await visitor.send({"protocol": 1, **hello})
            assert "error" in await visitor.next()
        assert host.wrong == ["seat-1", "seat-1", None] and host.admitted.empty()


async def test_no_browsers_shuts_both_entrances(directory):
    async with Host(directory, browsers=False) as host:
        [slot] = (await directory.look_up(host.locator)).slots
        assert (host.way_in.page, slot.browsers, slot.noise_key, slot.lan_pages) == (None, False, None, ())
        assert (await ask_to_relay(host, directory)).json()["code"] == "browsers_off"
