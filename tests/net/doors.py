"""A door that remembers what happened at it, and the two ends of a connection as queues."""

import asyncio
import base64
import secrets

import pytest
from spake2 import SPAKE2_A

from peer.errors import Failure
from peer.net.handshake import Credential
from peer.net.race import dial
from peer.net.sockets import connect
from peer.net.tls import secure_as_guest

SECRET = "4XPD"
SHARE = base64.b64encode(SPAKE2_A(b"guess").start()).decode()
HELLO = {"protocol": 1, "share": SHARE}


def new_locator():
    """Tests that run side by side share loopback's mDNS."""
    return "".join(secrets.choice("0123456789BCDFGHJKMNPQRSTVWXYZ") for _ in range(4))


class Door:
    def __init__(self, secret=SECRET, seats=None, lock_after=20):
        self.passwords = {None: secret, **(seats or {})}
        self.lock_after = lock_after
        self.wrong = []
        self.admitted = asyncio.Queue()
        self.seated = {}
        self.reach = []
        self.taken = 0
        self.held = []

    def password_for(self, seat):
        if seat is None and self.wrong.count(None) >= self.lock_after:
            raise Failure("room_locked", "Too many wrong codes.")
        if seat not in self.passwords:
            raise Failure("unknown_seat", "No such seat.")
        return self.passwords[seat]

    def wrong_password(self, seat):
        self.wrong.append(seat)

    def admit(self, connection, seat):
        self.admitted.put_nowait((connection, seat))

    def connection_of(self, seat):
        return self.seated.get(seat)

    def locator_taken(self):
        self.taken += 1

    def listing_held(self, slot):
        self.held.append(slot)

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
    credential = Credential(seat, password)
    return await dial(
        [listener.endpoint], credential, fingerprint=listener.fingerprint, interface="127.0.0.1"
    )


async def call_without_handshake(endpoint, source="127.0.0.1"):
    return await secure_as_guest(await connect(endpoint, source))


async def failure_of(attempt):
    with pytest.raises(Failure) as raised:
        await attempt
    return raised.value
