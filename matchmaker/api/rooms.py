"""Announcing rooms, finding them, and knocking on them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace
from sqlalchemy import Connection

from matchmaker import feed, rooms
from matchmaker.api import godot
from matchmaker.api.polling import CursorText, WaitSeconds, first_page, next_page
from matchmaker.api.routing import ApiCall, CallerKey, Later, RouteGroup
from matchmaker.contract import (
    LEASE_SECONDS,
    RELAY_ENDINGS,
    Announcement,
    DialKnock,
    DialRequest,
    Lease,
    ListedRooms,
    Listing,
    Locator,
    Page,
    RelayKnock,
    RelayPass,
    RelayRequest,
    ShareRelayRequest,
)
from matchmaker.errors import Refusal
from matchmaker.rates import Rate
from matchmaker.relay.quota import seconds_left_today

api = RouteGroup("rooms")


@api.route("GET /rooms")
def list_rooms(call: ApiCall) -> ListedRooms:
    """List public rooms, those with a seat free first."""
    call.spend(Rate.BROWSE)
    with call.live.connect() as connection:
        return ListedRooms(rooms.open_rooms(connection))


@api.route("GET /rooms/<locator>", "room_not_found godot_code")
def look_up(call: ApiCall, locator: Locator) -> Listing:
    """Find how to reach a room."""
    with call.guessing(locator), call.live.connect() as connection:
        if record := rooms.find(connection, locator):
            now = time.time()
            return Listing(
                [slot for _, slot in record.live(now)],
                public=record.public or record.summary is not None,
                stun=call.services.config.stun,
                paused=record.is_paused(now),
                summary=record.summary,
            )
        if godot.find_code(connection, locator):
            raise Refusal("godot_code", "This code is for a game made with Godot. Type it into that game.")
        raise rooms.not_found()


@api.route("PUT /rooms/<locator>", "locator_taken too_many_rooms")
def announce(call: ApiCall, key: CallerKey, locator: Locator, body: Announcement) -> Lease:
    """Claim a locator, or renew or change one's slot in its listing."""
    relays = bool(call.services.config.relays)
    announcement = replace(body, relay=body.relay and relays)
    with _changing(call, locator, key) as connection:
        record = rooms.announce(connection, locator, key, announcement, call.client.network)
    return Lease(
        record.role(key),
        LEASE_SECONDS,
        call.client.address,
        relays,
        browsers=relays,
        stun=call.services.config.stun,
    )


@api.route("DELETE /rooms/<locator>", "locator_taken")
def close(call: ApiCall, key: CallerKey, locator: Locator) -> None:
    """Remove a listing."""
    with _changing(call, locator, key) as connection:
        rooms.close(connection, locator, key)


@api.route("DELETE /rooms/<locator>/slot", "locator_taken")
def vacate(call: ApiCall, key: CallerKey, locator: Locator) -> None:
    """Empty one's own slot, and leave the listing to the other holder."""
    with _changing(call, locator, key) as connection:
        rooms.vacate(connection, locator, key)


@api.route("POST /rooms/<locator>/pause", "locator_taken")
def pause(call: ApiCall, key: CallerKey, locator: Locator) -> None:
    """Empty one's own slot, and keep the locator for a while, to announce the room again."""
    with _changing(call, locator, key) as connection:
        rooms.pause(connection, locator, key)


@api.route("GET /rooms/<locator>/feed", "room_not_found")
def knocks(
    call: ApiCall, key: CallerKey, locator: Locator, cursor: CursorText = "", wait: WaitSeconds = 0
) -> Later[Page]:
    """Renew one's slot, and wait for guests' knocks."""
    topic = rooms.topic(locator, key)
    with call.live.connect() as connection:
        rooms.renew(connection, locator, key)
    if page := next_page(call, cursor, [topic], wait):
        return page
    with call.live.connect() as connection:
        head = feed.head(connection)
        return first_page(call, [entry.body for entry in feed.between(connection, 0, head, [topic])], head)


@api.route("POST /rooms/<locator>/dial", "room_not_found dial_off")
def ask_to_dial(call: ApiCall, locator: Locator, body: DialRequest) -> None:
    """Ask a host to dial the address that this request comes from."""
    call.spend(Rate.KNOCK)
    with call.guessing(locator), call.live.connect() as connection:
        topic, slot = rooms.find_slot(connection, locator, body.fingerprint)
    if not slot.reverse:
        raise Refusal("dial_off", "This room's host does not dial guests.")
    feed.publish_alone(call.live, topic, DialKnock(call.client.address, body.port), rooms.KNOCK_SECONDS)


@api.route(
    "POST /rooms/<locator>/relay",
    "room_not_found relay_off browsers_off relay_quota_address relay_quota_total",
)
def ask_to_relay(call: ApiCall, locator: Locator, body: RelayRequest) -> RelayPass:
    """Get a pass to a relay, where the host is asked to come too."""
    return _arrange_meeting(call, locator, body, share=False)


@api.route(
    "POST /rooms/<locator>/share-relay", "room_not_found relay_off relay_quota_address relay_quota_total"
)
def ask_to_relay_share(call: ApiCall, locator: Locator, body: ShareRelayRequest) -> RelayPass:
    """Get a pass to a relay for a shared port, which has a budget of its own."""
    if not call.services.config.share_daily_bytes:
        raise Refusal("relay_off", "This directory does not relay shared ports.")
    return _arrange_meeting(call, locator, RelayRequest(body.fingerprint), share=True)


def _arrange_meeting(call: ApiCall, locator: str, body: RelayRequest, *, share: bool) -> RelayPass:
    call.spend(Rate.KNOCK)
    if not call.services.config.relays:
        raise Refusal("relay_off", "This directory does not relay.")
    quota = call.services.relay(share=share).quota
    payer = quota.payer(call.client.network)
    with call.guessing(locator), call.live.connect() as connection:
        topic, slot = rooms.find_slot(connection, locator, body.fingerprint)
        if not slot.relay:
            raise Refusal("relay_off", "This room's host does not use the relay.")
        if body.browser and not (slot.browsers and slot.noise_key):
            raise Refusal("browsers_off", "This room's host does not take guests in a browser.")
        if spent := quota.exhausted(connection, payer):
            raise Refusal(spent, RELAY_ENDINGS[spent], seconds_left_today())
    guests, hosts = call.services.passes.issue(payer, share=share)
    feed.publish_alone(call.live, topic, RelayKnock(hosts, body.browser), rooms.KNOCK_SECONDS)
    return guests


@contextmanager
def _changing(call: ApiCall, locator: str, key: str) -> Iterator[Connection]:
    """Anyone but a listing's own holders learns here whether its code is in use, which is a guess."""
    call.spend(Rate.ANNOUNCE)
    with call.live.write() as connection:
        record = rooms.find(connection, locator)
        if not (record and any(holder.key_hash == key for holder in record.holders)):
            call.services.rates.check(Rate.GUESS, call.client.network)
            call.services.rates.note_guess(call.client.network, locator)
        yield connection
