"""Keeping a room's slot at the directory, through its sleeps, restarts and lost disks."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from matchmaker import contract
from peer.directory import Directory
from peer.directory.patience import pauses
from peer.errors import Failure
from peer.tasks import Tasks


class Claim(NamedTuple):
    locator: str
    key: str


class Lease:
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

    async def close(self, last: bool) -> None:
        """Bound this: it waits for the directory."""
        try:
            # An announcement still on its way would bring the listing back.
            await self._announcing.acquire()
        finally:
            await self._tasks.close()
        if not self._held or not self._wanted:
            return
        with suppress(Failure):
            if last:
                await self._directory.close_room(*self._held)
                return
            announcement = self._wanted[1]
            if announcement.heir != self._known_heir:  # Named a moment ago, and about to need the listing.
                await self._directory.announce(*self._held, announcement)
            await self._directory.vacate(*self._held)

    async def _keep(self) -> None:
        delays = pauses()
        while self._wanted:
            self._stale.clear()
            claim, announcement = self._wanted
            retry = None
            try:
                async with self._announcing:
                    granted = await self._directory.announce(*claim, announcement)
            except Failure as failure:
                retry = next(delays)
                if claim == self._wanted[0]:
                    self._on_change(failure)
            else:
                delays = pauses()
                self._known_heir = announcement.heir
                self._hold(claim)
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
        await asyncio.sleep(next(pauses()))
        self._stale.set()
