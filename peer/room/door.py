"""What a caller must prove to come in, and the lock that wrong guesses set."""

from peer.errors import Failure
from peer.protocol import events
from peer.room import invitations, sharing
from peer.room.room import HostedRoom

MAX_WRONG_CODES = 20
WRONG_CODE_SECONDS = 300
GREETING_SECONDS = 10

LOCKED = "room_locked", "The room is locked. Ask the host to unlock it."
UNKNOWN_SEAT = "unknown_seat", "The host no longer knows this seat."


def rivals_claim(host_seat: str) -> str:
    """What a rival whose own seat is unknown to a host claims instead: to know that host's token."""
    return f"host:{host_seat}"


def password_for(room: HostedRoom, claim: str | None) -> str:
    """What a guest must prove in the handshake: the code's secret, a seat's token, a ticket or a grant."""
    state = room.state
    if claim is None:
        if state.lock == "by_guesses":
            raise Failure(*LOCKED)
        return state.code.secret
    if claim == rivals_claim(state.rank.seat):
        return state.host.token
    seat = state.seat(claim) or state.former_seat(claim)
    if seat and seat.role != "bot" and seat.id != state.rank.seat:
        return seat.token
    if invitation := invitations.find(room, claim):
        return invitation.ticket
    if grant := sharing.find(room, claim):
        return grant.password
    raise Failure(*UNKNOWN_SEAT)


def count_wrong_code(room: HostedRoom) -> None:
    if not room.state.code.secret:
        return  # A public room has nothing to guess.
    wrong_codes = room.door.wrong_codes
    wrong_codes.append(room.now)
    while room.now - wrong_codes[0] > WRONG_CODE_SECONDS:
        wrong_codes.popleft()
    if len(wrong_codes) >= MAX_WRONG_CODES:
        wrong_codes.clear()
        room.state.lock = "by_guesses"
        warning = f"The room locked itself after {MAX_WRONG_CODES} wrong codes. Unlock it to let people in."
        room.tell_host(events.Status("locked", warning, done=True))


def expire(room: HostedRoom) -> None:
    for client in list(room.attendance.clients.values()):
        if not client.seat and room.now - client.opened > GREETING_SECONDS:
            room.dismiss(client)
