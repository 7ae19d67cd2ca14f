"""The host's rules from the outside: `open_room` makes a room, and `step` gives it one input.

A step has four stages. The input changes the room. Whatever is then due by itself is decided. The state is
saved and copied to the heir. Last, each member is told what has changed for them.
"""

from random import Random

from games.script import Script
from peer import codes
from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.protocol.state import Advance, GivenAnswer, HistoryLine, Rank, Seat, SeatRole, State
from peer.room import (
    chat,
    door,
    failover,
    game_choice,
    inputs,
    invitations,
    matches,
    names,
    publish,
    rivals,
    seats,
    sharing,
    turns,
)
from peer.room.effects import (
    AnswerIceOffer,
    DeliverInvitation,
    Effect,
    FindGame,
    ReloadGame,
    Save,
    SeekRival,
    Send,
)
from peer.room.model import (
    COMMANDS_PER_SECOND,
    Client,
    HostedRoom,
    HostSetup,
    HostTerm,
    Request,
    TermState,
    new_id,
    new_token,
)


def open_room(
    script: Script, name: str, command: commands.Host, setup: HostSetup, random: Random, now: float
) -> HostedRoom:
    role: SeatRole = "watcher" if command.watch else "player"
    host = Seat(new_id(random), new_token(random), names.unique(name, ()), role, may_host=True)
    state = State(
        code=codes.draw(random, public=command.public),
        script=script,
        rank=Rank(1, True, 0, host.id),
        seats=(host,),
        key=new_token(random),
        hosts_secret=new_token(random),
        options=game_choice.checked_options(script, command.options),
        no_heir=command.no_heir or setup.cipher is None,
        # A television's screen and a game's server are on this machine, and no heir could take them over.
        anchor=host.id if command.watch or command.share else None,
    )
    setup.shares = sharing.checked_ports(command.share, public=command.public)
    return HostedRoom(state, HostTerm(now, TermState.CONFIRMED), setup, random)


def step(room: HostedRoom, given: inputs.Input, now: float) -> list[Effect]:
    term = room.term
    if term.ended:
        return []
    room.now = now
    match given:
        case inputs.Received() if client := room.attendance.clients.get(given.connection):
            _receive(room, client, given.message)
            if isinstance(given.message, commands.Chat) and not room.finished:
                _commit(room)  # Chat changes nothing else, and is what a busy room does most.
                return room.outbox.take()
        case inputs.JobFinished():
            _take_outcome(room, given)
        case inputs.Connected(connection, claim, from_browser):
            room.attendance.clients[connection] = Client(connection, claim, now, from_browser)
            return []
        case inputs.Disconnected(connection) if client := room.attendance.clients.get(connection):
            seats.drop(room, client)
        case inputs.Tick(routes, heard_at):
            for seat_id, present in room.attendance.present.items():
                room.attendance.heard_at[seat_id] = heard_at.get(present.connection, now)
            for expire in (failover.expire, seats.expire, door.expire, invitations.expire):
                expire(room)
            matches.announce_slow_rebuild(room)
            if routes is not None:
                publish.send_routes(room, routes)
        case inputs.WrongCode():
            door.count_wrong_code(room)
        case inputs.ListingAnswered(ours):
            rivals.note_listing(room, ours=ours)
        case inputs.RivalAnswered():
            rivals.hear_answer(room, given)
        case inputs.Abandoned():
            failover.abandon(room)
    if term.starting and not term.ended and not failover.waiting_for_players(room):
        (host, start), term.starting = term.starting, None
        _receive(room, host, commands.Start(seq=start.seq))
    if not term.ended:
        _settle(room)
    return room.outbox.take()


def _settle(room: HostedRoom) -> None:
    """Run the three stages that follow every input."""
    _decide(room)
    _commit(room)
    publish.publish(room)
    if room.state.heir is None:
        # With no heir the outbox has just emptied, so a newcomer whose seat was waiting there can now be one.
        failover.name_heir(room)
        if room.state.heir:
            _settle(room)
            return
    failover.finish_handover(room)
    if not room.term.ended:
        rivals.search_if_due(room)


def _decide(room: HostedRoom) -> None:
    failover.confirm_if_due(room)
    failover.name_heir(room)
    failover.prepare_handover(room)
    seats.seat_the_queue(room)
    turns.proceed(room)
    seats.seat_the_queue(room)  # The match may have just ended.
    sharing.follow_seats(room)


def _commit(room: HostedRoom) -> None:
    state, outbox, sealer = room.state, room.outbox, room.sealer
    if (change := room.changes.commit()) is None:
        return
    if not room.sealed_copy:  # The open part of a copy is nothing to resume from.
        outbox.send_now(Save(change))
    if not (state.heir and sealer):
        outbox.release(state.revision)
        return
    if isinstance(change, HistoryLine):
        return  # The heir notes chat as it passes.
    heir = (room.attendance.present[state.heir].connection,)
    if isinstance(change, GivenAnswer):
        # Nothing waits for this one. If it is lost, its player is asked again and repeats the answer.
        outbox.send_now(Send(heir, sealer.answer(change)))
        return
    copy = sealer.step(state, change) if isinstance(change, Advance) else sealer.copy(state, state.heir)
    outbox.send_now(Send(heir, copy))
    outbox.hold(state.revision, room.now)


