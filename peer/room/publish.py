"""The last stage of a step: telling each member whatever differs from what they were last told.

A member is sent the room once, and after that only its changes. In a large room, changes that concern others
alone, such as who else has answered, are gathered and sent at intervals. So traffic grows with the size of
the room, and not with its square.
"""

from collections import defaultdict
from collections.abc import Collection

from msgspec.structs import asdict

from games import options
from games.quizzes import read_quiz
from peer.protocol import events, messages
from peer.room import game_choice, matches, results, sharing, turns, views
from peer.room.effects import Wake
from peer.room.model import Client, HostedRoom

SMALL_ROOM = 8
# How many gathered updates a room sends in a second, to all of its members together.
CHANGES_PER_SECOND = 30
ROUTES_SECONDS = 10

_MAY_WAIT = {"players", "watchers", "away", "invited", "sitting_out"}


def publish(room: HostedRoom) -> None:
    published, arrivals = room.published, room.attendance.arrivals
    # An equal view keeps its old object, since `_send_view` tells who is up to date by identity.
    if (view := views.overview(room)) != published.view or published.view is None:
        published.view = view
    if (listing := views.announcement(room, view)) != published.listing:
        published.listing = listing
        room.outbox.send_now(listing)
    if (address := views.heir_address(room)) != published.heir_address:
        published.heir_address = address
        room.tell_all(address)
    for client in arrivals:
        _welcome(room, client)
    _send_audiences(room)
    _send_view(room, published.view, [request.client for request in room.finished])
    for client in arrivals:
        _catch_up(room, client)
    _send_options(room)
    _send_to_host(room)
    _send_clock(room)
    _set_alarm(room)
    _send_questions(room)
    for client, command in room.finished:
        room.tell([client], messages.Done(command.action, command.seq))
    room.finished.clear()
    room.outbox.post()


def _welcome(room: HostedRoom, client: Client) -> None:
    room.attendance.welcome(client, room.state.revision)
    if seat := room.state.seat(client.seat):
        room.tell([client], views.seated(room, seat))
    game_choice.send_script(room, [client])


def _catch_up(room: HostedRoom, client: Client) -> None:
    seat, run = room.state.seat(client.seat), room.run
    lines = views.missed_lines(room, seat) if seat else []
    for line in lines:
        room.tell([client], line)
    if run or any(isinstance(line, events.Over) for line in lines):
        matches.send_table(room, client)
    sharing.offer(room, client)
    if room.published.heir_address.hosts:
        room.tell([client], room.published.heir_address)
    if run:
        room.tell([client], views.clock(room))
    elif last := room.published.last_results:
        matches.send_results(room, [client], last)
    if run and not run.rebuilding and client.name in views.sitting_out(room):
        room.tell([client], _sitting_out_notice(room, client))
    if run and run.rebuild_announced:
        room.tell([client], matches.rebuilding_notice())
    if client is room.host and room.term.provisional:
        room.tell([client], _takeover_notice(room))


def _takeover_notice(room: HostedRoom) -> events.Status:
    notice = "You host the room now. Waiting for the others to find you."
    if last_host := room.state.seat(room.term.predecessor):
        notice += f" {last_host.name} can come back with `peer host --resume`."
    return events.Status("takeover", notice)


def _sitting_out_notice(room: HostedRoom, client: Client) -> events.Status:
    if not room.state.script.drop_in:
        why = "You were away for over two minutes when this match started. You will be in the next one."
    elif client.name in views.line_up(room):
        why = "The match is under way. You will be in it shortly."
    else:
        why = "You sit this match out, and will be in the next one."
    return events.Status("sitting_out", why, done=True)


def _send_audiences(room: HostedRoom) -> None:
    if room.run and room.run.rebuilding:
        return
    for seat in room.state.seats:
        client = room.attendance.present.get(seat.id)
        if client and (audience := views.audience(room, seat)) != client.audience:
            client.audience = audience
            room.tell([client], audience)


def _send_to_host(room: HostedRoom) -> None:
    """Send the host its controls, any wait, and the results so far, so that a crash cannot lose those."""
    published, match, run = room.published, room.state.match, room.run
    if not room.host:
        return
    if (controls := views.controls(room)) != published.controls:
        published.controls = controls
        room.tell_host(controls)
    if (wait := views.wait(room)) and wait.id != published.wait_id:
        published.wait_id = wait.id
        room.tell_host(wait)
    if not (match and run) or run.rebuilding:
        return
    if (room.scene.points or room.scene.records) and (so_far := results.of(room, match)) != published.results:
        published.results = so_far
        room.tell_host(so_far)


