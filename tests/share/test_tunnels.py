"""The two ends in one process, over real TLS connections and real sockets."""

import asyncio
import socket
from contextlib import AsyncExitStack, ExitStack, suppress
from random import Random

import pytest

from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.listener import Listener
from peer.net.race import dial
from peer.protocol import events
from peer.protocol.claims import Credential, ShareClaim
from peer.protocol.events import SharedPort
from peer.share import frames, limits, loopback, tunnel
from peer.share.guest import ShareGuest
from peer.share.host import ShareHost
from tests.share.game import EchoServer, echo, echo_all, read_to_end, tcp, udp
from tests.support import eventually

NOISE = Random(2).randbytes(1_000_000)
in_thread = asyncio.to_thread


class Ends:
    """A host that shares these ports, and a guest who believes that it shares those `offered`."""

    async def open(self, stack, shared, offered):
        self.host_events, self.guest_events = [], []
        self.host = ShareHost(shared, self.host_events.append)
        listener = Listener(self)
        self._endpoint = Endpoint("127.0.0.1", listener.listen("127.0.0.1"))
        listening = {each: loopback.listen([each.protocol], None)[each.protocol] for each in offered}
        self.ports = [sock.getsockname()[1] for sock in listening.values()]
        self.guest = ShareGuest(listening, self.connect, self.guest_events.append)
        for part in listener, self.host, self.guest:
            stack.push_async_callback(part.close)
        return self

    async def connect(self, carrier="tcp"):
        if carrier != "tcp":
            raise Failure("relay_off", "There is no relay.")
        return await dial(
            [self._endpoint], Credential(ShareClaim("bob"), "word"), fingerprint=None, interface="127.0.0.1"
        )

    def password_for(self, seat):
        return "word"

    def admit(self, connection, seat):
        self.host.admit(connection, seat, "bob")


@pytest.fixture
async def ends():
    async with AsyncExitStack() as stack:
        yield lambda *shared, offered=None: Ends().open(stack, shared, offered or shared)


@pytest.fixture
def game():
    with EchoServer() as server:
        server.tcp, server.udp = SharedPort(server.port, "tcp"), SharedPort(server.port, "udp")
        yield server


async def told(emitted, kind):
    return (
        await eventually(
            lambda: [e.message for e in emitted if isinstance(e, events.Status) and e.kind == kind]
        )
    )[0]


def is_reset(port):
    with pytest.raises(ConnectionError), tcp(port) as sock:
        echo(sock, b"?")
    return True


async def test_connections_up_to_the_limit_keep_their_bytes_apart_and_half_close(ends, game):
    share = await ends(game.tcp)
    [port] = share.ports

    def crowd():
        with ExitStack() as stack:
            socks = [stack.enter_context(tcp(port)) for _ in range(limits.MAX_CONNECTIONS)]
            for number, sock in enumerate(socks):
                sock.sendall(NOISE[number : number + 20_000])
            assert is_reset(port)
            for sock in socks:
                sock.shutdown(socket.SHUT_WR)
            return list(map(read_to_end, socks))

    expected = [NOISE[number : number + 20_000] + b"bye" for number in range(limits.MAX_CONNECTIONS)]
    assert await in_thread(crowd) == expected
    assert "128 TCP connections" in await told(share.guest_events, "share_too_many")
    assert await in_thread(echo_all, port, NOISE) == NOISE + b"bye"


async def test_a_stalled_reader_stops_its_own_sender_alone_and_loses_nothing(ends, game):
    share = await ends(game.tcp)
    [port] = share.ports

    def fill(sock):
        """Until the echo, unread, has backed up all the way round."""
        sock.settimeout(0.5)
        sent = 0
        with suppress(TimeoutError):
            while sent < 200 * len(NOISE):
                sent += sock.send(NOISE[sent % len(NOISE) :])
        sock.settimeout(30)
        return sent

    with await in_thread(tcp, port) as stalled:
        sent = await in_thread(fill, stalled)
        assert 2 * tunnel.WINDOW < sent < 100 * len(NOISE)  # The system's own buffers hold the rest.
        assert await in_thread(echo_all, port, NOISE) == NOISE + b"bye"
        stalled.shutdown(socket.SHUT_WR)
        assert await in_thread(read_to_end, stalled) == (NOISE * 100)[:sent] + b"bye"


