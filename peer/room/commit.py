"""What follows an input: decide what is due, save the state, copy it to the heir, and only then show it."""

from msgspec.structs import replace

from games import options
from peer.protocol import events, features, messages
from peer.protocol.state import Advance
from peer.room import narration, playing, rivalry, sharing, succession, turns, updates, views
from peer.room.attendance import Client
from peer.room.effects import Save, Send, Wake
from peer.room.room import HostedRoom


def conclude(room: HostedRoom) -> None:
    _decide(room)
    _commit(room)
    _publish(room)
    if room.state.heir is None:
        # That emptied the outbox, so a newcomer whose seat was waiting there can now be the heir.
        succession.name_heir(room)
        if room.state.heir:
            conclude(room)
            return
    succession.finish_handover(room)
    if not room.tenure.ended:
        rivalry.keep_watch(room)


def _decide(room: HostedRoom) -> None:
    succession.review(room)
    succession.name_heir(room)
    succession.prepare_handover(room)
    turns.proceed(room)
    sharing.review(room)


def _commit(room: HostedRoom) -> None:
    state, outbox = room.state, room.outbox
    if (change := room.ledger.commit()) is None:
        return
    outbox.send_now(Save(change))
    if state.heir:
        copy = (
            messages.CopyStep(change)
            if isinstance(change, Advance)
            else messages.Copy(replace(state, key=""))
        )
        outbox.send_now(Send((room.attendance.present[state.heir].connection,), copy))
        outbox.hold(state.revision, room.now)
    else:
        outbox.release(state.revision)


def _publish(room: HostedRoom) -> None:
    """Tell the world whatever differs from what it was last told."""
    published, arrivals, receipts = room.published, room.attendance.arrivals, room.receipts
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
    updates.send_view(room, published.view, [client for client, _ in receipts])
    for client in arrivals:
        _catch_up(room, client)
    _send_options(room)
    _send_clock(room)
    _send_questions(room)
    for client, action in receipts:
        room.tell([client], messages.Done(action))
    receipts.clear()
    room.outbox.post()


def _welcome(room: HostedRoom, client: Client) -> None:
    room.attendance.welcome(client, room.state.revision)
    if seat := room.state.seat(client.seat):
        room.tell([client], views.seated(room, seat))
    narration.send_script(room, [client])


def _catch_up(room: HostedRoom, client: Client) -> None:
    seat, run = room.state.seat(client.seat), room.run
    lines = views.missed_lines(room, seat) if seat else []
    for line in lines:
        room.tell([client], line)
    if run or any(isinstance(line, events.Over) for line in lines):
        narration.send_table(room, client)
    sharing.offer(room, client)
    if room.published.heir_address.hosts:
        room.tell([client], room.published.heir_address)
    match = room.state.match
    if match and match.log.version > 1 and features.CLOCKS in client.features:
        running = room.published.deadline is not None
        room.tell([client], events.Clock(views.seconds_left(room) if running else None))
    if run and run.told_to_wait:
        room.tell([client], playing.rebuilding_notice())
    if client is room.host and room.tenure.paused:
        waiting = "You host the room now. Waiting for the others to find you."
        room.tell([client], events.Status("takeover", waiting))


def _send_options(room: HostedRoom) -> None:
    state = room.state
    chosen = state.match.log.options if state.match else state.options
    values = {**options.declared(state.script), **chosen}
    if room.host and values != room.published.options.options:
        room.published.options = events.Options(values)
        room.tell_host(room.published.options)


def _send_clock(room: HostedRoom) -> None:
    published, round_ = room.published, room.run and room.run.round
    if (deadline := round_.deadline if round_ else None) != published.deadline:
        published.deadline = deadline
        watching = [each for each in room.attendance.audience.values() if features.CLOCKS in each.features]
        room.tell(watching, events.Clock(views.seconds_left(room)))
    if (alarm := turns.next_alarm(room)) not in (None, published.alarm) and alarm:
        published.alarm = alarm
        room.outbox.send_now(Wake(alarm))


def _send_questions(room: HostedRoom) -> None:
    questions = room.run.questions if room.run else {}
    for client in room.attendance.audience.values() if questions else ():
        is_new = client.name in questions and questions[client.name][0] != client.asked
        if is_new and (question := views.question(room, client.name)):
            client.asked = question.id
            narration.ask(room, client, question)
