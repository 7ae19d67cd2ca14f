"""Keeping a port open at the router for as long as it is needed, and no longer."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from peer.errors import Failure
from peer.net.addresses import Endpoint, parse
from peer.net.interfaces import interfaces, own_addresses
from peer.net.routers.base import PortWish, Router
from peer.net.routers.gateways import default_gateways
from peer.net.routers.pcp import NatPmpRouter, PcpRouter
from peer.net.routers.upnp import UpnpRouter
from peer.tasks import Tasks
from peer.threads import in_thread

RENEW_SECONDS = 60.0
"""This is far sooner than the lease needs, because a renewal is also how a router's reboot is noticed."""
RELEASE_SECONDS = 0.5
START_AFTER = {"PCP": 0.0, "NAT-PMP": 0.1, "UPnP": 0.2}
"""UPnP takes a process, which is spared if the router answers sooner, or the port is no longer needed."""
FAILURES = ["no_router", "upnp_missing", "upnp_broken", "upnp_refused", "carrier_nat", "double_nat"]
"""They run from the least telling to the most."""

log = logging.getLogger(__name__)


def router_facing(interface: str | None) -> list[str]:
    own = map(parse, own_addresses(interface))
    return [str(each) for each in own if each.version == 4 and not (each.is_loopback or each.is_link_local)]


def candidates(interface: str | None, wish: PortWish) -> list[Router]:
    """Try each protocol on each interface, since the default route may be a VPN's. It may block."""
    addresses, gateways = router_facing(interface), default_gateways()
    links = [own for own in interfaces() if str(own.ip) in addresses]
    return [
        kind(str(own.ip), wish, gateway)
        for kind in (PcpRouter, NatPmpRouter)
        for own in links
        for gateway in gateways
        if parse(gateway) in own.network
    ] + [UpnpRouter(address, wish) for address in addresses]


class Mapping:
    """Opens a local port to the internet in the background, and tells `on_change` where, or why not."""

    failure = None
    """As a connection's carrier, a mapping never ends it."""

    def __init__(
        self,
        interface: str | None,
        port: int,
        on_change: Callable[[Endpoint | Failure], object] = lambda outcome: None,
        *,
        outside: int | None = None,
    ) -> None:
        self._interface = interface
        self._wish = PortWish(port, outside)
        self._preferred = port
        self._on_change = on_change
        self._router: Router | None = None
        self._first: asyncio.Future[Endpoint | Failure] = asyncio.Future()
        self._due = asyncio.Event()
        self._releases = Tasks()
        self._task = Tasks().start(self._keep())

    async def opened(self) -> Endpoint:
        """Wait for the first try."""
        outcome = await self._first
        if isinstance(outcome, Failure):
            raise outcome
        return outcome

    def renew_now(self) -> None:
        self._due.set()

    def send_warnings_to(self, on_warning: Callable[[Failure], None]) -> None:
        """A router gives none."""

    def release(self) -> asyncio.Task[None]:
        if not self._task.cancelling():
            self._task.cancel()
        return self._task

    async def _keep(self) -> None:
        try:
            while True:
                self._due.clear()
                outcome = await self._renew()
                if not self._first.done():
                    self._first.set_result(outcome)
                self._on_change(outcome)
                with suppress(TimeoutError):
                    async with asyncio.timeout(RENEW_SECONDS):
                        await self._due.wait()
        finally:
            if self._router:
                self._let_go(self._router)
            with suppress(TimeoutError):
                async with asyncio.timeout(RELEASE_SECONDS):
                    await self._releases.join()

    async def _renew(self) -> Endpoint | Failure:
        if router := self._router:
            # We may have moved to another address, and the router may have rebooted to another port.
            if any(str(own.ip) == router.inside_address for own in interfaces()):
                with suppress(Failure):
                    return await self._forward(router)
            self._router = None
            await self._let_go(router)
        routers = await in_thread(candidates, self._interface, self._wish)
        if not routers:
            return Failure("no_router", "No network with a router is in use.")
        return await self._try_each(routers)

    async def _try_each(self, routers: list[Router]) -> Endpoint | Failure:
        """All are looked for at once, and asked one at a time, so that only one rule is ever made."""
        failures, turn, trying = [], asyncio.Lock(), Tasks()

        async def attempt(router: Router) -> Endpoint | None:
            await asyncio.sleep(START_AFTER[router.protocol])
            try:
                await in_thread(router.find)
                await turn.acquire()  # The one that succeeds keeps it.
            except Failure as failure:
                failures.append(failure)
                return None
            try:
                endpoint = await self._forward(router)
            except Failure as failure:
                failures.append(failure)
                await self._let_go(router)
                turn.release()
                return None
            self._router = router
            return endpoint

        try:
            for finished in asyncio.as_completed([trying.start_awaited(attempt(each)) for each in routers]):
                if endpoint := await finished:
                    return endpoint
        finally:
            await trying.close()
            for router in routers:
                if router is not self._router:
                    self._let_go(router)
        log.debug("No port was opened: %s", [failure.code for failure in failures])
        return max(failures, key=lambda failure: FAILURES.index(failure.code))

    async def _forward(self, router: Router) -> Endpoint:
        endpoint = await in_thread(router.forward, self._preferred)
        log.debug("A port is open, by %s", router.protocol)
        self._preferred = endpoint.port
        return endpoint

    def _let_go(self, router: Router) -> Awaitable[None]:
        return asyncio.shield(self._releases.start(in_thread(router.release)))
