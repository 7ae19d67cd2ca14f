"""Who hosts: opening a room, naming its heir, taking over, and handing over."""

import logging
from collections.abc import Iterable, Mapping
from random import Random

from msgspec.structs import replace

from games.match import Option
from games.script import Script
from games.versions import log_version
from peer import codes
from peer.errors import Failure
from peer.protocol import events, features, messages
from peer.protocol.state import SEAT_HELD_SECONDS, Rank, Seat, State
from peer.room import game_choice, names, playing, seating, sharing
from peer.room.attendance import Client
from peer.room.effects import Ended, StopSandbox
from peer.room.room import HostedRoom, Setup, new_id, new_token
from peer.room.tenure import REGATHER_SECONDS, Handover, ListedHeir, Standing, Tenure

# The last host may have numbered lines that its heir never saw.
LINE_ID_GAP = 1_000_000
# A host who steps back in lets this long pass before playing on: its successor may only be slow.
STEP_BACK_SECONDS = 10

log = logging.getLogger(__name__)


def open_room(
    script: Script,
    name: str,
    public: bool,
    random: Random,
    now: float,
    *,
    watch: bool = False,
    no_heir: bool = False,
    options: Mapping[str, Option] | None = None,
    seed: int | None = None,
    source: str | None = None,
    in_turn: bool = False,
    shares: Iterable[int | str] = (),
) -> HostedRoom:
    host = Seat(
        new_id(random),
        new_token(random),
        names.unique(name, ()),
        "watcher" if watch else "player",
        trusted=True,
    )
    state = State(
        code=codes.draw(random, public=public),
        script=script,
        rank=Rank(1, True, 0, host.id),
        seats=(host,),
        key=new_token(random),
        options=game_choice.checked_options(script, options or {}),
        no_heir=no_heir,
    )
    setup = Setup(
        source=source, seed=seed, in_turn=in_turn, shares=sharing.checked_ports(shares, public=public)
    )
    return HostedRoom(state, Tenure(now, Standing.CONFIRMED), setup, random)


def take_over(
    state: State, seat: str, moving: messages.Moving | None, random: Random, now: float
) -> HostedRoom:
    """Host from an heir's copy or from a saved state: provisionally, unless `moving` hands us the room."""
    last_host, last_rank = state.host, state.rank
    handed = moving is not None and moving.to == seat
    stepping_back = moving is not None and not handed and last_host.id == seat and last_rank.confirmed
    # One who steps back in passes over the epoch that it gave away, so that no two hosts ever share one.
    epoch = last_rank.epoch + stepping_back
    state.rank = Rank(epoch, False, state.revision if last_rank.confirmed else last_rank.since, seat)
    state.heir = None
    state.history.last_id += LINE_ID_GAP
    if moving and handed and moving.leaving and last_host.id != seat:
        state.remove(last_host)
    others = [other for other in state.seats if other.id != seat and other.role != "bot"]
    witnesses = frozenset(other.id for other in others if other.role == "player" or other.id == last_host.id)
    tenure = Tenure(now, Standing.PROVISIONAL, witnesses, now + STEP_BACK_SECONDS * stepping_back)
    tenure.successor = moving.to if moving and stepping_back else None
    if state.match and last_host.id == seat and not moving:
        tenure.played_at = state.revision  # A saved match may have a step that the heir never got.
    room = HostedRoom(state, tenure, Setup(), random)
    room.attendance.away = {other.id: now for other in others}
    log.info("Taking over at revision %d, as %s", state.revision, state.rank)
    if handed and last_rank.confirmed:
        _stand(room, Standing.CONFIRMED)
    playing.resume(room)
    return room


def review(room: HostedRoom) -> None:
    """Confirm a takeover once an earlier player is back. With none left to wait for, play on alone."""
    tenure, present = room.tenure, room.attendance.present
    if tenure.successor in present:
        tenure.confirmable_at = 0
    if tenure.standing is Standing.CONFIRMED or room.now < tenure.confirmable_at:
        return
    was_paused = tenure.paused
    if tenure.witnesses & present.keys():
        _stand(room, Standing.CONFIRMED)
    elif not _missing(room):
        company = any(seat.id in present and seat.id != room.state.rank.seat for seat in room.state.players)
        _stand(room, Standing.CONFIRMED if company else Standing.ALONE)
    if was_paused and not tenure.paused:
        room.tell_host(events.Status("takeover", "You are the host now.", done=True))


def regathering(room: HostedRoom) -> bool:
    """The room has only just changed hands, and some of its players are on their way."""
    tenure = room.tenure
    return room.now < tenure.confirmable_at or (
        _missing(room) and room.now - tenure.began <= REGATHER_SECONDS
    )


def stop_waiting(room: HostedRoom) -> None:
    """A provisional host goes on without the others. The match cannot: it may be running elsewhere."""
    if not room.tenure.paused:
        return
    if room.state.match:
        playing.end(room, "quit", "Nobody came back, so the match ends with no winner.")
    for seat in room.state.seats:
        if seat.id in room.attendance.away:
            seating.give_up_on(room, seat)
    review(room)


def expire(room: HostedRoom) -> None:
    if room.now - room.tenure.began > SEAT_HELD_SECONDS:
        stop_waiting(room)
    heir = room.attendance.present.get(room.state.heir or "")
    if heir and room.outbox.overdue(room.now, room.tenure.heir_since):
        heir.lagging = True


