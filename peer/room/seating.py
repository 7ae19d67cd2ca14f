"""Who gets a seat, who gets theirs back, and how one is given up."""

from msgspec.structs import replace

from peer.errors import Failure
from peer.protocol import events, messages
from peer.protocol.state import SEAT_HELD_SECONDS, Seat
from peer.room import invitations, names, playing, views
from peer.room.attendance import Client
from peer.room.door import LOCKED, UNKNOWN_SEAT
from peer.room.room import HostedRoom, new_id, new_token

MAX_WATCHERS = 32
MAX_MEMBERS = 64
MAX_FORMER_SEATS = 64

REPLACED = events.Left("replaced", "Your seat was taken up from another connection.")
KICKED = events.Left("kicked", "The host removed you from the room.")


def enter(room: HostedRoom, client: Client, greeting: messages.Enter) -> None:
    state = room.state
    former = state.former_seat(client.claim)
    if former and former.kicked:
        room.dismiss(client, KICKED)
        return
    seat = state.seat(client.claim) or (
        _reseat(room, former) if former else _new_seat(room, client, greeting)
    )
    if earlier := room.attendance.present.get(seat.id):
        # One peer's calls may overtake each other. It must not be told to leave, only to call again.
        room.dismiss(earlier, None if greeting.key and greeting.key == earlier.key else REPLACED)
    if seat.exposed:
        seat = replace(seat, token=new_token(room.random), exposed=False)
    state.put(seat)
    client.features, client.key = frozenset(greeting.features), greeting.key
    room.attendance.seat(client, seat.id, seat.name)
    playing.take_part_back(room, seat.name)
    room.finish(client, "enter")


def add_bot(room: HostedRoom) -> None:
    playing.require_waiting(room)
    playing.require_game(room)
    _check_space(room, watch=False)
    room.state.put(Seat(new_id(room.random), "", _claim_name(room, "Bot"), "bot"))


def sit(room: HostedRoom, seat: Seat) -> None:
    playing.require_waiting(room)
    if seat.role == "watcher":
        _check_players(room)
        room.state.put(replace(seat, role="player", benched=False))


def stand(room: HostedRoom, seat: Seat) -> None:
    playing.require_waiting(room)
    room.state.put(replace(seat, role="watcher", benched=False))


def fit_to_game(room: HostedRoom) -> None:
    """Those for whom the game has no seat watch: the latest to come first, once the computer's have gone."""
    state, seats = room.state, room.state.script.max_players
    waiting = [seat for seat in state.seats if seat.benched]
    line = sorted([*state.players, *waiting], key=lambda seat: seat.role == "bot")
    for seat in line[:seats]:
        if seat.benched:
            state.put(replace(seat, role="player", benched=False))
    for seat in line[seats:]:
        if seat.role == "bot":
            state.remove(seat)
        else:
            state.put(replace(seat, role="watcher", benched=True))


def drop(room: HostedRoom, client: Client) -> None:
    """The connection is gone; its seat is held."""
    room.dismiss(client)
    if client.seat:
        room.attendance.away[client.seat] = room.now


def leave(room: HostedRoom, seat: Seat) -> None:
    _vacate(room, seat, "left", events.Left("left"))


def kick(room: HostedRoom, seat: Seat) -> None:
    state = room.state
    if seat.id == state.rank.seat:
        raise Failure("bad_target", "You cannot kick yourself. Leave instead.")
    if seat.role == "bot":
        if state.match:
            raise Failure(
                "match_running", f"{seat.name} is a computer player, and stays until the match ends."
            )
        state.remove(seat)
    elif room.tenure.paused and seat.id in room.attendance.away:
        # They may be with the rightful host, or be it, so a provisional host can only stop waiting for them.
        give_up_on(room, seat)
    else:
        _vacate(room, seat, "was removed", KICKED)
        _keep_former(room, replace(seat, kicked=True))
        if state.tokens_known:
            _replace_tokens(room)


def expire(room: HostedRoom) -> None:
    for seat_id, since in list(room.attendance.away.items()):
        if (
            room.now - since > SEAT_HELD_SECONDS
            and not room.tenure.paused
            and (seat := room.state.seat(seat_id))
        ):
            give_up_on(room, seat)


