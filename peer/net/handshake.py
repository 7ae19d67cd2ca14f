"""Proving a password to each other with SPAKE2, bound to the host's certificate.

The guest proves first, so a guest learns nothing without the host counting a guess.
"""

import asyncio
import hmac
from typing import Annotated, Protocol, TypeVar

import msgspec
from msgspec import Meta, Struct, field
from spake2 import SPAKE2_A, SPAKE2_B

from peer.errors import Failure
from peer.net.connection import Connection
from peer.net.lines import MAX_GUEST_LINE, MAX_HOST_LINE

PROTOCOL = 1
HANDSHAKE_SECONDS = 10.0

Seat = Annotated[str, Meta(max_length=64)]
Share = Annotated[bytes, Meta(min_length=33, max_length=33)]


class Credential(Struct, frozen=True):
    seat: str | None
    """None for the room's code, whose secret is then the password."""
    password: str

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


class Proof(Struct):
    proof: bytes


class Rejection(Struct):
    code: Annotated[str, Meta(pattern=r"\A[a-z_]{1,32}\Z")] | None = field(name="error", default=None)
    message: Annotated[str, Meta(max_length=400)] = ""


Message = TypeVar("Message", bound=Struct)


async def greet(connection: Connection, credential: Credential) -> None:
    """The guest's side. Raises `Failure` or `OSError`."""
    spake = SPAKE2_A(credential.password.encode(), **_identities(connection, credential.seat))
    send(connection, Hello(PROTOCOL, spake.start(), credential.seat))
    key = _finish(spake, (await _reply(connection, Challenge)).share)
    # The host's first ping and long line may come in one packet with its proof.
    connection.trust(MAX_HOST_LINE)
    send(connection, Proof(_proof(key, b"guest")))
    if not hmac.compare_digest((await _reply(connection, Proof)).proof, _proof(key, b"host")):
        raise Failure("false_host", "Someone answered for that room without knowing its code.")
    connection.keep_alive()


async def answer(connection: Connection, door: Door, turn: asyncio.Lock) -> str | None:
    """The host's side: returns the seat that the guest holds. Raises `Failure` or `OSError`.

    The arithmetic takes milliseconds, so guests take it in `turn`, and the room runs between them.
    """
    try:
        check_protocol(line := await connection.receive())
        hello = decode(line, Hello)
        async with turn:
            await asyncio.sleep(0)
            password = door.password_for(hello.seat)
            spake = SPAKE2_B(password.encode(), **_identities(connection, hello.seat))
            send(connection, Challenge(spake.start()))
        proof = decode(await connection.receive(), Proof).proof
        async with turn:
            await asyncio.sleep(0)
            key = _finish(spake, hello.share)
        # Asked again, so that guesses made side by side cannot outrun a lock, nor a seat its removal.
        if door.password_for(hello.seat) != password or not hmac.compare_digest(proof, _proof(key, b"guest")):
            door.wrong_password(hello.seat)
            raise wrong_password_failure(hello.seat)
    except Failure as failure:
        send(connection, Rejection(failure.code, failure.message))
        raise
    connection.trust(MAX_GUEST_LINE)
    send(connection, Proof(_proof(key, b"host")))
    connection.keep_alive()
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


def _identities(connection: Connection, seat: str | None) -> dict[str, bytes]:
    guest = "code" if seat is None else f"seat:{seat}"
    return {"idA": guest.encode(), "idB": f"peerlobby:{connection.fingerprint}".encode()}


def _finish(spake: SPAKE2_A | SPAKE2_B, share: bytes) -> bytes:
    try:
        return bytes(spake.finish(share))
    except Exception:  # spake2 refuses a bad point with ValueError, AssertionError or classes of its own.
        raise _garbled() from None


def _proof(key: bytes, side: bytes) -> bytes:
    return hmac.digest(key, side, "sha256")


def send(connection: Connection, message: Struct) -> None:
    connection.send(msgspec.json.encode(message) + b"\n")


async def _reply(connection: Connection, kind: type[Message]) -> Message:
    line = await connection.receive()
    refusal = decode(line, Rejection)
    if refusal.code:
        raise Failure(refusal.code, refusal.message)
    return decode(line, kind)


def decode(line: bytes, kind: type[Message]) -> Message:
    try:
        return msgspec.json.decode(line, type=kind)
    except (ValueError, RecursionError):
        raise _garbled() from None


def _garbled() -> Failure:
    return Failure("bad_handshake", "The other side does not speak Peerlobby's protocol.")
