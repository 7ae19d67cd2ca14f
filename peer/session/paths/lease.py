"""Keeping a room's slot at the directory, through its sleeps, restarts and lost disks."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from matchmaker import contract
from peer.directory import Directory, is_passing
from peer.directory.patience import Backoff
from peer.errors import Failure
from peer.tasks import Tasks

PARTING_SECONDS = contract.LEASE_SECONDS
"""How long a host that has ended goes on trying to tell the directory. After that its slot has lapsed."""
FORGOTTEN_PAUSE_SECONDS = 0.2

log = logging.getLogger(__name__)


class Claim(NamedTuple):
    locator: str
    key: str


class LeaseKeeper:
    """Tells `on_change` of each grant, or of why there is none, and `on_knock` of each guest."""

    def __init__(
        self,
        directory: Directory,
        on_change: Callable[[contract.Lease | Failure], None],
        on_knock: Callable[[contract.Knock], None],
    ) -> None:
        self._directory = directory
        self._on_change = on_change
        self._on_knock = on_knock
        self._wanted: tuple[Claim, contract.Announcement] | None = None
        self._held: Claim | None = None
        self._known_heir: str | None = None
        self._stale = asyncio.Event()
        self._announcing = asyncio.Lock()
        self._feed: asyncio.Task[None] | None = None
        self._tasks = Tasks()

    def want(self, claim: Claim, announcement: contract.Announcement) -> None:
        if not self._wanted:
            self._tasks.start(self._keep())
        if self._wanted != (claim, announcement):
            self._wanted = claim, announcement
            self._stale.set()

    def announce_again(self) -> None:
        self._stale.set()

    async def close(self, last: bool) -> None:
        """This waits for the directory, for up to `PARTING_SECONDS`."""
        try:
            # An announcement still on its way would bring the listing back.
            await self._announcing.acquire()
        finally:
            await self._tasks.close()
        # Even if we were never granted a slot: the key may hold one from when this peer last hosted.
        backoff, deadline = Backoff(), time.monotonic() + PARTING_SECONDS
        late = False
        while self._wanted and time.monotonic() < deadline:
            try:
                if late:  # This fails if the listing has gone, which announcing would bring back.
                    await self._directory.look_up(self._wanted[0].locator)
                await self._part(*self._wanted, last)
                return
            except Failure as failure:
                # A listing that is another's may yet be passed to us, by a host before us who is late too.
                awaited = failure.code == "locator_taken" and self._wanted[1].heir
                if not (is_passing(failure) or awaited):
                    return
                await asyncio.sleep(backoff.after(failure))
                late = True

    async def _part(self, claim: Claim, announcement: contract.Announcement, last: bool) -> None:
        if last:
            await self._directory.close_room(*claim)
            return
        if announcement.heir != self._known_heir:  # Named a moment ago, and about to need the listing.
            # As provisional, it cannot take the listing from a host who has named us its heir meanwhile.
            await self._directory.announce(*claim, replace(announcement, provisional=True))
            self._known_heir = announcement.heir
        await self._directory.vacate(*claim)

    async def _keep(self) -> None:
        backoff = Backoff()
        while self._wanted:
            self._stale.clear()
            claim, announcement = self._wanted
            retry = None
            try:
                async with self._announcing:
                    granted = await self._directory.announce(*claim, announcement)
            except Failure as failure:
                log.debug("The room is not listed: %s", failure.code)
                retry = backoff.after(failure)
                if claim == self._wanted[0]:
                    self._on_change(failure)
            else:
                log.debug("The room is listed, in the %s's slot", granted.slot)
                backoff = Backoff()
                self._known_heir = announcement.heir
                self._hold(claim)
                if claim == self._wanted[0]:
                    self._on_change(granted)
            with suppress(TimeoutError):
                async with asyncio.timeout(retry):
                    await self._stale.wait()

    def _hold(self, claim: Claim) -> None:
        before, self._held = self._held, claim
        if before and before.locator != claim.locator:
            self._tasks.start(self._abandon(before))
        if not self._feed or self._feed.done() or before != claim:
            if self._feed:
                self._feed.cancel()
            self._feed = self._tasks.start(self._follow(claim))

    async def _abandon(self, claim: Claim) -> None:
        with suppress(Failure):
            await self._directory.close_room(*claim)

    async def _follow(self, claim: Claim) -> None:
        def on_outage(failure: Failure | None) -> None:
            if failure:
                self._on_change(failure)
            else:
                self._stale.set()

        with suppress(Failure):
            async for knock in self._directory.knocks(*claim, on_outage):
                self._on_knock(knock)
        # The directory has forgotten us. The pause is for one that forgets every time.
        await asyncio.sleep(FORGOTTEN_PAUSE_SECONDS)
        self._stale.set()
