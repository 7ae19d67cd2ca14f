"""Many streams and datagrams on one connection between a guest and its host, which is never the room's."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Protocol

from peer.errors import Failure
from peer.net.connection import Connection, DatagramStream
from peer.share import frames, loopback
from peer.tasks import Tasks

MAX_IN_FLIGHT = 1024 * 1024
MAX_RELAYED_IN_FLIGHT = 128 * 1024
"""This is less, because on the relay a game's datagrams wait behind all that its streams have sent."""
DATAGRAMS_ALLOWANCE = 256 * 1024
"""Datagrams may pass the streams' limit by this much, so that a download does not make them all drop."""
REPORT_ARRIVAL_BYTES = 32 * 1024
MIN_FRAME_COST = 64
"""The smallest payload counts as this much, so that tiny frames cannot pile up uncounted."""

WINDOW = 512 * 1024
"""At most this much may be sent on a stream and not yet passed on at the other end."""
SEND_BUFFER_BYTES = 128 * 1024
"""Linux would let it grow to 4 MB for each connection whose game has stopped reading."""
LAST_BYTES_SECONDS = 2
"""What came before a reset is offered to the game for this long. It may say why the other side hung up."""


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
        self._quic = connection.stream if isinstance(connection.stream, DatagramStream) else None
        if self._quic:
            self._quic.on_datagram = self._on_quic_datagram
        connection.trust(frames.MAX_LINE)
        connection.start(self._on_line, self._on_close, owner.tunnel_warned)

    @contextmanager
    def stream(self, number: int, sock: socket.socket) -> Iterator["Stream"]:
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
        """Wait while the path is full. Streams then take turns."""
        async with self._turn:
            while self._in_flight >= self._max_in_flight:
                self._has_room.clear()
                await self._has_room.wait()
            self._in_flight += _cost(frame)
            self.send(frame)

    def send_datagram(self, datagram: frames.Datagram) -> None:
        """It is dropped if the path is full, as a router would."""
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


class Stream:
    """One TCP connection of a game's, copied to and from a tunnel no faster than the far end reads."""

    def __init__(self, tunnel: Tunnel, number: int, sock: socket.socket) -> None:
        self._tunnel, self._number, self._sock = tunnel, number, sock
        self._loop = asyncio.get_running_loop()
        self._credit = WINDOW
        self._inbox = bytearray()
        self._owed = 0
        """This many bytes were received, and are not yet credited to the sender."""
        self._finish_received = self._broken = False
        self._uploaded = self._downloaded = self._ended_cleanly = False
        self._has_credit, self._has_news, self._progressed = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def run(self) -> None:
        """Copy until both directions have ended, or either end has failed. The socket must be connected."""
        with suppress(OSError):
            self._sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
        copying = Tasks()
        copying.start(self._upload())
        download = copying.start(self._download())
        try:
            while not (self._broken or (self._uploaded and self._downloaded)):
                self._progressed.clear()
                await self._progressed.wait()
            await asyncio.wait([download], timeout=LAST_BYTES_SECONDS)
        finally:
            await copying.close()

    def close(self) -> None:
        """Call this once `run` is over, or in its place."""
        if not (self._uploaded and self._ended_cleanly):
            self._tunnel.send(frames.Reset(self._number))
        if self._ended_cleanly:
            self._sock.close()
        else:
            loopback.reset(self._sock)

    def receive(self, frame: frames.Data | frames.Credit | frames.Finish | frames.Reset) -> None:
        match frame:
            case frames.Data(_, payload) if self._owed + len(payload) <= WINDOW and not self._finish_received:
                self._owed += len(payload)
                self._inbox += payload
                self._has_news.set()
            case frames.Credit(_, size):
                self._credit = min(self._credit + size, WINDOW)
                self._has_credit.set()
            case frames.Finish():
                self._finish_received = True
                self._has_news.set()
            case _:
                self.break_off()

    def break_off(self) -> None:
        self._broken = True
        self._has_news.set()
        self._progressed.set()

    async def _upload(self) -> None:
        tunnel = self._tunnel
        try:
            while payload := await self._loop.sock_recv(self._sock, frames.MAX_PAYLOAD):
                while self._credit < len(payload):
                    self._has_credit.clear()
                    await self._has_credit.wait()
                self._credit -= len(payload)
                await tunnel.send_data(frames.Data(self._number, payload))
        except OSError:
            self.break_off()
            return
        tunnel.send(frames.Finish(self._number))
        self._uploaded = True
        self._progressed.set()

    async def _download(self) -> None:
        """If the game has stopped reading, what it wrote before is still uploaded."""
        with suppress(OSError):
            while data := await self._take():
                await self._loop.sock_sendall(self._sock, data)
                if (passed_on := self._owed - len(self._inbox)) >= WINDOW // 4:
                    self._owed -= passed_on
                    self._tunnel.send(frames.Credit(self._number, passed_on))
            if self._finish_received:
                self._ended_cleanly = True
                self._sock.shutdown(socket.SHUT_WR)
        self._downloaded = True
        self._progressed.set()

    async def _take(self) -> bytearray:
        while not (self._inbox or self._finish_received or self._broken):
            self._has_news.clear()
            await self._has_news.wait()
        data, self._inbox = self._inbox, bytearray()
        return data


def _cost(frame: frames.Data | frames.Fragment) -> int:
    return max(len(frame.payload), MIN_FRAME_COST)
