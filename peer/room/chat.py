"""Chat in a room. A line goes to the audience that it was written for, or to nobody."""

from msgspec.structs import replace

from peer.errors import Failure
from peer.protocol import commands, events
from peer.protocol.state import HistoryLine, Seat
from peer.room import views
from peer.room.model import BURST, Client, HostedRoom, MatchRun, Request


def say(room: HostedRoom, client: Client, seat: Seat, command: commands.Chat) -> None:
    state, run = room.state, room.run
    if not command.text.strip():
        raise Failure("bad_command", "There is nothing to say.")
    if run and run.rebuilding:
        if len(run.waiting_chat) >= BURST:
            raise Failure("too_fast", "The match is being rebuilt. Say that again in a moment.")
        run.waiting_chat.append((client, command))
        if room.term.provisional:
            notice = "Your message is kept until another player is back."
            room.tell([client], events.Status("paused", notice, done=True))
        return
    audience = views.audience(room, seat)
    if command.audience not in (None, audience.id):
        raise Failure("audience_changed", "That was not sent, because who would hear it has changed.")
    if seat.silenced:
        raise Failure("chat_closed", "The host has turned your chat off.")
    if audience.closed:
        raise Failure("chat_closed", "The game has closed the chat for now.")
    group = views.chat_group(room, seat.name)
    line = events.Chat(seat.name, command.text, state.history.last_id + 1, private=group is not None)
    room.changes.add(HistoryLine(line, group))
    if group is None:
        room.tell_all(line)
    else:
        room.tell([each for each in room.attendance.welcomed.values() if each.name in group], line)


def say_waiting(room: HostedRoom, run: MatchRun) -> None:
    waiting, run.waiting_chat = run.waiting_chat, []
    for client, command in waiting:
        # Whoever lost their connection meanwhile sends theirs again.
        if client.connection in room.attendance.clients and (seat := room.state.seat(client.seat)):
            try:
                say(room, client, seat, command)
            except Failure as failure:
                room.finish(Request(client, command), failure)


def silence(room: HostedRoom, seat: Seat | None, *, silenced: bool) -> None:
    """With no `seat`, this is for every guest, including those who come later."""
    state = room.state
    if seat is state.host:
        raise Failure("bad_target", "You cannot silence yourself.")
    if seat:
        state.put_seat(replace(seat, silenced=silenced))
        if silenced:
            retract(room, seat.name)
        return
    state.silence_newcomers = silenced
    state.seats = tuple(replace(each, silenced=silenced and each is not state.host) for each in state.seats)
    state.former_seats = tuple(replace(each, silenced=silenced) for each in state.former_seats)


def retract(room: HostedRoom, name: str) -> None:
    """Take a member's lines off every screen. Each viewer is told only of those that they were sent."""
    history = room.state.history
    lines = [
        line for line in history.lines if isinstance(line.event, events.Chat) and line.event.sender == name
    ]
    history.keep([line for line in history.lines if line not in lines])
    for client in room.attendance.welcomed.values():
        if seen := [line.event.id for line in lines if views.may_read(room.state, client.name, line)]:
            room.tell([client], events.Retract(seen))
