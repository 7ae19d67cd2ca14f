"""The guest's side of every path: all race as far as TLS, and each certificate gets one handshake."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection, Coroutine, Iterable
from contextlib import aclosing
from functools import partial
from typing import Any

from peer.errors import Failure
from peer.net import handshake
from peer.net.addresses import Endpoint, is_address
from peer.net.connection import Connection
from peer.net.tasks import Tasks
from peer.net.wire import Wire, connect, resolve

MAX_CERTIFICATES = 3
"""Each handshake gives whoever answered one guess at the password."""
MAX_DIALS = 24
"""For one host, which could otherwise list new endpoints for ever and have us scan them."""


class Race:
    def __init__(
        self, credential: handshake.Credential, interface: str | None, skip: Collection[str] = ()
    ) -> None:
        self.refusals: list[Failure] = []
        """Why handshakes failed."""
        self.refused = asyncio.Event()
        self.obstacles: list[Failure] = []
        """Why paths failed, where there is more to say than that they led nowhere."""
        self._credential = credential
        self._interface = interface
        self._skip = skip
        self._reached: set[str] = set()
        self._dialled: defaultdict[str | None, set[Endpoint]] = defaultdict(set)
        self._runners = Tasks()
        self._heading_for: defaultdict[str | None, list[asyncio.Task[None]]] = defaultdict(list)
        self._winners: list[Connection] = []
        self._changed = asyncio.Event()

    def wants(self, fingerprint: str | None) -> bool:
        return (
            fingerprint not in self._skip
            and fingerprint not in self._reached
            and len(self._reached) < MAX_CERTIFICATES
        )

    def wait_for(
        self, work: Callable[[], Coroutine[Any, Any, None]], fingerprint: str | None = None
    ) -> asyncio.Task[None]:
        """Keep the race open until `work` ends, or until that host is reached by another path."""

        async def run() -> None:
            if fingerprint is None or self.wants(fingerprint):
                await work()

        runner = self._runners.start(run())
        runner.add_done_callback(lambda _: self._changed.set())
        self._heading_for[fingerprint].append(runner)
        return runner

    def dial(self, endpoints: Iterable[Endpoint], fingerprint: str | None) -> list[asyncio.Task[None]]:
        """Try each endpoint that was not tried yet."""
        dialled = self._dialled[fingerprint]
        new = [each for each in dict.fromkeys(endpoints) if each not in dialled][: MAX_DIALS - len(dialled)]
        dialled.update(new)
        return [
            self.enter(partial(connect, each, self._interface), fingerprint)
            if is_address(each.host)
            else self.wait_for(partial(self._dial_by_name, each, fingerprint), fingerprint)
            for each in new
        ]

    def enter(self, path: Callable[[], Awaitable[Wire]], fingerprint: str | None) -> asyncio.Task[None]:
        """Try a path. With a fingerprint, no other certificate is accepted on it."""
        return self.wait_for(partial(self._run, path, fingerprint), fingerprint)

    async def winners(self) -> AsyncGenerator[Connection, None]:
        """Each connection as it passes the handshake, until nothing is left to wait for."""
        try:
            while self._winners or self._runners:
                if self._winners:
                    yield self._winners.pop(0)
                else:
                    self._changed.clear()
                    await self._changed.wait()
        finally:
            await self._runners.close()
            for connection in self._winners:
                connection.close()

    async def _dial_by_name(self, named: Endpoint, fingerprint: str | None) -> None:
        if dials := self.dial(await resolve(named), fingerprint):
            await asyncio.wait(dials)

    async def _run(self, path: Callable[[], Awaitable[Wire]], expected: str | None) -> None:
        try:
            connection = await (await path()).secure_as_guest()
        except Failure as failure:
            self.obstacles.append(failure)
            return
        except OSError:
            return  # Most paths lead nowhere.
        if expected not in (None, connection.fingerprint) or not self.wants(connection.fingerprint):
            connection.close()
            return
        try:
            await self._greet(connection)
        except Failure as failure:
            self.refusals.append(failure)
            self.refused.set()
        except OSError:
            return

    async def _greet(self, connection: Connection) -> None:
        self._reached.add(connection.fingerprint)
        for rival in self._heading_for.pop(connection.fingerprint, []):
            if rival is not asyncio.current_task():
                rival.cancel()
        try:
            async with asyncio.timeout(handshake.HANDSHAKE_SECONDS):
                await handshake.greet(connection, self._credential)
        except BaseException:
            connection.close()
            raise
        self._winners.append(connection)


async def dial(
    endpoints: Iterable[Endpoint],
    credential: handshake.Credential,
    *,
    fingerprint: str | None,
    interface: str | None,
) -> Connection:
    """Reach one listener whose endpoints are known."""
    race = Race(credential, interface)
    race.dial(endpoints, fingerprint)
    async with aclosing(race.winners()) as winners:
        async for connection in winners:
            return connection
    raise next(iter(race.refusals), Failure("host_unreachable", "Nobody answered at that address."))
