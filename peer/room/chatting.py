"""Chat in a room, which a game may keep within groups."""

from peer.errors import Failure
from peer.protocol import events
from peer.protocol.state import HistoryLine
from peer.room import views
from peer.room.attendance import Client
from peer.room.match_run import MatchRun
from peer.room.pace import BURST
from peer.room.room import HostedRoom


def say(room: HostedRoom, client: Client, text: str) -> None:
    state, run = room.state, room.run
    if not text.strip():
        raise Failure("bad_command", "There is nothing to say.")
    if run and run.rebuilding and state.match and state.match.log.version > 1:
        if len(run.waiting_chat) >= BURST:
            raise Failure("too_fast", "The match is being rebuilt. Say that again in a moment.")
        run.waiting_chat.append((client, text))
        return
    group = views.chat_group(room, client.name)
    line = events.Chat(client.name, text, state.history.last_id + 1, private=group is not None)
    state.history.add(HistoryLine(line, group))
    if group is None:
        room.tell_all(line)
    else:
        room.tell([each for each in room.attendance.audience.values() if each.name in group], line)


def say_waiting(room: HostedRoom, run: MatchRun) -> None:
    waiting, run.waiting_chat = run.waiting_chat, []
    for client, text in waiting:
        # Whoever lost their connection meanwhile sends theirs again.
        if client.connection in room.attendance.clients:
            say(room, client, text)
