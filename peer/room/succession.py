"""Who hosts: opening a room, naming its heir, taking over, handing over, and yielding to a rival."""

from random import Random

from msgspec.structs import replace

from games.script import Script
from matchmaker.contract import key_hash
from peer import codes
from peer.errors import Failure
from peer.protocol import events, messages
from peer.protocol.state import SEAT_HELD_SECONDS, Rank, Seat, State
from peer.room import names, playing, seating, views
from peer.room.effects import Ended, StopSandbox
from peer.room.room import Handover, Room, Visit, new_id, new_token

# How long a host who only just took over waits for the players, before starting a match or closing the room.
REGATHER_SECONDS = 5
# The last host may have numbered lines that its heir never saw.
LINE_ID_GAP = 1_000_000

FINAL_REFUSALS = "kicked", "room_full"
"""Only a host with the better claim gives these to someone who holds a seat's token."""


def open_room(script: Script, name: str, public: bool, random: Random, now: float) -> Room:
    host = Seat(new_id(random), new_token(random), names.unique(name, ()), "player", trusted=True)
    state = State(
        code=codes.draw(random, public=public),
        script=script,
        rank=Rank(1, True, 0, host.id),
        seats=[host],
        key=new_token(random),
    )
    return Room(state, random, now)


def take_over(state: State, seat: str, handed: messages.Moving | None, random: Random, now: float) -> Room:
    """Host from an heir's copy or from a saved state: provisionally, unless the last host handed over."""
    last_host, last_rank = state.host, state.rank
    since = state.revision if last_rank.confirmed else last_rank.since
    state.rank = Rank(last_rank.epoch, False, since, seat)
    state.heir = None
    state.history.last_id += LINE_ID_GAP
    if handed and handed.leaving and last_host is not state.host:
        state.seats.remove(last_host)
    room = Room(state, random, now)
    others = [other for other in state.seats if other.id != seat and other.role != "bot"]
    room.away = {other.id: now for other in others}
    room.awaited = {other.id for other in others if other.role == "player"}
    if handed and last_rank.confirmed:
        _confirm(room)
    playing.open_table(room)
    return room


def challenge(room: Room) -> messages.Greeting:
    """How this host greets a rival."""
    return messages.Enter(room.state.host.name, rank=room.state.rank), messages.Ready(
        key_hash(room.state.key)
    )


def check_greeting(room: Room, greeting: messages.Enter) -> None:
    """Turn away whoever knows of a better claim to the room than ours."""
    rank = room.state.rank
    if greeting.seen:
        epoch, revision = greeting.seen
        if epoch > rank.epoch or (epoch == rank.epoch and not rank.confirmed and revision > rank.since):
            raise Failure("stale_host", "This host has an older copy of the room than you have seen.")
    if greeting.rank and greeting.rank > rank:
        raise Failure("stale_host", "You have the better claim to host this room.")


def review(room: Room) -> None:
    """Confirm a takeover once an earlier player is back, or none is left to wait for."""
    returned = any(seat in room.present for seat in room.awaited)
    room.awaited &= room.away.keys()
    if not room.state.rank.confirmed and (returned or not room.awaited):
        _confirm(room)
        room.tell_host(events.Status("takeover", "You are the host now.", done=True))


def regathering(room: Room) -> bool:
    """The room has only just changed hands, and some of its players are on their way."""
    return bool(room.awaited & room.away.keys()) and room.now - room.began <= REGATHER_SECONDS


def stop_waiting(room: Room) -> None:
    """A provisional host goes on without the others. The match cannot: it may be running elsewhere."""
    if room.state.rank.confirmed:
        return
    if room.state.match:
        playing.end(room, "quit", "Nobody came back, so the match ends with no winner.")
    for seat in list(room.state.seats):
        if seat.id in room.away:
            seating.give_up_on(room, seat)
    review(room)


def expire(room: Room) -> None:
    if room.now - room.began > SEAT_HELD_SECONDS:
        stop_waiting(room)
    if room.outbox.overdue(room.now, room.heir_since) and (heir := room.present.get(room.state.heir or "")):
        heir.lagging = room.stirred = True


