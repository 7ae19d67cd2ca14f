"""Two hosts of one room: finding each other, and becoming one.

Any contact ends with one host, whichever of the two dialled. The lower rank yields: it passes the listing to
the winner, sends its guests after it, and becomes the winner's guest on the connection on which they met,
because it may have no way to dial the winner.
"""

import hmac
import logging

from msgspec.structs import replace

from matchmaker.contract import key_hash
from peer import codes
from peer.errors import Failure
from peer.protocol import events, features, messages
from peer.protocol.state import SEAT_HELD_SECONDS, Rank, Seat
from peer.room import seating, succession, views
from peer.room.attendance import Client
from peer.room.door import rivals_claim
from peer.room.effects import Adopt, Announce, ClaimListing, Ended, SeekRival, Send
from peer.room.room import HostedRoom
from peer.room.tenure import Suspicion

PAUSE_SECONDS = {Suspicion.STRONG: 1.5, Suspicion.FAINT: 30}
MAX_EPOCHS_MISSED = 1000

FINAL_REFUSALS = "kicked", "room_full"
"""Only a host with the better claim gives these to someone who holds a seat's token."""

log = logging.getLogger(__name__)


def suspicion(room: HostedRoom) -> Suspicion:
    unlisted = room.lookout.unlisted_since
    if room.state.no_heir:
        return Suspicion.NONE
    if room.attendance.away or (unlisted is not None and room.now - unlisted < SEAT_HELD_SECONDS):
        return Suspicion.STRONG
    lost_an_heir = any(seat.trusted and not seat.kicked for seat in room.state.former_seats)
    return Suspicion.FAINT if lost_an_heir or unlisted is not None else Suspicion.NONE


def keep_watch(room: HostedRoom) -> None:
    """Start a search when one is due."""
    lookout = room.lookout
    if lookout.searching or (level := suspicion(room)) is Suspicion.NONE:
        return
    if room.now - lookout.searched_at >= PAUSE_SECONDS[level]:
        credentials = _credentials(room)
        # While the listing is ours, a rival can find us in it, and we could find nobody there.
        ask_directory = level is Suspicion.STRONG or lookout.unlisted_since is not None
        lookout.searching = True
        room.outbox.send_now(SeekRival(*credentials[lookout.refusals % len(credentials)], ask_directory))


def end_search(room: HostedRoom, reason: Failure | None) -> None:
    lookout = room.lookout
    lookout.searching, lookout.searched_at = False, room.now
    lookout.refusals = lookout.refusals + 1 if reason and reason.code == "unknown_seat" else 0


def note_listing(room: HostedRoom, *, ours: bool) -> None:
    """A locator that another key holds is a rival's, unless nobody else could have hosted this room."""
    state, lookout = room.state, room.lookout
    guests = (seat for seat in (*state.seats, *state.former_seats) if seat.id != state.rank.seat)
    if ours:
        lookout.unlisted_since = None
    elif state.invitations or state.tokens_known or any(seat.role != "bot" for seat in guests):
        lookout.unlisted_since = room.now if lookout.unlisted_since is None else lookout.unlisted_since
    else:
        state.code = codes.draw(room.random, public=not state.code.secret)
        room.tell_host(views.seated(room, state.host))
        notice = f"That code was in use at the directory. The new one is {state.code}."
        room.tell_host(events.Status("code", notice, done=True))


def challenge(room: HostedRoom) -> messages.Greeting:
    """How this host greets a rival that it has dialled."""
    rank = room.state.rank
    proofs = tuple(_proof(seat, rank) for seat in _possible_hosts(room))
    return replace(_as_guest(room), rank=rank, proofs=proofs), messages.Ready(key_hash(room.state.key))


def hear_answer(room: HostedRoom, connection: int, answer: messages.ToGuest | Failure) -> None:
    """We dialled. Our rank may have risen since we named it, so the two are compared again."""
    match answer:
        case messages.Seated(rank=rank, key=key) if rank > room.state.rank:
            _yield(room, rank, key, connection)
        case messages.Yielding(seat, greeting):
            log.info("A rival has yielded")
            claim = None if seat == room.state.rank.seat else seat
            client = room.attendance.clients[connection] = Client(connection, claim, room.now, was_host=True)
            room.outbox.send_now(Adopt(connection))
            room.outbox.send_now(ClaimListing())
            admit(room, client, replace(greeting, rank=None, seen=None))
        case Failure(code=code) if code in FINAL_REFUSALS:
            _yield(room, None, None, None)


