"""Who gets a seat, who gets theirs back, and how one is given up."""

from games.script import Script
from peer.errors import Failure
from peer.protocol import events, messages
from peer.protocol.state import SEAT_HELD_SECONDS, Seat
from peer.room import invitations, names, playing, views
from peer.room.room import Room, Visit, new_id, new_token

MAX_WATCHERS = 32
MAX_FORMER_SEATS = 64
MAX_WRONG_CODES = 20
WRONG_CODE_SECONDS = 300
GREETING_SECONDS = 10

LOCKED = "room_locked", "The room is locked. Ask the host to unlock it."
UNKNOWN_SEAT = "unknown_seat", "The host no longer knows this seat."
KICKED = events.Left("kicked", "The host removed you from the room.")


def password_for(room: Room, claim: str | None) -> str:
    """What a guest must prove in the handshake: the code's secret, a seat's token, or a ticket."""
    state = room.state
    if claim is None:
        if state.lock == "by_guesses":
            raise Failure(*LOCKED)
        return state.code.secret
    for seat in (*state.seats, *state.former_seats):
        if seat.id == claim and seat.role != "bot" and seat is not state.host:
            return seat.token
    if invitation := invitations.find(room, claim):
        return invitation.ticket
    raise Failure(*UNKNOWN_SEAT)


def count_wrong_code(room: Room) -> None:
    if not room.state.code.secret:
        return  # A public room has nothing to guess.
    room.wrong_codes.append(room.now)
    while room.now - room.wrong_codes[0] > WRONG_CODE_SECONDS:
        room.wrong_codes.popleft()
    if len(room.wrong_codes) >= MAX_WRONG_CODES:
        room.wrong_codes.clear()
        room.state.lock, room.changed = "by_guesses", True
        warning = f"The room locked itself after {MAX_WRONG_CODES} wrong codes. Unlock it to let people in."
        room.tell_host(events.Status("locked", warning, done=True))


def enter(room: Room, visit: Visit, greeting: messages.Enter) -> None:
    state = room.state
    seat = state.seat(visit.claim)
    if former := next((former for former in state.former_seats if former.id == visit.claim), None):
        if former.kicked:
            room.dismiss(visit, KICKED)
            return
        _check_space(room, watch=former.role == "watcher")
        state.former_seats.remove(former)
        former.name = names.unique(former.name, (other.name for other in state.seats))
        state.seats.append(seat := former)
    seat = seat or _seat_newcomer(room, visit, greeting)
    if earlier := room.present.get(seat.id):
        room.dismiss(earlier, events.Left("replaced", "Your seat was taken up from another connection."))
    if seat.exposed:
        seat.token, seat.exposed = new_token(room.random), False
    visit.seat, room.present[seat.id] = seat, visit
    visit.seated_at = state.revision + 1
    room.away.pop(seat.id, None)
    room.arrivals.append(visit)
    room.finish(visit, "enter")
    room.changed = True


def add_bot(room: Room) -> None:
    playing.require_waiting(room)
    _check_space(room, watch=False)
    room.state.seats.append(Seat(new_id(room.random), "", _free_name(room, "Bot"), "bot"))
    room.changed = True


def change_game(room: Room, script: Script) -> None:
    playing.require_waiting(room)
    if (players := len(room.state.players)) > script.max_players:
        raise Failure(
            "too_many_players",
            f"{script.title} seats {script.max_players}, and the room has {players} players.",
        )
    room.state.script, room.changed = script, True
    room.boards.clear()
    room.tell_all(views.game(room.state))


def drop(room: Room, visit: Visit) -> None:
    """The connection is gone; its seat is held."""
    room.dismiss(visit)
    if visit.seat:
        room.away[visit.seat.id] = room.now
        room.changed = True


def leave(room: Room, seat: Seat) -> None:
    _vacate(room, seat, "left", events.Left("left"))


def kick(room: Room, seat: Seat) -> None:
    if seat is room.state.host:
        raise Failure("bad_target", "You cannot kick yourself. Leave instead.")
    seat.kicked = True
    _vacate(room, seat, "was removed", KICKED)
    _keep_former(room, seat)
    if seat.trusted:
        _replace_tokens(room)


def expire(room: Room) -> None:
    for visit in list(room.visits.values()):
        if not visit.seat and room.now - visit.opened > GREETING_SECONDS:
            room.dismiss(visit)
    if room.state.rank.confirmed:
        for seat in list(room.state.seats):
            if room.now - room.away.get(seat.id, room.now) > SEAT_HELD_SECONDS:
                give_up_on(room, seat)


def give_up_on(room: Room, seat: Seat) -> None:
    _vacate(room, seat, "did not come back")
    _keep_former(room, seat)


def _seat_newcomer(room: Room, visit: Visit, greeting: messages.Enter) -> Seat:
    state = room.state
    invitation = invitations.find(room, visit.claim)
    if visit.claim and not invitation:
        raise Failure(*UNKNOWN_SEAT)
    if state.lock != "open" and not invitation:
        raise Failure(*LOCKED)
    try:
        if state.match and not greeting.watch:
            raise Failure("room_started", "The match has started. Wait until it is over, or join to watch.")
        _check_space(room, watch=greeting.watch)
    except Failure as failure:
        invitations.end(room, visit.claim, failure.code.removeprefix("room_"))
        raise
    invitations.accept(room, visit.claim, greeting.name)
    seat = Seat(
        invitation.id if invitation else new_id(room.random),
        invitation.ticket if invitation else new_token(room.random),
        _free_name(room, greeting.name),
        "watcher" if greeting.watch else "player",
        since=state.history.last_id,
    )
    state.seats.append(seat)
    return seat


def _check_space(room: Room, *, watch: bool) -> None:
    state = room.state
    if watch and len(state.seats) - len(state.players) >= MAX_WATCHERS:
        raise Failure("room_full", f"The room is full: it has {MAX_WATCHERS} watchers.")
    if not watch and len(state.players) >= state.script.max_players:
        raise Failure(
            "room_full", f"The room is full: {state.script.title} seats {state.script.max_players}."
        )


def _free_name(room: Room, wanted: str) -> str:
    return names.unique(wanted, [*views.players(room.state), *(seat.name for seat in room.state.seats)])


def _vacate(room: Room, seat: Seat, why: str, farewell: events.Left | None = None) -> None:
    room.state.seats.remove(seat)
    playing.withdraw(room, seat.name, why)
    room.away.pop(seat.id, None)
    if visit := room.present.get(seat.id):
        room.dismiss(visit, farewell)
    room.changed = True


def _keep_former(room: Room, seat: Seat) -> None:
    room.state.former_seats = [*room.state.former_seats, seat][-MAX_FORMER_SEATS:]


def _replace_tokens(room: Room) -> None:
    state = room.state
    state.former_seats = [seat for seat in state.former_seats if seat.kicked]
    for invitation in list(state.invitations):
        invitations.end(room, invitation.id, "expired")
    for seat in state.seats:
        if visit := room.present.get(seat.id):
            seat.token = new_token(room.random)
            room.tell([visit], views.seated(room, seat))
        else:
            seat.exposed = True
