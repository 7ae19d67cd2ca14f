"""The rules of one room's listing: who may hold which slot, and for how long. There is no I/O here.

A listing has a slot for the host and one for its heir. Each belongs to a key, and is a lease that its holder
must keep renewing. Once both leases have ended, the locator is free for another room, unless the listing is
resumable. Then it is paused: for as long as the room's seats are held, only its own keys can use the locator.
"""

from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from matchmaker.contract import (
    LEASE_SECONDS,
    PRIVATE_PAUSE_SECONDS,
    PUBLIC_PAUSE_SECONDS,
    Announcement,
    Slot,
    Summary,
)
from matchmaker.errors import Refusal


class SlotHolder(Struct, frozen=True):
    """A key has the right to a slot. With no `slot`, the peer is not hosting at present."""

    key_hash: str
    slot: Slot | None = None
    until: float = 0


class StoredListing(Struct, frozen=True):
    host: SlotHolder
    heir: SlotHolder | None
    summary: Summary | None
    resumable: bool = False
    hidden: bool = False
    """The room is paused, and has been taken off the lobby's lists."""
    public: bool = False
    """Its code has no secret, even while it has no `summary`."""

    @property
    def holders(self) -> list[SlotHolder]:
        return [self.host, self.heir] if self.heir else [self.host]

    @property
    def leased_until(self) -> float:
        return max(holder.until for holder in self.holders)

    @property
    def expires_at(self) -> float:
        if not self.resumable:
            return self.leased_until
        return self.leased_until + (PUBLIC_PAUSE_SECONDS if self.summary else PRIVATE_PAUSE_SECONDS)

    def is_paused(self, now: float) -> bool:
        return self.resumable and self.leased_until <= now

    def live(self, now: float) -> list[tuple[SlotHolder, Slot]]:
        return [(holder, holder.slot) for holder in self.holders if holder.slot and holder.until > now]

    def role(self, key_hash: str) -> Literal["host", "heir"]:
        """Raises `locator_taken` for a key that holds neither slot."""
        if key_hash == self.host.key_hash:
            return "host"
        if self.heir and key_hash == self.heir.key_hash:
            return "heir"
        raise Refusal("locator_taken", "Another room has this code.")

    def with_holder(self, holder: SlotHolder) -> Self:
        return replace(self, **{self.role(holder.key_hash): holder})


def announce(
    record: StoredListing | None, key_hash: str, announcement: Announcement, now: float
) -> StoredListing:
    slot = Slot(**{name: getattr(announcement, name) for name in Slot.__struct_fields__})
    holder = SlotHolder(key_hash, slot, now + LEASE_SECONDS)
    if record and record.role(key_hash) == "heir" and announcement.provisional:
        return replace(record.with_holder(holder), hidden=False)
    listing = StoredListing(holder, None, announcement.summary, public=announcement.public)
    if announcement.heir is None or announcement.heir == key_hash:
        return replace(listing, resumable=announcement.resumable)
    # A room with an heir may go on under a key that was never announced, which must not be locked out.
    if record and record.heir and record.heir.key_hash == announcement.heir:
        return replace(listing, heir=record.heir)
    return replace(listing, heir=SlotHolder(announcement.heir))


def vacate(record: StoredListing, key_hash: str) -> StoredListing | None:
    """The lease runs on, which keeps the code for the heir while it takes over."""
    if record.role(key_hash) == "host":
        return record.with_holder(replace(record.host, slot=None)) if record.heir else None
    # When both have gone, whoever hosts the room now is a third, who must be able to claim the code.
    return record.with_holder(SlotHolder(key_hash)) if record.host.slot else None


def pause(record: StoredListing, key_hash: str, now: float) -> StoredListing:
    """End this key's lease, and keep the locator. If the other slot is live, the room goes on there."""
    stopped = replace(record.with_holder(SlotHolder(key_hash, None, now)), resumable=True)
    return replace(stopped, hidden=stopped.is_paused(now))
