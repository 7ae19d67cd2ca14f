import asyncio
import json
import secrets
import socket
from contextlib import AsyncExitStack, suppress

import pytest
import requests
from websockets import ConnectionClosed, InvalidStatus, connect

from matchmaker.contract import (
    API,
    PASS_PROTOCOL,
    RELAY_PATH,
    RELAY_PROTOCOL,
    RELAY_REFUSED,
    Announcement,
    RelayPass,
)
from matchmaker.errors import Refusal
from matchmaker.relay import meetings, quota
from peer.errors import Failure
from tests.directories import DirectoryProcess, directory_at
from tests.matchmaker.visitors import done, refusal

FINGERPRINT = "f" * 64


class Room:
    """A listed room, with a way to open both ends of relayed connections to it."""

    def __init__(self, url, stack):
        self.directory = directory_at(url)
        self.locator = f"{secrets.randbelow(10_000):04}"
        self.stack = stack

    async def open(self):
        key = secrets.token_urlsafe()
        await self.directory.announce(self.locator, key, Announcement(fingerprint=FINGERPRINT, relay=True))
        self.knocks = self.directory.knocks(self.locator, key)
        self.stack.push_async_callback(self.directory.close_room, self.locator, key)
        return self

    async def passes(self):
        return await self.directory.ask_to_relay(self.locator, FINGERPRINT), (await anext(self.knocks)).relay

    async def enter(self, relay):
        headers = {"Authorization": f"Bearer {relay.token}"}
        opening = connect(relay.url, additional_headers=headers, proxy=None, close_timeout=0.1, max_queue=1)
        return await self.stack.enter_async_context(opening)

    async def enter_as_a_browser(self, relay):
        protocols = [RELAY_PROTOCOL, PASS_PROTOCOL + relay.token]
        opening = connect(relay.url, subprotocols=protocols, proxy=None, close_timeout=0.1)
        return await self.stack.enter_async_context(opening)

    async def pair(self):
        return [await self.enter(relay) for relay in await self.passes()]


@pytest.fixture
async def open_room():
    async with AsyncExitStack() as stack:
        yield lambda directory: Room(directory.url, stack).open()


async def receive(end, size):
    data = b""
    while len(data) < size:
        data += await end.recv()
    return data


async def ending(end):
    with suppress(ConnectionClosed):
        while True:
            await end.recv()
    return end.close_code, end.close_reason


async def test_bytes_cross_both_ways_from_before_the_meeting_until_after_the_close(running, open_room):
    room = await open_room(running)
    guests, hosts = await room.passes()
    guest = await room.enter(guests)
    await guest.send(b"early")
    host = await room.enter(hosts)
    assert await receive(host, 5) == b"early"
    assert guest.protocol.extensions == []
    await (await guest.ping())

    large = secrets.token_bytes(300_000)
    _, received = await asyncio.gather(host.send(large), receive(guest, len(large)))
    assert received == large
    await host.send(b"last words")
    await host.close()
    assert await receive(guest, 10) == b"last words"
    assert await ending(guest) == (1000, "")


async def test_a_pass_admits_one_and_text_ends_the_connection(running, open_room):
    room = await open_room(running)
    guests, hosts = await room.passes()
    guest, host = await room.enter(guests), await room.enter(hosts)
    assert await ending(await room.enter(guests)) == (RELAY_REFUSED, "relay_busy")
    await guest.send(b"still here")
    assert await receive(host, 10) == b"still here"
    await guest.send("text")
    assert (await ending(guest))[0] == 1003
    await ending(host)


async def test_the_door_refuses_what_is_not_a_handshake_with_a_good_pass(running, open_room):
    room = await open_room(running)
    guests, _ = await room.passes()
    with pytest.raises(InvalidStatus, match="401"):
        await room.enter(RelayPass(guests.url, "x" + guests.token))
    upgrade = {"Authorization": f"Bearer {guests.token}", "Connection": "Upgrade", "Upgrade": "websocket"}
    for headers in ({}, upgrade):
        assert requests.get(running.url + RELAY_PATH, headers=headers).json()["code"] == "bad_request"