def name_heir(room: Room) -> None:
    state = room.state

    def merit(visit: Visit) -> tuple[bool, ...]:
        seat = visit.seat.id if visit.seat else None
        chosen = bool(room.handover and room.handover.to == seat)
        built = bool(visit.ready and visit.ready.sandbox)
        listable = bool(visit.ready and not (visit.ready.lan_only and room.directory))
        return chosen, listable, built and state.match is not None, seat == state.heir, built

    best = max(
        (visit for visit in room.present.values() if _can_inherit(room, visit)), key=merit, default=None
    )
    heir = best.seat if best else None
    if (heir.id if heir else None) == state.heir:
        return
    state.heir, room.changed, room.heir_since = heir.id if heir else None, True, room.now
    if heir:
        heir.trusted = True


def give_host(room: Room, seat: Seat) -> None:
    visit = room.present.get(seat.id)
    if not visit or not _can_inherit(room, visit):
        raise Failure("bad_target", f"{seat.name} cannot take over: that needs another player who is here.")
    room.handover, room.changed = Handover(seat.id), True


def leave(room: Room) -> None:
    room.handover, room.changed = Handover(None), True


def prepare_handover(room: Room) -> None:
    """A leaving host forfeits only if the room goes on. Otherwise the match is kept, for `--resume`."""
    handover, state = room.handover, room.state
    if handover and handover.to is None and state.heir:
        playing.withdraw(room, state.host.name, "left")
    elif handover and handover.to not in (None, state.heir):
        room.handover = None
        failure = Failure("bad_target", "That player stopped answering, so you are still the host.")
        room.finish(room.present[state.rank.seat], "give_host", failure)


def finish_handover(room: Room) -> None:
    """Step down, once the heir has acknowledged everything."""
    state = room.state
    if not room.handover or room.outbox.holding or (room.table and room.table.sender):
        return
    host, leaving = room.present[state.rank.seat], room.handover.to is None
    if state.heir is None:
        # Someone who is just back says with their next message that they can be the heir.
        returned = any(
            visit.claim and not visit.ready and visit is not host for visit in room.present.values()
        )
        if not (room.awaited or returned) or room.now - room.began > REGATHER_SECONDS:
            room.dismiss(host, events.Left("left"))
            closed = events.Left("closed", "The host closed the room.")
            _end(room, closed, Ended(closed=True, resumable=state.match is not None))
        return
    if leaving:
        room.dismiss(host, events.Left("left"))
    else:
        # Should the new host die before it has an heir, the old one steps back in.
        room.tell([host], messages.Copy(replace(state, key="")))
        room.tell([host], messages.Moving(state.heir))
        room.dismiss(host, messages.Done("give_host"))
    _end(room, messages.Moving(state.heir, leaving), Ended(closed=False, resumable=not leaving))


def meet_rival(room: Room, rival: Rank | None) -> None:
    """Another host has seated us, or with None has refused us for good. Yield if it outranks us still."""
    own = room.state.rank
    if rival and own >= rival:
        return
    room.outbox.discard()
    if rival and room.played_at and (room.played_at > rival.since or own.epoch == rival.epoch):
        notice = "The room went on under another host, so the match goes back to where they have it."
        room.tell_all(events.Status("rewound", notice, done=True))
    _end(room, messages.Moving(None), Ended(closed=False, resumable=False))


def abandon(room: Room) -> None:
    """There is no time to hand over. To the guests it is a crash."""
    room.outbox.discard()
    _end(room, None, Ended(closed=False, resumable=True))


def redraw_code(room: Room) -> None:
    """The directory lists another room under our locator."""
    state = room.state
    if any(seat.role != "bot" and seat is not state.host for seat in state.seats) or state.invitations:
        return
    state.code, room.changed = codes.draw(room.random, public=not state.code.secret), True
    room.tell_host(views.seated(room, state.host))
    notice = f"That code was in use at the directory. The new one is {state.code}."
    room.tell_host(events.Status("code", notice, done=True))


def _can_inherit(room: Room, visit: Visit) -> bool:
    seat = visit.seat
    # A copy skips the outbox, and must not overtake the news that its receiver has a seat.
    able = visit.ready is not None and not visit.lagging and room.outbox.has_released(visit.seated_at)
    return able and seat is not None and seat.role == "player" and seat.id != room.state.rank.seat


def _confirm(room: Room) -> None:
    rank = room.state.rank
    room.state.rank, room.changed = replace(rank, epoch=rank.epoch + 1, confirmed=True), True
    for visit in room.present.values():
        visit.asked = None


def _end(room: Room, farewell: messages.ToGuest | None, ended: Ended) -> None:
    for visit in list(room.visits.values()):
        room.dismiss(visit, farewell if visit.seat else None)
    room.outbox.rush(StopSandbox())
    room.ended = ended
