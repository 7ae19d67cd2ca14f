"""Keeps each member's view of the room current, with traffic that grows with the room and not its square.

Members who can are sent only what changed. In a large room, changes that concern others alone, such as who
else has answered, are gathered and sent at intervals.
"""

from collections import defaultdict
from collections.abc import Collection

from msgspec.structs import asdict, replace

from peer.protocol import events, features, messages
from peer.room import views
from peer.room.attendance import Client
from peer.room.room import HostedRoom

SMALL_ROOM = 8
# How many gathered updates a room sends in a second, to all of its members together.
CHANGES_PER_SECOND = 30
WHOLE_VIEWS_PER_SECOND = 10
ROUTES_SECONDS = 10

_MAY_WAIT = {"players", "watchers", "away", "invited"}


def send_view(room: HostedRoom, view: events.Room, waiting: Collection[Client]) -> None:
    """Those who are `waiting` for a receipt are brought up to date at once."""
    # Most members were last told the same view, so each difference is worked out and encoded once.
    alike: defaultdict[tuple[int, int, bool], list[Client]] = defaultdict(list)
    wanted: dict[int, events.Room] = {}
    for client in room.attendance.audience.values():
        own = views.personal(room, view, client.name)
        if own is not client.view:
            wanted[id(own)] = own
            alike[id(client.view), id(own), features.ROOM_CHANGES in client.features].append(client)
    for (_, own_id, takes_changes), clients in alike.items():
        before, after = clients[0].view, wanted[own_id]
        change = difference(before, after) if before else None
        if change and _may_wait(room, change):
            per_second = CHANGES_PER_SECOND if takes_changes else WHOLE_VIEWS_PER_SECOND
            due = room.now - len(room.attendance.audience) / per_second
            clients = [
                client
                for client in clients
                if client.view_sent <= due
                or client in waiting
                or client is room.host
                or client.name in change.answered
            ]
        for client in clients:
            client.view, client.view_sent = after, room.now
        if before == after:
            continue
        if takes_changes:
            room.tell(clients, change or after)
        else:
            room.tell(clients, replace(after, description=""))


def difference(before: events.Room, after: events.Room) -> messages.RoomChange:
    old = asdict(before)
    changed = {key: value for key, value in asdict(after).items() if value != old[key]}
    still_asked = set(after.waiting_for)
    if not still_asked or [name for name in before.waiting_for if name in still_asked] != after.waiting_for:
        return messages.RoomChange(changed)
    changed.pop("waiting_for", None)
    return messages.RoomChange(changed, tuple(name for name in before.waiting_for if name not in still_asked))


def send_routes(room: HostedRoom, routes: dict[int, events.Route]) -> None:
    """How the guests are connected. In a large room only the host hears of them all."""
    published, audience = room.published, room.attendance.audience
    measured = {
        client.name: route
        for connection, client in audience.items()
        if (route := routes.get(connection)) and route.round_trip_ms
    }
    settled = room.now - published.routes_sent >= ROUTES_SECONDS
    changed = {
        name
        for name, route in measured.items()
        if not (old := published.routes.get(name))
        or old.path != route.path
        or (settled and _drifted(old, route))
    }
    if not changed and measured.keys() == published.routes.keys():
        return
    published.routes = {
        name: measured[name] if name in changed else published.routes[name] for name in measured
    }
    published.routes_sent = room.now
    if len(audience) <= SMALL_ROOM:
        room.tell_all(events.Connections(measured))
        return
    room.tell_host(events.Connections(measured))
    for client in audience.values():
        if client.name in changed:
            room.tell([client], events.Connections({client.name: measured[client.name]}))


def _may_wait(room: HostedRoom, change: messages.RoomChange) -> bool:
    # During a match, a member must know the revision of all that it has seen, to tell a stale host.
    minor = _MAY_WAIT if room.run else _MAY_WAIT | {"revision"}
    return len(room.attendance.audience) > SMALL_ROOM and change.set.keys() <= minor


def _drifted(old: events.Route, new: events.Route) -> bool:
    """By as much as a person would notice."""
    fast, slow = sorted((old.round_trip_ms or 0, new.round_trip_ms or 0))
    return slow > 1.5 * fast + 25
