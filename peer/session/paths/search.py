"""Finding whoever hosts a locator, by every path at once, and saying why when nobody can be reached."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Collection
from contextlib import aclosing
from functools import partial

from msgspec.structs import replace

from matchmaker import contract
from peer.directory import Directory
from peer.directory.patience import PATIENCE_SECONDS
from peer.errors import Failure
from peer.net import handshake
from peer.net.addresses import Endpoint, nearby
from peer.net.connection import Connection
from peer.net.handshake import Credential
from peer.net.race import Race
from peer.protocol import events, messages
from peer.session.paths.base import MAX_HOSTS, GuestSide
from peer.session.paths.registry import PATHS
from peer.session.paths.verdict import Findings
from peer.settings import Settings
from peer.tasks import Tasks

LISTEN_SECONDS = 2.0
"""How long the LAN and the directory get to name a host."""
SLOW_ANSWER_SECONDS = 5.0
"""How long even a hurried search waits for the directory's first answer."""
RELIST_SECONDS = 8.0
"""How long a host gets to list its room, when there is reason to think that it is about to."""
SLOW_DIRECTORY_SECONDS = 1.0
EAGER_POLL_SECONDS = 0.4
"""While a listed host stays silent, or a listing has none, its heir may appear at any moment."""
POLL_SECONDS = 1.2
SETTING_OUT_SECONDS = 0.02
"""About how long the first request to the directory takes to leave."""
MAX_HEIRS = 3

OnStatus = Callable[[events.Status], None]


async def search(
    settings: Settings,
    directory: Directory | None,
    locator: str,
    credential: Credential,
    *,
    at: tuple[str, int] | None = None,
    heirs: Collection[messages.HeirAddress] = (),
    skip: Collection[str] = (),
    patient: bool = True,
    linked: bool = False,
    on_status: OnStatus = lambda status: None,
) -> AsyncGenerator[Connection, None]:
    """Yield one connection to each host that knows the credential, then raise the most telling `Failure`.

    A `patient` search waits for a directory to wake, and spares the relay. A `linked` one has its locator
    from a link, so it was not mistyped. Close the generator to call off what is left.
    """
    race = Race(credential, settings.interface, skip)
    settings = replace(settings, directory=directory.url if directory else None)
    findings = Findings(settings, locator, at=Endpoint(*at) if at and not settings.relay_only else None)
    hints = {each for one in list(heirs)[-MAX_HEIRS:] if one.port for each in nearby(one.hosts, one.port)}
    guest = GuestSide(settings, directory, locator, race, findings, bool(credential.password), patient, hints)
    sources = Tasks()
    try:
        if directory:
            lookout = DirectoryLookout(guest, directory)
            sources.start(lookout.follow())
            race.stay_open(partial(lookout.wait, linked, on_status))
        for path in PATHS:
            if path.seek:
                sources.start(path.seek(guest))
        sources.start(_prepare_handshake(guest))
        race.stay_open(partial(_any_of, race.refused, seconds=LISTEN_SECONDS))
        async with aclosing(race.winners()) as winners:
            async for connection in winners:
                yield connection
    finally:
        await sources.close()
    raise findings.verdict(race.refusals, race.obstacles)


class DirectoryLookout:
    """Has each path try a host as soon as it is listed, so a new one never waits behind a dead one."""

    def __init__(self, guest: GuestSide, directory: Directory) -> None:
        self._guest = guest
        self._directory = directory
        self._heard = asyncio.Event()
        """Even that it is still waking."""
        self._listed = asyncio.Event()

    async def follow(self) -> None:
        guest = self._guest
        while True:
            try:
                listing = await self._directory.look_up(guest.locator)
            except Failure as failure:
                guest.findings.directory = failure
                eager = not guest.patient and failure.code == "room_not_found"
            else:
                guest.findings.directory = listing
                for slot in listing.slots:
                    self._try(slot)
                self._listed.set()
                eager = all(guest.race.wants(slot.fingerprint) for slot in listing.slots)
            self._heard.set()
            if guest.findings.directory_code != "directory_waking":
                guest.directory_answered.set()
            await asyncio.sleep(EAGER_POLL_SECONDS if eager else POLL_SECONDS)

    async def wait(self, linked: bool, on_status: OnStatus) -> None:
        """Keep the search open for as long as the directory may yet name a host."""
        guest, began = self._guest, time.monotonic()
        answered, refused = guest.directory_answered, guest.race.refused
        if not guest.patient:
            await _any_of(self._heard, refused, seconds=SLOW_ANSWER_SECONDS)
            return
        await _any_of(answered, refused, seconds=LISTEN_SECONDS)
        # A host shows its link before it is listed, and a directory that slept has forgotten its rooms.
        soon_listed = linked or time.monotonic() - began >= min(SLOW_DIRECTORY_SECONDS, LISTEN_SECONDS)
        await _any_of(self._listed, refused, seconds=began + LISTEN_SECONDS - time.monotonic())

        def unlisted() -> bool:
            return soon_listed and guest.findings.directory_code == "room_not_found"

        if refused.is_set() or (answered.is_set() and not unlisted()):
            return
        waking = "Waiting for the directory. One that was asleep takes about a minute to wake."
        on_status(events.Status("directory", "Waiting for the room to be listed." if unlisted() else waking))
        try:
            await _any_of(answered, refused, seconds=PATIENCE_SECONDS)
            if unlisted():
                await _any_of(self._listed, refused, seconds=RELIST_SECONDS)
        finally:
            on_status(events.Status("directory", "No longer waiting for the directory.", done=True))

    def _try(self, slot: contract.Slot) -> None:
        guest, slots = self._guest, self._guest.findings.slots
        if (
            guest.race.wants(slot.fingerprint)
            and slots.get(slot.fingerprint) != slot
            and len(slots) < MAX_HOSTS
        ):
            slots[slot.fingerprint] = slot
            for path in PATHS:
                if path.try_slot:
                    path.try_slot(guest, slot)


async def _prepare_handshake(guest: GuestSide) -> None:
    if guest.directory:
        await _any_of(guest.directory_answered, seconds=SETTING_OUT_SECONDS)
    await handshake.prepare()


async def _any_of(*signals: asyncio.Event, seconds: float) -> None:
    waiting = Tasks()
    waits = [waiting.start(signal.wait()) for signal in signals]
    try:
        await asyncio.wait(waits, timeout=max(seconds, 0), return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
