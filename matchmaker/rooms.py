"""Rooms' listings in SQL, and the notices that public ones cause."""

import logging
import time

import msgspec
from msgspec.structs import asdict, replace
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from matchmaker import feed, listing, presence
from matchmaker.contract import LEASE_SECONDS, Announcement, ListedRoom, RoomNotice, Slot
from matchmaker.errors import Refusal
from matchmaker.listing import StoredListing
from matchmaker.schema import rooms

MAX_ROOMS_PER_NETWORK = 100
MAX_LISTED = 200
KNOCK_SECONDS = 15
EXPIRED_AT_ONCE = 1000

log = logging.getLogger(__name__)

_decode = msgspec.json.Decoder(StoredListing).decode
_LIVE = select(rooms.c.record).where(
    rooms.c.locator == bindparam("locator"), rooms.c.expires_at > bindparam("now")
)
_IF_UNCHANGED = update(rooms).where(rooms.c.locator == bindparam("of"), rooms.c.record == bindparam("was"))


def not_found() -> Refusal:
    return Refusal(
        "room_not_found", "No room has this code. It may be mistyped, or the room may have closed."
    )


def topic(locator: str, key_hash: str) -> str:
    return f"room:{locator}:{key_hash}"


def find(connection: Connection, locator: str) -> StoredListing | None:
    stored = _stored(connection, locator)
    return _decode(stored) if stored else None


def find_slot(connection: Connection, locator: str, fingerprint: str) -> tuple[str, Slot]:
    """Return the topic on which to knock for the peer with this certificate, and its slot."""
    record = find(connection, locator)
    for holder, slot in record.live(time.time()) if record else ():
        if slot.fingerprint == fingerprint:
            return topic(locator, holder.key_hash), slot
    raise not_found()


def open_rooms(connection: Connection) -> list[ListedRoom]:
    """List the public rooms: those with a seat free first, and then the newest."""
    query = (
        select(rooms.c.locator, rooms.c.record)
        .where(rooms.c.public, rooms.c.leased_until > time.time())
        .order_by(rooms.c.joinable.desc(), rooms.c.opened_at.desc())
        .limit(MAX_LISTED)
    )
    listed = (_as_open(locator, _decode(stored)) for locator, stored in connection.execute(query))
    return [room for room in listed if room]


def count(connection: Connection) -> int:
    """Count the open rooms, private ones included."""
    return connection.execute(select(func.count()).where(rooms.c.leased_until > time.time())).scalar_one()


def announce(
    connection: Connection, locator: str, key_hash: str, announcement: Announcement, network: str
) -> StoredListing:
    now = time.time()
    before = find(connection, locator)
    after = listing.announce(before, key_hash, announcement, now)
    if before:
        _save(connection, locator, before, after)
        return after
    held = select(func.count()).where(rooms.c.network == network, rooms.c.expires_at > now)
    if connection.execute(held).scalar_one() >= MAX_ROOMS_PER_NETWORK:
        message = f"Your address already has {MAX_ROOMS_PER_NETWORK} rooms open. Close one first."
        raise Refusal("too_many_rooms", message, LEASE_SECONDS)
    _remove(connection, [locator])  # An expired listing may not have been swept away yet.
    connection.execute(
        insert(rooms).values(locator=locator, network=network, opened_at=now, **_columns(after))
    )
    _publish_notices(connection, None, _as_open(locator, after))
    log.info("A %s room opened", "public" if after.summary else "private")
    return after


def renew(connection: Connection, locator: str, key_hash: str) -> None:
    """Extend the lease of a live slot. This needs no transaction, because polls are many."""
    now = time.time()
    if not (stored := _stored(connection, locator)):
        raise not_found()
    record = _decode(stored)
    if not (holder := next((each for each, _ in record.live(now) if each.key_hash == key_hash), None)):
        raise not_found()
    if holder.until < now + LEASE_SECONDS - presence.FRESH_SECONDS:
        renewed = record.with_holder(replace(holder, until=now + LEASE_SECONDS))
        # If an announcement came between, it wins: the lease has room for one poll that is lost.
        connection.execute(_IF_UNCHANGED, {"of": locator, "was": stored, **_columns(renewed)})


def close(connection: Connection, locator: str, key_hash: str) -> None:
    if record := find(connection, locator):
        record.role(key_hash)  # This refuses a key that holds neither slot.
        _remove(connection, [locator])


def vacate(connection: Connection, locator: str, key_hash: str) -> None:
    if before := find(connection, locator):
        if after := listing.vacate(before, key_hash):
            _save(connection, locator, before, after)
        else:
            _remove(connection, [locator])


def pause(connection: Connection, locator: str, key_hash: str) -> None:
    if before := find(connection, locator):
        _save(connection, locator, before, listing.pause(before, key_hash, time.time()))


def expire(connection: Connection) -> None:
    """Remove the listings whose time is up, and hide those that are kept for a host who has vanished."""
    now = time.time()
    expired = select(rooms.c.locator).where(rooms.c.expires_at <= now)
    _remove(connection, list(connection.scalars(expired.limit(EXPIRED_AT_ONCE))))
    paused = select(rooms.c.locator, rooms.c.record).where(
        rooms.c.leased_until <= now, rooms.c.expires_at > now
    )
    for locator, stored in connection.execute(paused.limit(EXPIRED_AT_ONCE)).all():
        before = _decode(stored)
        _save(connection, locator, before, replace(before, hidden=True))


def _stored(connection: Connection, locator: str) -> bytes | None:
    return connection.execute(_LIVE, {"locator": locator, "now": time.time()}).scalar()


def _columns(record: StoredListing) -> dict[str, object]:
    summary = record.summary
    return {
        "record": msgspec.json.encode(record),
        "public": summary is not None,
        "joinable": summary is not None and summary.phase == "waiting" and summary.players < summary.seats,
        "leased_until": None if record.hidden else record.leased_until,
        "expires_at": record.expires_at,
    }


def _save(connection: Connection, locator: str, before: StoredListing, after: StoredListing) -> None:
    connection.execute(update(rooms).where(rooms.c.locator == locator).values(_columns(after)))
    _publish_notices(connection, _as_open(locator, before), _as_open(locator, after))


def _remove(connection: Connection, locators: list[str]) -> None:
    removal = delete(rooms).where(rooms.c.locator.in_(locators)).returning(rooms.c.locator, rooms.c.record)
    for locator, stored in connection.execute(removal).all():
        _publish_notices(connection, _as_open(locator, _decode(stored)), None)


def _as_open(locator: str, record: StoredListing) -> ListedRoom | None:
    if record.summary is None or record.hidden:
        return None
    return ListedRoom(locator=locator, **asdict(record.summary))


def _publish_notices(connection: Connection, before: ListedRoom | None, after: ListedRoom | None) -> None:
    if after and not before:
        feed.publish(connection, feed.NOTICES, RoomNotice("opened", after))
    elif before and not after:
        feed.publish(connection, feed.NOTICES, RoomNotice("closed", before))
    elif after and after != before:
        notices = feed.QUIET if presence.is_crowded(connection) else feed.NOTICES
        feed.publish(connection, notices, RoomNotice("changed", after))