def admit(room: HostedRoom, client: Client, greeting: messages.Enter) -> None:
    """Seat a caller, unless it knows of a better claim to the room than ours, or is that claim."""
    client.was_host = client.was_host or client.claim == rivals_claim(room.state.rank.seat)
    try:
        _check_seen(room.state.rank, greeting.seen)
        if greeting.rank and greeting.rank > room.state.rank:
            _face_higher_rank(room, client, greeting, greeting.rank)
        if room.tenure.ended:
            return
        seating.enter(room, client, greeting)
    except Failure as failure:
        room.dismiss(client, events.Error(failure.code, failure.message, "join"))
        return
    if greeting.rank:
        room.outbox.send_now(ClaimListing())


def _check_seen(rank: Rank, seen: tuple[int, int] | None) -> None:
    epoch, revision = seen or (0, 0)
    if epoch > rank.epoch or (epoch == rank.epoch and not rank.confirmed and revision > rank.since):
        raise Failure("stale_host", "This host has an older copy of the room than you have seen.")


def _face_higher_rank(room: HostedRoom, client: Client, greeting: messages.Enter, rank: Rank) -> None:
    """Any guest can name a rank. It is believed only of someone who knows our token, as an heir does."""
    state = room.state
    seat = state.seat(client.claim) or state.former_seat(client.claim)
    proof = _proof(state.host, rank).encode()
    if features.YIELDING in greeting.features and any(
        hmac.compare_digest(proof, each.encode()) for each in greeting.proofs
    ):
        room.attendance.remove(client)
        room.outbox.send_now(Send((client.connection,), messages.Yielding(state.rank.seat, _as_guest(room))))
        _yield(room, rank, greeting.key, client.connection)
    elif seat and seat.exposed and rank.epoch < state.rank.epoch + MAX_EPOCHS_MISSED:
        # Our token changed while the caller was away, so not even a true host could prove it. To become one
        # room all the same, we outrank it.
        state.rank = replace(state.rank, epoch=rank.epoch + 1)
    else:
        raise Failure("stale_host", "You have the better claim to host this room.")


def _yield(room: HostedRoom, winner: Rank | None, key: str | None, connection: int | None) -> None:
    state, played_at = room.state, room.tenure.played_at
    log.info("Yielding as %s to %s", state.rank, winner)
    room.outbox.discard()
    if winner and played_at and (played_at > winner.since or state.rank.epoch == winner.epoch):
        notice = "The room went on under another host, so the match goes back to where they have it."
        room.tell_all(events.Status("rewound", notice, done=True))
    # As provisional, this names the winner if the listing is ours, and takes nothing if it is not.
    room.outbox.send_now(Announce(state.code, state.key, key, provisional=True, summary=None))
    succession.end(room, messages.Moving(None), Ended(closed=False, resumable=False, successor=connection))


def _as_guest(room: HostedRoom) -> messages.Enter:
    host = room.state.host
    return messages.Enter(
        host.name, host.role == "watcher", features=features.OF_A_PEER, key=key_hash(room.state.key)
    )


def _possible_hosts(room: HostedRoom) -> list[Seat]:
    """Those who are known to have held a copy come first."""
    seats = (*room.state.seats, *room.state.former_seats)
    absent = (seat for seat in seats if seat.id not in room.attendance.present)
    return sorted(
        (seat for seat in absent if seat.token and not seat.kicked), key=lambda seat: not seat.trusted
    )


def _proof(seat: Seat, rank: Rank) -> str:
    return hmac.new(seat.token.encode(), f"outranked by {rank.seat}".encode(), "sha256").hexdigest()[:32]


def _credentials(room: HostedRoom) -> list[tuple[str, str]]:
    """Our own seat's. A rival who never met us is shown its own token instead, whichever seat it has."""
    own, others = room.state.host, [seat for seat in _possible_hosts(room) if not seat.exposed]
    return [(own.id, own.token), *((rivals_claim(seat.id), seat.token) for seat in others)]
