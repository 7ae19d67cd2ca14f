"""A guest's tunnels to its host: which to open, and which of them each protocol takes."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import Literal

from peer.errors import Failure
from peer.net.connection import Connection
from peer.share.tunnel import Tunnel, TunnelOwner
from peer.tasks import Tasks

TunnelKind = Literal["tcp", "quic", "relay"]
OpenTunnel = Callable[[TunnelKind], Awaitable[Connection]]
"""It gives a connection that has passed the handshake, or raises `Failure`."""

# The kernel's TCP is far faster in bulk, and only QUIC can lose a datagram without delaying the next.
PREFERENCE: dict[str, tuple[TunnelKind, ...]] = {
    "tcp": ("tcp", "quic", "relay"),
    "udp": ("quic", "tcp", "relay"),
}
TCP_BEFORE_QUIC_SECONDS = 0.3
"""A game that has no UDP port needs no punching if TCP gets through."""
RELAY_AFTER_SECONDS = 3.0
"""A game's connection stays on the tunnel where it began, so the direct ones get this head start."""
RETRY_DIRECT_SECONDS = 60
RETRY_RELAY_SECONDS = 2

log = logging.getLogger(__name__)


class TunnelPool:
    """Direct tunnels are opened at once. The relay's costs the directory, so it waits until it is needed."""

    def __init__(self, connect: OpenTunnel, protocols: Collection[str], owner: TunnelOwner) -> None:
        self._connect, self._protocols, self._owner = connect, protocols, owner
        self._tunnels: dict[TunnelKind, Tunnel] = {}
        self._search = Tasks()
        self._next_search_at = self._relay_allowed_at = 0.0
        self._lost_one = False
        self._relay_turn = asyncio.Lock()
        self._relay_refusal: tuple[float, Failure] | None = None
        self._changed = asyncio.Event()
        self.search_anew()

    def search_anew(self) -> None:
        """The network or the host may have changed, so what was tried before counts for nothing."""
        self._lost_one, self._relay_refusal = False, None
        self._relay_allowed_at = time.monotonic() + RELAY_AFTER_SECONDS
        self._start_search()

    def best(self, protocol: str) -> Tunnel | None:
        """Choose among the open tunnels. Only use sets off a search, so an idle guest calls nobody."""
        kind = next((each for each in PREFERENCE[protocol] if each in self._tunnels), None)
        if self._lost_one and not self._search:
            self.search_anew()
        elif kind in (None, "relay") and time.monotonic() > self._next_search_at:
            self._start_search()
        return self._tunnels[kind] if kind else None

    async def tunnel_for(self, protocol: str) -> Tunnel:
        """Raises the relay's `Failure` if there is no path at all."""
        if tunnel := self.best(protocol):
            return tunnel
        with suppress(TimeoutError):
            async with asyncio.timeout(self._relay_allowed_at - time.monotonic()):
                await self._await_search()
        try:
            return self.best(protocol) or await self._open_relay()
        except Failure:
            await self._await_search()
            if tunnel := self.best(protocol):
                return tunnel
            raise

    def drop_unused_relay(self) -> None:
        """A relayed tunnel's pings alone would spend the budget."""
        if len(self._tunnels) > 1 and (relay := self._tunnels.get("relay")) and not relay.streams:
            self._tunnels.pop("relay").close()

    def forget(self, tunnel: Tunnel) -> None:
        if tunnel in self._tunnels.values():
            self._tunnels = {kind: each for kind, each in self._tunnels.items() if each is not tunnel}
            self._lost_one |= tunnel.path != "relay"

    def drop_all(self) -> None:
        while self._tunnels:
            self._tunnels.popitem()[1].close()

    async def close(self) -> None:
        await self._search.close()
        self.drop_all()

    def _start_search(self) -> None:
        self._next_search_at = time.monotonic() + RETRY_DIRECT_SECONDS
        self._search.cancel()
        for attempt in self._try("tcp"), self._punch():
            self._search.start(attempt).add_done_callback(lambda _: self._changed.set())

    async def _await_search(self) -> None:
        while self._search and not self._tunnels:
            self._changed.clear()
            await self._changed.wait()

    async def _punch(self) -> None:
        if "udp" not in self._protocols:
            await asyncio.sleep(TCP_BEFORE_QUIC_SECONDS)
        if "udp" in self._protocols or "tcp" not in self._tunnels:
            await self._try("quic")

    async def _try(self, kind: TunnelKind) -> None:
        if kind not in self._tunnels:
            with suppress(Failure):
                await self._open(kind)

    async def _open_relay(self) -> Tunnel:
        async with self._relay_turn:
            if self._relay_refusal and time.monotonic() - self._relay_refusal[0] < RETRY_RELAY_SECONDS:
                raise Failure(self._relay_refusal[1].code, self._relay_refusal[1].message)
            try:
                return self._tunnels.get("relay") or await self._open("relay")
            except Failure as failure:
                self._relay_refusal = time.monotonic(), failure
                raise

    async def _open(self, kind: TunnelKind) -> Tunnel:
        connection = await self._connect(kind)
        log.info("Opened a tunnel by %s", kind)
        tunnel = self._tunnels[kind] = Tunnel(connection, self._owner)
        self._changed.set()
        return tunnel
