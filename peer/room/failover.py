"""Who hosts a room, and how it outlives its host.

Theory of operation
-------------------

A room is a primary with one replica. The host is the primary: it alone runs the rules and the game. The heir
is the replica: one guest, chosen by the host, that holds a copy of the room's `State`. The other members hold
nothing but their own seats' tokens. There is no server to arbitrate and, with two players, no majority. So
this is not consensus. It allows two hosts for a while, and makes sure that one of them yields when they meet.

Replication is synchronous. Each change of the state raises its revision and is sent to the heir, and the
outbox (`commit.py`) holds back everything that would show the change until the heir acknowledges it. Hence
the central guarantee: whatever any player has seen, the heir has, and no single crash can undo it. An heir
that is slow to acknowledge is replaced, so that it cannot stall the room. The heir is also a player, so its
copy is sealed (`sealing.py`), and only another player can bring what opens it.

Failure is detected by silence, which is ambiguous: when the heir loses the host, either of them may be the
one that was cut off. So the heir takes over quickly, but only provisionally. It lists the room and lets
members in, but it takes no answers, runs no clock, expires no seat and names no winner. It is confirmed when
a player from before comes back to it, since that player has lost the old host too. That player also unlocks
the copy, after one more look for the old host. An heir that was merely cut off is never confirmed and reads
no secret, and so has nothing to undo when it finds the room again. `peer host --resume` is the same takeover,
from the state that the host saved. It is confirmed at once if nobody else can have taken over: when the host
paused, or the room never had an heir.

Every host has a rank, which fences off the hosts before it. A host whose copy is sealed ranks below all
others. After that the epoch counts, which rises by one on each confirmation. Members remember the latest
epoch and revision that they saw, and for a while refuse any host that knows less (`reconnection.py`). A
host that has lost a member, or its listing at the directory, suspects a rival and searches for one
(`rivals.py`). When two meet, the lower rank yields, and becomes a guest.

A handover is the orderly form of all this. The host makes its successor the heir, waits until everything is
acknowledged, unlocks the copy, and hangs up. The successor is confirmed at once, since nobody else can be
hosting. The old host keeps a copy, and steps back in if the successor never appears. It then skips the epoch
that it gave away, so that no two confirmed hosts ever share one.

What this cannot prevent is a partition with two players on each side. Both halves play on, and when they
meet, the members of the losing half are told that the match goes back. `docs/code.md` draws the states, and
`tests/room/test_simulation.py` holds the rules to these guarantees over seeded schedules of faults.
"""

import logging
from random import Random

from msgspec.structs import replace

from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.protocol.claims import CodeClaim, unlock_value
from peer.protocol.state import Rank, Seat, State
from peer.room import matches, seats, views
from peer.room.effects import Ended, Save, StopSandbox
from peer.room.model import (
    RETURN_SECONDS,
    Client,
    Handover,
    HostedRoom,
    HostSetup,
    HostTerm,
    ListedHeir,
    Request,
    TermState,
    new_token,
)
from peer.room.sealing import SealedCopy, Sealer

# The last host may have numbered lines that its heir never saw.
LINE_ID_GAP = 1_000_000
# A host who steps back in lets this long pass before playing on: its successor may only be slow.
STEP_BACK_SECONDS = 10

NOBODY_CAME_BACK = "Nobody came back, so the match ends with no winner."

log = logging.getLogger(__name__)


def resume(state: State, setup: HostSetup, random: Random, now: float) -> HostedRoom:
    """Host again from the state that this host saved."""
    is_sure = state.rank.confirmed and (state.paused or not could_have_rival(state))
    state.paused, state.hosts_secret = False, state.hosts_secret or new_token(random)
    room = _begin_term(state, state.rank.seat, setup, random, now)
    if state.match:
        room.term.played_at = state.revision  # A saved match may have a step that the heir never got.
    if is_sure:
        _become(room, TermState.CONFIRMED)
    matches.resume(room)
    return room


