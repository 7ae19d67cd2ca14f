"""The host's two entrances for browsers: their guards, their limits, and the proof of a code or a seat."""

import asyncio
import gzip
import json
import logging
import socket
from contextlib import aclosing, closing, suppress

import pytest
import requests
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from matchmaker import contract
from peer import page as server
from peer.connect.browsers import BrowserEntrance
from peer.connect.lan_link import resolve_lan_link
from peer.net import handshake
from peer.net.addresses import Endpoint
from peer.net.connection import MAX_BACKLOG, MAX_GUEST_LINE
from peer.net.noise import fingerprint_of
from peer.net.reception import Reception
from peer.net.spake import Spake2
from peer.protocol.claims import CodeClaim, SeatClaim, from_wire
from tests.net.doors import SECRET, Door, End, new_locator
from tests.net.rooms import Host, join, patient_closing, shared_directory  # noqa: F401
from tests.support import eventually
from tests.web.visitor import GuestVisitor, Visitor, exchange, request


@pytest.fixture
async def host():
    async with Host() as host:
        host.page = str(host.way_in.page)
        yield host


def upgrade(host):
    return (
        f"GET /socket HTTP/1.1\r\nHost: {host.way_in.page}\r\nOrigin: http://{host.way_in.page}\r\n"
        "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Extensions: a; b=1\r\n"
        "Sec-WebSocket-Protocol: c\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    ).encode()


async def greet(host, password, **hello):
    visitor = await GuestVisitor.at(host.page)
    return visitor, await visitor.prove(password, **hello)


async def test_the_page_is_sent_compressed_under_a_strict_policy(host):
    page = await request(host.page, f"/j/{host.locator}%23{SECRET}/", Accept_Encoding="gzip, br")
    assert gzip.decompress(page.body).startswith(b"<!doctype html>")
    assert "default-src 'none'; script-src 'self';" in page.headers["Content-Security-Policy"]
    script = await request(host.page, "/play/main.js")
    assert b"WebSocket" in script.body
    assert (await request(host.page, "/play/main.js", "HEAD"))[::2] == (200, b"")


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


async def test_a_request_that_is_too_long_has_a_body_or_is_no_upgrade_gets_no_page(host):
    cookies = {f"Cookie_{number}": "x" * 1024 for number in range(server.MAX_REQUEST_BYTES // 1024)}
    assert await request(host.page, "/j/K7MQ", **cookies) is None
    assert await request(host.page, "/j/K7MQ", Content_Length=5) is None
    assert (await request(host.page, "/socket", Origin=f"http://{host.page}")).status == 426


async def test_a_request_that_is_too_slow_is_dropped(monkeypatch):
    monkeypatch.setattr(server, "REQUEST_SECONDS", 0.05)
    async with Host() as host:
        assert await exchange(str(host.way_in.page), b"GET /j/K7MQ HT") == b""


async def test_a_flood_of_calls_costs_only_the_flooder(host):
    address = host.way_in.page
    friend = await asyncio.open_connection(*address, local_addr=("127.0.0.2", 0))
    flood = [await asyncio.open_connection(*address) for _ in range(server.MAX_CALLS + 10)]
    await eventually(lambda: sum(reader.at_eof() for reader, _ in flood) == 11)
    friend[1].write(f"GET /j/K7MQ HTTP/1.1\r\nHost: {address}\r\n\r\n".encode())
    assert await friend[0].readline() == b"HTTP/1.1 200 OK\r\n"
    for _, writer in (friend, *flood):
        writer.close()


PING, PONG = b"\x89\x80\0\0\0\0", b"\x8a\0"


async def test_a_flood_of_pings_lets_the_room_take_turns(host):
    reader, writer = await asyncio.open_connection(*host.way_in.page)
    writer.write(upgrade(host))
    await reader.readuntil(b"\r\n\r\n")
    pings = 10_000
    writer.write(PING * pings)
    reading, turns = asyncio.create_task(reader.readexactly(len(PONG) * pings)), 0
    while not reading.done():
        turns += 1
        await asyncio.sleep(0)
    assert await reading == PONG * pings
    assert turns >= len(PING) * pings // server.READ_BYTES
    writer.transport.abort()


async def test_a_page_that_pings_and_never_reads_is_dropped(host):
    visitor, _ = await greet(host, password=SECRET)
    guest = await host.guest()
    transport = guest.connection.stream._websocket._carrier._connection.transport
    transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    visitor.websocket.transport.pause_reading()
    visitor.websocket.transport.write((b"\x89\xfd\0\0\0\0" + b"x" * 125) * 50_000)
    await eventually(transport.is_closing, timeout=5)  # Sooner than its silence alone would end it.
    visitor.websocket.transport.abort()


def test_garbage_in_a_request_or_a_socket_never_troubles_the_host(caplog):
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
        # Noise's opening in two frames, with a ping between them.
        hello = b"\x02\x82\0\0\0\0\0\x20\x89\x80\0\0\0\0\x80\xa0\0\0\0\0" + b"k" * 32
        mangle()
        runner.run(host.__aexit__())
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]
    assert not failures and host.admitted.empty()


async def test_a_code_or_a_seat_lets_a_page_in_and_wrong_codes_lock_the_door(host):
    for password, seat in [(SECRET, None), ("token", "seat-1")]:
        assert (await greet(host, password, seat=seat))[1] is None
        connection, claimed = await host.admitted.get()
        assert (connection.path, connection.from_browser, claimed) == ("lan", True, from_wire(seat))
    assert (await greet(host, SECRET, seat="seat-1"))[1] == "unknown_seat"
    assert (await greet(host, SECRET, protocol=3))[1] == "newer_protocol"
    guesses = await asyncio.gather(*(greet(host, "é") for _ in range(host.lock_after + 5)))
    refusals = [refusal for _, refusal in guesses]
    assert (refusals.count("wrong_code"), refusals.count("room_locked")) == (host.lock_after, 5)
    assert (await greet(host, SECRET))[1] == "room_locked"


async def test_an_event_does_not_wait_for_the_last_one_to_be_acknowledged(host):
    await greet(host, password=SECRET)
    sock = (await host.guest()).connection.stream._websocket._carrier._connection.transport.get_extra_info(
        "socket"
    )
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
    await host.way_in.close("ended")
    with pytest.raises(ConnectionRefusedError):
        await request(host.page, "/j/K7MQ")
    guest.send(b'{"event":"moving"}\n')
    guest.connection.close()
    assert [await visitor.next(), await visitor.next()] == [{"event": "moving"}, None]


async def test_a_socket_that_closes_with_bytes_still_to_send_delivers_them(host):
    visitor, _ = await greet(host, password=SECRET)
    guest = await host.guest()
    transport = guest.connection.stream._websocket._carrier._connection.transport
    transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    guest.send(json.dumps({"text": "z" * 50_000}).encode() + b"\n")
    guest.connection.close()
    assert [await visitor.next(), await visitor.next()] == [{"text": "z" * 50_000}, None]


async def test_a_peer_tells_the_hosts_page_from_a_directory(host, directory):
    site, dialled = f"http://{host.page}", Endpoint("127.0.0.1", host.way_in.ports.room)
    assert await resolve_lan_link(site, host.locator, "127.0.0.1") == dialled
    assert await resolve_lan_link(site, "0000", "127.0.0.1") is None
    assert await resolve_lan_link(directory.url, host.locator, "127.0.0.1") is None


async def test_a_site_that_answers_nonsense_is_no_hosts_page():
    bodies = [b"", b"\xff", b'{"public":false,"port":0}', b'{"a":' + b"[" * 4000, b" " * 100_000]

    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n" + bodies.pop())
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1") as site:
        url = f"http://127.0.0.1:{site.sockets[0].getsockname()[1]}"
        assert [await resolve_lan_link(url, "K7MQ", "127.0.0.1") for _ in range(5)] == [None] * 5
    assert not bodies


@pytest.mark.parametrize(
    "site", ["http://[", "http://127.0.0.1:99999", "http://127.0.0.1:x", "http://:1", ""]
)
async def test_a_link_with_no_usable_address_is_no_hosts_page(site):
    assert await resolve_lan_link(site, "K7MQ", "127.0.0.1") is None


async def meet_at_relay(host, directory):
    granted = (await ask_to_relay(host, directory)).json()
    url = directory.url.replace("http", "ws") + granted["url"]
    protocols = [contract.RELAY_PROTOCOL, f"pass.{granted['pass']}"]
    return GuestVisitor(await connect(url, subprotocols=protocols, proxy=None))


async def ask_to_relay(host, directory):
    body = {"fingerprint": host.way_in.fingerprint, "browser": True}
    return await asyncio.to_thread(
        requests.post, f"{directory.url}/api/v1/rooms/{host.locator}/relay", json=body
    )


async def test_over_the_relay_the_host_shows_its_listed_key_and_takes_the_same_proof(directory):
    async with Host(directory, relay_only=True) as host:
        assert host.way_in.page is None
        [slot] = (await directory.look_up(host.locator)).slots
        visitor = await meet_at_relay(host, directory)
        assert (await visitor.prove("token", "seat-1"), visitor.host_key.hex()) == (None, slot.noise_key)
        guest = await host.guest()
        guest.send(json.dumps({"text": "x" * 200_000}).encode() + b"\n")
        assert (guest.connection.path, len((await visitor.next())["text"])) == ("relay", 200_000)

        for guess in ((SECRET, "seat-1"), ("0000", None)):
            assert await (await meet_at_relay(host, directory)).prove(*guess)
        assert host.wrong == [SeatClaim("seat-1"), CodeClaim()] and host.admitted.empty()


async def test_a_peer_speaks_noise_to_a_host_whose_slot_has_no_certificate(directory):
    door, locator, key = Door(), new_locator(), "k" * 32
    entrance = BrowserEntrance(Reception(door, Spake2))
    fingerprint = fingerprint_of(bytes.fromhex(entrance.public_key))
    slot = contract.Announcement(fingerprint=fingerprint, noise_key=entrance.public_key, relay=True)
    await directory.announce(locator, key, slot)
    joining = asyncio.create_task(join(directory, locator))
    async with aclosing(directory.knocks(locator, key)) as knocks:
        entrance.meet_at_relay((await anext(knocks)).relay)
    guest, host = End(await joining), await door.guest()
    host.send(b"welcome\n")
    assert (await guest.next(), guest.connection.fingerprint) == (b"welcome", fingerprint)
    await guest.connection.hang_up()
    assert await host.next() is None


async def test_no_browsers_shuts_both_entrances(directory):
    async with Host(directory, browsers=False) as host:
        [slot] = (await directory.look_up(host.locator)).slots
        assert (host.way_in.page, slot.browsers, slot.noise_key, slot.lan_pages) == (None, False, None, ())
        assert (await ask_to_relay(host, directory)).json()["code"] == "browsers_off"