def name_heir(room: HostedRoom) -> None:
    state, tenure, candidates = room.state, room.tenure, _candidates(room)
    has_browsers = any(features.BROWSER in client.features for client in room.attendance.present.values())

    def merit(candidate: tuple[Client, messages.Ready]) -> tuple[bool, ...]:
        client, ready = candidate
        return (
            bool(tenure.handover and tenure.handover.to == client.seat),
            not (ready.lan_only and room.setup.directory),
            has_browsers and bool(ready.address and ready.address.page_port),
            ready.sandbox and state.match is not None,
            client.seat == state.heir,
            ready.sandbox,
        )

    heir = None
    if best := max(candidates, key=merit, default=None):
        heir, tenure.listed_heir = best[0].seat, ListedHeir(best[0].seat, best[1].key)
    elif tenure.listed_heir and not ((last := state.seat(tenure.listed_heir.seat)) and not last.exposed):
        tenure.listed_heir = None
    if heir != state.heir:
        log.info("The heir is now %s", heir)
        state.heir, tenure.heir_since = heir, room.now
        if seat := state.seat(heir):
            state.put(replace(seat, trusted=True))


def give_host(room: HostedRoom, seat: Seat) -> None:
    if room.state.no_heir:
        raise Failure("bad_target", "Nobody can take over a room that was opened with --no-heir.")
    if all(client.seat != seat.id for client, _ in _candidates(room)):
        raise Failure(
            "bad_target",
            f"{seat.name} cannot take over: that needs another player who is here, "
            "on a peer that can run this game.",
        )
    room.tenure.handover = Handover(seat.id)


def leave(room: HostedRoom) -> None:
    room.tenure.handover = Handover(None)


def prepare_handover(room: HostedRoom) -> None:
    """A leaving host forfeits only if the room goes on. Otherwise the match is kept, for `--resume`."""
    handover, state = room.tenure.handover, room.state
    if handover and handover.to is None and state.heir:
        playing.withdraw(room, state.host.name, "left")
    elif handover and handover.to not in (None, state.heir) and room.host:
        room.tenure.handover = None
        failure = Failure("bad_target", "That player stopped answering, so you are still the host.")
        room.finish(room.host, "give_host", failure)


def finish_handover(room: HostedRoom) -> None:
    """Step down, once the heir has acknowledged everything."""
    state, handover, host = room.state, room.tenure.handover, room.host
    if not (handover and host) or room.outbox.holding or (room.run and room.run.sender):
        return
    leaving = handover.to is None
    if state.heir is None:
        # Someone who is just back says with their next message that they can be the heir.
        present = room.attendance.present.values()
        returned = any(client.claim and not client.ready and client is not host for client in present)
        if (
            state.no_heir
            or not (_missing(room) or returned)
            or room.now - room.tenure.began > REGATHER_SECONDS
        ):
            room.dismiss(host, events.Left("left"))
            closed = events.Left("closed", "The host closed the room.")
            end(room, closed, Ended(closed=True, resumable=state.match is not None))
        return
    if leaving:
        room.dismiss(host, events.Left("left"))
    else:
        # Should the new host die before it has an heir, the old one steps back in.
        room.tell([host], messages.Copy(replace(state, key="")))
        room.tell([host], messages.Moving(state.heir))
        room.dismiss(host, messages.Done("give_host"))
    end(room, messages.Moving(state.heir, leaving), Ended(closed=False, resumable=not leaving))


def abandon(room: HostedRoom) -> None:
    """There is no time to hand over. To the guests it is a crash."""
    room.outbox.discard()
    end(room, None, Ended(closed=False, resumable=True))


def end(room: HostedRoom, farewell: messages.ToGuest | None, ended: Ended) -> None:
    log.info("Hosting ends: %s", ended)
    for client in list(room.attendance.clients.values()):
        room.dismiss(client, farewell if client.seat else None)
    room.outbox.send_now(StopSandbox())
    room.outbox.put(ended)
    room.tenure.ended = ended


def _missing(room: HostedRoom) -> bool:
    return not room.tenure.witnesses.isdisjoint(room.attendance.away)


def _candidates(room: HostedRoom) -> list[tuple[Client, messages.Ready]]:
    """The players who could hold all that the room may use."""
    state = room.state
    if state.no_heir:
        return []
    version = state.match.log.version if state.match else log_version(state.script)
    players = {seat.id for seat in state.seats if seat.role == "player" and seat.id != state.rank.seat}
    return [
        (client, client.ready)
        for client in room.attendance.audience.values()
        if client.ready
        and client.seat in players
        and not client.lagging
        and (version == 1 or features.LOG_2 in client.features)
        # A copy skips the outbox, and must not overtake the news that its receiver has a seat.
        and not room.outbox.holds_back(client.welcomed_at or 0)
    ]


def _stand(room: HostedRoom, standing: Standing) -> None:
    if standing is room.tenure.standing:
        return
    log.info("The host goes from %s to %s", room.tenure.standing.name, standing.name)
    if room.tenure.paused:
        room.attendance.ask_again()
    room.tenure.standing = standing
    if standing is Standing.CONFIRMED:
        room.state.rank = replace(room.state.rank, epoch=room.state.rank.epoch + 1, confirmed=True)
