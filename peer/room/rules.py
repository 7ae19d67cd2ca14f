"""The front door of the host's rules: one input and the time go in, and the effects come out."""

from msgspec import Struct

from games.script import Script
from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.protocol.state import Line, Rank, Seat
from peer.room import invitations, playing, seating, succession
from peer.room.commit import settle
from peer.room.effects import Deliver, Effect, FindGame, Job
from peer.room.pace import COMMANDS_PER_SECOND
from peer.room.room import Room, Visit


class Connected(Struct, frozen=True):
    connection: int
    claim: str | None


class Received(Struct, frozen=True):
    connection: int
    message: messages.ToHost


class Disconnected(Struct, frozen=True):
    connection: int


class Finished(Struct, frozen=True):
    job: Job
    outcome: playing.Outcome | Script | None


class Tick(Struct, frozen=True):
    """Time has passed. With it comes how each guest's connection is doing."""

    connections: dict[int, events.Route] = {}


class WrongCode(Struct, frozen=True):
    pass


class LocatorTaken(Struct, frozen=True):
    pass


class MetRival(Struct, frozen=True):
    rank: Rank | None


class Abandoned(Struct, frozen=True):
    pass


Input = (
    Received | Connected | Disconnected | Finished | Tick | WrongCode | LocatorTaken | MetRival | Abandoned
)


def step(room: Room, given: Input, now: float) -> list[Effect]:
    if room.ended:
        return []
    room.now = now
    match given:
        case Received() if visit := room.visits.get(given.connection):
            if visit.seat:
                _hear_member(room, visit, visit.seat, given.message)
            else:
                _hear_stranger(room, visit, given.message)
        case Finished(job, outcome):
            _take_outcome(room, job, outcome)
        case Connected(connection, claim):
            room.visits[connection] = Visit(connection, claim, now)
        case Disconnected(connection) if visit := room.visits.get(connection):
            seating.drop(room, visit)
        case Tick(connections):
            succession.expire(room)
            seating.expire(room)
            invitations.expire(room)
            _share_connections(room, connections)
        case WrongCode():
            seating.count_wrong_code(room)
        case LocatorTaken():
            succession.redraw_code(room)
        case MetRival(rank):
            succession.meet_rival(room, rank)
        case Abandoned():
            succession.abandon(room)
    if room.starting and not room.ended and not succession.regathering(room):
        host, room.starting = room.starting, None
        _hear_member(room, host, room.state.host, commands.Start())
    return settle(room)


def _hear_stranger(room: Room, visit: Visit, message: messages.ToHost) -> None:
    if isinstance(message, commands.Decline):
        invitations.end(room, visit.claim, "declined")
        room.dismiss(visit, messages.Done("decline"))
    elif isinstance(message, messages.Enter):
        try:
            succession.check_greeting(room, message)
            seating.enter(room, visit, message)
        except Failure as failure:
            room.dismiss(visit, events.Error(failure.code, failure.message, "join"))


def _hear_member(room: Room, visit: Visit, seat: Seat, message: messages.ToHost) -> None:
    try:
        if not visit.pace.allow(message, room.now):
            raise Failure("too_fast", f"Slow down: a room takes {COMMANDS_PER_SECOND} messages a second.")
        _obey(room, visit, seat, message)
    except Failure as failure:
        room.finish(visit, message.action, failure)


def _obey(room: Room, visit: Visit, seat: Seat, message: messages.ToHost) -> None:
    state = room.state
    match message:
        case commands.Chat():
            line = events.Chat(seat.name, message.text, state.history.last_id + 1)
            state.history.add(Line(line))
            room.tell_all(line)
        case commands.Answer():
            playing.take_answer(room, visit, seat.name, message)
        case messages.Ack(revision) if seat.id == state.heir:
            room.outbox.release(revision)
        case messages.Ack() if visit.lagging:
            visit.lagging, room.stirred = False, True
        case messages.Ready():
            visit.ready = message
            succession.name_heir(room)
        case messages.Ack() | messages.Enter() | commands.Decline() | commands.Sit() | commands.Stand():
            pass
        case commands.QuitGame():
            playing.require_part(room, seat.name)
            playing.withdraw(room, seat.name, "gave up")
            room.finish(visit, message.action)
        case commands.Leave() if seat.id == state.rank.seat:
            succession.leave(room)
        case commands.Leave():
            seating.leave(room, seat)
        case _ if seat.id != state.rank.seat:
            raise Failure("not_host", f"Only the host, {state.host.name}, can do that.")
        case _:
            _obey_host(room, visit, message)


def _obey_host(room: Room, visit: Visit, command: commands.HostCommand) -> None:
    """Those that return early are finished by a later input."""
    match command:
        case commands.SetGame(game):
            playing.require_waiting(room)
            return room.outbox.rush(FindGame(game))
        case commands.Invite(user):
            return invitations.issue(room, user)
        case commands.GiveHost(user):
            return succession.give_host(room, room.find(user))
        case commands.Start() if succession.regathering(room) and not room.state.match:
            room.starting = visit
            return None
        case commands.Start():
            players = playing.line_up(room)
            succession.stop_waiting(room)
            playing.start(room, players)
        case commands.Lock():
            room.state.lock, room.changed = "by_host", True
        case commands.Unlock():
            room.state.lock, room.changed = "open", True
        case commands.AddBot():
            seating.add_bot(room)
        case commands.Kick(user):
            seating.kick(room, room.find(user))
    return room.finish(visit, command.action)


def _take_outcome(room: Room, job: Job, outcome: playing.Outcome | Script | None) -> None:
    host = room.present[room.state.rank.seat]
    failure = outcome if isinstance(outcome, Failure) else None
    if isinstance(job, Deliver):
        if failure:
            invitations.end(room, job.invitation.id, "undelivered")
        else:
            room.tell([host], events.Status("invited", f"{job.invitation.user} is invited.", done=True))
        room.finish(host, "invite", failure)
    elif isinstance(job, FindGame):
        try:
            if isinstance(outcome, Script):
                seating.change_game(room, outcome)
        except Failure as refusal:
            failure = refusal
        room.finish(host, "set_game", failure)
    elif outcome is not None and not isinstance(outcome, Script):
        playing.take_outcome(room, job, outcome)


def _share_connections(room: Room, connections: dict[int, events.Route]) -> None:
    """Tell everyone how the guests are connected, whenever a person would notice the difference."""
    measured = {
        visit.seat.name: connections[visit.connection]
        for visit in room.present.values()
        if visit.seat and visit.connection in connections and connections[visit.connection].round_trip_ms
    }

    def differs(name: str) -> bool:
        old, new = room.measured[name], measured[name]
        fast, slow = sorted((old.round_trip_ms or 0, new.round_trip_ms or 0))
        return old.path != new.path or slow > 1.5 * fast + 10

    if measured.keys() != room.measured.keys() or any(map(differs, measured)):
        room.measured = measured
        room.tell_all(events.Connections(measured))
