"""The front door of the host's rules: one input and the time go in, and the effects come out."""

from games.script import Script
from peer.errors import Failure
from peer.protocol import commands, events, messages
from peer.protocol.state import Seat
from peer.room import (
    chatting,
    door,
    game_choice,
    inputs,
    invitations,
    playing,
    rivalry,
    seating,
    succession,
    turns,
    updates,
)
from peer.room.attendance import Client
from peer.room.commit import conclude
from peer.room.effects import AnswerOffer, Deliver, Effect, FindGame, Reload, SeekRival
from peer.room.pace import COMMANDS_PER_SECOND
from peer.room.room import HostedRoom


def step(room: HostedRoom, given: inputs.Input, now: float) -> list[Effect]:
    tenure = room.tenure
    if tenure.ended:
        return []
    room.now = now
    match given:
        case inputs.Received() if client := room.attendance.clients.get(given.connection):
            _hear(room, client, given.message)
            if isinstance(given.message, commands.Chat) and not room.receipts:
                return room.outbox.take()  # Chat changes nothing else, and is what a busy room does most.
        case inputs.Finished():
            _take_outcome(room, given)
        case inputs.Connected(connection, claim):
            room.attendance.clients[connection] = Client(connection, claim, now)
            return []
        case inputs.Disconnected(connection) if client := room.attendance.clients.get(connection):
            seating.drop(room, client)
        case inputs.Tick(routes):
            for expire in (succession.expire, seating.expire, door.expire, invitations.expire):
                expire(room)
            playing.explain_wait(room)
            if routes is not None:
                updates.send_routes(room, routes)
        case inputs.WrongCode():
            door.count_wrong_code(room)
        case inputs.Listed(ours):
            rivalry.note_listing(room, ours=ours)
        case inputs.RivalAnswered(connection, answer):
            rivalry.hear_answer(room, connection, answer)
        case inputs.Abandoned():
            succession.abandon(room)
    if tenure.starting and not tenure.ended and not succession.regathering(room):
        host, tenure.starting = tenure.starting, None
        _hear(room, host, commands.Start())
    if not tenure.ended:
        conclude(room)
    return room.outbox.take()


def _hear(room: HostedRoom, client: Client, message: messages.ToHost) -> None:
    if not client.seat:
        _hear_stranger(room, client, message)
        return
    try:
        if not client.pace.allow(message, room.now):
            raise Failure("too_fast", f"Slow down: a room takes {COMMANDS_PER_SECOND} messages a second.")
        if isinstance(message, commands.Chat):
            chatting.say(room, client, message.text)
        elif seat := room.state.seat(client.seat):
            _obey(room, client, seat, message)
    except Failure as failure:
        room.finish(client, message.action, failure)


def _hear_stranger(room: HostedRoom, client: Client, message: messages.ToHost) -> None:
    if isinstance(message, commands.Decline):
        invitations.end(room, client.claim, "declined")
        room.dismiss(client, messages.Done("decline"))
    elif isinstance(message, messages.Enter):
        rivalry.admit(room, client, message)


def _obey(room: HostedRoom, client: Client, seat: Seat, message: messages.ToHost) -> None:
    state = room.state
    match message:
        case commands.Answer():
            turns.take_answer(room, client, message)
        case messages.Ack(revision) if seat.id == state.heir:
            room.outbox.release(revision)
        case messages.Ack():
            client.lagging = False
        case messages.Ready():
            client.ready = message
        case messages.IceOffer():
            room.outbox.send_now(AnswerOffer(client.connection, message))
        case messages.Enter() | commands.Decline() | commands.Chat():
            pass
        case commands.QuitGame():
            playing.require_part(room, seat.name)
            playing.withdraw(room, seat.name, "gave up")
            room.finish(client, message.action)
        case commands.Sit() | commands.Stand():
            (seating.sit if isinstance(message, commands.Sit) else seating.stand)(room, seat)
            room.finish(client, message.action)
        case commands.Leave() if seat.id == state.rank.seat:
            succession.leave(room)
        case commands.Leave():
            seating.leave(room, seat)
        case _ if seat.id != state.rank.seat:
            raise Failure("not_host", f"Only the host, {state.host.name}, can do that.")
        case _:
            _obey_host(room, client, message)


def _obey_host(room: HostedRoom, host: Client, command: commands.HostCommand) -> None:
    """Those that return early are finished by a later input."""
    match command:
        case commands.SetGame(game):
            playing.require_waiting(room)
            return room.outbox.send_now(FindGame(game))
        case commands.Invite(user):
            return invitations.issue(room, user)
        case commands.GiveHost(user):
            return succession.give_host(room, room.find(user))
        case commands.Skip():
            return turns.skip(room, host)
        case commands.Start() if succession.regathering(room) and not room.state.match:
            room.tenure.starting = host
            return None
        case commands.Start() if room.setup.source and not room.state.match:
            return room.outbox.send_now(Reload(room.setup.source))
        case commands.Start():
            _start(room)
        case commands.EndMatch():
            playing.end(room, "ended", f"{host.name} ended the match.")
        case commands.SetOption(name, value):
            game_choice.set_option(room, name, value)
        case commands.Lock():
            room.state.lock = "by_host"
        case commands.Unlock():
            room.state.lock = "open"
        case commands.AddBot():
            seating.add_bot(room)
        case commands.Kick(user):
            seating.kick(room, room.find(user))
    return room.finish(host, command.action)


def _start(room: HostedRoom) -> None:
    players = playing.line_up(room)
    succession.stop_waiting(room)
    playing.start(room, players)


def _take_outcome(room: HostedRoom, finished: inputs.Finished) -> None:
    job, outcome = finished.job, finished.outcome
    failure = outcome if isinstance(outcome, Failure) else None
    script = outcome if isinstance(outcome, Script) else None
    if isinstance(job, SeekRival):
        rivalry.end_search(room, failure)
    elif isinstance(job, Deliver | FindGame | Reload):
        try:
            _finish_errand(room, job, script, failure)
        except Failure as refusal:
            failure = refusal
        if room.host:
            room.finish(room.host, _ERRANDS[type(job)], failure)
    elif outcome is not None and not isinstance(outcome, Script):
        turns.take_outcome(room, job, outcome)


_ERRANDS = {Deliver: "invite", FindGame: "set_game", Reload: "start"}


def _finish_errand(
    room: HostedRoom, job: Deliver | FindGame | Reload, script: Script | None, failure: Failure | None
) -> None:
    match job:
        case Deliver(invitation) if failure:
            invitations.end(room, invitation.id, "undelivered")
        case Deliver(invitation):
            room.tell_host(events.Status("invited", f"{invitation.user} is invited.", done=True))
        case FindGame(name) if script:
            game_choice.change_game(room, script, name)
        case Reload(name) if not failure:
            if script:
                game_choice.reload(room, script, name)
            _start(room)
