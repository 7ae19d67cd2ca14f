"""What follows every input: save the state, copy it to the heir, and only then let members see it."""

from msgspec.structs import replace

from peer.protocol import messages
from peer.room import playing, succession, views
from peer.room.effects import Effect, LookForRival, Save, Send
from peer.room.room import Room


def settle(room: Room) -> list[Effect]:
    if not room.ended and (room.table or room.handover or room.changed or room.stirred or room.receipts):
        _decide(room)
        _publish(room)
        if room.state.heir is None:
            # That emptied the outbox, so a newcomer whose seat was waiting there can now be the heir.
            succession.name_heir(room)
            _decide(room)
            _publish(room)
        succession.finish_handover(room)
    _post(room)
    if room.ended:
        room.outbox.put(room.ended)
    return room.outbox.take()


def _decide(room: Room) -> None:
    if room.changed or room.stirred:
        succession.review(room)
        succession.name_heir(room)
        succession.prepare_handover(room)
    playing.proceed(room)


def _publish(room: Room) -> None:
    if room.changed or room.advance:
        _commit(room)
    _post(room)
    if room.changed or room.advance or room.stirred:
        _show(room)
    for visit in room.present.values() if room.table else ():
        ask = views.question(room, visit.seat) if visit.seat else None
        if ask and ask.id != visit.asked:
            visit.asked = ask.id
            room.outbox.put(Send((visit.connection,), ask))
    for receipt in room.receipts:
        room.outbox.put(receipt)
    room.changed, room.advance, room.stirred, room.arrivals, room.receipts = False, None, False, [], []


def _commit(room: Room) -> None:
    state = room.state
    copy: messages.ToGuest
    if room.advance and not room.changed:
        room.outbox.rush(Save(room.advance))
        copy = messages.CopyStep(room.advance)
    else:
        state.revision += 1
        room.outbox.rush(Save(state))
        copy = messages.Copy(replace(state, key=""))
    if state.heir:
        room.outbox.rush(Send((room.present[state.heir].connection,), copy))
        room.outbox.hold(state.revision, room.now)
    else:
        room.outbox.release(state.revision)


def _post(room: Room) -> None:
    for message in room.pending:
        room.outbox.put(message)
    room.pending = []


def _show(room: Room) -> None:
    state, view = room.state, views.overview(room)
    if (listing := views.announcement(room, view)) != room.announced:
        room.announced = listing
        room.outbox.rush(listing)
    arrivals = [(visit, visit.seat) for visit in room.arrivals if visit.seat]
    for visit, seat in arrivals:
        room.tell([visit], views.seated(room, seat))
        room.tell([visit], views.game(state))
    room.audience = tuple(visit.connection for visit in room.present.values())
    room.tell_all(view)
    for visit, seat in arrivals:
        for message in views.catch_up(room, seat):
            room.tell([visit], message)
    _post(room)

    if bool(room.away) != room.looking:
        room.looking = not room.looking
        room.outbox.rush(LookForRival(room.looking))