def _send_options(room: HostedRoom) -> None:
    """Send the host the game's options and, when its questions have changed, how they were read."""
    if not room.host or room.sealed_copy:
        return
    state, before = room.state, room.published.options
    chosen = state.match.log.options if state.match else state.options
    name = options.questions_option(state.script)
    current = events.Options({**options.declared(state.script), **chosen}, name)
    if current == before:
        return
    room.published.options = current
    room.tell_host(current)
    if name and name in chosen and chosen[name] != before.options.get(name):
        room.tell_host(events.Status("reading", read_quiz(str(chosen[name])).reading, done=True))


def _send_clock(room: HostedRoom) -> None:
    clock: tuple[float | None, bool] = None, False
    if (round_ := room.round) and round_.deadline is not None:
        clock = round_.deadline, round_.skipped
    if clock != room.published.clock:
        room.published.clock = clock
        room.tell_all(views.clock(room))


def _set_alarm(room: HostedRoom) -> None:
    alarm = turns.next_alarm(room)
    if alarm is not None and alarm != room.published.alarm:
        room.published.alarm = alarm
        room.outbox.send_now(Wake(alarm))


def _send_questions(room: HostedRoom) -> None:
    if not (room.run and (questions := room.run.questions)):
        return
    for client in room.attendance.welcomed.values():
        is_new = client.name in questions and questions[client.name][0] != client.asked
        if is_new and (question := views.question(room, client.name)):
            client.asked, client.asked_at = question.id, room.now
            room.tell([client], question)


def _send_view(room: HostedRoom, view: events.Room, waiting: Collection[Client]) -> None:
    """Members who are `waiting` for a `done` are brought up to date at once."""
    # Most members were last told the same view, so each difference is worked out and encoded once.
    alike: defaultdict[tuple[int, int], list[Client]] = defaultdict(list)
    wanted: dict[int, events.Room] = {}
    for client in room.attendance.welcomed.values():
        own = views.personal(room, view, client.name)
        if own is not client.view:
            wanted[id(own)] = own
            alike[id(client.view), id(own)].append(client)
    for (_, own_id), clients in alike.items():
        before, after = clients[0].view, wanted[own_id]
        change = _difference(before, after) if before else None
        if change and _may_wait(room, change):
            due = room.now - len(room.attendance.welcomed) / CHANGES_PER_SECOND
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
        if before != after:
            room.tell(clients, change or after)


def _difference(before: events.Room, after: events.Room) -> messages.RoomChange:
    old = asdict(before)
    changed = {key: value for key, value in asdict(after).items() if value != old[key]}
    still_asked = set(after.waiting_for)
    if not still_asked or [name for name in before.waiting_for if name in still_asked] != after.waiting_for:
        return messages.RoomChange(changed)
    changed.pop("waiting_for", None)
    return messages.RoomChange(changed, tuple(name for name in before.waiting_for if name not in still_asked))


def send_routes(room: HostedRoom, routes: dict[int, events.Route]) -> None:
    """Say how the guests are connected. In a large room, only the host hears about all of them."""
    published, welcomed = room.published, room.attendance.welcomed
    measured = {
        client.name: route
        for connection, client in welcomed.items()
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
    if len(welcomed) <= SMALL_ROOM:
        room.tell_all(events.Connections(measured))
        return
    room.tell_host(events.Connections(measured))
    for client in welcomed.values():
        if client.name in changed:
            room.tell([client], events.Connections({client.name: measured[client.name]}))


def _may_wait(room: HostedRoom, change: messages.RoomChange) -> bool:
    # During a match, a member must know the revision of all that it has seen, to tell a stale host.
    minor = _MAY_WAIT if room.run else _MAY_WAIT | {"revision"}
    return len(room.attendance.welcomed) > SMALL_ROOM and change.set.keys() <= minor


def _drifted(old: events.Route, new: events.Route) -> bool:
    """Whether the round trip has changed by as much as a person would notice."""
    fast, slow = sorted((old.round_trip_ms or 0, new.round_trip_ms or 0))
    return slow > 1.5 * fast + 25
