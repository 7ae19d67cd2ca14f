"""ICE, QUIC and moving a connection, on loopback."""

import asyncio
import socket
import struct
from contextlib import ExitStack
from dataclasses import replace
from random import Random

import pytest
from aioice.stun import Class, Message, Method
from hypothesis import given
from hypothesis import strategies as st
from qh3.quic import tls_bridge

from peer.net import handshake, ice, quic
from peer.net.addresses import Endpoint, parse
from peer.net.interfaces import MAX_ADDRESSES
from peer.net.spake import Spake2
from peer.protocol import messages
from peer.protocol.claims import CodeClaim, Credential
from peer.protocol.messages import IceCandidate, IceDescription
from tests import stun
from tests.net.doors import SECRET, End, call
from tests.support import eventually


async def punch(listener, door):
    """The guest's connection and the host's, neither started."""
    guest, host = ice.Agent("127.0.0.1", is_host=False), ice.Agent("127.0.0.1", is_host=True)
    offer, description = await guest.gather(None), await host.gather(None)
    await host.set_remote(offer)
    await guest.set_remote(description)

    async def answer():
        route = await host.await_route()
        await host.close()
        return await listener.answer(await quic.secure_as_host(route, listener.certificate))

    listener.adopt(answer(), "guest")
    route = await guest.choose_route()
    await guest.close()
    connection = await quic.secure_as_guest(route)
    await handshake.greet(connection, Credential(CodeClaim(), SECRET), Spake2)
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
    [port] = agent._protocols
    for packet in junk(500):
        for protocol in (port, guest.connection.stream, host.connection.stream):
            protocol.datagram_received(packet, port.transport.get_extra_info("sockname"))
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
    assert all(isinstance(end.connection.stream, quic.QuicStream) for end in (guest, host))
    await eventually(old.transport.is_closing)
    assert [await guest.next() for _ in range(600)] == lines
    guest.connection.close()
    assert [await host.next() for _ in range(601)] == [*lines, None]


async def test_a_move_that_the_host_cannot_follow_ends_the_connection(listener, door, punched):
    guest, host = End(await call(listener)), await door.guest()
    assert not await guest.connection.move_to(punched[0])
    assert await guest.next() is await host.next() is None
    await punched[1].wait_closed()


async def test_datagrams_pass_both_ways_up_to_the_limit(punched):
    guest, host = (each.stream for each in punched)
    echoes = asyncio.Queue()
    host.on_datagram, guest.on_datagram = host.send_datagram, echoes.put_nowait
    for data in (b"", b"x" * guest.max_datagram):
        guest.send_datagram(data)
        assert await asyncio.wait_for(echoes.get(), 10) == data


async def test_a_burst_of_datagrams_leaves_at_once_arrives_whole_and_stands_in_for_pings(punched):
    count = 150  # More than Linux's usual buffer holds, and fewer than the largest that it usually allows.
    guest, host = (each.stream for each in punched)
    arrived, heard_at = [], punched[1]._heartbeat.heard_at
    host.on_datagram = arrived.append
    for _ in range(count):
        guest.send_datagram(b"x" * guest.max_datagram)
    packets = guest._quic.datagrams_to_send(asyncio.get_running_loop().time())
    assert len(packets) >= count  # Were qh3 to hold some back, its queue would need a limit.
    for packet, _ in packets:
        guest._transport.sendto(packet)
    await eventually(lambda: len(arrived) == count)
    assert punched[1]._heartbeat.heard_at > heard_at


async def test_datagrams_are_dropped_rather_than_queued_while_the_network_card_is_busy(punched, monkeypatch):
    guest, host = (each.stream for each in punched)
    arrived = []
    host.on_datagram = arrived.append
    for backlog, data in (quic.MAX_DATAGRAM_BACKLOG, b"dropped"), (quic.MAX_DATAGRAM_BACKLOG - 1, b"sent"):
        monkeypatch.setattr(guest._transport, "get_write_buffer_size", backlog.__int__)
        guest.send_datagram(data)
    monkeypatch.undo()
    assert await eventually(lambda: arrived) == [b"sent"]


async def test_a_guest_that_stops_the_stream_ends_only_its_own_connection(punched):
    guest, host = map(End, punched)
    guest.connection.stream._quic.stop_stream(quic.LINES_STREAM, 0)
    guest.send(b"stopped\n")
    assert await host.next() == b"stopped"
    host.connection.stream.write(b"refused\n")
    assert await host.next() is None


