"""A guest and a host prove a password to each other with SPAKE2, bound to the host's key.

    guest: Hello      the protocol's number, its claim, and its share of the key
    host:  Challenge  its own share
    guest: Proof
    host:  Proof

The host may send a `Rejection` in place of either of its lines. The guest proves first, so it learns nothing
without the host counting a guess.

An heir whose copy is sealed knows no seat's token. It rejects a seat's hello with its `naming`, and takes a
second hello, in which the guest claims the value that it derives from its token for that naming.

`page/src/net/handshake.js` has the guest's part for a page. This module needs no operating system.
"""

import asyncio
import hmac
from collections.abc import Callable
from typing import Annotated, Literal, Protocol, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from peer.errors import Failure
from peer.net.connection import MAX_GUEST_LINE, MAX_HOST_LINE, Connection
from peer.protocol import claims
from peer.protocol.claims import Claim, CodeClaim, Credential, HeirClaim, SealedDoor, SeatClaim

PROTOCOL = 2
HANDSHAKE_SECONDS = 10.0
REFUSALS = "newer_protocol", "room_locked", "wrong_code", "unknown_seat", "sealed_copy", "bad_handshake"
"""A rejection comes before any proof, so it may not be one that a guest acts on for good, such as a kick."""

ClaimText = Annotated[str, Meta(max_length=64)]
KeyShare = Annotated[bytes, Meta(min_length=33, max_length=33)]
Side = Literal["guest", "host"]
ExchangeSide = Literal["A", "B"]
LineType = TypeVar("LineType", bound=Struct)


class Door(Protocol):
    """Decides who may come in."""

    def password_for(self, claim: Claim) -> str:
        """To turn the caller away, raise a `Failure`, which it is told."""

    def wrong_password(self, claim: Claim) -> None: ...

    def admit(self, connection: Connection, claim: Claim) -> None: ...


class AnyHello(Struct):
    """A caller's first line has this much, whichever protocol it speaks."""

    protocol: int


class Hello(AnyHello):
    share: KeyShare
    seat: ClaimText | None = None


class Challenge(Struct):
    share: KeyShare


class Proof(Struct):
    proof: bytes


class Rejection(Struct, omit_defaults=True):
    code: Annotated[str, Meta(pattern=r"\A[a-z_]{1,32}\Z")] | None = field(name="error", default=None)
    message: Annotated[str, Meta(max_length=400)] = ""
    naming: Annotated[str, Meta(pattern=r"\A[0-9a-f]{1,32}\Z")] | None = None


class KeyExchange(Protocol):
    """One side of SPAKE2. Both get the same key only if their passwords and both identities agree."""

    share: bytes

    def finish(self, other_share: bytes) -> bytes:
        """Return the key. Raises `ValueError` for what is not a share."""


StartExchange = Callable[[ExchangeSide, str, str, str], KeyExchange]
"""It takes the side, the password, and the identities of A and B. The platform supplies the arithmetic."""


async def greet(connection: Connection, credential: Credential, start: StartExchange) -> None:
    """Take the guest's part. Raises `Failure` or `OSError`."""
    try:
        await _prove(connection, credential, start)
    except SealedDoor as sealed:
        if not isinstance(credential.claim, SeatClaim):
            raise
        claim = HeirClaim(credential.claim.seat, sealed.naming)
        password = claims.door_value(credential.password, claim.naming)
        await _prove(connection, Credential(claim, password), start)
    connection.keep_alive()


async def _prove(connection: Connection, credential: Credential, start: StartExchange) -> None:
    exchange = start("A", credential.password, *_identities(credential.claim, connection))
    _send(connection, Hello(PROTOCOL, exchange.share, claims.to_wire(credential.claim)))
    key = _finish(exchange, (await _receive_reply(connection, Challenge)).share)
    # The host's first ping and long line may come in one packet with its proof.
    connection.trust(MAX_HOST_LINE)
    _send(connection, Proof(_proof(key, "guest")))
    if not hmac.compare_digest((await _receive_reply(connection, Proof)).proof, _proof(key, "host")):
        raise Failure("false_host", "Someone answered for that room without knowing its code.")
    if isinstance(credential.claim, HeirClaim):
        connection.naming = credential.claim.naming


