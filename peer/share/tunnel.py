"""Many streams and datagrams on one connection between a guest and its host, which is never the room's."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING, Protocol, cast

from peer.errors import Failure
from peer.net.connection import Connection
from peer.share import frames
from peer.share.stream import Stream

if TYPE_CHECKING:
    from peer.net.quic import QuicLink

MAX_IN_FLIGHT = 1024 * 1024
MAX_RELAYED_IN_FLIGHT = 128 * 1024
"""Less, because on the relay a game's datagrams wait behind all that its streams have sent."""
DATAGRAMS_ALLOWANCE = 256 * 1024
"""In flight beyond the streams' limit, so that a download does not make every datagram drop."""
REPORT_ARRIVAL_BYTES = 32 * 1024
MIN_FRAME_COST = 64
"""What the smallest payload counts as, so that tiny frames cannot pile up uncounted."""


class TunnelOwner(Protocol):
    def frame_received(self, tunnel: "Tunnel", frame: frames.Open | frames.Trouble) -> None: ...

    def datagram_received(self, tunnel: "Tunnel", datagram: frames.Datagram) -> None: ...

    def tunnel_warned(self, warning: Failure) -> None: ...

    def tunnel_closed(self, tunnel: "Tunnel") -> None: ...


class Tunnel:
    def __init__(self, connection: Connection, owner: TunnelOwner) -> None:
        self.connection, self.path = connection, connection.path
        self.streams: dict[int, Stream] = {}
        self._closed = False
        self._owner = owner
        self._serials = count()
        self._reassembler = frames.Reassembler()
        self._max_in_flight = MAX_RELAYED_IN_FLIGHT if self.path == "relay" else MAX_IN_FLIGHT
        self._in_flight = self._unreported = 0
        self._has_room, self._turn = asyncio.Event(), asyncio.Lock()
        self._quic = cast("QuicLink", connection.stream) if connection.stream.is_quic else None
        if self._quic:
            self._quic.on_datagram = self._on_quic_datagram
        connection.trust(frames.MAX_LINE)
        connection.start(self._on_line, self._on_close, owner.tunnel_warned)

    @contextmanager
    def stream(self, number: int, sock: socket.socket) -> Iterator[Stream]:
        """The socket is closed at the end."""
        stream = self.streams[number] = Stream(self, number, sock)
        if self._closed:
            stream.break_off()
        try:
            yield stream
        finally:
            del self.streams[number]
            stream.close()

    def send(self, frame: frames.Frame) -> None:
        self.connection.send(frames.to_line(frame))

    async def send_data(self, frame: frames.Data) -> None:
        """Waits while the path is full. Streams then take turns."""
        async with self._turn:
            while self._in_flight >= self._max_in_flight:
                self._has_room.clear()
                await self._has_room.wait()
            self._in_flight += _cost(frame)
            self.send(frame)

    def send_datagram(self, datagram: frames.Datagram) -> None:
        """Drops it if the path is full, as a router would."""
        serial = next(self._serials) % 2**16
        if quic := self._quic:
            for fragment in frames.fragments(datagram, serial, quic.max_datagram - frames.FRAGMENT_OVERHEAD):
                quic.send_datagram(frames.pack(fragment))
        elif self._in_flight < self._max_in_flight + DATAGRAMS_ALLOWANCE:
            for fragment in frames.fragments(datagram, serial, frames.MAX_DATAGRAM):
                self._in_flight += _cost(fragment)
                self.send(fragment)

    def close(self) -> None:
        self._closed = True
        self.connection.close()
        for stream in self.streams.values():
            stream.break_off()

    def _on_quic_datagram(self, packed: bytes) -> None:
        if isinstance(frame := frames.unpack(packed), frames.Fragment) and not self._closed:
            self._reassemble(frame)

    def _on_line(self, line: bytes) -> None:
        frame = frames.from_line(line)
        if isinstance(frame, frames.Data | frames.Fragment):
            self._unreported += _cost(frame)
            if self._unreported >= REPORT_ARRIVAL_BYTES:
                self.send(frames.Arrived(self._unreported))
                self._unreported = 0
        match frame:
            case frames.Data() | frames.Credit() | frames.Finish() | frames.Reset():
                if stream := self.streams.get(frame.stream):
                    stream.receive(frame)
            case frames.Fragment():
                self._reassemble(frame)
            case frames.Arrived(size):
                self._in_flight = max(self._in_flight - size, 0)
                self._has_room.set()
            case frames.Open() | frames.Trouble():
                self._owner.frame_received(self, frame)

    def _reassemble(self, fragment: frames.Fragment) -> None:
        if datagram := self._reassembler.add(fragment):
            self._owner.datagram_received(self, datagram)

    def _on_close(self) -> None:
        self.close()
        self._owner.tunnel_closed(self)


def _cost(frame: frames.Data | frames.Fragment) -> int:
    return max(len(frame.payload), MIN_FRAME_COST)
