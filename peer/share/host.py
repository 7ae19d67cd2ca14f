"""The host's end: takes guests' tunnels, and dials the shared ports for them."""

import asyncio
import logging
import socket
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from peer.errors import Failure
from peer.net.connection import Connection
from peer.protocol import events
from peer.protocol.claims import ShareClaim
from peer.protocol.events import SharedPort
from peer.share import frames, limits, loopback, notices
from peer.share.tunnel import Stream, Tunnel
from peer.tasks import Tasks

REVIEW_SECONDS = 0.5
IN_USE_SECONDS = 5
"""With no connection open, a guest counts as a user for this long after its last traffic."""

log = logging.getLogger(__name__)


class ShareHost:
    def __init__(self, ports: Collection[SharedPort], emit: Callable[[events.Event], None]) -> None:
        self.ports, self.notices, self.tasks = ports, notices.Notices(emit), Tasks()
        self._emit = emit
        self._guests: dict[ShareClaim, ShareUser] = {}
        self._told: events.Shares | None = None
        self.tasks.start(self._keep_reviewing())

    @property
    def full(self) -> bool:
        return sum(guest.sockets for guest in self._guests.values()) >= limits.MAX_SOCKETS

    def admit(self, connection: Connection, claim: ShareClaim, name: str) -> None:
        log.info("A guest opened a %s tunnel", connection.path)
        self._guests.setdefault(claim, ShareUser(self, name)).add(connection)

    def rename(self, claim: ShareClaim, name: str) -> None:
        if guest := self._guests.get(claim):
            guest.name = name

    def revoke(self, claim: ShareClaim) -> None:
        if guest := self._guests.pop(claim, None):
            guest.close()

    async def close(self) -> None:
        for claim in list(self._guests):
            self.revoke(claim)
        await self.tasks.close()

    async def _keep_reviewing(self) -> None:
        while True:
            for guest in self._guests.values():
                guest.expire_flows()
            self._report()
            await asyncio.sleep(REVIEW_SECONDS)

    def _report(self) -> None:
        shares = [events.Share(each.port, each.protocol, loopback.address(each.port)) for each in self.ports]
        users = {guest.name: path for guest in self._guests.values() if (path := guest.path_in_use)}
        if (event := events.Shares(shares, users)) != self._told:
            self._told = event
            self._emit(event)


@dataclass
class Flow:
    """One UDP socket of a guest's game. It outlives a tunnel, so that the server sees the same sender."""

    sock: socket.socket
    tunnel: Tunnel
    used_at: float
    reader: asyncio.Task[None] | None = None


