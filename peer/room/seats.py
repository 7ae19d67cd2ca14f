"""Who gets a seat, who gets theirs back, and how one is given up."""

from collections.abc import Collection
from hashlib import sha256

from msgspec.structs import replace

from peer.errors import Failure
from peer.protocol import events, messages
from peer.protocol.claims import CodeClaim
from peer.protocol.state import Seat, State
from peer.room import chat, invitations, matches, names, views
from peer.room.door import LOCKED, UNKNOWN_SEAT
from peer.room.model import Client, HostedRoom, Request, new_id, new_token

MAX_WATCHERS = 32
MAX_MEMBERS = 64
MAX_FORMER_SEATS = 64

REPLACED = events.Left("replaced", "Your seat was taken up from another connection.")
KICKED = events.Left("kicked", "The host removed you from the room.")


# Coming


def enter(room: HostedRoom, client: Client, greeting: messages.Enter) -> None:
    state = room.state
    # Only the hash is kept, since the heir is sent the seats and must not be able to pose as their devices.
    device = greeting.device and sha256(greeting.device.encode()).hexdigest()[:32]
    if seat := state.seat(client.claimed_seat):
        if seat.role == "watcher" and not greeting.watch and seat is not state.host:
            seat = replace(seat, benched=True, queued=True)
    elif _is_kicked(state, client.claimed_seat, device):
        room.dismiss(client, KICKED)
        return
    elif former := state.former_seat(client.claimed_seat):
        seat = _reseat(room, former)
    else:
        seat = _seat_newcomer(room, client, greeting, device)
    if earlier := room.attendance.present.get(seat.id):
        # One peer's calls may overtake each other. It must not be told to leave, only to call again.
        room.dismiss(earlier, None if greeting.key and greeting.key == earlier.key else REPLACED)
    state.put_seat(replace(seat, device=device or seat.device))
    client.key = greeting.key
    room.attendance.seat(client, seat.id, seat.name, room.now)
    if seat.id in room.tokenless_seats | room.exposed_seats and not room.sealed_copy:
        renew_tokens(room, {seat.id})
    if seat.role == "player":
        matches.take_part_back(room, seat.name)
    room.finish(Request(client, greeting))


def add_bot(room: HostedRoom) -> None:
    matches.require_waiting(room)
    matches.require_game(room)
    _check_space(room, watch=False)
    room.state.put_seat(Seat(new_id(room.random), "", _claim_name(room, "Bot"), "bot"))


def renew_tokens(room: HostedRoom, seat_ids: Collection[str]) -> None:
    """Only a seat that is connected can be told of a new token, so any other keeps its own."""
    for seat in room.state.seats:
        if seat.id in seat_ids and (client := room.attendance.present.get(seat.id)):
            room.state.put_seat(renewed := replace(seat, token=new_token(room.random)))
            room.tokenless_seats.discard(seat.id)
            room.exposed_seats.discard(seat.id)
            if client.welcomed_at is not None:
                room.tell([client], views.seated(room, renewed))


def _is_kicked(state: State, claimed_seat: str | None, device: str | None) -> bool:
    kicked = (seat for seat in state.former_seats if seat.kicked)
    return any(seat.id == claimed_seat or (device and seat.device == device) for seat in kicked)


def _seat_newcomer(room: HostedRoom, client: Client, greeting: messages.Enter, device: str | None) -> Seat:
    state, invitation = room.state, invitations.find(room, client.claimed_seat)
    if not (invitation or client.was_host):
        if client.claim != CodeClaim():
            raise Failure(*UNKNOWN_SEAT)
        if state.lock != "open":
            raise Failure(*LOCKED)
    wanted = names.fold(names.tidy(greeting.name))
    own = [seat for seat in state.former_seats if device and seat.device == device]
    if client.claim == CodeClaim() and not greeting.watch:
        for former in own:
            if _has_part_waiting(state, former) and wanted in (names.fold(former.name), former.wanted_name):
                seat = _reseat(room, former)
                _supersede(room, former)
                return replace(seat, id=new_id(room.random), token=new_token(room.random), may_host=False)
    # Whoever asked to play, and was offered to watch instead, still wants a seat when there is one.
    watch = greeting.watch
    queued = watch and (device, wanted) in room.door.turned_away
    if client.was_host and not watch and not _free_a_seat(room):
        queued = watch = True  # A rival who has yielded is not turned away for lack of a player's seat.
    try:
        if not watch and not _free_a_seat(room) and state.match and not state.script.drop_in:
            raise Failure("room_started", "The match has started. Watch it, and you will be in the next one.")
        _check_space(room, watch=watch)
    except Failure as failure:
        if device and not watch:
            room.door.turned_away.append((device, wanted))
        invitations.end(room, client.claimed_seat, failure.code.removeprefix("room_"))
        raise
    invitations.accept(room, client.claimed_seat, greeting.name)
    return Seat(
        invitation.id if invitation else new_id(room.random),
        new_token(room.random),
        _claim_name(room, greeting.name),
        "watcher" if watch else "player",
        since=state.history.last_id,
        may_host=client.was_host,
        benched=queued,
        queued=queued,
        wanted_name=wanted,
        silenced=state.silence_newcomers or any(seat.silenced for seat in own),
    )