async def test_an_end_that_stops_reading_fills_no_buffer_and_slows_nobody(running, open_room):
    room = await open_room(running)
    flooder, _deaf = await room.pair()
    before, sent = running.memory_bytes(), 0
    with suppress(TimeoutError):
        while sent < 19_000_000:
            await asyncio.wait_for(flooder.send(bytes(100_000)), 1)
            sent += 100_000
    assert sent < 19_000_000
    assert running.memory_bytes() - before < 5_000_000
    guest, host = await room.pair()
    await guest.send(b"unhindered")
    assert await receive(host, 10) == b"unhindered"
    flooder.transport.abort()


async def test_an_address_may_wait_at_so_many_meetings(running, open_room):
    room = await open_room(running)
    path, address = f"{running.url}{API}/rooms/{room.locator}/relay", {"X-Real-IP": "11.0.0.100"}
    with requests.Session() as session:
        session.trust_env = False
        answers = [
            session.post(path, json={"fingerprint": FINGERPRINT}, headers=address).json()
            for _ in range(meetings.MAX_MEETINGS_PER_PAYER + 2)
        ]
    url = f"ws://127.0.0.1:{running.port}{RELAY_PATH}"
    *allowed, refused, later = (RelayPass(url, answer["pass"]) for answer in answers)
    ends = await asyncio.gather(*map(room.enter, allowed))
    assert await ending(await room.enter(refused)) == (RELAY_REFUSED, "relay_busy")
    assert [end for end in ends if end.close_code] == []

    # Guests who give up on a dead host make room at once for their next try.
    await ends[0].send(b"a first message, which nobody will read")
    await ends[0].close()
    ends.append(await room.enter(later))
    await (await ends[-1].ping())
    for end in ends:
        end.transport.abort()


async def test_a_class_behind_one_address_joins_at_once_and_follows_a_takeover(running, open_room):
    async def meet(room, pupils):
        guests = await asyncio.gather(*(ask_and_enter(room) for _ in range(pupils)))
        hosts = [await room.enter((await anext(room.knocks)).relay) for _ in guests]
        await asyncio.gather(*(host.send(b"welcome") for host in hosts))
        assert [await receive(guest, 7) for guest in guests] == [b"welcome"] * pupils

    async def ask_and_enter(room):
        return await room.enter(await room.directory.ask_to_relay(room.locator, FINGERPRINT))

    lost, heir = await open_room(running), await open_room(running)
    await meet(lost, 30)
    # The old connections linger, and everyone tries the lost host three times before finding the heir.
    await asyncio.gather(*(ask_and_enter(lost) for _ in range(90)))
    await meet(heir, 30)


class Impatient(DirectoryProcess):
    """On gevent's own server, as on Windows, with its waits cut short and little room."""

    def command(self):
        program = """if True:
            from gevent import monkey; monkey.patch_all()
            from matchmaker import cli, server
            from matchmaker.api import routing
            from matchmaker.relay import meetings, websocket
            server.run = server.run_under_gevent
            routing.BODY_SECONDS = meetings.ARRIVAL_SECONDS = websocket.STALL_SECONDS = 1.5
            meetings.MAX_MEETINGS = 4
            cli.main()
        """
        python, _, _, *arguments = super().command()
        return [python, "-c", program, *arguments]


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    with Impatient(tmp_path_factory.mktemp("directory"), {"MATCHMAKER_RELAY_DAILY_MB": "1.2"}) as directory:
        yield directory
    assert "Traceback" not in directory.log()


def test_neither_server_logs_the_secret_in_a_mangled_link(running, impatient):
    for directory in (running, impatient):
        with socket.create_connection(("127.0.0.1", directory.port)) as connection:
            connection.sendall(b"/j/C431-ZVSB\r\n\r\n")
            assert b" 400 " in connection.recv(100)
        assert requests.get(f"{directory.url}/j/C431%23ZVSB").url.endswith("/j/C431#ZVSB")
        assert "/j/" in directory.log()
        assert "ZVSB" not in directory.log()


