"""The guest's side of every path: all race as far as a secure stream, and each host gets one handshake."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection, Coroutine, Iterable
from contextlib import aclosing
from functools import partial
from typing import Any

from peer.errors import Failure
from peer.net import handshake, tls
from peer.net.addresses import Endpoint, is_address
from peer.net.connection import Connection
from peer.net.sockets import connect, resolve
from peer.tasks import Tasks

MAX_CERTIFICATES = 3
"""Each handshake gives whoever answered one guess at the password."""
MAX_DIALS = 24
"""For one host, which could otherwise list new endpoints for ever and have us scan them."""

Work = Callable[[], Coroutine[Any, Any, None]]
Opener = Callable[[], Awaitable[Connection]]
"""Follows one path as far as a secure stream. Raises `Failure` or `OSError`."""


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
        self._tried: set[tuple[object, str]] = set()
        self._expected_until: dict[str, float] = {}
        self._winners: list[Connection] = []
        self._changed = asyncio.Event()

    def wants(self, fingerprint: str | None) -> bool:
        return (
            fingerprint not in self._skip
            and fingerprint not in self._reached
            and len(self._reached) < MAX_CERTIFICATES
        )

    def is_new(self, path: object, fingerprint: str) -> bool:
        """True only the first time that it is asked of this path to this host."""
        new = (path, fingerprint) not in self._tried
        self._tried.add((path, fingerprint))
        return new

    def stay_open(self, work: Work) -> asyncio.Task[None]:
        """Do not give up before `work` has ended."""
        runner = self._runners.start(work())
        runner.add_done_callback(lambda _: self._changed.set())
        return runner

    def pursue(self, work: Work, fingerprint: str | None) -> None:
        """Like `stay_open`, for work that is called off once that host is reached by any path."""
        if self.wants(fingerprint):
            self._heading_for[fingerprint].append(self.stay_open(work))

    def enter(self, path: Opener, fingerprint: str | None) -> None:
        """Try a path. With a fingerprint, no other certificate is accepted on it."""
        self.pursue(partial(self._run, path, fingerprint), fingerprint)

    def dial(self, endpoints: Iterable[Endpoint], fingerprint: str | None) -> None:
        """Try each endpoint that was not tried yet."""
        dialled = self._dialled[fingerprint]
        for endpoint in endpoints:
            if endpoint not in dialled and len(dialled) < MAX_DIALS:
                dialled.add(endpoint)
                if is_address(endpoint.host):
                    self.enter(partial(self._call, endpoint), fingerprint)
                else:
                    self.pursue(partial(self._dial_by_name, endpoint, fingerprint), fingerprint)

    def expect(self, fingerprint: str, seconds: float) -> None:
        """A path is likely to reach this host within `seconds`, so `give_way` should last that long."""
        self._expected_until[fingerprint] = time.monotonic() + seconds

    async def give_way(self, fingerprint: str, seconds: float) -> None:
        """Wait while other paths may yet lead to this host, but no longer than `seconds`."""
        deadline = time.monotonic() + seconds
        while others := self._others(fingerprint) + self._others(None):
            left = max(deadline, self._expected_until.get(fingerprint, 0)) - time.monotonic()
            if left <= 0:
                return
            await asyncio.wait(others, timeout=left)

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

    async def first(self) -> Connection | None:
        """The first winner, if there is one. All else is then called off."""
        async with aclosing(self.winners()) as winners:
            return await anext(winners, None)

    def _others(self, fingerprint: str | None) -> list[asyncio.Task[None]]:
        runners = self._heading_for[fingerprint]
        return [each for each in runners if not each.done() and each is not asyncio.current_task()]

    async def _call(self, endpoint: Endpoint) -> Connection:
        return await tls.secure_as_guest(await connect(endpoint, self._interface))

    async def _dial_by_name(self, named: Endpoint, fingerprint: str | None) -> None:
        self.dial(await resolve(named), fingerprint)

    async def _run(self, path: Opener, expected: str | None) -> None:
        try:
            connection = await path()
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
        for other in self._others(connection.fingerprint):
            other.cancel()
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
    if connection := await race.first():
        return connection
    raise next(iter(race.refusals), Failure("host_unreachable", "Nobody answered at that address."))
