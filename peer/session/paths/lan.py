"""The host announces its port on the local network, and a guest who hears of it dials."""

import asyncio
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from peer.errors import Failure
from peer.session.paths.base import MAX_HOSTS, Entrance, GuestSide, Listing, NetworkPath
from peer.session.timing import at_most

if TYPE_CHECKING:
    from peer.net.lan import Announcer

QUICK_ANSWER_SECONDS = 0.05
LISTED_FIRST_SECONDS = 0.15
"""Starting mDNS takes 25 ms. A join is spared that if the directory and its host both answer at once."""
DIRECTORY_FIRST_SECONDS = 1.0
"""With no password, only the directory's word tells a public room's host from a neighbour who poses."""


class LanEntrance(Entrance):
    _announcer: "Announcer | None" = None

    def open(self) -> None:
        if port := self.host.ports.numbers.room:
            self.host.tasks.start(self._start_announcing(port))

    def publish(self, listing: Listing) -> None:
        if self._announcer:
            properties = asdict(summary) if (summary := listing.public_summary) else {}
            self._announcer.announce(listing.locator, {key: str(value) for key, value in properties.items()})

    async def close(self) -> None:
        if self._announcer:
            await self._announcer.close()

    async def _start_announcing(self, port: int) -> None:
        from peer.net.lan import Announcer  # It takes 25 ms, so it comes after the code is shown.

        host = self.host
        self._announcer = Announcer(
            "room", host.settings.interface, port, host.listener.fingerprint, self._on_outcome
        )
        host.publish()

    def _on_outcome(self, failure: Failure | None) -> None:
        self.host.reachability.no_mdns = failure
        self.host.publish()


async def listen_for_hosts(guest: GuestSide) -> None:
    if guest.settings.relay_only:
        return
    if guest.directory:
        seconds = QUICK_ANSWER_SECONDS if guest.has_password else DIRECTORY_FIRST_SECONDS
        await at_most(seconds, guest.directory_answered.wait())
    if guest.findings.slots:
        await asyncio.sleep(LISTED_FIRST_SECONDS)
    from peer.net.lan import Browser  # It takes 15 ms, so the other paths set out first.

    def on_change() -> None:
        guest.findings.no_mdns = browser.failure
        for record in browser.records:
            if record.name == guest.locator and _believes(guest, record.fingerprint):
                endpoints = guest.findings.nearby.setdefault(record.fingerprint, record.endpoints)
                guest.race.dial(endpoints, record.fingerprint)

    browser = Browser("room", guest.settings.interface, on_change)
    try:
        await asyncio.Future()
    finally:
        await browser.close()


def _believes(guest: GuestSide, fingerprint: str) -> bool:
    slots = guest.findings.slots
    disowned = not guest.has_password and slots and fingerprint not in slots
    return not disowned and guest.race.wants(fingerprint) and len(guest.findings.nearby) < MAX_HOSTS


PATH = NetworkPath(LanEntrance, seek=listen_for_hosts)
