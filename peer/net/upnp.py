"""Keeping a port open at the router for as long as it is needed, and no longer."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from peer.errors import Failure
from peer.net.addresses import Endpoint, interfaces, own_addresses, parse
from peer.net.router import Router, no_router
from peer.threads import in_thread

RENEW_SECONDS = 60.0
"""Far sooner than the lease needs: this is also how a router's reboot is noticed."""
RELEASE_SECONDS = 0.5


def router_facing(interface: str | None) -> list[str]:
    return [each for each in own_addresses(interface) if ":" not in each and not parse(each).is_loopback]


async def find_router(interface: str | None) -> Router:
    """The router that leads to the internet. Every interface is asked, as a VPN's often comes first."""

    def ask(address: str) -> Router | Failure:
        try:
            router = Router(address)
            router.outside_address()
        except Failure as failure:
            return failure
        return router

    asking = [asyncio.create_task(in_thread(ask, each)) for each in router_facing(interface)]
    failure = no_router() if asking else Failure("no_router", "No network with a router is in use.")
    try:
        for answer in asyncio.as_completed(asking):
            found = await answer
            if isinstance(found, Router):
                return found
            if failure.code == "no_router":
                failure = found
    finally:
        for task in asking:
            task.cancel()
    raise failure


class Mapping:
    """Opens a local port to the internet in the background, and tells `on_change` where, or why not."""

    failure = None
    """As a connection's carrier, a mapping never ends it."""

    def __init__(
        self,
        interface: str | None,
        port: int,
        on_change: Callable[[Endpoint | Failure], object] = lambda outcome: None,
    ) -> None:
        self._interface = interface
        self._port = port
        self._preferred = port
        self._on_change = on_change
        self._router: Router | None = None
        self._first: asyncio.Future[Endpoint | Failure] = asyncio.Future()
        self._task = asyncio.create_task(self._keep())

    async def opened(self) -> Endpoint:
        """Wait for the first try."""
        outcome = await self._first
        if isinstance(outcome, Failure):
            raise outcome
        return outcome

    def send_warnings_to(self, on_warning: Callable[[Failure], None]) -> None:
        """A router gives none."""

    def release(self) -> asyncio.Task[None]:
        if not self._task.cancelling():
            self._task.cancel()
        return self._task

    async def _keep(self) -> None:
        try:
            while True:
                outcome = await self._renew()
                if not self._first.done():
                    self._first.set_result(outcome)
                self._on_change(outcome)
                await asyncio.sleep(RENEW_SECONDS)
        finally:
            if self._router:
                with suppress(TimeoutError):
                    async with asyncio.timeout(RELEASE_SECONDS):
                        await in_thread(self._router.release, self._port)

    async def _renew(self) -> Endpoint | Failure:
        # We may have moved to another address, and the router may have rebooted to another port.
        if self._router and any(str(own.ip) == self._router.inside_address for own in interfaces()):
            with suppress(Failure):
                return await self._forward(self._router)
        try:
            self._router = await find_router(self._interface)
            return await self._forward(self._router)
        except Failure as failure:
            return failure

    async def _forward(self, router: Router) -> Endpoint:
        endpoint = await in_thread(router.forward, self._port, self._preferred)
        self._preferred = endpoint.port
        return endpoint
