"""The host listens on a port, which its router may open to the internet, and the guest dials it."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from matchmaker import contract
from peer.errors import Failure
from peer.net import sockets, tls
from peer.net.addresses import Endpoint
from peer.session.paths.base import Entrance, GuestSide, Listing, NetworkPath
from peer.tasks import Tasks

if TYPE_CHECKING:
    from peer.net.routers.mapping import Mapping

REDIAL_SECONDS = 0.4


class PortEntrance(Entrance):
    _mapping: "Mapping | None" = None
    _seen_from: str | None = None

    def open(self) -> None:
        host = self.host
        if listening := host.ports.listen_for_peers():
            host.listener.take_calls(listening)
            if host.reachability.asks_router:
                from peer.net.routers.mapping import Mapping  # It takes 4 ms, which guests save.

                address = host.settings.address
                port, outside = sockets.port_of(listening), address[1] if address else None
                self._mapping = Mapping(host.settings.interface, port, self._on_router, outside=outside)

    def publish(self, listing: Listing) -> None:
        # The directory notices a new public address long before the next renewal would.
        if seen := self.host.reachability.seen_from:
            if self._mapping and self._seen_from not in (None, seen):
                self._mapping.renew_now()
            self._seen_from = seen

    def describe(self, slot: contract.Announcement) -> contract.Announcement:
        endpoints = self.host.reachability.endpoints
        return replace(slot, endpoints=tuple(contract.Endpoint(*each) for each in endpoints))

    async def close(self) -> None:
        if self._mapping:
            await asyncio.wait([self._mapping.release()])

    def _on_router(self, outcome: Endpoint | Failure) -> None:
        self.host.reachability.router = outcome
        self.host.publish()


def dial_slot(guest: GuestSide, slot: contract.Slot) -> None:
    if not guest.settings.relay_only:
        guest.race.dial([Endpoint(each.host, each.port) for each in slot.endpoints], slot.fingerprint)


async def dial_known_addresses(guest: GuestSide) -> None:
    """The one that the player gave, and those where the heir will listen once it takes over."""
    if guest.settings.relay_only:
        return
    if guest.findings.at:
        guest.race.dial([guest.findings.at], None)
    silent = set(guest.heir_endpoints)

    async def dial(endpoint: Endpoint) -> None:
        # It joins the race only once it is answered, so that it holds up neither the relay nor the verdict.
        with suppress(OSError):
            plain = await sockets.connect(endpoint, guest.settings.interface)
            if endpoint in silent:
                silent.remove(endpoint)
                guest.race.enter(lambda: tls.secure_as_guest(plain), None)
            else:
                plain.sock.close()

    # Some systems drop a call to a closed port in silence, so no dial waits for the one before.
    dials = Tasks()
    try:
        while silent or dials:
            for endpoint in silent:
                dials.start(dial(endpoint))
            await asyncio.sleep(REDIAL_SECONDS)
    finally:
        await dials.close()


PATH = NetworkPath(PortEntrance, seek=dial_known_addresses, try_slot=dial_slot)