async def answer(connection: Connection, door: Door, start: StartExchange, turn: asyncio.Lock) -> Claim:
    """Take the host's part, and return the claim that the guest has proved. Raises `Failure` or `OSError`.

    The arithmetic blocks the event loop, so callers take it in `turn`, and the room runs between them.
    """
    try:
        try:
            claim, key = await _verify(connection, door, start, turn)
        except SealedDoor as sealed:
            _send(connection, Rejection(sealed.code, sealed.message, sealed.naming))
            claim, key = await _verify(connection, door, start, turn)
    except Failure as failure:
        _send(connection, Rejection(failure.code, failure.message))
        raise
    connection.trust(MAX_GUEST_LINE)
    _send(connection, Proof(_proof(key, "host")))
    connection.keep_alive()
    return claim


async def _verify(
    connection: Connection, door: Door, start: StartExchange, turn: asyncio.Lock
) -> tuple[Claim, bytes]:
    """Take a hello and its proof, and return the claim and the key."""
    _check_protocol(line := await connection.receive())
    hello = _decode(line, Hello)
    claim = claims.from_wire(hello.seat)
    async with turn:
        await asyncio.sleep(0)
        password = door.password_for(claim)
        exchange = start("B", password, *_identities(claim, connection))
        _send(connection, Challenge(exchange.share))
    async with turn:
        await asyncio.sleep(0)
        key = _finish(exchange, hello.share)
    proof = _decode(await connection.receive(), Proof).proof
    # The door is asked again, since the room may have locked itself, or removed the seat, meanwhile.
    if door.password_for(claim) != password or not hmac.compare_digest(proof, _proof(key, "guest")):
        door.wrong_password(claim)
        raise _wrong_password_failure(claim)
    return claim, key


def _identities(claim: Claim, connection: Connection) -> tuple[str, str]:
    """The host is named by its key, so someone in the middle, who has another, cannot pass a proof on."""
    seat = claims.to_wire(claim)
    return "code" if seat is None else f"seat:{seat}", f"peerlobby:{connection.fingerprint}"


def _finish(exchange: KeyExchange, other_share: bytes) -> bytes:
    try:
        return exchange.finish(other_share)
    except ValueError:
        raise bad_handshake() from None


def _check_protocol(first_line: bytes) -> None:
    """Refuse a caller who speaks another protocol, in words that say who must upgrade."""
    protocol = _decode(first_line, AnyHello).protocol
    if protocol > PROTOCOL:
        raise Failure("newer_protocol", "Your Peerlobby is newer than the host's. Ask the host to upgrade.")
    if protocol < PROTOCOL:
        raise Failure("newer_protocol", "The host's Peerlobby is newer than yours. Upgrade, and join again.")


def _wrong_password_failure(claim: Claim) -> Failure:
    if isinstance(claim, CodeClaim):
        return Failure(
            "wrong_code", "The room is there, but the second half of the code is wrong or missing."
        )
    return Failure("unknown_seat", "The room no longer holds that seat.")


def _send(connection: Connection, message: Struct) -> None:
    connection.send(msgspec.json.encode(message) + b"\n")


def _decode(line: bytes, kind: type[LineType]) -> LineType:
    try:
        return msgspec.json.decode(line, type=kind)
    except (ValueError, RecursionError):
        raise bad_handshake() from None


async def _receive_reply(connection: Connection, kind: type[LineType]) -> LineType:
    line = await connection.receive()
    rejection = _decode(line, Rejection)
    if rejection.code == "sealed_copy" and rejection.naming:
        raise SealedDoor(rejection.naming)
    if rejection.code:
        raise Failure(rejection.code, rejection.message) if rejection.code in REFUSALS else bad_handshake()
    return _decode(line, kind)


def _proof(key: bytes, side: Side) -> bytes:
    return hmac.digest(key, side.encode(), "sha256")


def bad_handshake() -> Failure:
    return Failure("bad_handshake", "The other side does not speak Peerlobby's protocol.")
