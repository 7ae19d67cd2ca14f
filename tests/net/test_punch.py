"""ICE, QUIC and moving a connection, on loopback."""

import asyncio
import struct
from random import Random

import pytest

from peer.net import handshake, ice, quic
from peer.net.addresses import Endpoint
from peer.net.handshake import Credential
from peer.protocol.messages import IceCandidate
from tests import stun
from tests.net.doors import SECRET, End, call
from tests.support import eventually


async def punch(listener, door):
    """The guest's connection and the host's, neither started."""
    guest, host = ice.Agent("127.0.0.1", is_host=False), ice.Agent("127.0.0.1", is_host=True)
    offer, description = await guest.gather(None), await host.gather(None)
    await host.meet(offer)
    await guest.meet(description)

    async def answer():
        route = await host.await_route()
        await host.close()
        return await listener.answer_secured(await quic.secure_as_host(route, listener.certificate))

    listener.adopt(answer(), "guest")
    route = await guest.choose_route()
    await guest.close()
    connection = await quic.secure_as_guest(route)
    await handshake.greet(connection, Credential(None, SECRET))
    return connection, (await door.admitted.get())[0]


@pytest.fixture
async def punched(listener, door):
    connections = await punch(listener, door)
    yield connections
    for connection in connections:
        connection.stream.abort()
        await connection.wait_closed()


async def test_quic_carries_lines_to_the_last_and_proves_the_listeners_certificate(punched, listener):
    guest, host = map(End, punched)
    assert guest.connection.fingerprint == listener.fingerprint
    host.send(b"x" * 3_000_000 + b"\nlast\n")
    host.connection.close()
    assert [await guest.next() for _ in range(3)] == [b"x" * 3_000_000, b"last", None]
    assert await host.next() is None and guest.connection.closed_because is None


def junk(count):
    """Noise, and noise that begins as STUN or QUIC does."""
    random = Random(1)
    for _ in range(count):
        body = random.randbytes(random.choice([0, 1, 4, 8, 40, 1200]))
        kind = random.choice([0x01, 0x06, 0x08, 0x09, 0x20, 0x24, 0x8028, 0x802A])
        attribute = struct.pack("!HH", kind, len(body)) + body
        yield random.choice([b"", b"\x40", b"\xc0\0\0\0\1", b"\xf0\0\0\0\1", b"\x80\0\0\0\0"]) + body
        yield struct.pack("!HHI12x", random.choice([1, 0x101]), len(attribute), 0x2112A442) + attribute


async def test_stray_packets_disturb_neither_ice_nor_quic(punched):
    guest, host = map(End, punched)
    agent = ice.Agent("127.0.0.1", is_host=True)
    await agent.gather(None)
    [socket] = agent._protocols
    for packet in junk(500):
        for protocol in (socket, guest.connection.stream, host.connection.stream):
            protocol.datagram_received(packet, socket.transport.get_extra_info("sockname"))
    await agent.close()
    guest.send(b"still here\n")
    assert await host.next() == b"still here"


async def test_a_crashed_host_is_noticed_without_waiting_for_its_silence(punched):
    guest, host = map(End, punched)
    host.connection.stream._transport.abort()
    assert await guest.next() is None and guest.connection.closed_because is None


async def test_a_move_in_full_flow_loses_repeats_and_reorders_nothing(listener, door, punched):
    guest, host = End(await call(listener)), await door.guest()
    lines, old = [b"%d" % number for number in range(600)], guest.connection.stream

    async def talk(end):
        for line in lines:
            end.send(line + b"\n")
            await asyncio.sleep(0)

    async def move():
        while guest.heard.empty():
            await asyncio.sleep(0)
        host.connection.allow_move_to(punched[1])
        assert await guest.connection.move_to(punched[0])
        assert guest.heard.qsize() < len(lines)

    await asyncio.gather(talk(guest), talk(host), move())
    assert guest.connection.stream.is_quic and host.connection.stream.is_quic and old.transport.is_closing()
    assert [await guest.next() for _ in range(600)] == lines
    guest.connection.close()
    assert [await host.next() for _ in range(601)] == [*lines, None]


async def test_a_move_that_the_host_cannot_follow_ends_the_connection(listener, door, punched):
    guest, host = End(await call(listener)), await door.guest()
    assert not await guest.connection.move_to(punched[0])
    assert await guest.next() is await host.next() is None
    await punched[1].wait_closed()


async def test_datagrams_pass_both_ways_up_to_the_limit(punched):
    guest, host = map(quic.link_of, punched)
    echoes = asyncio.Queue()
    host.on_datagram, guest.on_datagram = host.send_datagram, echoes.put_nowait
    for data in (b"", b"x" * quic.MAX_DATAGRAM):
        guest.send_datagram(data)
        assert await asyncio.wait_for(echoes.get(), 10) == data


@pytest.mark.parametrize("size", [20, quic.MAX_DATAGRAM])
async def test_a_flood_of_datagrams_is_dropped_rather_than_queued_and_leaves_no_debt(punched, size):
    guest, host = map(quic.link_of, punched)
    arrived = []
    host.on_datagram = arrived.append
    for _ in range(10 * quic.MAX_DATAGRAM_BACKLOG // size):
        guest.send_datagram(b"x" * size)
    await eventually(lambda: guest._datagram_backlog == 0)
    await eventually(lambda: guest.send_datagram(b"last") or b"last" in arrived)
    assert 0 < arrived.index(b"last") <= quic.MAX_DATAGRAM_BACKLOG // size + 1


async def test_a_peer_on_loopback_asks_only_a_stun_server_on_loopback(monkeypatch):
    server, agent = await stun.serve(), ice.Agent("127.0.0.1", is_host=False)
    own, seen = (await agent.gather(Endpoint(*server.address))).candidates
    assert (own.host, own.port) == (seen.host, seen.port) == server.askers[0] and seen.type == "srflx"

    async def resolve(named):
        pytest.fail(f"{named} was looked up")

    monkeypatch.setattr(ice, "resolve", resolve)
    for host in ("stun.invalid", "192.0.2.1"):
        assert await agent.outside_address(Endpoint(host, 3478)) is None
    await agent.close()
    server.transport.close()


@pytest.mark.parametrize(
    ("interface", "kept"),
    [("127.0.0.1", ["127.0.0.1"]), ("192.168.1.2", ["192.168.1.9", "11.0.0.1", "2a00:db8::1"])],
)
def test_only_ordinary_addresses_are_taken_from_another_peer(interface, kept):
    odd = ["a.local", "example.com", "224.0.0.251", "0.0.0.0", "255.255.255.255", "169.254.7.7", "fe80::1%1"]
    hosts = ["::ffff:127.0.0.1", "192.168.1.9", "11.0.0.1", "2a00:db8::1", *odd]
    offered = [IceCandidate(host, port, "host") for host in hosts for port in (53, 4000)]
    assert ice.allowed(offered, interface) == [(host, 4000, "host") for host in kept]