class ShareUser:
    """One guest's tunnels, and the sockets that it has had the host open."""

    def __init__(self, host: ShareHost, name: str) -> None:
        self.name, self._host = name, host
        self._tunnels: list[Tunnel] = []
        self._flows: dict[tuple[int, int], Flow] = {}
        self._connections = 0
        self._last_use: tuple[float, events.Path] | None = None

    @property
    def sockets(self) -> int:
        return self._connections + len(self._flows)

    @property
    def path_in_use(self) -> events.Path | None:
        if not self._last_use:
            return None
        used_at, path = self._last_use
        return path if self._connections or time.monotonic() - used_at < IN_USE_SECONDS else None

    def add(self, connection: Connection) -> None:
        self._tunnels.append(Tunnel(connection, self))
        if len(self._tunnels) > limits.MAX_TUNNELS:
            self._tunnels.pop(0).close()

    def close(self) -> None:
        for tunnel in self._tunnels:
            tunnel.close()
        for key in list(self._flows):
            self._end_flow(key)

    def expire_flows(self) -> None:
        for key, flow in list(self._flows.items()):
            if time.monotonic() - flow.used_at > limits.FLOW_IDLE_SECONDS:
                self._end_flow(key)

    # Its tunnels call these.

    def frame_received(self, tunnel: Tunnel, frame: frames.Open | frames.Trouble) -> None:
        if not isinstance(frame, frames.Open) or frame.stream in tunnel.streams:
            return
        if SharedPort(frame.port, "tcp") not in self._host.ports:
            tunnel.send(frames.Reset(frame.stream))
            return
        if self._connections < limits.MAX_CONNECTIONS and not self._host.full:
            with suppress(OSError):
                self._start_stream(tunnel, frame, loopback.new_socket("tcp"))
                return
        self._complain(tunnel, frames.Trouble(notices.TOO_MANY, frame.port, "tcp"))
        tunnel.send(frames.Reset(frame.stream))

    def datagram_received(self, tunnel: Tunnel, datagram: frames.Datagram) -> None:
        if SharedPort(datagram.port, "udp") not in self._host.ports:
            return
        key = datagram.flow, datagram.port
        if not (flow := self._flows.get(key) or self._start_flow(tunnel, key)):
            self._complain(tunnel, frames.Trouble(notices.TOO_MANY, datagram.port, "udp"))
            return
        flow.tunnel, flow.used_at = tunnel, time.monotonic()
        self._last_use = flow.used_at, tunnel.path
        try:
            flow.sock.send(datagram.payload)
        except ConnectionError:
            self._complain(tunnel, frames.Trouble(notices.NOTHING_LISTENS, datagram.port, "udp"))
        except OSError:
            pass  # The system's buffer is full, and datagrams may be lost.

    def tunnel_warned(self, warning: Failure) -> None:
        self._host.notices.budget_low(self.name)

    def tunnel_closed(self, tunnel: Tunnel) -> None:
        if tunnel in self._tunnels:
            self._tunnels.remove(tunnel)
        self._host.notices.tunnel_lost(tunnel.connection.closed_because, self.name)

    def _start_stream(self, tunnel: Tunnel, frame: frames.Open, sock: socket.socket) -> None:
        # The stream is registered at once, since its first data may be the very next frame.
        cleanup = ExitStack()
        stream = cleanup.enter_context(tunnel.stream(frame.stream, sock))
        self._connections += 1

        def end(_: object) -> None:
            self._connections -= 1
            cleanup.close()

        self._host.tasks.start(self._dial(tunnel, stream, sock, frame.port)).add_done_callback(end)

    async def _dial(self, tunnel: Tunnel, stream: Stream, sock: socket.socket, port: int) -> None:
        try:
            await loopback.connect(sock, port)
        except OSError:
            self._complain(tunnel, frames.Trouble(notices.NOTHING_LISTENS, port, "tcp"))
            return
        self._last_use = time.monotonic(), tunnel.path
        await stream.run()
        self._last_use = time.monotonic(), tunnel.path

    def _start_flow(self, tunnel: Tunnel, key: tuple[int, int]) -> Flow | None:
        if len(self._flows) >= limits.MAX_FLOWS:
            idlest = min(self._flows, key=lambda each: self._flows[each].used_at)
            # The guest keeps this rule too. We ask for half the time, since its datagrams reach us late.
            if time.monotonic() - self._flows[idlest].used_at < limits.FLOW_REPLACEABLE_SECONDS / 2:
                return None
            self._end_flow(idlest)
        if self._host.full:
            return None
        try:
            sock = loopback.udp_socket_to(key[1])
        except OSError:
            return None
        flow = self._flows[key] = Flow(sock, tunnel, time.monotonic())
        flow.reader = self._host.tasks.start(self._pass_replies_on(flow, *key))
        flow.reader.add_done_callback(lambda _: sock.close())
        return flow

    async def _pass_replies_on(self, flow: Flow, number: int, port: int) -> None:
        async for reply in loopback.datagrams(flow.sock):
            if reply is None:
                self._complain(flow.tunnel, frames.Trouble(notices.NOTHING_LISTENS, port, "udp"))
            elif len(reply[0]) > frames.MAX_DATAGRAM:
                self._complain(flow.tunnel, frames.Trouble(notices.TOO_LARGE, port, "udp"))
            else:
                flow.used_at = time.monotonic()
                flow.tunnel.send_datagram(frames.Datagram(number, port, reply[0]))

    def _end_flow(self, key: tuple[int, int]) -> None:
        if reader := self._flows.pop(key).reader:
            reader.cancel()

    def _complain(self, tunnel: Tunnel, trouble: frames.Trouble) -> None:
        if self._host.notices.trouble(trouble, self.name):
            tunnel.send(trouble)
