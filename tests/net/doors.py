"""A door that remembers what happened at it, and the two ends of a connection as queues."""

import asyncio
import base64
import secrets

import pytest
from spake2 import SPAKE2_A

from peer.errors import Failure
from peer.net.race import dial
from peer.net.sockets import connect
from peer.net.tls import secure_as_guest
from peer.protocol.claims import (
    CodeClaim,
    Credential,
    HeirClaim,
    SealedDoor,
    SeatClaim,
    door_value,
    from_wire,
)

SECRET = "4XPD"
SHARE = base64.b64encode(SPAKE2_A(b"guess").start()).decode()
HELLO = {"protocol": 2, "share": SHARE}


def new_locator():
    """Tests that run side by side share loopback's mDNS."""
    return "".join(secrets.choice("0123456789BCDFGHJKMNPQRSTVWXYZ") for _ in range(4))


class Door:
    def __init__(self, secret=SECRET, seats=(), lock_after=20):
        self.passwords = {CodeClaim(): secret} | {
            SeatClaim(seat): token for seat, token in dict(seats).items()
        }
        self.lock_after = lock_after
        self.sealed_under = None
        self.wrong = []
        self.admitted = asyncio.Queue()
        self.seated = {}
        self.reach = []
        self.taken = 0
        self.held = 0

    def seal(self, naming, seat="seat-1", token="token"):
        """Become an heir, who knows only the seat's door value."""
        self.sealed_under = naming
        self.passwords[HeirClaim(seat, naming)] = door_value(token, naming)

    def password_for(self, claim):
        if self.sealed_under and isinstance(claim, SeatClaim):
            raise SealedDoor(self.sealed_under)
        if claim == CodeClaim() and self.wrong.count(claim) >= self.lock_after:
            raise Failure("room_locked", "Too many wrong codes.")
        if claim not in self.passwords:
            raise Failure("unknown_seat", "No such seat.")
        return self.passwords[claim]

    def wrong_password(self, claim):
        self.wrong.append(claim)

    def admit(self, connection, claim):
        self.admitted.put_nowait((connection, claim))

    def connection_of(self, seat):
        return self.seated.get(seat)

    def listing_changed(self, *, ours):
        if ours:
            self.held += 1
        else:
            self.taken += 1

    def reach_changed(self, event):
        self.reach.append(event)

    async def guest(self):
        connection, _ = await asyncio.wait_for(self.admitted.get(), 20)
        return End(connection)


class End:
    """`heard` holds each line, and then None when the connection has closed."""

    def __init__(self, connection):
        self.connection = connection
        self.send = connection.send
        self.heard = asyncio.Queue()
        self.warnings = []
        connection.start(self.heard.put_nowait, lambda: self.heard.put_nowait(None), self.warnings.append)

    async def next(self):
        return await asyncio.wait_for(self.heard.get(), 20)


async def call(listener, password=SECRET, seat=None):
    credential = Credential(from_wire(seat), password)
    return await dial(
        [listener.endpoint], credential, fingerprint=listener.fingerprint, interface="127.0.0.1"
    )


async def call_without_handshake(endpoint, source="127.0.0.1"):
    return await secure_as_guest(await connect(endpoint, source))


async def failure_of(attempt):
    with pytest.raises(Failure) as raised:
        await attempt
    return raised.value
