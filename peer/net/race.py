"""Runs attempts to reach hosts side by side, and gives each host that is reached one handshake.

`peer/connect/guest.py` decides which paths to try and when, and explains the whole.
"""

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
from peer.net.spake import Spake2
from peer.protocol.claims import CodeClaim, Credential
from peer.tasks import Tasks

MAX_CERTIFICATES = 3
"""Each handshake gives whoever answered one guess at the code's secret."""
MAX_CERTIFICATES_FOR_TOKEN = 32
"""A token cannot be guessed, so those who pose as the host must not be able to use a search up."""
MAX_DIALS = 24
"""Without a limit for each host, one could list new endpoints for ever and have us scan them."""

Work = Callable[[], Coroutine[Any, Any, None]]
FollowPath = Callable[[], Awaitable[Connection]]
"""It follows one path as far as a secure stream. Raises `Failure` or `OSError`."""


class Race:
    def __init__(self, credential: Credential, interface: str | None, skip: Collection[str] = ()) -> None:
        self.refusals: list[Failure] = []
        """These say why handshakes failed."""
        self.refused = asyncio.Event()
        self.obstacles: list[Failure] = []
        """These say why paths failed, where there is more to say than that they led nowhere."""
        self._credential = credential
        self._max_hosts = MAX_CERTIFICATES if credential.claim == CodeClaim() else MAX_CERTIFICATES_FOR_TOKEN
        self._interface = interface
        self._skip = skip
        self._reached: set[str] = set()
        self._dialled: defaultdict[str | None, set[Endpoint]] = defaultdict(set)
        self._runners = Tasks()
        self._heading_for: defaultdict[str | None, list[asyncio.Task[None]]] = defaultdict(list)
        self._expected_until: dict[str, float] = {}
        self._winners: list[Connection] = []
        self._changed = asyncio.Event()

    def wants(self, fingerprint: str | None) -> bool:
        """Say whether a host is still worth trying. None stands for one whose certificate is unknown."""
        return (
            fingerprint not in self._skip
            and fingerprint not in self._reached
            and len(self._reached) < self._max_hosts
        )

    def keep_open_for(self, work: Work) -> asyncio.Task[None]:
        """Do not give up before `work` has ended."""
        runner = self._runners.start(work())
        runner.add_done_callback(lambda _: self._changed.set())
        return runner

    def start_for_host(self, work: Work, fingerprint: str | None) -> None:
        """Keep the race open for `work`, but call it off once any path has reached that host."""
        if self.wants(fingerprint):
            self._heading_for[fingerprint].append(self.keep_open_for(work))

    def try_path(self, path: FollowPath, fingerprint: str | None) -> None:
        """With a fingerprint, no other certificate is accepted on it."""
        self.start_for_host(partial(self._run, path, fingerprint), fingerprint)

    def dial(self, endpoints: Iterable[Endpoint], fingerprint: str | None) -> None:
        """Try each endpoint that was not tried yet."""
        dialled = self._dialled[fingerprint]
        for endpoint in endpoints:
            if endpoint not in dialled and len(dialled) < MAX_DIALS:
                dialled.add(endpoint)
                if is_address(endpoint.host):
                    self.try_path(partial(self._call, endpoint), fingerprint)
                else:
                    self.start_for_host(partial(self._dial_by_name, endpoint, fingerprint), fingerprint)

    def expect_within(self, fingerprint: str, seconds: float) -> None:
        """A path is likely to reach this host in `seconds`, so `wait_for_others` lasts that long."""
        self._expected_until[fingerprint] = time.monotonic() + seconds

    async def wait_for_others(self, fingerprint: str, seconds: float) -> None:
        """Wait while other paths may yet lead to this host, but no longer than `seconds`."""
        deadline = time.monotonic() + seconds
        while others := self._others(fingerprint) + self._others(None):
            left = max(deadline, self._expected_until.get(fingerprint, 0)) - time.monotonic()
            if left <= 0:
                return
            await asyncio.wait(others, timeout=left)

    async def winners(self) -> AsyncGenerator[Connection, None]:
        """Yield each connection as it passes the handshake, until nothing is left to wait for."""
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
        """Return the first winner, if there is one, and call all else off."""
        async with aclosing(self.winners()) as winners:
            return await anext(winners, None)

    def _others(self, fingerprint: str | None) -> list[asyncio.Task[None]]:
        runners = self._heading_for[fingerprint]
        return [each for each in runners if not each.done() and each is not asyncio.current_task()]

    async def _call(self, endpoint: Endpoint) -> Connection:
        return await tls.secure_as_guest(await connect(endpoint, self._interface))

    async def _dial_by_name(self, named: Endpoint, fingerprint: str | None) -> None:
        self.dial(await resolve(named), fingerprint)

    async def _run(self, path: FollowPath, expected: str | None) -> None:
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
                await handshake.greet(connection, self._credential, Spake2)
        except BaseException:
            connection.close()
            raise
        self._winners.append(connection)


async def dial(
    endpoints: Iterable[Endpoint],
    credential: Credential,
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