async def shake_hands(certificate):
    """QUIC alone, on a route that needed no ICE. Gives each side's connection, or what it raised."""
    with socket.socket(type=socket.SOCK_DGRAM) as first, socket.socket(type=socket.SOCK_DGRAM) as second:
        for sock in first, second:
            sock.bind(("127.0.0.1", 0))
            sock.setblocking(False)
        guest, host = (Endpoint(*sock.getsockname()) for sock in (first, second))
        first.close()
        calling = asyncio.create_task(quic.secure_as_guest(ice.UdpRoute(guest, host, [])))
        arrived = [await asyncio.get_running_loop().sock_recv(second, 2000)]
    answering = quic.secure_as_host(ice.UdpRoute(host, guest, arrived), certificate)
    return await asyncio.gather(calling, answering, return_exceptions=True)


async def test_whatever_a_handshake_holds_it_gives_a_link_or_an_os_error(listener, monkeypatch):
    random, failures = Random(1), []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: failures.append(context))
    next_message, push = tls_bridge.QuicTlsBridge.next_crypto_data, tls_bridge.push_quic_transport_parameters

    def damaged(bridge):
        if (message := next_message(bridge)) and random.random() < 0.2:
            at = random.randrange(min(len(message.data), 300))
            return replace(message, data=message.data[:at] + random.randbytes(1) + message.data[at + 1 :])
        return message

    def push_odd(buffer, parameters):
        name = random.choice(["max_datagram_frame_size", "initial_max_streams_bidi", "max_idle_timeout"])
        push(buffer, replace(parameters, **{name: random.choice([None, 0, 20, 2**60])}))

    monkeypatch.setattr(tls_bridge.QuicTlsBridge, "next_crypto_data", damaged)
    monkeypatch.setattr(tls_bridge, "push_quic_transport_parameters", push_odd)
    monkeypatch.setattr(quic, "HANDSHAKE_SECONDS", 0.02)
    for _ in range(40):
        for outcome in await shake_hands(listener.certificate):
            if not isinstance(outcome, OSError):
                outcome.stream.write(b"line\n")
                outcome.stream.send_datagram(b"x" * quic.QuicStream.max_datagram)
                outcome.stream.close()
                outcome.stream.abort()
                await outcome.wait_closed()
    assert not failures


async def test_checks_with_no_priority_or_from_too_many_addresses_are_ignored(monkeypatch):
    monkeypatch.setattr(ice, "GUEST_FIRST_SECONDS", 0)
    host = ice.Agent("127.0.0.1", is_host=True)
    description = await host.gather(None)
    [port] = host._protocols
    with ExitStack() as stack:

        def new_address():
            sock = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            sock.bind(("127.0.0.1", 0))
            return sock.getsockname()

        def check(**attributes):
            message = Message(Method.BINDING, Class.REQUEST, attributes=attributes)
            message.attributes["USERNAME"] = f"{description.username}:user"
            message.add_message_integrity(description.password.encode())
            port.datagram_received(bytes(message), new_address())

        await host.set_remote(IceDescription("user", "p" * 22, (IceCandidate(*new_address(), "host"),)))
        check()
        waiting = asyncio.create_task(host.await_route())
        await eventually(lambda: host.get_statistics()[0].requests_sent)
        for _ in range(2 * ice.MAX_REMOTE_ADDRESSES):
            check(PRIORITY=1)
        assert len(host.remote_candidates) == ice.MAX_REMOTE_ADDRESSES
        waiting.cancel()
        await host.close()


def test_an_offer_names_at_most_eight_addresses_and_ours_fit():
    def is_read(count):
        description = IceDescription("user", "p" * 22, (IceCandidate("11.0.0.1", 4000, "host"),) * count)
        sent = messages.IceOffer(description), messages.IceAnswer("user", description)
        offer, answer = map(messages.encode, sent)
        return messages.from_guest(offer) == sent[0], messages.from_host(answer) == sent[1]

    assert is_read(MAX_ADDRESSES + 1) == is_read(8) == (True, True)
    assert is_read(9) == (False, False)


@given(st.ip_addresses().map(str) | st.text("0127.:%fe8 \0", max_size=12), st.integers(1, 65535))
def test_any_candidate_is_left_out_or_else_is_a_plain_address_elsewhere(host, port):
    for kept, number, _ in ice.allowed([IceCandidate(host, port, "host")], "192.168.1.2"):
        address = parse(kept)
        assert address == parse(host) and "%" not in kept and number >= 1024
        assert not (address.is_loopback or address.is_multicast or address.is_unspecified)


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
