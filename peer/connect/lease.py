"""Keeping a room's slot at the directory, through its sleeps, restarts and lost disks."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple, Protocol

from msgspec.structs import asdict, replace

from matchmaker import contract
from peer.directory import Backoff, Directory, is_passing
from peer.errors import Failure
from peer.network import RoomFate, RoomListing
from peer.protocol import events
from peer.tasks import Tasks

UNLISTING_SECONDS = contract.LEASE_SECONDS
"""A host that has ended tries this long to tell the directory. After that its slot has lapsed anyway."""
FORGOTTEN_PAUSE_SECONDS = 0.2

log = logging.getLogger(__name__)


class ListingKey(NamedTuple):
    locator: str
    key: str


class ListingWatcher(Protocol):
    def __call__(self, *, ours: bool) -> None:
        """`RoomDoor.listing_changed` describes it."""


class LeaseKeeper:
    """Tells `on_change` of each grant, or of why there is none, and `on_knock` of each guest.

    `on_ownership` is told only when the answer is news.
    """

    def __init__(
        self,
        directory: Directory,
        on_change: Callable[[contract.Lease | Failure], None],
        on_knock: Callable[[contract.Knock], None],
        on_ownership: ListingWatcher,
    ) -> None:
        self._directory = directory
        self._on_change = on_change
        self._on_knock = on_knock
        self._on_ownership = on_ownership
        self._told_slot: Literal["host", "heir", "taken"] | None = None
        self._closed = False
        self._wanted: tuple[ListingKey, contract.Announcement] | None = None
        self._held: ListingKey | None = None
        self._known_heir: str | None = None
        self._stale = asyncio.Event()
        self._announcing = asyncio.Lock()
        self._feed: asyncio.Task[None] | None = None
        self._tasks = Tasks()

    def want(self, room: RoomListing, slot: contract.Slot) -> None:
        """List this room, with these ways to reach its host."""
        listing = ListingKey(room.locator, room.key)
        announcement = contract.Announcement(
            **asdict(replace(slot, provisional=room.provisional)),
            heir=room.heir,
            summary=summarise(room.summary) if room.summary else None,
            public=room.public,
            resumable=room.resumable,
        )
        if not self._wanted:
            self._tasks.start(self._keep())
        elif self._wanted[0] != listing:
            self._told_slot = None
        if self._wanted != (listing, announcement):
            self._wanted = listing, announcement
            self._stale.set()

    def announce_again(self) -> None:
        self._told_slot = None
        self._stale.set()

    async def close(self, fate: RoomFate) -> None:
        """Give up the slot, or the whole listing if the room has ended. It can take `UNLISTING_SECONDS`."""
        self._closed = True
        try:
            # An announcement still on its way would bring the listing back.
            await self._announcing.acquire()
        finally:
            await self._tasks.close()
        # This is done even if we were never granted a slot, since the key may hold one from an earlier time.
        backoff, deadline = Backoff(), time.monotonic() + UNLISTING_SECONDS
        late = False
        while self._wanted and time.monotonic() < deadline:
            try:
                if late:  # This fails if the listing has gone, which announcing would bring back.
                    await self._directory.look_up(self._wanted[0].locator)
                await self._unlist(*self._wanted, fate)
                return
            except Failure as failure:
                # A listing that is another's may yet be passed to us, by a host before us who is late too.
                awaited = failure.code == "locator_taken" and self._wanted[1].heir
                if not (is_passing(failure) or awaited):
                    return
                await asyncio.sleep(backoff.after(failure))
                late = True

    async def _unlist(self, listing: ListingKey, announcement: contract.Announcement, fate: RoomFate) -> None:
        if fate == "ended":
            await self._directory.close_room(*listing)
            return
        if fate == "paused":
            await self._directory.pause_room(*listing)
            return
        if announcement.heir != self._known_heir:  # The directory has yet to hear of this heir.
            # A provisional announcement cannot take the listing from a host who has since named us heir.
            await self._directory.announce(*listing, replace(announcement, provisional=True))
            self._known_heir = announcement.heir
        await self._directory.vacate(*listing)

    async def _keep(self) -> None:
        backoff = Backoff()
        while self._wanted:
            self._stale.clear()
            listing, announcement = self._wanted
            retry = None
            try:
                async with self._announcing:
                    granted = await self._directory.announce(*listing, announcement)
            except Failure as failure:
                log.debug("The room is not listed: %s", failure.code)
                retry = backoff.after(failure)
                if listing == self._wanted[0]:
                    self._report(failure)
            else:
                log.debug("The room is listed, in the %s's slot", granted.slot)
                backoff = Backoff()
                self._known_heir = announcement.heir
                self._hold(listing)
                if listing == self._wanted[0]:
                    self._report(granted)
            with suppress(TimeoutError):
                async with asyncio.timeout(retry):
                    await self._stale.wait()

    def _report(self, outcome: contract.Lease | Failure) -> None:
        if self._closed:
            return
        before = self._told_slot
        if isinstance(outcome, contract.Lease):
            self._told_slot = outcome.slot
        else:
            self._told_slot = "taken" if outcome.code == "locator_taken" else None
        self._on_change(outcome)
        if self._told_slot not in (None, before):
            self._on_ownership(ours=self._told_slot != "taken")

    def _hold(self, listing: ListingKey) -> None:
        before, self._held = self._held, listing
        if before and before.locator != listing.locator:
            self._tasks.start(self._abandon(before))
        if not self._feed or self._feed.done() or before != listing:
            if self._feed:
                self._feed.cancel()
            self._feed = self._tasks.start(self._follow(listing))

    async def _abandon(self, listing: ListingKey) -> None:
        with suppress(Failure):
            await self._directory.close_room(*listing)

    async def _follow(self, listing: ListingKey) -> None:
        def on_outage(failure: Failure | None) -> None:
            if failure:
                self._report(failure)
            else:
                self._stale.set()

        with suppress(Failure):
            async for knock in self._directory.knocks(*listing, on_outage):
                self._on_knock(knock)
        # The directory has forgotten us. The pause is for one that forgets every time.
        await asyncio.sleep(FORGOTTEN_PAUSE_SECONDS)
        self._stale.set()


def summarise(room: events.OpenRoom) -> contract.Summary:
    return contract.Summary(
        room.game[: contract.MAX_GAME_LABEL],
        room.host,
        room.players,
        room.seats,
        "playing" if room.phase == "playing" else "waiting",
        room.title[: contract.MAX_TITLE],
    )