async def test_a_server_may_speak_first_half_close_first_and_reset(ends):
    with socket.create_server(("127.0.0.1", 0)) as server:
        [port] = (await ends(SharedPort(server.getsockname()[1], "tcp"))).ports

        def converse():
            with tcp(port) as client, server.accept()[0] as served:
                served.sendall(b"welcome")
                served.shutdown(socket.SHUT_WR)
                assert read_to_end(client) == b"welcome"
                client.sendall(b"thanks")
                client.shutdown(socket.SHUT_WR)
                assert read_to_end(served) == b"thanks"
            with tcp(port) as client, server.accept()[0] as served:
                served.sendall(b"banned")
                assert client.recv(99) == b"banned"
                loopback.reset(served)
                with pytest.raises(ConnectionResetError):
                    client.recv(1)

        await in_thread(converse)


async def test_each_udp_source_keeps_one_sender_up_to_the_limit_and_across_tunnels(ends, game, monkeypatch):
    monkeypatch.setattr(limits, "FLOW_REPLACEABLE_SECONDS", 600)
    share = await ends(game.udp)
    with ExitStack() as stack:
        *socks, extra = [stack.enter_context(udp(share.ports[0])) for _ in range(limits.MAX_FLOWS + 1)]
        payloads = [NOISE[number : number + 65 + number * 64] for number in range(len(socks))]
        assert max(map(len, payloads)) == frames.MAX_DATAGRAM + 1
        payloads[-1] = payloads[-1][1:]
        for _ in range(2):
            assert await in_thread(lambda: list(map(echo, socks, payloads))) == payloads
            assert len(game.senders) == limits.MAX_FLOWS
            share.guest.tunnels.drop_all()
            share.guest.tunnels.search_anew()
        extra.send(b"one too many")
        assert "128 UDP sockets" in await told(share.guest_events, "share_too_many")
        socks[0].send(NOISE[: frames.MAX_DATAGRAM + 1])
        assert "more than 8192 bytes" in await told(share.guest_events, "share_too_large")
        monkeypatch.setattr(limits, "FLOW_REPLACEABLE_SECONDS", 0)
        assert await in_thread(echo, extra, b"now") == b"now"


@pytest.mark.parametrize("protocol", ["tcp", "udp"])
async def test_both_ends_are_told_once_that_nothing_listens(ends, protocol):
    with EchoServer() as stopped:
        pass
    share = await ends(SharedPort(stopped.port, protocol))
    if protocol == "tcp":
        for _ in range(3):
            assert await in_thread(is_reset, share.ports[0])
    else:
        # It tries again, as a game does. Wine keeps the refusal of a socket's first datagram to itself.
        with udp(share.ports[0]) as sock:
            await eventually(lambda: sock.send(b"?") and share.guest_events)
    port = f"{protocol.upper()} port {stopped.port}"
    assert f"bob tried {port}, but nothing listens" in await told(share.host_events, "share_nothing_listens")
    assert f"Nothing listens on the host's {port}" in await told(share.guest_events, "share_nothing_listens")
    assert len(share.guest_events) == 1


async def test_a_host_dials_only_the_ports_and_protocols_that_it_named(ends, game):
    with EchoServer() as other:
        unnamed = [game.udp, SharedPort(other.port, "tcp"), SharedPort(other.port, "udp")]
        share = await ends(game.tcp, offered=[game.tcp, *unnamed])
        named, wrong_protocol, wrong_tcp, wrong_udp = share.ports
        assert await in_thread(is_reset, wrong_tcp)
        for port in wrong_protocol, wrong_udp:
            with udp(port) as sock:
                sock.send(b"?")
        # This follows them through the same tunnel.
        assert await in_thread(echo_all, named, b"") == b"bye"
        assert (game.senders, other.senders, other.connections) == (set(), set(), 0)


