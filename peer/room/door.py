"""What a caller must prove to come in, and the lock that wrong guesses set."""

from peer.errors import Failure
from peer.protocol import events
from peer.protocol.claims import (
    Claim,
    CodeClaim,
    HeirClaim,
    MoveClaim,
    RivalClaim,
    SealedDoor,
    SeatClaim,
    ShareClaim,
    door_value,
    rivals_password,
)
from peer.protocol.state import Seat
from peer.room import invitations, sharing
from peer.room.model import HostedRoom

MAX_WRONG_CODES = 20
WRONG_CODE_SECONDS = 300
GREETING_SECONDS = 10

LOCKED = "room_locked", "The room is locked. Ask the host to unlock it."
UNKNOWN_SEAT = "unknown_seat", "The host no longer knows this seat."


def password_for(room: HostedRoom, claim: Claim) -> str:
    """What a caller must prove in the handshake. Raises a `Failure` to turn the caller away."""
    state = room.state
    match claim:
        case CodeClaim():
            if state.lock == "by_guesses":
                raise Failure(*LOCKED)
            return state.code.secret
        case RivalClaim(seat_id) if seat_id == state.rank.seat:
            return rivals_password(state.host.token, state.hosts_secret)
        case HeirClaim(seat_id, naming) if naming == room.term.naming and (seat := _guest(room, seat_id)):
            return seat.token if seat_id in room.tokenless_seats else door_value(seat.token, naming)
        case SeatClaim(seat_id) | MoveClaim(seat_id):
            if seat := _guest(room, seat_id):
                if room.term.naming and seat_id in room.tokenless_seats:
                    raise SealedDoor(room.term.naming)
                return seat.token
            if invitation := invitations.find(room, seat_id):
                return invitation.ticket
        case ShareClaim() if grant := sharing.find(room, claim):
            return grant.password
    raise Failure(*UNKNOWN_SEAT)


def _guest(room: HostedRoom, seat_id: str) -> Seat | None:
    seat = room.state.seat(seat_id) or room.state.former_seat(seat_id)
    return seat if seat and seat.role != "bot" and seat is not room.state.host else None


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
        if not client.seat and room.now - client.connected_at > GREETING_SECONDS:
            room.dismiss(client)
