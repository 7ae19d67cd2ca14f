"""Two hosts of one room: finding each other, and becoming one. `failover.py` explains how there can be two.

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
from peer.protocol import events, messages
from peer.protocol.claims import Claim, CodeClaim, RivalClaim, SeatClaim, rivals_password
from peer.protocol.state import BRIEF_ABSENCE_SECONDS, Rank, Seat
from peer.room import failover, seats, views
from peer.room.effects import AdoptRival, Announce, ClaimListing, Ended, SeekRival, Send
from peer.room.inputs import RivalAnswered
from peer.room.model import Client, HostedRoom, Suspicion

SEARCH_INTERVAL_SECONDS = {Suspicion.STRONG: 1.5, Suspicion.FAINT: 30}

MAX_EPOCHS_MISSED = 1000
FINAL_REFUSALS = "kicked", "room_full"
"""A host gives these to a rival only once it has found that its own rank is the higher."""

log = logging.getLogger(__name__)


def suspicion(room: HostedRoom) -> Suspicion:
    unlisted = room.rival_search.unlisted_since
    if not failover.could_have_rival(room.state):
        return Suspicion.NONE
    losses = list(room.attendance.away.values())
    if unlisted is not None:
        losses.append(unlisted)
    if room.term.provisional or any(room.now - time < BRIEF_ABSENCE_SECONDS for time in losses):
        return Suspicion.STRONG
    lost_an_heir = any(seat.may_host for seat in _possible_hosts(room))
    return Suspicion.FAINT if lost_an_heir or unlisted is not None else Suspicion.NONE


def search_if_due(room: HostedRoom) -> None:
    rival_search = room.rival_search
    if rival_search.searching or (level := suspicion(room)) is Suspicion.NONE:
        return
    if room.now - rival_search.searched_at >= SEARCH_INTERVAL_SECONDS[level]:
        credentials = _credentials(room)
        # While the listing is ours, a rival can find us in it, and we could find nobody there.
        ask_directory = level is Suspicion.STRONG or rival_search.unlisted_since is not None
        claim, password = credentials[rival_search.refusals % len(credentials)]
        rival_search.searching = True
        room.outbox.send_now(SeekRival(claim, password, ask_directory))


def end_search(room: HostedRoom, reason: Failure | None) -> None:
    rival_search = room.rival_search
    rival_search.searching, rival_search.searched_at = False, room.now
    rival_search.refusals = rival_search.refusals + 1 if reason and reason.code == "unknown_seat" else 0


def note_listing(room: HostedRoom, *, ours: bool) -> None:
    """A locator that another key holds is a rival's, unless nobody else could have hosted this room."""
    state, rival_search = room.state, room.rival_search
    guests = (seat for seat in state.known_seats if seat.id != state.rank.seat)
    if ours:
        rival_search.unlisted_since = None
    elif state.invitations or state.lost_a_host or any(seat.role != "bot" for seat in guests):
        if rival_search.unlisted_since is None:
            rival_search.unlisted_since = room.now
    else:
        state.code = codes.draw(room.random, public=not state.code.secret)
        room.tell_host(views.seated(room, state.host))
        notice = f"That code was in use at the directory. The new one is {state.code}."
        room.tell_host(events.Status("code", notice, done=True))


def challenge(room: HostedRoom) -> messages.Greeting:
    """How this host greets a rival that it has dialled."""
    rank = room.state.rank
    proofs = tuple(_proof(seat, rank) for seat in _known_tokens(room))
    return replace(_as_guest(room), rank=rank, proofs=proofs), messages.Ready(key_hash(room.state.key))


def hear_answer(room: HostedRoom, answered: RivalAnswered) -> None:
    """Act on the answer of a rival that we dialled. Our rank may have risen since, so it is checked again."""
    connection, answer = answered.connection, answered.answer
    if answered.by_door_value and not _is_believed_of_heir(room, answer):
        return
    match answer:
        case messages.Seated(rank=rank, key=key) if rank > room.state.rank:
            # At a host whose copy is sealed, we call again as a guest, who may unlock it.
            _yield(room, rank, key, None if answered.by_door_value else connection)
        case messages.Yielding(seat, greeting):
            log.info("A rival has yielded")
            claim = SeatClaim(seat) if _proves_own_seat(room, answer) else CodeClaim()
            client = room.attendance.clients[connection] = Client(connection, claim, room.now, was_host=True)
            room.outbox.send_now(AdoptRival(connection))
            room.outbox.send_now(ClaimListing())
            admit(room, client, replace(greeting, rank=None, seen=None))
        case Failure(code=code) if code in FINAL_REFUSALS:
            _yield(room, None, None, None)