def take_over(
    copy: SealedCopy, seat: str, moving: messages.Moving | None, setup: HostSetup, random: Random, now: float
) -> HostedRoom:
    """Host from a copy: provisionally, unless `moving` hands us the room."""
    state = copy.state
    last_host, last_rank = state.host, state.rank
    if not (moving and moving.unlock and copy.unlock(setup.cipher, last_host.id, moving.unlock)):
        room = _begin_term(state, seat, setup, random, now)
        room.sealed_copy, state.rank = copy, replace(state.rank, has_secrets=False)
        room.tokenless_seats = {each.id for each in state.known_seats} - {seat}
    elif moving.to == seat:
        if moving.leaving and last_host.id != seat:
            state.remove_seat(last_host)
        room = _begin_term(state, seat, setup, random, now)
        if last_rank.confirmed:
            _become(room, TermState.CONFIRMED)
    else:
        room = _begin_term(state, seat, setup, random, now)
        if last_rank.confirmed:
            # We step back in after a handover. The successor may be using the next epoch, so we skip it.
            state.rank = replace(state.rank, epoch=last_rank.epoch + 1)
            room.term.successor, room.term.confirmable_at = moving.to, now + STEP_BACK_SECONDS
    room.term.naming = copy.whole.naming
    matches.resume(room)
    return room


def _begin_term(state: State, seat: str, setup: HostSetup, random: Random, now: float) -> HostedRoom:
    last = state.rank
    if last_host := state.seat(last.seat):
        state.put_seat(replace(last_host, has_hosted=True))
    state.rank = Rank(last.epoch, False, state.revision if last.confirmed else last.since, seat)
    state.heir = None
    state.history.last_id += LINE_ID_GAP
    others = [other for other in state.seats if other.id != seat and other.role != "bot"]
    earlier = frozenset(other.id for other in others if other.role == "player" or other.id == last.seat)
    predecessor = None if last.seat == seat else last.seat
    room = HostedRoom(state, HostTerm(now, TermState.PROVISIONAL, earlier, predecessor), setup, random)
    room.attendance.away = {other.id: now for other in others}
    room.attendance.heard_at = {each.id: now for each in state.seats}
    log.info("Taking over at revision %d, as %s", state.revision, state.rank)
    return room


def could_have_rival(state: State) -> bool:
    """Whether anyone else has ever held a copy of the room."""
    others = (seat for seat in state.known_seats if seat is not state.host)
    return state.lost_a_host or any(seat.may_host for seat in others)


def unlock(room: HostedRoom, seat: str, value: str) -> None:
    """Open the sealed copy, if this is the seat's unlock value."""
    if not (room.sealed_copy and room.sealed_copy.unlock(room.setup.cipher, seat, value)):
        return
    log.info("The copy is open")
    _drop_sealed_copy(room)
    revealed, room.tokenless_seats = room.tokenless_seats, set()
    for each in room.state.seats:
        if each.id in revealed and (client := room.attendance.present.get(each.id)):
            room.tell([client], views.seated(room, each))
    matches.resume(room)


def _drop_sealed_copy(room: HostedRoom) -> None:
    room.sealed_copy = None
    room.state.rank = replace(room.state.rank, has_secrets=True)


def _go_on_without_secrets(room: HostedRoom) -> None:
    """Nobody is left to open the copy, so what was sealed is lost. Each seat gets a new token when it can."""
    if room.state.match:
        matches.end(room, "quit", NOBODY_CAME_BACK)
    _drop_sealed_copy(room)
    room.state.hosts_secret = new_token(room.random)
    seats.renew_tokens(room, room.tokenless_seats.copy())
    notice = "Nobody came back to open this peer's copy of the room, so the game has its default options."
    room.tell_host(events.Status("options_lost", notice, done=True))


def confirm_if_due(room: HostedRoom) -> None:
    """Confirm a takeover once an earlier player is back. With none left to wait for, play on alone."""
    term, present = room.term, room.attendance.present
    if term.successor in present:
        term.confirmable_at = 0
    if term.state is TermState.CONFIRMED or room.now < term.confirmable_at:
        return
    was_provisional = term.provisional
    if term.earlier_seats & present.keys() and not room.sealed_copy:
        _become(room, TermState.CONFIRMED)
    elif not room.misses_earlier_seats:
        if room.sealed_copy:
            _go_on_without_secrets(room)
        company = any(seat.id in present and seat.id != room.state.rank.seat for seat in room.state.players)
        _become(room, TermState.CONFIRMED if company else TermState.ALONE)
    if was_provisional and not term.provisional:
        room.tell_host(events.Status("takeover", "The room goes on, with you as its host.", done=True))