def _receive(room: HostedRoom, client: Client, message: messages.ToHost) -> None:
    if not client.seat:
        _receive_from_stranger(room, client, message)
        return
    room.attendance.heard_at[client.seat] = room.now
    try:
        if not client.pace.allow(message, room.now):
            raise Failure("too_fast", f"Slow down: a room takes {COMMANDS_PER_SECOND} messages a second.")
        if seat := room.state.seat(client.seat):
            _carry_out(room, client, seat, message)
    except Failure as failure:
        room.finish(Request(client, message), failure)


def _receive_from_stranger(room: HostedRoom, client: Client, message: messages.ToHost) -> None:
    if isinstance(message, commands.Decline):
        invitations.end(room, client.claimed_seat, "declined")
        room.dismiss(client, messages.Done("decline"))
    elif isinstance(message, messages.Enter):
        rivals.admit(room, client, message)


def _carry_out(room: HostedRoom, client: Client, seat: Seat, message: messages.ToHost) -> None:
    state, request = room.state, Request(client, message)
    match message:
        case commands.Chat():
            chat.say(room, client, seat, message)
        case commands.Answer():
            turns.take_answer(room, client, message)
        case messages.Ack(revision) if seat.id == state.heir:
            room.outbox.release(revision)
        case messages.Ack():
            client.lagging = False
        case messages.Ready():
            client.ready = message
        case messages.IceOffer():
            room.outbox.send_now(AnswerIceOffer(client.connection, message))
        case messages.Enter() | commands.Decline():
            pass
        case commands.QuitGame():
            matches.require_part(room, seat.name)
            matches.withdraw(room, seat.name, f"{seat.name} gave up.", gave_up=True)
            room.finish(request)
        case commands.Sit():
            seats.sit(room, seat)
            room.finish(request)
        case commands.Stand():
            seats.stand(room, seat)
            room.finish(request)
        case commands.Leave() if seat.id == state.rank.seat:
            failover.leave(room, request)
        case commands.Leave():
            seats.leave(room, seat)
        case _ if seat.id != state.rank.seat:
            raise Failure("not_host", f"Only the host, {state.host.name}, can do that.")
        case _:
            _carry_out_for_host(room, client, message)


def _carry_out_for_host(room: HostedRoom, host: Client, command: commands.HostCommand) -> None:
    """The commands that return early take time, and a later input finishes them."""
    request = Request(host, command)
    match command:
        case commands.SetGame():
            matches.require_waiting(room)
            return room.outbox.send_now(FindGame(command))
        case commands.Invite():
            return invitations.issue(room, command)
        case commands.GiveHost(user):
            return failover.give_host(room, room.find(user), request)
        case commands.Skip():
            return turns.skip(room, host, command)
        case commands.PauseRoom():
            return failover.leave(room, request)
        case commands.Start() if failover.waiting_for_players(room) and not room.state.match:
            room.term.starting = request
            return None
        case commands.Start() if room.setup.source and not room.state.match:
            return room.outbox.send_now(ReloadGame(command, room.setup.source))
        case commands.Start():
            _start(room)
        case commands.EndMatch():
            matches.end(room, "ended", f"{host.name} ended the match.")
        case commands.SetOption(name, value):
            game_choice.set_option(room, name, value)
        case commands.Lock():
            room.state.lock = "by_host"
        case commands.Unlock():
            room.state.lock = "open"
        case commands.AddBot():
            seats.add_bot(room)
        case commands.Kick(user):
            seats.kick(room, room.find(user))
        case commands.Readmit(user):
            seats.readmit(room, user)
        case commands.Replace(user):
            seats.stop_waiting_for(room, room.find(user))
        case commands.GiveSeat(user, to):
            seats.give_seat(room, room.find(user), room.find(to))
        case commands.Rename(user, name):
            seats.rename(room, room.find(user), name)
        case commands.Silence(whom) | commands.Unsilence(whom):
            seat = None if whom is None else room.find(whom)
            chat.silence(room, seat, silenced=isinstance(command, commands.Silence))
    return room.finish(request)


def _start(room: HostedRoom) -> None:
    matches.require_waiting(room)
    if room.term.provisional:
        matches.require_players(room, len(room.state.players) - len(failover.awaited_players(room)))
        failover.stop_waiting(room)
    matches.start(room)


def _take_outcome(room: HostedRoom, finished: inputs.JobFinished) -> None:
    job, outcome = finished.job, finished.outcome
    failure = outcome if isinstance(outcome, Failure) else None
    script = outcome if isinstance(outcome, Script) else None
    if isinstance(job, SeekRival):
        rivals.end_search(room, failure)
    elif isinstance(job, DeliverInvitation | FindGame | ReloadGame):
        try:
            _finish_command(room, job, script, failure)
        except Failure as refusal:
            failure = refusal
        if room.host:
            room.finish(Request(room.host, job.command), failure)
    elif outcome is not None and not isinstance(outcome, Script):
        turns.take_outcome(room, job, outcome)


def _finish_command(
    room: HostedRoom,
    job: DeliverInvitation | FindGame | ReloadGame,
    script: Script | None,
    failure: Failure | None,
) -> None:
    match job:
        case DeliverInvitation() if failure:
            invitations.end(room, job.invitation.id, "undelivered")
        case DeliverInvitation():
            room.tell_host(events.Status("invited", f"{job.invitation.user} is invited.", done=True))
        case FindGame() if script:
            game_choice.change_game(room, script, job.command.game)
        case ReloadGame() if not failure:
            if script:
                game_choice.reload(room, script, job.name)
            _start(room)
