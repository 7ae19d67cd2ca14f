"""The reception of an installed peer, which has a certificate and takes calls on sockets."""

import socket

from peer.net import handshake, sockets, tls
from peer.net.connection import Connection
from peer.net.reception import Reception
from peer.net.spake import Spake2
from peer.protocol.claims import Claim
from peer.tasks import Tasks


class Listener(Reception):
    def __init__(self, door: handshake.Door) -> None:
        super().__init__(door, Spake2)
        self.certificate = tls.Certificate()
        self.fingerprint = self.certificate.fingerprint
        self._tasks = Tasks()

    def listen(self, interface: str | None, port: int = 0) -> int:
        """Start taking calls from peers, and return the port."""
        listening = sockets.bind(interface, port)
        self.take_calls(listening)
        return sockets.port_of(listening)

    def take_calls(self, listening: socket.socket) -> None:
        async def accept_each() -> None:
            while True:
                plain, caller = await sockets.accept(listening)
                self.adopt(self.answer_peer(plain), caller)

        self._tasks.start(accept_each()).add_done_callback(lambda _: listening.close())

    async def answer_peer(self, plain: sockets.PlainSocket) -> tuple[Connection, Claim]:
        return await self.answer(await tls.secure_as_host(plain, self.certificate))

    async def close(self) -> None:
        await self._tasks.close()
        await super().close()