def waiting_for_players(room: HostedRoom) -> bool:
    """Whether the room has only just changed hands, and some of its players are still on their way."""
    term = room.term
    return room.now < term.confirmable_at or (_term_is_new(room) and room.misses_earlier_seats)


def awaited_players(room: HostedRoom) -> list[Seat]:
    """The players who are away. A provisional host cannot deal them in, since they may be with a rival."""
    return [seat for seat in room.state.players if seat.id in room.attendance.away]


def stop_waiting(room: HostedRoom) -> None:
    """A provisional host goes on without the others. The match cannot: it may be running elsewhere."""
    if not room.term.provisional:
        return
    if room.state.match:
        matches.end(room, "quit", NOBODY_CAME_BACK)
    for seat in room.state.seats:
        if seat.id in room.attendance.away:
            seats.give_up_on(room, seat)
    confirm_if_due(room)


def expire(room: HostedRoom) -> None:
    if room.now - room.term.began > room.state.seat_held_seconds:
        stop_waiting(room)
    heir = room.attendance.present.get(room.state.heir or "")
    if heir and room.outbox.overdue(room.now, room.term.heir_since):
        heir.lagging = True


def name_heir(room: HostedRoom) -> None:
    state, term, candidates = room.state, room.term, _candidates(room)
    has_browsers = any(client.from_browser for client in room.attendance.present.values())

    def merit(candidate: tuple[Client, messages.Ready]) -> tuple[bool, ...]:
        """The first difference decides. A sandbox is worth a change of heir only during a match."""
        client, ready = candidate
        return (
            bool(term.handover and term.handover.to == client.seat),
            not (ready.lan_only and room.setup.directory),
            has_browsers and bool(ready.address and ready.address.page_port),
            ready.sandbox and state.match is not None,
            client.seat == state.heir,
            ready.sandbox,
        )

    heir = None
    if best := max(candidates, key=merit, default=None):
        client, ready = best
        heir, term.listed_heir = client.seat, ListedHeir(client.seat, ready.key)
    elif term.listed_heir and not state.seat(term.listed_heir.seat):
        term.listed_heir = None
    if heir != state.heir:
        log.info("The heir is now %s", heir)
        state.heir, term.heir_since = heir, room.now
        room.sealer = Sealer(cipher, room.random) if heir and (cipher := room.setup.cipher) else None
        if seat := state.seat(heir):
            state.put_seat(replace(seat, may_host=True))


def give_host(room: HostedRoom, seat: Seat, request: Request) -> None:
    if room.state.no_heir:
        raise Failure(
            "bad_target", "Nobody can take over a room that was opened with --no-heir, or in a browser."
        )
    if all(client.seat != seat.id for client, _ in _able_to_host(room)):
        raise Failure(
            "bad_target",
            f"{seat.name} cannot take over: that needs another player who is here, "
            "on a peer that can run this game.",
        )
    room.term.handover = Handover(seat.id, request)


def leave(room: HostedRoom, request: Request) -> None:
    """Begin to leave or to pause. A host whose copy is sealed has nothing to resume, so it can only leave."""
    is_pause = isinstance(request.command, commands.PauseRoom) and not room.sealed_copy
    room.term.handover = Handover(None, request, is_pause)


def prepare_handover(room: HostedRoom) -> None:
    """A leaving host forfeits only if the room goes on. Otherwise the match is kept, for `--resume`."""
    handover, state = room.term.handover, room.state
    if handover and handover.to is None and state.heir:
        matches.withdraw(room, state.host.name, f"{state.host.name} left.")
    elif handover and handover.to not in (None, state.heir):
        room.term.handover = None
        failure = Failure("bad_target", "That player stopped answering, so you are still the host.")
        room.finish(handover.request, failure)


