"""Finding whoever hosts a locator, by every path at once, and saying why when nobody can be reached."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Collection
from contextlib import aclosing
from functools import partial

from msgspec.structs import replace

from matchmaker import contract
from peer.directory import Directory
from peer.directory.patience import PATIENCE_SECONDS
from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.connection import Connection
from peer.net.handshake import Credential
from peer.net.race import Race
from peer.protocol import events
from peer.session.paths.detours import Detours
from peer.session.paths.verdict import Findings
from peer.settings import Settings
from peer.tasks import Tasks

LISTEN_SECONDS = 2.0
"""How long the LAN and the directory get to name a host."""
RELIST_SECONDS = 5.0
"""How long a host gets to list its room again at a directory that woke up empty."""
EAGER_POLL_SECONDS = 0.4
"""While a listed host stays silent, or a listing has none, its heir may appear at any moment."""
POLL_SECONDS = 1.2
MAX_HOSTS = 8
"""Heard of on the LAN, and again at the directory."""


async def search(
    settings: Settings,
    directory: Directory | None,
    locator: str,
    credential: Credential,
    *,
    at: tuple[str, int] | None = None,
    skip: Collection[str] = (),
    patient: bool = True,
    on_status: Callable[[events.Status], None] = lambda status: None,
) -> AsyncGenerator[Connection, None]:
    """Yield one connection to each host that knows the credential, then raise the most telling `Failure`.

    Close the generator to call off what is left.
    """
    race = Race(credential, settings.interface, skip)
    settings = replace(settings, directory=directory.url if directory else None)
    seeker = Seeker(settings, locator, race, has_password=bool(credential.password))
    sources = Tasks()
    try:
        if directory:
            sources.start(seeker.follow_directory(directory))
            race.stay_open(partial(seeker.wait_for_directory, patient, on_status))
        if not settings.relay_only:
            if at:
                seeker.findings.at = Endpoint(*at)
                race.dial([seeker.findings.at], None)
            sources.start(seeker.follow_lan(directory is not None))
        race.stay_open(partial(_any_of, race.refused, seconds=LISTEN_SECONDS))
        async with aclosing(race.winners()) as winners:
            async for connection in winners:
                yield connection
    finally:
        await sources.close()
    raise seeker.findings.verdict(race.refusals, race.obstacles)


class Seeker:
    """Enters hosts in the race as it hears of them, so a new one never waits behind a dead one."""

    def __init__(self, settings: Settings, locator: str, race: Race, has_password: bool) -> None:
        self.findings = Findings(settings, locator)
        self._settings = settings
        self._locator = locator
        self._race = race
        self._has_password = has_password
        self._settled = asyncio.Event()
        self._listed = asyncio.Event()

    async def follow_lan(self, with_directory: bool) -> None:
        if with_directory and not self._has_password:
            await _any_of(self._settled, seconds=LISTEN_SECONDS / 2)
        from peer.net.lan import Browser  # Slow to import, so the other paths set out first.

        def on_change() -> None:
            for record in browser.records:
                if record.name == self._locator and self._believes(record.fingerprint):
                    self.findings.nearby.setdefault(record.fingerprint, record.endpoints)
                    self._race.dial(self.findings.nearby[record.fingerprint], record.fingerprint)

        browser = Browser("room", self._settings.interface, on_change)
        try:
            await asyncio.Future()
        finally:
            await browser.close()

    def _believes(self, fingerprint: str) -> bool:
        # With no password, only the directory's word tells a public room's host from a neighbour who poses.
        disowned = not self._has_password and self.findings.slots and fingerprint not in self.findings.slots
        return not disowned and self._race.wants(fingerprint) and len(self.findings.nearby) < MAX_HOSTS

    async def follow_directory(self, directory: Directory) -> None:
        while True:
            try:
                listing = await directory.look_up(self._locator)
            except Failure as failure:
                self.findings.directory = failure
                if failure.code != "directory_waking":
                    self._settled.set()
                await asyncio.sleep(POLL_SECONDS)
            else:
                self.findings.directory = listing
                for slot in listing.slots:
                    self._try(directory, slot)
                self._settled.set()
                self._listed.set()
                eager = all(self._race.wants(slot.fingerprint) for slot in listing.slots)
                await asyncio.sleep(EAGER_POLL_SECONDS if eager else POLL_SECONDS)

    def _try(self, directory: Directory, slot: contract.Slot) -> None:
        slots, race = self.findings.slots, self._race
        if not race.wants(slot.fingerprint) or len(slots) >= MAX_HOSTS:
            return
        if not self._settings.relay_only:  # A slot that we know may have gained an endpoint from its router.
            race.dial([Endpoint(each.host, each.port) for each in slot.endpoints], slot.fingerprint)
        if slot.fingerprint not in slots:
            detours = Detours(self._settings, directory, self._locator, slot)
            race.pursue(partial(detours.join, race), slot.fingerprint)
        slots[slot.fingerprint] = slot

    async def wait_for_directory(self, patient: bool, on_status: Callable[[events.Status], None]) -> None:
        await _any_of(self._settled, seconds=LISTEN_SECONDS)
        refused = self._race.refused
        if self._settled.is_set() or refused.is_set() or not patient:
            return
        waiting = "Waiting for the directory. One that was asleep takes about a minute to wake."
        on_status(events.Status("directory", waiting))
        try:
            await _any_of(self._settled, refused, seconds=PATIENCE_SECONDS)
            if self.findings.directory_code == "room_not_found":
                await _any_of(self._listed, refused, seconds=RELIST_SECONDS)
        finally:
            on_status(events.Status("directory", "No longer waiting for the directory.", done=True))


async def _any_of(*signals: asyncio.Event, seconds: float) -> None:
    waits = [asyncio.create_task(signal.wait()) for signal in signals]
    try:
        await asyncio.wait(waits, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