async def test_an_instance_relays_for_so_many_at_once(impatient, open_room):
    room = await open_room(impatient)
    granted = [await room.passes() for _ in range(5)]
    ends = [await room.enter(guests) for guests, _ in granted]
    assert sorted([(await ending(end))[1] for end in ends]) == ["relay_busy", *["relay_no_answer"] * 4]


async def test_waits_and_quotas_end_a_connection_and_say_which(impatient, open_room):
    room = await open_room(impatient)
    lonely, (silent, _) = await room.enter((await room.passes())[0]), await room.pair()
    reader, writer = await asyncio.open_connection("127.0.0.1", impatient.port)
    writer.write(f"POST {API}/sessions HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\n{{".encode())
    assert await ending(lonely) == (RELAY_REFUSED, "relay_no_answer")
    assert await ending(silent) == (RELAY_REFUSED, "relay_stalled")
    assert b" 408 " in await asyncio.wait_for(reader.readline(), 20)
    writer.close()

    async def carry(*sizes):
        guest, host = await room.pair()
        for size in sizes[:-1]:
            await guest.send(bytes(size))
            await receive(host, size)
        await guest.send(bytes(sizes[-1]))
        return await asyncio.gather(ending(guest), ending(host))

    assert await carry(199_000, 2_000) == [(RELAY_REFUSED, "relay_quota_connection")] * 2
    guest, host = await room.pair()
    await asyncio.gather(guest.send(bytes(150_000)), receive(host, 150_000))
    assert await carry(190_000) == [(RELAY_REFUSED, "relay_quota_address")] * 2
    with pytest.raises(Failure, match="Your address has used up"):
        await room.passes()


async def test_ends_that_ask_are_warned_of_a_quota_and_others_get_only_their_stream(tmp_path, open_room):
    with DirectoryProcess(tmp_path, {"MATCHMAKER_RELAY_DAILY_MB": "0.06"}) as directory:
        room = await open_room(directory)

        async def carry(size):
            guests, hosts = await room.passes()
            browser, old = await room.enter_as_a_browser(guests), await room.enter(hosts)
            assert (browser.subprotocol, old.subprotocol) == (RELAY_PROTOCOL, None)
            await browser.send(bytes(size))
            assert await receive(old, size) == bytes(size)
            return browser, old

        quiet, quiets_host = await carry(10)
        first, _ = await carry(9000)
        assert json.loads(await first.recv())["code"] == "relay_quota_connection"
        second, old = await carry(7500)
        warning = json.loads(await second.recv())
        assert (warning["notice"], warning["code"]) == ("quota", "relay_quota_address")
        assert 3400 < warning["bytes_left"] < 3500

        # A connection that has carried next to nothing hears of its address's quota too, and only once.
        for _ in range(2):
            await quiets_host.send(b"ping")
        assert json.loads(await quiet.recv())["code"] == "relay_quota_address"
        assert await receive(quiet, 8) == b"pingping"
        await quiet.send(bytes(3500))
        await ending(quiet)
        await old.send(b"ping")
        assert {await ending(end) for end in (quiet, quiets_host, second, old)} == {
            (RELAY_REFUSED, "relay_quota_address")
        }
        await room.stack.aclose()


async def test_a_host_who_comes_after_its_guest_has_left_is_not_kept_waiting(running, open_room):
    room = await open_room(running)
    guests, hosts = await room.passes()
    await (await room.enter(guests)).close()
    async with asyncio.timeout(meetings.ARRIVAL_SECONDS - 5):
        assert (await ending(await room.enter(hosts)))[0] == RELAY_REFUSED


def ask(visitor, host, **fields):
    return visitor("POST /rooms/K7MQ/relay", {"fingerprint": host.fingerprint} | fields)