def finish_handover(room: HostedRoom) -> None:
    """Step down, once the heir has acknowledged everything."""
    state, handover, host, sealer = room.state, room.term.handover, room.host, room.sealer
    if not (handover and host) or room.outbox.holding or (room.run and room.run.submitted):
        return
    if not (state.heir and sealer):
        if not _heir_may_come(room, handover):
            _stop(room, host, pause=handover.is_pause)
        return
    leaving = handover.to is None
    moving = messages.Moving(state.heir, leaving)
    unlocking = replace(moving, unlock=unlock_value(state.host.token, sealer.naming))
    if leaving:
        room.dismiss(host, events.Left("left"))
    else:
        # Should the new host die before it has an heir, the old one steps back in.
        room.tell([host], sealer.copy(state, state.host.id))
        room.tell([host], unlocking)
        room.dismiss(host, messages.Done("give_host", handover.request.command.seq))
    room.dismiss(room.attendance.present[state.heir], unlocking)
    end(room, moving, Ended(closed=False, resumable=not leaving))


def _heir_may_come(room: HostedRoom, handover: Handover) -> bool:
    """Just after a takeover, the players who could be the heir are still on their way."""
    if room.state.waits_for_host or handover.is_pause:
        return False
    # Someone who is just back says with their next message that they can be the heir.
    guests = (client for client in room.attendance.present.values() if client is not room.host)
    returned = any(
        client.claim != CodeClaim() and not (client.ready or client.from_browser) for client in guests
    )
    return _term_is_new(room) and (room.misses_earlier_seats or returned)


def _stop(room: HostedRoom, host: Client, *, pause: bool) -> None:
    """Nobody takes over. The room can be resumed if it is paused, or has a match under way."""
    state = room.state
    resumable = (pause or state.match is not None) and not room.sealed_copy
    if state.match and room.run and not room.run.rebuilding:
        matches.record(room, state.match)
    if resumable:
        state.paused = not room.term.provisional
        room.outbox.send_now(Save(state))
    if pause:
        room.dismiss(host, events.Left("paused", "The room is paused. `peer host --resume` brings it back."))
        end(room, messages.Paused(), Ended(closed=False, resumable=True, paused=state.paused))
    else:
        room.dismiss(host, events.Left("left"))
        end(room, events.Left("closed", "The host closed the room."), Ended(closed=True, resumable=resumable))


def abandon(room: HostedRoom) -> None:
    """There is no time to hand over. To the guests it is a crash."""
    room.outbox.discard()
    guests_must_wait = not (room.state.heir or room.term.provisional)
    end(room, None, Ended(closed=False, resumable=True, paused=guests_must_wait))


def end(room: HostedRoom, farewell: messages.ToGuest | None, ended: Ended) -> None:
    log.info("Hosting ends: %s", ended)
    for client in list(room.attendance.clients.values()):
        room.dismiss(client, farewell if client.seat else None)
    room.outbox.send_now(StopSandbox())
    room.outbox.put(ended)
    room.term.ended = ended


def _term_is_new(room: HostedRoom) -> bool:
    return room.now - room.term.began <= RETURN_SECONDS


def _candidates(room: HostedRoom) -> list[tuple[Client, messages.Ready]]:
    """Who may be the heir now. A room that waits for its host has one only in order to be handed over."""
    handover, able = room.term.handover, _able_to_host(room)
    if handover and handover.is_pause:
        return []
    if room.state.waits_for_host:
        return [(client, ready) for client, ready in able if handover and handover.to == client.seat]
    return able


def _able_to_host(room: HostedRoom) -> list[tuple[Client, messages.Ready]]:
    state = room.state
    if room.sealed_copy:
        return []
    players = {seat.id for seat in state.seats if seat.role == "player" and seat.id != state.rank.seat}
    return [
        (client, client.ready)
        for client in room.attendance.welcomed.values()
        if client.ready
        and client.seat in players
        and not client.lagging
        # A copy skips the outbox, and must not overtake the news that its receiver has a seat.
        and not room.outbox.holds_back(client.welcomed_at or 0)
    ]


def _become(room: HostedRoom, term_state: TermState) -> None:
    if term_state is room.term.state:
        return
    log.info("The host goes from %s to %s", room.term.state.name, term_state.name)
    if room.term.provisional:
        room.attendance.ask_again()
    room.term.state = term_state
    if term_state is TermState.CONFIRMED:
        room.state.rank = replace(room.state.rank, epoch=room.state.rank.epoch + 1, confirmed=True)
