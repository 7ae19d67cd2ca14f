import asyncio
import os
import secrets
import signal
import socket
from contextlib import closing

import pytest

from matchmaker import contract
from peer.connect.explain import Reachability
from peer.connect.host import MAX_DIALS_A_MINUTE, MAX_OPEN_KNOCKS
from peer.connect.neighbours import MdnsRooms
from peer.connect.ports import ReservedPorts
from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.routers import mapping
from peer.net.routers.base import no_public_address, refused
from peer.network import RoomListing
from peer.protocol import events
from peer.settings import Settings
from tests.directories import DirectoryProcess, directory_at
from tests.net.doors import End, failure_of, new_locator
from tests.net.gateway import Gateway, new_interface
from tests.net.rooms import Host, join, patient_closing, shared_directory  # noqa: F401
from tests.support import eventually, free_port

RELAYED = {"relay_only": True}


async def unreachable(*request):
    raise Failure("directory_unreachable", "The link is down.")


async def slots_become(directory, locator, condition):
    async with asyncio.timeout(20):
        while True:
            try:
                slots = (await directory.look_up(locator)).slots
            except Failure:
                slots = None
            if condition(slots):
                return slots
            await asyncio.sleep(0.05)


async def test_a_room_is_listed_while_it_is_open_and_not_a_moment_longer(directory):
    async with Host(directory) as host:
        [slot] = (await directory.look_up(host.locator)).slots
        assert slot.fingerprint == host.way_in.fingerprint
        assert [f"{each.host}:{each.port}" for each in slot.endpoints] == host.reach[-1].addresses
        assert (host.reach[-1].directory, host.reach[-1].relay) == (True, True)
        await host.way_in.close("ended")
        await slots_become(directory, host.locator, lambda slots: slots is None)
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((slot.endpoints[0].host, slot.endpoints[0].port))


async def test_a_taken_port_is_refused_at_once():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(Failure, match="is in use"):
        await Host(port=taken.getsockname()[1]).__aenter__()


async def test_a_paused_room_keeps_its_locator_and_is_asked_for_gently(directory, monkeypatch):
    async with Host(directory) as host:
        await host.way_in.close("paused")
    own, asked = directory_at(directory.url), []
    monkeypatch.setattr(own, "look_up", lambda locator: asked.append(locator) or directory.look_up(locator))
    monkeypatch.setattr("peer.connect.guest.PAUSED_POLL_SECONDS", 60)
    assert (await failure_of(join(own, host.locator, patient=False))).code == "room_paused"
    assert asked == [host.locator]
    async with Host(directory, listing=RoomListing(host.locator, secrets.token_urlsafe())) as stranger:
        assert stranger.taken == 1
    async with Host(directory, listing=host.listing) as resumed:
        assert (await join(directory, host.locator)).fingerprint == resumed.way_in.fingerprint


@pytest.mark.parametrize("guard", [{"browsers": False}, {"relay_only": True}], ids=str)
async def test_a_rooms_guards_hold_on_ports_that_an_heir_reserved_without_them(guard):
    reserved = ReservedPorts(Settings(interface="127.0.0.1"))
    room, page = reserved.numbers
    async with Host(reserved=reserved, **guard) as host:
        assert host.way_in.ports == (None if "relay_only" in guard else room, None)
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", page))


async def test_a_taken_locator_is_reported_and_the_live_room_is_untouched(directory):
    async with Host(directory) as first:
        async with Host(directory, listing=RoomListing(first.locator, secrets.token_urlsafe())) as second:
            assert second.taken == 1 and not second.reach[-1].directory
            second.change(locator=new_locator())
            await eventually(lambda: second.reach[-1].directory)
            assert (await join(None, second.listing.locator)).fingerprint == second.way_in.fingerprint
        [slot] = (await directory.look_up(first.locator)).slots
        assert slot.fingerprint == first.way_in.fingerprint


async def test_a_host_who_hands_over_leaves_the_listing_to_its_heir(directory):
    heir_key = secrets.token_urlsafe()
    async with (
        Host(
            directory,
            listing=RoomListing(new_locator(), secrets.token_urlsafe(), contract.key_hash(heir_key)),
        ) as host,
        Host(directory, listing=RoomListing(host.locator, heir_key, provisional=True)) as heir,
    ):
        assert len((await directory.look_up(host.locator)).slots) == 2
        await host.way_in.close("passed")
        heir.change(provisional=False)
        await slots_become(directory, host.locator, lambda s: [each.provisional for each in s] == [False])
        connection = await join(directory, host.locator, settings=RELAYED)
        assert connection.fingerprint == heir.way_in.fingerprint


async def test_an_heir_named_at_the_last_moment_still_gets_the_listing(directory):
    heir_key = secrets.token_urlsafe()
    async with Host(directory) as host, Host(directory, listing=RoomListing(host.locator, heir_key)) as heir:
        assert heir.taken == 1
        host.change(heir=contract.key_hash(heir_key))
        await host.way_in.close("passed")
        await eventually(lambda: heir.reach[-1].directory)
        [slot] = (await directory.look_up(host.locator)).slots
        assert slot.fingerprint == heir.way_in.fingerprint


