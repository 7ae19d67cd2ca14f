"""Noise on a WebSocket, which takes the place of TLS wherever one end is a browser.

The pattern is NX, in which the host sends its key as it would send a certificate. As with TLS, nobody vouches
for that key: the handshake that follows binds the password to its fingerprint.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from noise.connection import Keypair, NoiseConnection
from noise.exceptions import NoiseInvalidMessage, NoiseValueError

from peer.net.browser import ByteSocket
from peer.net.handshake import bad_handshake

NAME = b"Noise_NX_25519_ChaChaPoly_SHA256"
PROLOGUE = b"peerlobby 2"
MAX_PLAINTEXT = 65535 - 16
LENGTH_BYTES = 2


def fingerprint_of(public_key: bytes) -> str:
    return hashlib.sha256(public_key).hexdigest()


class NoiseSocket:
    """Each message follows its length, because the relay keeps no boundaries."""

    fingerprint: str
    """It is that of the host's key, at both ends."""

    def __init__(self, carrier: ByteSocket) -> None:
        self._carrier = carrier
        self._buffer = bytearray()
        self._noise = NoiseConnection.from_name(NAME)
        self._noise.set_prologue(PROLOGUE)

    @classmethod
    async def as_host(cls, carrier: ByteSocket, key: X25519PrivateKey) -> Self:
        """Raises `Failure` or `OSError`, and then the carrier is closed."""
        self = cls(carrier)
        self._noise.set_as_responder()
        self._noise.set_keypair_from_private_bytes(Keypair.STATIC, key.private_bytes_raw())
        with self._handshake():
            self._noise.read_message(await self._next_message())
            await self._send_message(self._noise.write_message())
        self.fingerprint = fingerprint_of(key.public_key().public_bytes_raw())
        return self

    @classmethod
    async def as_guest(cls, carrier: ByteSocket) -> Self:
        """Raises `Failure` or `OSError`, and then the carrier is closed."""
        self = cls(carrier)
        self._noise.set_as_initiator()
        with self._handshake():
            # The library lets go of this when the handshake ends, and nothing else holds the host's key.
            state = self._noise.noise_protocol.handshake_state
            await self._send_message(self._noise.write_message())
            self._noise.read_message(await self._next_message())
        self.fingerprint = fingerprint_of(state.rs.public_bytes)
        return self

    async def receive(self) -> bytes:
        """A message that was tampered with ends the stream, and so does an empty one."""
        try:
            return bytes(self._noise.decrypt(await self._next_message()))
        except (OSError, NoiseInvalidMessage):
            return b""

    async def send(self, data: bytes) -> None:
        for start in range(0, len(data), MAX_PLAINTEXT):
            await self._send_message(self._noise.encrypt(data[start : start + MAX_PLAINTEXT]))

    async def close(self) -> None:
        await self._carrier.close()

    def abort(self) -> None:
        self._carrier.abort()

    @contextmanager
    def _handshake(self) -> Iterator[None]:
        self._noise.start_handshake()
        try:
            yield
        except BaseException as error:
            self.abort()
            if isinstance(error, InvalidTag | NoiseValueError | ValueError):
                raise bad_handshake() from None
            raise

    async def _send_message(self, message: bytes) -> None:
        await self._carrier.send(len(message).to_bytes(LENGTH_BYTES) + message)

    async def _next_message(self) -> bytes:
        return await self._take(int.from_bytes(await self._take(LENGTH_BYTES)))

    async def _take(self, count: int) -> bytes:
        while len(self._buffer) < count:
            if not (chunk := await self._carrier.receive()):
                raise ConnectionResetError
            self._buffer += chunk
        taken = bytes(self._buffer[:count])
        del self._buffer[:count]
        return taken
