"""The rules of one room's listing: who may hold which slot, and for how long. No I/O."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from matchmaker.contract import LEASE_SECONDS, Announcement, Slot, Summary
from matchmaker.errors import Refusal


class Holder(Struct, frozen=True):
    """A key's right to a slot. With no `slot`, the peer is not hosting at present."""

    key_hash: str
    slot: Slot | None = None
    until: float = 0


class Record(Struct, frozen=True):
    host: Holder
    heir: Holder | None
    summary: Summary | None

    @property
    def holders(self) -> list[Holder]:
        return [self.host, self.heir] if self.heir else [self.host]

    @property
    def expires_at(self) -> float:
        return max(holder.until for holder in self.holders)

    def live(self, now: float) -> list[tuple[Holder, Slot]]:
        return [(holder, holder.slot) for holder in self.holders if holder.slot and holder.until > now]

    def role(self, key_hash: str) -> Literal["host", "heir"]:
        if key_hash == self.host.key_hash:
            return "host"
        if self.heir and key_hash == self.heir.key_hash:
            return "heir"
        raise Refusal("locator_taken", "Another room has this code.")

    def with_holder(self, holder: Holder) -> "Record":
        return replace(self, **{self.role(holder.key_hash): holder})


def announce(record: Record | None, key_hash: str, announcement: Announcement, now: float) -> Record:
    slot = Slot(**{name: getattr(announcement, name) for name in Slot.__struct_fields__})
    holder = Holder(key_hash, slot, now + LEASE_SECONDS)
    if record and record.role(key_hash) == "heir" and announcement.provisional:
        return record.with_holder(holder)
    heir = Holder(announcement.heir) if announcement.heir and announcement.heir != key_hash else None
    if record and record.heir and record.heir.key_hash == announcement.heir != key_hash:
        heir = record.heir
    return Record(holder, heir, announcement.summary)


def vacate(record: Record, key_hash: str) -> Record | None:
    """The lease runs on, which keeps the code for the heir while it takes over."""
    if record.role(key_hash) == "host":
        return record.with_holder(replace(record.host, slot=None)) if record.heir else None
    # When both have gone, whoever hosts the room now is a third, who must be able to claim the code.
    return record.with_holder(Holder(key_hash)) if record.host.slot else None