def _has_part_waiting(state: State, former: Seat) -> bool:
    return bool(state.match and former.name in state.match.may_return and not former.superseded)


def _reseat(room: HostedRoom, former: Seat) -> Seat:
    """A former seat gets its part in the match, if that is still to be had, or else any place there is."""
    state, seat = room.state, former
    has_part = _has_part_waiting(state, former)
    if not has_part:
        name = _claim_name(room, former.name, former)
        keeps_lines = name == former.name and not former.superseded
        since = former.since if keeps_lines else state.history.last_id
        seat = replace(former, name=name, since=since, superseded=False)
    if not has_part or state.script.drop_in:
        if former.role == "player" and not _free_a_seat(room):
            seat = replace(seat, role="watcher", benched=True, queued=True)
        _check_space(room, watch=seat.role == "watcher")
    state.former_seats = tuple(other for other in state.former_seats if other.id != former.id)
    return seat


def _claim_name(room: HostedRoom, wanted: str, claimant: Seat | None = None) -> str:
    """A game knows its players by name, so a former seat that had this one loses what went with it."""
    state = room.state
    in_match = state.match.everyone if state.match else ()
    name = names.unique(wanted, [*in_match, *(seat.name for seat in state.seats if seat is not claimant)])
    state.former_seats = tuple(
        replace(seat, superseded=True) if seat.name == name and seat is not claimant else seat
        for seat in state.former_seats
    )
    return name


# Playing and watching


def sit(room: HostedRoom, seat: Seat) -> None:
    if not room.state.script.drop_in:
        matches.require_waiting(room)
    if seat.role == "watcher":
        _free_a_seat(room)
        _check_players(room)
    _make_player(room, seat)


def stand(room: HostedRoom, seat: Seat) -> None:
    matches.require_waiting(room)
    if seat.role != "watcher":
        _check_watchers(room)
    room.state.put_seat(replace(seat, role="watcher", benched=False, queued=False))


def seat_the_queue(room: HostedRoom) -> None:
    """Those who came to play and had to watch get the seats that come free, in the order of their coming."""
    for seat in room.state.seats:
        if seat.queued and seat.id in room.attendance.present and _free_a_seat(room):
            _make_player(room, seat)


def fit_to_game(room: HostedRoom) -> None:
    """Fill the game's seats. If they are too few, computer players go, and then the latest to come watch."""
    state, places = room.state, room.state.script.max_players
    waiting = [seat for seat in state.seats if seat.benched]
    line = sorted([*state.players, *waiting], key=lambda seat: seat.role == "bot")
    for seat in line[:places]:
        if seat.benched:
            _make_player(room, seat)
    for seat in line[places:]:
        if seat.role == "bot":
            state.remove_seat(seat)
        else:
            state.put_seat(replace(seat, role="watcher", benched=True))


def _make_player(room: HostedRoom, seat: Seat) -> None:
    room.state.put_seat(replace(seat, role="player", benched=False, queued=False))
    matches.take_part_back(room, seat.name, asked=True)


def _free_a_seat(room: HostedRoom) -> bool:
    """Return whether one more can play now. Between matches, this gives up a long absent player's seat."""
    state = room.state
    if state.match and not state.script.drop_in:
        return False
    if len(state.players) < state.script.max_players:
        return True
    if state.match or room.term.provisional or not (absent := views.long_away(room)):
        return False
    give_up_on(room, min(absent, key=lambda seat: room.attendance.away[seat.id]))
    return True


def _check_space(room: HostedRoom, *, watch: bool) -> None:
    if watch:
        _check_watchers(room)
    else:
        _check_players(room)
    if len(room.state.seats) >= MAX_MEMBERS:
        raise Failure("room_full", f"The room is full: it has {MAX_MEMBERS} members.")


def _check_watchers(room: HostedRoom) -> None:
    if len(room.state.seats) - len(room.state.players) >= MAX_WATCHERS:
        raise Failure("room_full", f"The room is full: it has {MAX_WATCHERS} watchers.")


def _check_players(room: HostedRoom) -> None:
    script = room.state.script
    if len(room.state.players) >= script.max_players:
        raise Failure("room_full", f"The room is full: {script.title} seats {script.max_players}.")


# Going


def drop(room: HostedRoom, client: Client) -> None:
    """The connection is gone, and its seat is held."""
    room.dismiss(client)
    if client.seat:
        room.attendance.away[client.seat] = room.now


def leave(room: HostedRoom, seat: Seat) -> None:
    _vacate(room, seat, f"{seat.name} left.", events.Left("left"))
    if seat.silenced or _has_part_waiting(room.state, seat):
        # Its token is of no more use, but its device is known again if it comes back.
        _keep_former(room, replace(seat, token=new_token(room.random), may_host=False))


