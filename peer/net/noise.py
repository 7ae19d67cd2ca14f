"""The responder of Noise NK, by which a browser encrypts to its host through the relay."""

from typing import Self

from cryptography.exceptions import InvalidTag
from noise.connection import Keypair, NoiseConnection
from noise.exceptions import NoiseInvalidMessage, NoiseValueError

from peer.errors import Failure
from peer.net.browser import WebSocket

NAME = b"Noise_NK_25519_AESGCM_SHA256"
PROLOGUE = b"peerlobby browser 1"
MAX_PLAINTEXT = 65535 - 16
LENGTH_BYTES = 2


class NoiseSocket:
    """Each message follows its length, because the relay keeps no boundaries."""

    def __init__(self, carrier: WebSocket, private_key: bytes) -> None:
        self._carrier = carrier
        self._buffer = bytearray()
        self._noise = NoiseConnection.from_name(NAME)
        self._noise.set_as_responder()
        self._noise.set_prologue(PROLOGUE)
        self._noise.set_keypair_from_private_bytes(Keypair.STATIC, private_key)

    @classmethod
    async def accept(cls, carrier: WebSocket, private_key: bytes) -> Self:
        """Raises `Failure` or `OSError`."""
        self = cls(carrier, private_key)
        self._noise.start_handshake()
        try:
            self._noise.read_message(await self._next_message())
        except (InvalidTag, NoiseValueError, ValueError):
            raise Failure("bad_handshake", "The caller did not encrypt to this host's key.") from None
        await self._send_message(self._noise.write_message())
        return self

    @property
    def handshake_hash(self) -> bytes:
        return bytes(self._noise.get_handshake_hash())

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