def give_up_on(room: HostedRoom, seat: Seat) -> None:
    _vacate(room, seat, "did not come back", may_return=True)
    _keep_former(room, seat)


def _reseat(room: HostedRoom, former: Seat) -> Seat:
    """Its part in the match, if that is still to be had; or else a seat where there is space."""
    state = room.state
    if state.match and former.name in state.match.missing and not former.superseded:
        seat = former
    else:
        name = _claim_name(room, former.name, former)
        own_lines = name == former.name and not former.superseded
        seat = replace(
            former, name=name, since=former.since if own_lines else state.history.last_id, superseded=False
        )
        if former.role == "player" and not _can_play(room):
            seat = replace(seat, role="watcher", benched=True)
        _check_space(room, watch=seat.role == "watcher")
    state.former_seats = tuple(other for other in state.former_seats if other.id != former.id)
    return seat


def _new_seat(room: HostedRoom, client: Client, greeting: messages.Enter) -> Seat:
    state, invitation = room.state, invitations.find(room, client.claim)
    if not (invitation or client.was_host):
        if client.claim:
            raise Failure(*UNKNOWN_SEAT)
        if state.lock != "open":
            raise Failure(*LOCKED)
    benched = client.was_host and not greeting.watch and not _can_play(room)
    watch = greeting.watch or benched
    try:
        if state.match and not watch:
            raise Failure("room_started", "The match has started. Wait until it is over, or join to watch.")
        _check_space(room, watch=watch)
    except Failure as failure:
        invitations.end(room, client.claim, failure.code.removeprefix("room_"))
        raise
    invitations.accept(room, client.claim, greeting.name)
    name = _claim_name(room, greeting.name)
    return Seat(
        invitation.id if invitation else new_id(room.random),
        invitation.ticket if invitation else new_token(room.random),
        name,
        "watcher" if watch else "player",
        since=state.history.last_id,
        trusted=client.was_host,
        benched=benched,
    )


def _can_play(room: HostedRoom) -> bool:
    return not room.state.match and len(room.state.players) < room.state.script.max_players


def _check_space(room: HostedRoom, *, watch: bool) -> None:
    state = room.state
    if not watch:
        _check_players(room)
    elif len(state.seats) - len(state.players) >= MAX_WATCHERS:
        raise Failure("room_full", f"The room is full: it has {MAX_WATCHERS} watchers.")
    if len(state.seats) >= MAX_MEMBERS:
        raise Failure("room_full", f"The room is full: it has {MAX_MEMBERS} members.")


def _check_players(room: HostedRoom) -> None:
    script = room.state.script
    if len(room.state.players) >= script.max_players:
        raise Failure("room_full", f"The room is full: {script.title} seats {script.max_players}.")


def _claim_name(room: HostedRoom, wanted: str, claimant: Seat | None = None) -> str:
    """A game knows its players by name, so a former seat that had this one loses what went with it."""
    state = room.state
    name = names.unique(wanted, [*views.players(state), *(seat.name for seat in state.seats)])
    state.former_seats = tuple(
        replace(seat, superseded=True) if seat.name == name and seat is not claimant else seat
        for seat in state.former_seats
    )
    return name


def _vacate(
    room: HostedRoom, seat: Seat, why: str, farewell: events.Left | None = None, *, may_return: bool = False
) -> None:
    room.state.remove(seat)
    playing.withdraw(room, seat.name, why, may_return=may_return)
    room.attendance.away.pop(seat.id, None)
    if client := room.attendance.present.get(seat.id):
        room.dismiss(client, farewell)


def _keep_former(room: HostedRoom, seat: Seat) -> None:
    room.state.former_seats = (*room.state.former_seats, seat)[-MAX_FORMER_SEATS:]


def _replace_tokens(room: HostedRoom) -> None:
    """Whoever was kicked may be one who has seen them all, under this name or an earlier one."""
    state = room.state
    state.former_seats = tuple(seat for seat in state.former_seats if seat.kicked)
    state.tokens_known = False
    for invitation in state.invitations:
        invitations.end(room, invitation.id, "expired")
    for seat in state.seats:
        if client := room.attendance.present.get(seat.id):
            state.put(renewed := replace(seat, token=new_token(room.random)))
            room.tell([client], views.seated(room, renewed))
        elif seat.role != "bot":
            state.put(replace(seat, exposed=True))
