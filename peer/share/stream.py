"""One TCP connection of a game's, copied to and from a tunnel no faster than the far end reads."""

import asyncio
import socket
from contextlib import suppress
from typing import TYPE_CHECKING

from peer.share import frames, loopback
from peer.tasks import Tasks

if TYPE_CHECKING:
    from peer.share.tunnel import Tunnel

WINDOW = 512 * 1024
"""The most that may be sent on a stream, and not yet passed on at the other end."""
SEND_BUFFER_BYTES = 128 * 1024
"""Linux would let it grow to 4 MB for each connection whose game has stopped reading."""
LAST_BYTES_SECONDS = 2
"""How long what came before a reset is still offered to the game. It may say why the other side hung up."""


class Stream:
    def __init__(self, tunnel: "Tunnel", number: int, sock: socket.socket) -> None:
        self._tunnel, self._number, self._sock = tunnel, number, sock
        self._loop = asyncio.get_running_loop()
        self._credit = WINDOW
        self._inbox = bytearray()
        self._owed = 0
        """Received, and not yet credited to the sender."""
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
        """Once `run` is over, or in its place."""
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