async def test_a_host_whose_link_has_only_just_come_back_still_hands_the_listing_over(directory, monkeypatch):
    monkeypatch.setattr("peer.connect.host.CLOSE_SECONDS", 0.1)
    key, own = secrets.token_urlsafe(), directory_at(directory.url)
    async with Host(own) as loser, Host(directory, listing=RoomListing(loser.locator, key)) as winner:
        assert (loser.held, winner.held, winner.taken) == (1, 0, 1)
        winner.way_in.announce_again()
        await eventually(lambda: winner.taken == 2)
        with monkeypatch.context() as outage:
            outage.setattr(own, "announce", unreachable)
            loser.change(heir=contract.key_hash(key))
            await loser.way_in.close("passed")
        await eventually(lambda: winner.held == 1)


@pytest.mark.parametrize("hosts_again", [False, True])
async def test_a_key_that_held_the_listing_before_an_outage_gives_it_up_unless_it_hosts_again(
    directory, monkeypatch, hosts_again
):
    monkeypatch.setattr("peer.connect.host.CLOSE_SECONDS", 0.1)
    listing = RoomListing(new_locator(), secrets.token_urlsafe(), contract.key_hash(secrets.token_urlsafe()))
    await directory.announce(listing.locator, listing.key, contract.Announcement(fingerprint="d" * 64))
    own = directory_at(directory.url)
    with monkeypatch.context() as outage:
        outage.setattr(own, "announce", unreachable)
        async with Host(own, listing=listing) as host:
            await host.way_in.close("passed")
    if hosts_again:
        host.way_in.cancel_unlisting()
    await eventually(host.way_in._unlisting.done)
    assert len((await directory.look_up(listing.locator)).slots) == hosts_again


async def test_a_resumed_room_has_its_old_ports_where_they_are_free():
    async with Host() as host:
        ports = host.way_in.ports
        guest = await join(None, host.locator)
        (await host.guest()).connection.close()
        await guest.wait_closed()
    async with Host(preferred=ports) as resumed, Host(preferred=ports) as second:
        assert resumed.way_in.ports == ports and second.way_in.ports.room != ports.room
        assert resumed.way_in.page == ("127.0.0.1", ports.page)


def test_an_heir_reserves_only_what_it_would_use_and_gives_way_on_a_taken_port():
    assert ReservedPorts(Settings(relay_only=True)).address is None
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with closing(ReservedPorts(Settings(interface="127.0.0.1", port=port, browsers=False))) as standby:
            assert standby.address.port not in (None, port) and standby.address.page_port is None


async def test_a_room_outlives_a_directory_that_is_down_and_then_empty(tmp_path):
    with DirectoryProcess(tmp_path) as process:
        directory = directory_at(process.url)
        async with Host(directory) as host:
            process.wipe()
            await eventually(lambda: not host.reach[-1].directory)
            assert "does not answer" in host.reach[-1].message
            await asyncio.to_thread(process.start)
            await eventually(lambda: host.reach[-1].directory)
            assert (await join(directory, host.locator, settings=RELAYED)).path == "relay"

            for pid in process.pids():
                os.kill(pid, signal.SIGSTOP)
            host.change(provisional=True)
            await asyncio.wait_for(host.way_in.close("ended"), 10)  # A request itself would wait 15 s.


async def test_a_public_room_shows_on_the_lan_as_it_changes_and_a_private_one_never():
    nearby = MdnsRooms("127.0.0.1", lambda: None)
    async with Host() as private, Host() as public:

        def ours():
            return [room for room in nearby.rooms if room.code in (private.locator, public.locator)]

        for players in (1, 2):
            room = events.OpenRoom(public.locator, "chess", "Zoë", players, 2, "waiting", lan=True)
            public.change(summary=room)
            await eventually(lambda room=room: ours() == [room])
    await eventually(lambda: not ours())
    await nearby.close()


async def test_the_routers_new_address_is_announced_under_the_same_code(directory, monkeypatch):
    monkeypatch.setattr(mapping, "RENEW_SECONDS", 0.2)
    with Gateway(new_interface()) as gateway:
        monkeypatch.setattr(mapping, "router_facing", lambda interface: [gateway.interface])
        async with Host(directory, upnp=True) as host:
            assert host.reach[-1].upnp and "from any network" in host.reach[-1].message
            gateway.reboot("11.0.0.8")
            await slots_become(
                directory, host.locator, lambda slots: slots[0].endpoints[0].host == "11.0.0.8"
            )
        await eventually(lambda: not gateway.rules)


async def test_an_address_forwarded_by_hand_comes_first_and_sets_the_port():
    port = free_port()
    async with Host(address=("home.example", port), upnp=True) as host:
        assert host.reach[-1].addresses == [f"home.example:{port}", f"127.0.0.1:{port}"]