def test_a_browser_is_announced_as_one_and_only_to_a_host_that_takes_it(sqlite_site):
    host = sqlite_site.host()
    for said in ({}, {"browsers": False}):
        done(host.announce(relay=True, **said))
        assert done(sqlite_site("GET /rooms/K7MQ"))["slots"][0]["browsers"] is False
        assert refusal(ask(sqlite_site, host, browser=True)) == "browsers_off"

    offer = {
        "browsers": True,
        "noise_key": "a" * 64,
        "lan_pages": ["http://10.0.0.2:80", "http://[fd00::2]:80"],
    }
    assert done(host.announce(relay=True, **offer))["browsers"] is True
    assert offer.items() <= done(sqlite_site("GET /rooms/K7MQ"))["slots"][0].items()
    done(ask(sqlite_site, host, browser=True))
    done(ask(sqlite_site, host))
    assert [knock["browser"] for knock in host.knocks()] == [True, False]
    for page in ("javascript:alert(1)", "http://example.org:80", "http://10.0.0.2:80/x"):
        assert refusal(host.announce(lan_pages=[page])) == "bad_request"


def test_daily_quotas_are_shared_by_instances_and_end_at_midnight(start, database_url, skip_ahead):
    skip_ahead(quota.seconds_left_today() + 1)
    here, there = (start(database_url, relay_daily_bytes=3000) for _ in range(2))
    host = here.host()
    done(host.announce(relay=True))

    def spend(address, size):
        there.services.room_relay.quota.charge(there.services.room_relay.quota.payer(address), size)
        there.services.room_relay.quota.flush()

    spend("11.0.0.2", 999)
    done(ask(here.at("11.0.0.2"), host))
    spend("11.0.0.2", 1)
    assert refusal(ask(here.at("11.0.0.2"), host)) == "relay_quota_address"
    spend("11.0.0.3", 1999)
    done(ask(here, host))
    spend("11.0.0.3", 1)
    refused = ask(here, host)
    assert refusal(refused) == "relay_quota_total"
    skip_ahead(int(refused.headers["Retry-After"]))
    done(host.announce(relay=True))
    done(ask(here.at("11.0.0.2"), host))


def test_a_pass_expires_is_good_at_no_other_directory_and_hides_the_guests_address(
    start, tmp_path, skip_ahead
):
    site, other = start(), start(instance=tmp_path / "other")
    host = site.host()
    done(host.announce(relay=True))
    done(ask(site.at("11.0.0.9"), host))
    token = host.knocks()[0]["relay"]["pass"]
    assert "11.0.0.9" not in repr(site.services.passes.check(token))
    with pytest.raises(Refusal):
        other.services.passes.check(token)
    skip_ahead(meetings.PASS_SECONDS + 2)
    with pytest.raises(Refusal):
        site.services.passes.check(token)


def test_no_relay_is_offered_when_the_directory_or_the_host_declines(start):
    site = start(relays=())
    host = site.host()
    assert done(host.announce(relay=True))["relay"] is False
    assert done(site("GET /rooms/K7MQ"))["slots"][0]["relay"] is False
    assert refusal(ask(site, host)) == refusal(ask(start(), host)) == "relay_off"


def test_rooms_and_shared_ports_never_spend_each_others_budget(start, database_url):
    site = start(database_url)
    host, rooms, shares = site.host(), site.services.room_relay.quota, site.services.share_relay.quota
    done(host.announce(relay=True))

    def ask_for_share(visitor):
        return visitor("POST /rooms/K7MQ/share-relay", {"fingerprint": host.fingerprint})

    first, second = site.at("11.0.0.2"), site.at("11.0.0.3")
    rooms.charge(rooms.payer("11.0.0.2"), 40 * 10**6)
    shares.charge(shares.payer("11.0.0.2"), 20 * 10**6 - 1)
    assert refusal(ask(first, host)) == "relay_quota_address"
    assert site.services.passes.check(done(ask_for_share(first))["pass"]).share
    shares.charge(shares.payer("11.0.0.2"), 1)
    assert refusal(ask_for_share(first)) == "relay_quota_address"
    shares.charge(shares.payer("11.0.0.3"), 200 * 10**6)
    assert refusal(ask_for_share(site)) == "relay_quota_total"
    done(ask(second, host))