def expire(room: HostedRoom) -> None:
    held_since = room.now - room.state.seat_held_seconds
    for seat_id, since in list(room.attendance.away.items()):
        if since < held_since and not room.term.provisional and (seat := room.state.seat(seat_id)):
            give_up_on(room, seat)


def give_up_on(room: HostedRoom, seat: Seat) -> None:
    _vacate(room, seat, f"{seat.name} did not come back.")
    _keep_former(room, seat)


def _vacate(room: HostedRoom, seat: Seat, news: str, farewell: events.Left | None = None) -> None:
    room.state.remove_seat(seat)
    matches.withdraw(room, seat.name, news)
    if client := room.attendance.present.get(seat.id):
        room.dismiss(client, farewell)
    room.attendance.forget(seat.id)


def _keep_former(room: HostedRoom, seat: Seat) -> None:
    """Remember a seat that was given up. The oldest makes space, but heirs and the kicked go last."""
    former = [*room.state.former_seats, seat]
    if len(former) > MAX_FORMER_SEATS:
        former.remove(min(former, key=lambda each: (each.kicked, each.may_host)))
    room.state.former_seats = tuple(former)


def _supersede(room: HostedRoom, seat: Seat) -> None:
    """The seat goes on under another credential. An heir's old one is kept, with no claim to the seat.

    That heir may yet wake and take over, and it yields only to a host who knows its token.
    """
    if seat.may_host:
        _keep_former(room, replace(seat, superseded=True))


# What a host does to a member


def kick(room: HostedRoom, seat: Seat) -> None:
    state = room.state
    if seat is state.host:
        raise Failure("bad_target", "You cannot kick yourself. Leave instead.")
    if seat.role == "bot":
        if state.match:
            raise Failure(
                "match_running", f"{seat.name} is a computer player, and stays until the match ends."
            )
        state.remove_seat(seat)
    elif room.term.provisional and seat.id in room.attendance.away:
        # They may be with the rightful host, or be it, so a provisional host can only stop waiting for them.
        give_up_on(room, seat)
    else:
        matches.hide(room, seat.name)
        _vacate(room, seat, "A player was removed.", KICKED)
        _keep_former(room, replace(seat, kicked=True))
        chat.retract(room, seat.name)
        room.tell_all(events.Retract([], seat.name))
        if seat.has_hosted and not room.sealed_copy:
            room.exposed_seats = {each.id for each in state.known_seats}
            renew_tokens(room, room.attendance.present)
            # A caller that has proved an old token, and has yet to enter, would be given the new one.
            for caller in list(room.attendance.clients.values()):
                if not caller.seat:
                    room.dismiss(caller)


def readmit(room: HostedRoom, name: str) -> None:
    state = room.state
    kicked = [
        seat for seat in state.former_seats if seat.kicked and names.fold(seat.name) == names.fold(name)
    ]
    if not kicked:
        raise Failure("no_such_member", f"Nobody called {name} has been removed from this room.")
    state.former_seats = tuple(
        replace(seat, kicked=False) if seat in kicked else seat for seat in state.former_seats
    )


def stop_waiting_for(room: HostedRoom, seat: Seat) -> None:
    _require_away(room, seat)
    give_up_on(room, seat)


def give_seat(room: HostedRoom, away: Seat, to: Seat) -> None:
    """The member keeps the credential that they came in with, so the device that had the seat loses it."""
    state = room.state
    _require_away(room, away)
    client = room.attendance.present.get(to.id)
    if not client or to is state.host:
        raise Failure("bad_target", "A seat can be given only to a guest who is here.")
    if room.term.provisional:
        raise Failure("match_paused", "Seats can be given once another player is back.")
    matches.retire_name(room, to.name)
    given = replace(
        away,
        id=to.id,
        token=to.token,
        device=to.device,
        may_host=to.may_host,
        has_hosted=to.has_hosted,
        silenced=away.silenced or to.silenced,
    )
    _supersede(room, away)
    state.seats = tuple(given if seat is away else seat for seat in state.seats if seat is not to)
    room.attendance.forget(away.id)
    room.attendance.rename(client, given.name)


def rename(room: HostedRoom, seat: Seat, wanted: str) -> None:
    matches.require_waiting(room)
    state, tidied = room.state, names.tidy(wanted)
    others = [other.name for other in state.seats if other is not seat]
    if not tidied or names.unique(tidied, others) != tidied:
        raise Failure("bad_name", "That name is blank, or too like another member's.")
    name = _claim_name(room, tidied, seat)
    # Private lines are addressed by name, and any to an earlier bearer of this one are not this member's.
    state.put_seat(replace(seat, name=name, since=state.history.last_id, wanted_name=None))
    wins = {each: count for each, count in state.wins.items() if each not in (seat.name, name)}
    state.wins = {**wins, name: state.wins[seat.name]} if seat.name in state.wins else wins
    room.tell_all(events.Retract([], seat.name))
    if client := room.attendance.present.get(seat.id):
        room.attendance.rename(client, name)


def _require_away(room: HostedRoom, seat: Seat) -> None:
    if seat.id not in room.attendance.away:
        raise Failure("bad_target", f"{seat.name} is not away.")
