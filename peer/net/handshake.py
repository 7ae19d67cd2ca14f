"""Proving a password to each other with SPAKE2, bound to the host's certificate.

The guest proves first, so a guest learns nothing without the host counting a guess.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Protocol, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from peer.errors import Failure
from peer.net.connection import Connection
from peer.net.lines import MAX_GUEST_LINE, MAX_HOST_LINE
from peer.threads import in_thread

PROTOCOL = 1
HANDSHAKE_SECONDS = 10.0
MAX_SEALED_BYTES = 1400
"""In base 64, and beside a proof, this much fits in a handshake's line."""

Seat = Annotated[str, Meta(max_length=64)]
Share = Annotated[bytes, Meta(min_length=33, max_length=33)]


class Credential(Struct, frozen=True):
    seat: str | None
    """None for the room's code, whose secret is then the password."""
    password: str
    first_lines: bytes = b""
    """For every host that knows the password. They may go with the proof, which saves a round trip."""

    def __repr__(self) -> str:
        return f"Credential(seat={self.seat!r})"


class Door(Protocol):
    """Decides who may come in."""

    def password_for(self, seat: str | None) -> str:
        """Raises a `Failure`, which the guest is told, to turn it away."""

    def wrong_password(self, seat: str | None) -> None: ...

    def admit(self, connection: Connection, seat: str | None) -> None: ...


class Version(Struct):
    """All that the hellos of different protocols have in common."""

    protocol: int


class Hello(Version):
    share: Share
    seat: Seat | None = None


class Challenge(Struct):
    share: Share
    unseals: bool = False
    """A host of version 1.0 does not."""


class Proof(Struct, omit_defaults=True):
    proof: bytes
    sealed: bytes | None = None
    """The guest's first lines. The host has proved nothing yet, so only the shared key may open them."""


class Rejection(Struct):
    code: Annotated[str, Meta(pattern=r"\A[a-z_]{1,32}\Z")] | None = field(name="error", default=None)
    message: Annotated[str, Meta(max_length=400)] = ""


Message = TypeVar("Message", bound=Struct)


async def prepare() -> None:
    """Import the cryptography, which takes 25 ms, while a call is on its way or before one comes."""
    await in_thread(import_module, "peer.net.pake")


async def greet(connection: Connection, credential: Credential) -> None:
    """The guest's side. Raises `Failure` or `OSError`."""
    from peer.net.pake import Exchange  # See `prepare`.

    exchange = Exchange("guest", credential.password, credential.seat, connection.fingerprint)
    send(connection, Hello(PROTOCOL, exchange.share, credential.seat))
    lines = credential.first_lines
    # Importing the cipher takes 13 ms, which is more than the round trip that it would save on a LAN.
    worth_sealing = 0 < len(lines) <= MAX_SEALED_BYTES and connection.path != "lan"
    sealing = await in_thread(import_module, "peer.net.sealing") if worth_sealing else None
    challenge = await _reply(connection, Challenge)
    with _refusing_nonsense():
        key = exchange.finish(challenge.share)
    # The host's first ping and long line may come in one packet with its proof.
    connection.trust(MAX_HOST_LINE)
    sealed = sealing.seal(key, lines) if sealing and challenge.unseals else None
    send(connection, Proof(key.proof("guest"), sealed))
    if not key.is_proof((await _reply(connection, Proof)).proof, "host"):
        raise Failure("false_host", "Someone answered for that room without knowing its code.")
    if lines and not sealed:
        connection.send(lines)
    connection.keep_alive()


async def answer(connection: Connection, door: Door, turn: asyncio.Lock) -> str | None:
    """The host's side: returns the seat that the guest holds. Raises `Failure` or `OSError`.

    The arithmetic takes milliseconds, so guests take it in `turn`, and the room runs between them.
    """
    from peer.net.pake import Exchange  # See `prepare`.
    from peer.net.sealing import unseal

    try:
        check_protocol(line := await connection.receive())
        hello = decode(line, Hello)
        async with turn:
            await asyncio.sleep(0)
            password = door.password_for(hello.seat)
            exchange = Exchange("host", password, hello.seat, connection.fingerprint)
            send(connection, Challenge(exchange.share, unseals=True))
        async with turn:  # While the guest does the same.
            await asyncio.sleep(0)
            with _refusing_nonsense():
                key = exchange.finish(hello.share)
        proof = decode(await connection.receive(), Proof)
        # Asked again, so that guesses made side by side cannot outrun a lock, nor a seat its removal.
        if door.password_for(hello.seat) != password or not key.is_proof(proof.proof, "guest"):
            door.wrong_password(hello.seat)
            raise wrong_password_failure(hello.seat)
        with _refusing_nonsense():
            first_lines = unseal(key, proof.sealed) if proof.sealed else b""
    except Failure as failure:
        send(connection, Rejection(failure.code, failure.message))
        raise
    connection.trust(MAX_GUEST_LINE)
    send(connection, Proof(key.proof("host")))
    connection.keep_alive()
    connection.data_received(first_lines)
    return hello.seat


def check_protocol(line: bytes) -> None:
    """Of a caller's first line."""
    protocol = decode(line, Version).protocol
    if protocol > PROTOCOL:
        raise Failure("newer_protocol", "Your Peerlobby is newer than the host's. Ask the host to upgrade.")
    if protocol < PROTOCOL:
        raise Failure("newer_protocol", "The host's Peerlobby is newer than yours. Upgrade, and join again.")


def wrong_password_failure(seat: str | None) -> Failure:
    if seat is not None:
        return Failure("unknown_seat", "The room no longer holds that seat.")
    return Failure("wrong_code", "The room is there, but the second half of the code is wrong or missing.")


def send(connection: Connection, message: Struct) -> None:
    connection.send(msgspec.json.encode(message) + b"\n")


async def _reply(connection: Connection, kind: type[Message]) -> Message:
    line = await connection.receive()
    refusal = decode(line, Rejection)
    if refusal.code:
        raise Failure(refusal.code, refusal.message)
    return decode(line, kind)


def decode(line: bytes, kind: type[Message]) -> Message:
    with _refusing_nonsense():
        return msgspec.json.decode(line, type=kind)


@contextmanager
def _refusing_nonsense() -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError):
        raise Failure("bad_handshake", "The other side does not speak Peerlobby's protocol.") from None