async def test_a_host_keeps_its_limits_whatever_a_guest_sends(ends, game, monkeypatch):
    share = await ends(game.tcp, game.udp)

    async def send(*sent):
        connection, answers = await share.connect(), []
        connection.start(
            lambda line: answers.append(frames.from_line(line)), lambda: answers.append("closed")
        )
        for frame in sent:
            connection.send(frames.to_line(frame))
        return answers

    flood = [frames.Data(0, bytes(1000))] * 5
    monkeypatch.setattr(tunnel, "WINDOW", 999)
    first = await send(frames.Open(0, game.port), *flood)
    await eventually(lambda: frames.Reset(0) in first)

    opens = [frames.Open(number, game.port) for number in range(limits.MAX_CONNECTIONS + 1)]
    answers = await send(*opens)
    await eventually(lambda: frames.Reset(limits.MAX_CONNECTIONS) in answers)
    assert answers == [frames.Trouble("too_many", game.port, "tcp"), frames.Reset(limits.MAX_CONNECTIONS)]

    monkeypatch.setattr(limits, "MAX_SOCKETS", limits.MAX_CONNECTIONS)
    answers = await send(frames.Fragment(0, game.port, 0, 0, 1, b"?"))
    await eventually(lambda: answers == [frames.Trouble("too_many", game.port, "udp")])

    assert "closed" not in first
    for _ in range(limits.MAX_TUNNELS - 2):
        await send()
    await eventually(lambda: "closed" in first)


async def test_a_flood_of_flows_opens_no_more_sockets_than_the_limit(ends, game, monkeypatch):
    monkeypatch.setattr(limits, "FLOW_REPLACEABLE_SECONDS", 600)
    opened, to = [], loopback.udp_socket_to
    monkeypatch.setattr(loopback, "udp_socket_to", lambda port: opened.append(port) or to(port))
    connection, answers = await (await ends(game.udp)).connect(), []
    connection.start(lambda line: answers.append(frames.from_line(line)), lambda: None)
    for flow in range(10 * limits.MAX_FLOWS):
        connection.send(frames.to_line(frames.Fragment(flow, game.port, 0, 0, 1, b"?")))
    await eventually(lambda: frames.Trouble("too_many", game.port, "udp") in answers)
    assert len(opened) == limits.MAX_FLOWS


async def test_no_run_of_frames_troubles_either_end(ends, game):
    random, failures = Random(1), []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: failures.append(context))
    share = await ends(game.tcp, game.udp)

    def any_frame():
        few, size = random.randrange(6), random.choice([0, 1, 2**32 - 1])
        payload = NOISE[: random.choice([0, 1, frames.MAX_DATAGRAM])]
        return random.choice(
            [
                frames.Open(few, game.port),
                frames.Data(few, payload),
                frames.Credit(few, size),
                frames.Finish(few),
                frames.Reset(few),
                frames.Fragment(few, game.port, 0, random.randrange(3), random.randint(1, 2), payload),
                frames.Arrived(size),
                frames.Trouble(random.choice(["too_many", "{0}"]), game.port, "udp"),
            ]
        )

    with await in_thread(tcp, share.ports[0]) as sock, udp(share.ports[1]) as source:
        assert await in_thread(lambda: (echo(sock, b"?"), echo(source, b"?"))) == (b"?", b"?")
        guests_end, [hosts_end] = (
            share.guest.tunnels.best("tcp"),
            share.host._guests[ShareClaim("bob")]._tunnels,
        )
        for _ in range(2000):
            random.choice([guests_end, hosts_end]).send(any_frame())
            if random.random() < 0.2:
                await asyncio.sleep(0)
    share.guest.tunnels.drop_all()
    share.guest.tunnels.search_anew()
    assert await in_thread(echo_all, share.ports[0], b"") == b"bye"
    await eventually(lambda: not hosts_end.streams and not guests_end.streams)
    assert not failures


async def test_a_guest_with_no_path_is_told_why(ends, game):
    share = await ends(game.tcp)
    await in_thread(echo_all, share.ports[0], b"")
    share.guest.tunnels.drop_all()
    assert await in_thread(is_reset, share.ports[0])
    assert "no direct path to the host. There is no relay." in await told(share.guest_events, "share_no_path")
