import asyncio
import secrets
import socket
from contextlib import contextmanager

import pytest

from matchmaker import contract
from peer.connect.guest import MAX_HOSTS, REDIAL_SECONDS
from peer.connect.ports import ReservedPorts
from peer.errors import Failure
from peer.net.mdns import Announcer
from peer.net.sockets import bind
from peer.network import RoomListing
from peer.protocol import events
from peer.protocol.claims import CodeClaim
from peer.protocol.messages import HeirAddress
from tests.directories import DirectoryProcess, directory_at
from tests.net.doors import End, failure_of, new_locator
from tests.net.rooms import LOOPBACK, Host, join, searching, shared_directory  # noqa: F401
from tests.support import eventually, free_port

RELAYED = {"relay_only": True}
DEAD = "d" * 64


@contextmanager
def frozen_port():
    """Takes calls and says nothing, like a host whose laptop is shut."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening.getsockname()[1]


async def list_dead_host(directory, locator, port, heir_key="nobody", relay=True):
    endpoints = (contract.Endpoint("127.0.0.1", port),)
    heir = contract.key_hash(heir_key)
    announcement = contract.Announcement(fingerprint=DEAD, endpoints=endpoints, relay=relay, heir=heir)
    await directory.announce(locator, secrets.token_urlsafe(), announcement)


async def test_a_room_is_found_on_the_lan_with_no_directory():
    async with Host() as host:
        guest = End(await join(None, host.locator))
        (await host.guest()).send(b"welcome\n")
        assert await guest.next() == b"welcome"


async def test_a_direct_path_is_preferred_and_the_relay_is_never_asked(directory, monkeypatch):
    asked = []
    monkeypatch.setattr("peer.connect.guest.DIAL_BEFORE_RELAY_SECONDS", 100)  # This machine may be busy.
    monkeypatch.setattr(directory, "ask_to_relay", lambda *request: asked.append(request))
    async with Host(directory) as host, searching(directory, host.locator) as found:
        assert (await anext(found)).path == "lan"
        await failure_of(anext(found))
        assert host.admitted.qsize() == 1 and asked == []


async def test_the_relay_waits_for_a_dial_that_the_lan_began(directory, monkeypatch):
    monkeypatch.setattr("peer.connect.guest.DIAL_BEFORE_RELAY_SECONDS", 100)
    monkeypatch.setattr("peer.net.tls.TLS_SECONDS", 100)
    locator, asked, looks, look_up = new_locator(), [], [], directory.look_up

    async def look_up_and_count(locator):
        listing = await look_up(locator)
        looks.append(listing)
        return listing

    async def ask_to_relay(*request):
        asked.append(request)
        raise Failure("relay_busy", "Not now.")

    monkeypatch.setattr(directory, "look_up", look_up_and_count)
    monkeypatch.setattr(directory, "ask_to_relay", ask_to_relay)
    with socket.create_server(("127.0.0.1", 0)) as slow:
        announcer = Announcer("room", "127.0.0.1", slow.getsockname()[1], DEAD)
        announcer.announce(locator, {})
        joining = asyncio.create_task(join(directory, locator))
        with (await asyncio.to_thread(slow.accept))[0]:
            await list_dead_host(directory, locator, slow.getsockname()[1])
            await eventually(lambda: len(looks) >= 2)
            assert asked == []
        assert (await failure_of(joining)).code == "relay_busy"
        await announcer.close()


@pytest.mark.parametrize(("interface", "name"), [("127.0.0.1", "localhost"), ("::1", "::1")])
async def test_an_address_or_a_name_can_be_given(interface, name):
    port = free_port()
    async with Host(interface=interface, port=port):
        connection = await join(None, new_locator(), at=(name, port), settings={"interface": interface})
        assert connection.path == "lan"


async def test_the_relay_carries_long_lines_both_ways_and_the_last_before_a_close(directory):
    async with Host(directory) as host:
        guest, at_host = End(await join(directory, host.locator, settings=RELAYED)), await host.guest()
        assert guest.connection.path == at_host.connection.path == "relay"
        at_host.send(b"x" * 1_000_000 + b"\n")
        assert len(await guest.next()) == 1_000_000
        guest.send(b"goodbye\n")
        guest.connection.close()
        await guest.connection.wait_closed()
        assert [await at_host.next(), await at_host.next()] == [b"goodbye", None]


async def test_a_dead_relay_is_passed_over(directory, monkeypatch):
    real, dead = directory.ask_to_relay, [contract.RelayPass(f"ws://127.0.0.1:{free_port()}", "x")] * 2

    async def ask_to_relay(*request):
        return dead.pop() if dead else await real(*request)

    monkeypatch.setattr(directory, "ask_to_relay", ask_to_relay)
    async with Host(directory) as host:
        assert (await join(directory, host.locator, settings=RELAYED)).path == "relay"


async def test_a_player_who_hits_a_relay_quota_is_warned_and_then_told(tmp_path):
    with DirectoryProcess(tmp_path, {"MATCHMAKER_RELAY_DAILY_MB": "0.3"}) as process:
        directory = directory_at(process.url)
        async with Host(directory) as host:
            for code in ("relay_quota_connection", "relay_quota_address"):
                guest, at_host = (
                    End(await join(directory, host.locator, settings=RELAYED)),
                    await host.guest(),
                )
                while not guest.warnings:
                    at_host.send(b"x" * 2000 + b"\n")
                    assert await guest.next()
                at_host.send(b"x" * 60_000 + b"\n")
                for end in (guest, at_host):
                    while await end.next():
                        pass
                    assert end.warnings[0].message == contract.RELAY_WARNINGS[code]
                    assert end.connection.closed_because.code == code
            async with asyncio.timeout(20):
                while isinstance(outcome := await attempt(directory, host.locator), End):
                    outcome.connection.close()
            assert outcome.code == "relay_quota_address"


async def attempt(directory, locator):
    try:
        return End(await join(directory, locator, settings=RELAYED))
    except Failure as failure:
        return failure


async def test_a_typo_is_one_guess_though_every_path_leads_to_the_host(directory):
    port = free_port()
    async with Host(directory, port=port) as host:
        failure = await failure_of(join(directory, host.locator, "XXXX", at=("127.0.0.1", port)))
        assert failure.code == "wrong_code" and host.wrong == [CodeClaim()]


async def test_a_neighbour_with_the_same_locator_does_not_hide_the_room(directory):
    async with Host(directory, relay_only=True) as far, Host(listing=far.listing, secret="0000"):
        assert (await join(directory, far.locator)).fingerprint == far.way_in.fingerprint


async def test_a_neighbour_cannot_pose_as_the_host_of_a_public_room(directory):
    locator = new_locator()
    public = RoomListing(
        locator, secrets.token_urlsafe(), summary=events.OpenRoom(locator, "go", "Ann", 1, 2, "waiting")
    )
    async with (
        Host(directory, listing=public, secret="", relay_only=True) as real,
        Host(listing=public, secret="") as poser,
        searching(directory, locator, "") as found,
    ):
        assert (await anext(found)).fingerprint == real.way_in.fingerprint
        await failure_of(anext(found))
        assert poser.admitted.empty()


async def test_a_host_looking_for_rivals_skips_itself_and_finds_each_of_them():
    async with Host() as own, Host(listing=own.listing) as one, Host(listing=own.listing) as another:
        async with searching(None, own.locator, "token", "seat-1", skip=[own.way_in.fingerprint]) as found:
            rivals = {(await anext(found)).fingerprint for _ in range(2)}
            await failure_of(anext(found))
        assert rivals == {one.way_in.fingerprint, another.way_in.fingerprint} and own.admitted.empty()


@pytest.mark.parametrize("heir_is_nearby", [True, False])
async def test_an_heir_is_found_while_the_dead_host_is_still_being_tried(
    directory, monkeypatch, heir_is_nearby
):
    monkeypatch.setattr("peer.net.tls.TLS_SECONDS", 100)
    locator, heir_key = new_locator(), secrets.token_urlsafe()
    with socket.create_server(("127.0.0.1", 0)) as frozen:
        port = frozen.getsockname()[1]
        await list_dead_host(directory, locator, port, heir_key)
        ghost = Announcer("room", "127.0.0.1", port, DEAD)
        ghost.announce(locator, {})
        joining = asyncio.create_task(join(directory, locator, "token", "seat-1"))
        with (await asyncio.to_thread(frozen.accept))[0]:
            listing = RoomListing(locator, heir_key, provisional=True)
            heir = (
                Host(listing=listing) if heir_is_nearby else Host(directory, listing=listing, relay_only=True)
            )
            async with heir:
                assert (await asyncio.wait_for(joining, 20)).fingerprint == heir.way_in.fingerprint
        await ghost.close()


async def test_only_so_many_of_the_hosts_that_the_lan_names_are_dialled():
    locator, calls = new_locator(), []

    def hang_up(_, writer):
        calls.append(writer.close())

    async with await asyncio.start_server(hang_up, "127.0.0.1") as server:
        port = server.sockets[0].getsockname()[1]
        ghosts = [Announcer("room", "127.0.0.1", port, f"{n:064}") for n in range(MAX_HOSTS + 1)]
        for ghost in ghosts:
            ghost.announce(locator, {})
        assert (await failure_of(join(None, locator))).code == "host_unreachable"
        await asyncio.gather(*(ghost.close() for ghost in ghosts))
    assert len(calls) == MAX_HOSTS


async def test_a_guest_with_only_an_address_follows_the_heir_to_the_port_that_it_reserved():
    reserved = ReservedPorts(LOOPBACK)
    for port in reserved.numbers:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))
        with pytest.raises(Failure, match="is in use"):
            bind("127.0.0.1", port)
    address = reserved.address
    with frozen_port() as port:
        # The heir lists another locator, so mDNS cannot be what finds it.
        following = join(None, new_locator(), at=("127.0.0.1", port), heirs=[reserved.address], patient=False)
        following = asyncio.create_task(following)
        await asyncio.wait([following], timeout=2 * REDIAL_SECONDS)
        async with Host(reserved=reserved) as heir:
            assert (await following).fingerprint == heir.way_in.fingerprint
            assert heir.way_in.ports == (address.port, address.page_port)


@pytest.mark.parametrize("settings", [{}, RELAYED])
async def test_a_host_cannot_use_the_heirs_address_to_send_its_guests_far_or_wide(monkeypatch, settings):
    dialled = set()

    async def note(endpoint, interface):
        dialled.add(endpoint.host)
        raise ConnectionRefusedError

    monkeypatch.setattr("peer.net.sockets.connect", note)
    monkeypatch.setattr("peer.connect.guest.LISTEN_SECONDS", 0.1)
    hosts = "11.0.0.9", "example.org", "224.0.0.1", "0.0.0.0", "", "127.0.0.5", "127.0.0.6"
    await failure_of(join(None, new_locator(), heirs=[HeirAddress(hosts, 4000)], settings=settings))
    assert dialled == (set() if settings else {"127.0.0.5"})


async def test_a_link_that_is_used_before_its_room_is_listed_waits_for_it(directory, monkeypatch):
    monkeypatch.setattr("peer.connect.guest.LISTEN_SECONDS", 0.5)
    host, statuses = Host(directory, relay_only=True), []
    joining = asyncio.create_task(join(directory, host.locator, linked=True, on_status=statuses.append))
    await eventually(lambda: statuses)
    async with host:
        assert (await joining).path == "relay"


async def test_closing_the_search_calls_off_all_of_it(directory):
    before = asyncio.all_tasks()
    with frozen_port() as port:
        await list_dead_host(directory, locator := new_locator(), port)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(join(directory, locator), 0.5)
    await eventually(lambda: asyncio.all_tasks() <= before, timeout=2)


async def test_each_way_of_finding_nothing_has_its_own_words(directory):
    await list_dead_host(directory, unrelayed := new_locator(), free_port(), relay=False)
    await list_dead_host(directory, relayed := new_locator(), free_port())
    nowhere = "127.0.0.1", free_port()
    cases = [
        (join(None, new_locator()), "room_not_found", "ask its host for the link"),
        (join(None, new_locator(), settings=RELAYED), "no_directory", "--relay-only needs"),
        (join(directory, new_locator()), "room_not_found", "mistyped"),
        (
            join(directory_at(f"http://127.0.0.1:{free_port()}"), new_locator()),
            "directory_unreachable",
            "URL",
        ),
        (join(None, new_locator(), at=nowhere), "host_unreachable", "Windows and macOS"),
        (join(directory, unrelayed), "host_unreachable", "no relay to fall back on"),
        (join(directory, relayed, settings={"relay": False}), "host_unreachable", "leave out --no-relay"),
        (join(directory, relayed), "host_unreachable", "even by relay"),
    ]
    failures = await asyncio.gather(*(failure_of(joining) for joining, _, _ in cases))
    for failure, (_, code, words) in zip(failures, cases, strict=True):
        assert failure.code == code and words in failure.message


async def test_a_patient_guest_waits_for_a_waking_directory_and_for_the_host_to_list_again(
    directory, monkeypatch
):
    monkeypatch.setattr("peer.connect.guest.LISTEN_SECONDS", 0.1)
    monkeypatch.setattr("peer.connect.guest.RELIST_SECONDS", 20)
    sleeper, statuses, answers = directory_at(directory.url), [], []

    async def look_up(locator):
        if not statuses:
            raise Failure("directory_waking", "Not yet.")
        answers.append(locator)
        return await directory.look_up(locator)

    sleeper.look_up = look_up
    host = Host(directory, relay_only=True)
    assert (await failure_of(join(sleeper, host.locator, patient=False))).code == "directory_waking"
    joining = asyncio.create_task(join(sleeper, host.locator, on_status=statuses.append))
    await eventually(lambda: len(answers) >= 2)
    async with host:
        assert (await joining).path == "relay"
    assert [(status.kind, status.done) for status in statuses] == [("directory", False), ("directory", True)]