def _is_believed_of_heir(room: HostedRoom, answer: messages.ToGuest | Failure) -> bool:
    """Any heir knows our door value. That must not let it depose a live host, or take another's seat."""
    if isinstance(answer, messages.Yielding):
        return _proves_own_seat(room, answer)
    return room.sealed_copy is not None and isinstance(answer, messages.Seated)


def _proves_own_seat(room: HostedRoom, yielding: messages.Yielding) -> bool:
    state = room.state
    seat = state.seat(yielding.seat) or state.former_seat(yielding.seat)
    if not seat or seat is state.host or seat.role == "bot":
        return False
    return _has(yielding.greeting, _proof(seat, state.rank, "yields to"))


def admit(room: HostedRoom, client: Client, greeting: messages.Enter) -> None:
    """Every `enter` comes here. The caller is seated, unless it has seen a later host or outranks us."""
    client.was_host = client.was_host or client.claim == RivalClaim(room.state.rank.seat)
    try:
        _check_seen(room.state.rank, greeting.seen)
        if greeting.rank and greeting.rank > room.state.rank:
            _face_higher_rank(room, client, greeting, greeting.rank)
        if room.term.ended:
            return
        if greeting.unlock and client.claimed_seat:
            failover.unlock(room, client.claimed_seat, greeting.unlock)
        seats.enter(room, client, greeting)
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
    """Any guest can name a rank. It is believed only of someone who knows our token, as a host does."""
    state, host = room.state, room.state.host
    if not _has(greeting, _proof(host, rank)):
        if client.claimed_seat not in room.exposed_seats or rank.epoch > state.rank.epoch + MAX_EPOCHS_MISSED:
            raise Failure("stale_host", "You have the better claim to host this room.")
        # Our token changed while the caller was away, so not even a true host could prove it. To become one
        # room all the same, we outrank it.
        state.rank = replace(state.rank, epoch=rank.epoch + 1)
        return
    room.attendance.remove(client)
    yielding = messages.Yielding(host.id, replace(_as_guest(room), proofs=(_proof(host, rank, "yields to"),)))
    room.outbox.send_now(Send((client.connection,), yielding))
    _yield(room, rank, greeting.key, client.connection)


def _yield(room: HostedRoom, winner: Rank | None, key: str | None, connection: int | None) -> None:
    state = room.state
    log.info("Yielding as %s to %s", state.rank, winner)
    room.outbox.discard()
    if winner and _match_goes_back(room, winner):
        notice = "The room went on under another host, so the match goes back to where they have it."
        room.tell_all(events.Status("rewound", notice, done=True))
    # As provisional, this names the winner if the listing is ours, and takes nothing if it is not.
    room.outbox.send_now(Announce(state.code, state.key, key, provisional=True, summary=None))
    failover.end(room, messages.Moving(None), Ended(closed=False, resumable=False, successor=connection))


def _match_goes_back(room: HostedRoom, winner: Rank) -> bool:
    """Whether our members may have seen play that the winner does not have."""
    epoch, played_at = room.state.rank.epoch, room.term.played_at
    if room.state.match and winner.epoch < epoch:
        return True
    return played_at > 0 and (played_at > winner.since or winner.epoch == epoch)


def _as_guest(room: HostedRoom) -> messages.Enter:
    host = room.state.host
    return messages.Enter(host.name, host.role == "watcher", key=key_hash(room.state.key))


def _possible_hosts(room: HostedRoom) -> list[Seat]:
    """The absent people who may be hosting elsewhere. Those who are known to have held a copy come first."""
    absent = (seat for seat in room.state.known_seats if seat.id not in room.attendance.present)
    people = (seat for seat in absent if seat.token and not seat.kicked)
    return sorted(people, key=lambda seat: not seat.may_host)


def _known_tokens(room: HostedRoom) -> list[Seat]:
    return [seat for seat in _possible_hosts(room) if seat.id not in room.tokenless_seats]


def _proof(seat: Seat, winner: Rank, statement: str = "outranked by") -> str:
    return hmac.new(seat.token.encode(), f"{statement} {winner.seat}".encode(), "sha256").hexdigest()[:32]


def _has(greeting: messages.Enter, proof: str) -> bool:
    return any(hmac.compare_digest(proof.encode(), each.encode()) for each in greeting.proofs)


def _credentials(room: HostedRoom) -> list[tuple[Claim, str]]:
    """What to try at a rival's door: our own seat, and then, for one who never met us, its own."""
    own, secret = room.state.host, room.state.hosts_secret
    credentials: list[tuple[Claim, str]] = [(SeatClaim(own.id), own.token)]
    if not room.sealed_copy:
        for seat in _known_tokens(room):
            credentials.append((RivalClaim(seat.id), rivals_password(seat.token, secret)))
    return credentials
