"""The guest's end: listens on loopback for the game, and sends what comes through a tunnel."""

import asyncio
import socket
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from peer.errors import Failure
from peer.net.sockets import accept
from peer.protocol import events
from peer.protocol.events import SharedPort
from peer.share import frames, limits, loopback, notices
from peer.share.pool import OpenTunnel, TunnelPool
from peer.share.tunnel import Tunnel
from peer.tasks import Tasks

MAX_WAITING_DATAGRAMS = 128
"""This many are kept while the first tunnel opens."""
REVIEW_SECONDS = 5
RELAYED = (
    "No direct path to the host is open, so the game goes through the directory's relay. "
    "That is slower, and has a small daily budget."
)


@dataclass
class Source:
    """One UDP socket of the game's."""

    flow: int
    port: int
    address: tuple[str, int]
    used_at: float = 0


class ShareGuest:
    def __init__(
        self,
        listening: Mapping[SharedPort, socket.socket],
        connect: OpenTunnel,
        emit: Callable[[events.Event], None],
    ) -> None:
        """It closes the `listening` sockets."""
        self._listening, self._notices = listening, notices.Notices(emit)
        self.tunnels = TunnelPool(connect, {shared.protocol for shared in listening}, self)
        self._tasks, self._connections, self._connecting = Tasks(), Tasks(), Tasks()
        self._numbers = count()
        self._sources: dict[tuple[int, tuple[str, int]], Source] = {}
        self._flows: dict[int, Source] = {}
        self._waiting: deque[frames.Datagram] = deque(maxlen=MAX_WAITING_DATAGRAMS)
        self._told_of_relay = False
        for shared, sock in listening.items():
            serve = self._accept if shared.protocol == "tcp" else self._read_datagrams
            self._tasks.start(serve(sock, shared.port))
        self._tasks.start(self._keep_reviewing())

    async def close(self) -> None:
        await self._tasks.close()
        for sock in self._listening.values():
            sock.close()
        await self._connecting.close()
        await self._connections.close()
        await self.tunnels.close()

    # Its tunnels call these.

    def frame_received(self, tunnel: Tunnel, frame: frames.Open | frames.Trouble) -> None:
        """A host cannot open a stream."""
        if isinstance(frame, frames.Trouble) and SharedPort(frame.port, frame.protocol) in self._listening:
            self._notices.trouble(frame)

    def datagram_received(self, tunnel: Tunnel, datagram: frames.Datagram) -> None:
        if (source := self._flows.get(datagram.flow)) and source.port == datagram.port:
            source.used_at = time.monotonic()
            with suppress(OSError):
                self._listening[SharedPort(source.port, "udp")].sendto(datagram.payload, source.address)

    def tunnel_warned(self, warning: Failure) -> None:
        self._notices.budget_low()

    def tunnel_closed(self, tunnel: Tunnel) -> None:
        self.tunnels.forget(tunnel)
        self._notices.tunnel_lost(tunnel.connection.closed_because)

    # These carry TCP.

    async def _accept(self, listening: socket.socket, port: int) -> None:
        while True:
            sock = (await accept(listening))[0].sock
            if len(self._connections) < limits.MAX_CONNECTIONS:
                self._connections.start(self._carry(sock, port))
            else:
                self._notices.trouble(frames.Trouble(notices.TOO_MANY, port, "tcp"))
                loopback.reset(sock)

    async def _carry(self, sock: socket.socket, port: int) -> None:
        with sock:
            if not (tunnel := await self._tunnel_for("tcp")):
                loopback.reset(sock)
                return
            number = next(self._numbers)
            tunnel.send(frames.Open(number, port))
            with tunnel.stream(number, sock) as stream:
                await stream.run()

    # These carry UDP.

    async def _read_datagrams(self, listening: socket.socket, port: int) -> None:
        async for received in loopback.datagrams(listening):
            if received is None:
                continue
            payload, address = received
            if len(payload) > frames.MAX_DATAGRAM:
                self._notices.trouble(frames.Trouble(notices.TOO_LARGE, port, "udp"))
            elif source := self._sources.get((port, address)) or self._add_source(port, address):
                source.used_at = time.monotonic()
                self._send(frames.Datagram(source.flow, port, payload))
            else:
                self._notices.trouble(frames.Trouble(notices.TOO_MANY, port, "udp"))

    def _add_source(self, port: int, address: tuple[str, int]) -> Source | None:
        if len(self._sources) >= limits.MAX_FLOWS:
            idlest = min(self._sources.values(), key=lambda source: source.used_at)
            if time.monotonic() - idlest.used_at < limits.FLOW_REPLACEABLE_SECONDS:
                return None
            del self._sources[idlest.port, idlest.address], self._flows[idlest.flow]
        source = Source(next(self._numbers), port, address)
        self._sources[port, address] = self._flows[source.flow] = source
        return source

    def _send(self, datagram: frames.Datagram) -> None:
        if tunnel := self.tunnels.best("udp"):
            while self._waiting:
                tunnel.send_datagram(self._waiting.popleft())
            tunnel.send_datagram(datagram)
        else:
            self._waiting.append(datagram)
            if not self._connecting:
                self._connecting.start(self._send_waiting())

    async def _send_waiting(self) -> None:
        tunnel = await self._tunnel_for("udp")
        while tunnel and self._waiting:
            tunnel.send_datagram(self._waiting.popleft())
        self._waiting.clear()

    async def _tunnel_for(self, protocol: str) -> Tunnel | None:
        try:
            tunnel = await self.tunnels.tunnel_for(protocol)
        except Failure as failure:
            self._notices.no_path(failure)
            return None
        if tunnel.path == "relay" and not self._told_of_relay:
            self._told_of_relay = self._notices.tell("share_relayed", RELAYED)
        return tunnel

    async def _keep_reviewing(self) -> None:
        while True:
            await asyncio.sleep(REVIEW_SECONDS)
            self.tunnels.drop_unused_relay()
