"""A stand-in for the page, written from docs/protocol.md, and plain HTTP for what no browser would send."""

import asyncio
import base64
import hashlib
import hmac
import json
from collections import deque
from contextlib import suppress
from http.client import parse_headers
from io import BytesIO
from typing import NamedTuple

from noise.connection import NoiseConnection
from spake2 import SPAKE2_A
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed


class Visitor:
    def __init__(self, websocket):
        self.websocket = websocket
        self._lines, self._rest = deque(), b""

    @classmethod
    async def at(cls, authority, **options):
        options = {"origin": f"http://{authority}", "proxy": None, "max_size": None} | options
        return cls(await connect(f"ws://{authority}/socket", **options))

    async def send(self, *messages):
        await self.write(b"".join(json.dumps(each).encode() + b"\n" for each in messages))

    async def next(self):
        """The next message that is not a ping, or None at the end."""
        async with asyncio.timeout(20):
            while not self._lines:
                if not (data := await self.read()):
                    return None
                *lines, self._rest = (self._rest + data).split(b"\n")
                self._lines.extend(line for line in map(json.loads, lines) if "ping" not in line)
        return self._lines.popleft()

    async def until(self, event):
        """All that comes, up to and including an event of this kind."""
        heard = [await self.next()]
        while heard[-1].get("event") != event:
            heard.append(await self.next())
        return heard

    async def write(self, data):
        await self.websocket.send(data)

    async def read(self):
        with suppress(ConnectionClosed):
            return await self.websocket.recv()


class GuestVisitor(Visitor):
    """A guest's page, which speaks Noise and proves a password."""

    async def prove(self, password, seat=None, **hello):
        """Returns the host's refusal, or None once the host has proved the password too."""
        fingerprint = await self._secure()
        identities = {"idA": f"seat:{seat}" if seat else "code", "idB": f"peerlobby:{fingerprint}"}
        spake = SPAKE2_A(password.encode(), **{side: name.encode() for side, name in identities.items()})
        await self.send(
            {"protocol": 2, "share": base64.b64encode(spake.start()).decode(), "seat": seat} | hello
        )
        if "error" in (challenge := await self.next()):
            return challenge["error"]
        key = spake.finish(base64.b64decode(challenge["share"]))
        await self.send({"proof": base64.b64encode(hmac.digest(key, b"guest", "sha256")).decode()})
        if "error" in (answer := await self.next()):
            return answer["error"]
        assert base64.b64decode(answer["proof"]) == hmac.digest(key, b"host", "sha256")
        return None

    async def write(self, data):
        await self._put(self._noise.encrypt(data))

    async def read(self):
        with suppress(ConnectionClosed):
            return self._noise.decrypt(await self._get())

    async def _secure(self):
        self._unread = b""
        self._noise = noise = NoiseConnection.from_name(b"Noise_NX_25519_ChaChaPoly_SHA256")
        noise.set_as_initiator()
        noise.set_prologue("peerlobby 2")
        noise.start_handshake()
        state = noise.noise_protocol.handshake_state
        await self._put(noise.write_message())
        noise.read_message(await self._get())
        self.host_key = state.rs.public_bytes
        return hashlib.sha256(self.host_key).hexdigest()

    async def _put(self, message):
        await self.websocket.send(len(message).to_bytes(2) + message)

    async def _get(self):
        while len(self._unread) < (end := 2 + int.from_bytes(self._unread[:2])):
            self._unread += await self.websocket.recv()
        message, self._unread = self._unread[2:end], self._unread[end:]
        return message


class Reply(NamedTuple):
    status: int
    headers: dict
    body: bytes


async def exchange(authority, data, source=None):
    """All that the server sends before it hangs up."""
    host, port = authority.rsplit(":", 1)
    reader, writer = await asyncio.open_connection(host, port, local_addr=source and (source, 0))
    try:
        writer.write(data)
        with suppress(ConnectionError):
            return await asyncio.wait_for(reader.read(), 20)
        return b""
    finally:
        writer.transport.abort()


async def request(authority, path, method="GET", source=None, **headers):
    """None when the server hangs up without an answer."""
    headers = {"Host": authority, "Connection": "close"} | headers
    lines = [f"{method} {path} HTTP/1.1", *(f"{name.replace('_', '-')}: {v}" for name, v in headers.items())]
    reply = BytesIO(await exchange(authority, "\r\n".join([*lines, "", ""]).encode(), source))
    if status := reply.readline().split():
        return Reply(int(status[1]), dict(parse_headers(reply)), reply.read())
    return None