async def test_a_relay_only_host_shows_no_address_and_dials_nobody(directory):
    async with Host(directory, relay_only=True) as host:
        [slot] = (await directory.look_up(host.locator)).slots
        assert (slot.endpoints, slot.reverse, host.reach[-1].addresses) == ((), False, [])
        assert (await failure_of(join(None, host.locator))).code == "room_not_found"
        assert (await join(directory, host.locator)).path == "relay"


@pytest.mark.parametrize("relay_only", [False, True])
async def test_a_host_dials_only_public_addresses_and_only_so_often(monkeypatch, relay_only):
    dialled = []

    async def note(endpoint, interface):
        dialled.append(endpoint.host)
        raise ConnectionRefusedError

    monkeypatch.setattr("peer.net.sockets.connect", note)
    near = [
        "127.0.0.1",
        "10.0.0.1",
        "169.254.1.1",
        "100.64.0.1",
        "224.0.1.1",
        "::ffff:10.0.0.1",
        "localhost",
        "",
    ]
    async with Host(relay_only=relay_only) as host:
        for address in near + ["11.0.0.9"] * (MAX_DIALS_A_MINUTE + 1):
            host.way_in._on_knock(contract.DialKnock(address, 4000))
            await asyncio.sleep(0)
    assert dialled == ([] if relay_only else ["11.0.0.9"] * MAX_DIALS_A_MINUTE)


async def test_a_host_answers_only_so_many_knocks_at_once(monkeypatch):
    met = []

    async def hang(relay):
        met.append(relay)
        await asyncio.Future()

    monkeypatch.setattr("peer.net.relay.meet", hang)
    async with Host() as host, Host(relay=False) as unrelayed:
        for _ in range(MAX_OPEN_KNOCKS + 1):
            for each in (host, unrelayed):
                each.way_in._on_knock(contract.RelayKnock(contract.RelayPass("ws://127.0.0.1:9", "x")))
        await asyncio.sleep(0)
    assert len(met) == MAX_OPEN_KNOCKS


async def test_a_relayed_guest_who_stops_reading_is_dropped_and_slows_nobody(directory):
    async with Host(directory) as host:
        stalled, to_stalled = await join(directory, host.locator, settings=RELAYED), await host.guest()
        lively, to_lively = End(await join(directory, host.locator, settings=RELAYED)), await host.guest()
        stalled.stream.transport.pause_reading()
        for _ in range(400):
            to_stalled.send(b"x" * 100_000 + b"\n")
            to_lively.send(b"still here\n")
            assert await lively.next() == b"still here"
        assert await to_stalled.next() is None
        assert to_stalled.connection.closed_because.code == "too_slow"


LOCAL = [Endpoint("192.168.1.5", 4000)]
OPENED = Endpoint("11.0.0.7", 4000)
NO_ROUTER = Failure("no_router", "No router answered.")


def lease(relay):
    return contract.Lease("host", 70, "11.0.0.7", relay)


@pytest.mark.parametrize(
    ("router", "directory", "words"),
    [
        (None, None, "Still asking the router and the directory."),
        (OPENED, lease(False), "from any network"),
        (OPENED, Failure("directory_unreachable", "It is down."), "--at 11.0.0.7:4000 too. It is down."),
        (NO_ROUTER, lease(True), "through the directory's relay"),
        (NO_ROUTER, lease(False), "LAN-only"),
        (NO_ROUTER, lease(False), "No router answered. The directory has no relay."),
    ],
    ids=str,
)
def test_the_host_is_told_who_can_join_and_why_not(router, directory, words):
    reachability = Reachability(
        settings=Settings(directory="https://example.org"), local=LOCAL, router=router, directory=directory
    )
    assert words in reachability.as_event().message


@pytest.mark.parametrize(
    ("router", "believed", "words"),
    [
        (None, False, "Still asking the router."),
        (Endpoint("192.168.0.2", 4001), True, "from any network"),
        (NO_ROUTER, True, "from any network"),
        (refused("port 4001 is taken"), False, "forward TCP port 4001 to 192.168.1.5:4000 by hand"),
        (no_public_address(), False, "Your router refused"),
    ],
    ids=str,
)
def test_a_given_address_is_always_announced_but_believed_only_if_no_router_objects(router, believed, words):
    settings = Settings(address=("home.example", 4001))
    told = Reachability(settings=settings, local=LOCAL, router=router, directory=lease(False)).as_event()
    assert told.addresses[0 if believed else -1] == "home.example:4001"
    assert words in told.message and ("Anyone" in told.message) == believed


@pytest.mark.parametrize(
    ("addresses", "outside"),
    [(["11.0.0.7"], True), (["192.168.1.5", "25.1.2.3"], False), (["25.1.2.3", "192.168.1.5"], False)],
)
def test_an_adapter_that_looks_public_is_no_proof_of_reach(addresses, outside):
    local = [Endpoint(address, 4000) for address in addresses]
    reachability = Reachability(settings=Settings(), local=local, router=NO_ROUTER, directory=lease(False))
    assert ("from any network" in reachability.audience()) == outside
