"""The /commands that a front end answers by itself, from what it already knows."""

from collections.abc import Iterator

from peer.ui import slash, transcript, wording
from peer.ui.paint import Paint
from peer.ui.transcript import table
from peer.ui.view import LobbyView, RoomView, View

USAGE_WIDTH = 22
RULE = (
    "A line answers the game if it is asking you, or if it looks like a move (b2, 7, a choice).\n"
    "Any other line is chat: to your room, or else to the lobby. /chat and /answer leave no doubt."
)


def listing(name: str, view: View, paint: Paint | None = None) -> str:
    room, lobby = view.room, view.lobby
    match name:
        case "who":
            return _members(room, view) if room and room.state else _online(lobby, view)
        case "rooms":
            rooms = [
                (each.code, each.game, each.host, f"{each.players}/{each.seats}", each.phase)
                for each in lobby.rooms.values()
            ]
            return table(rooms) or "* No rooms are open. /host opens one."
        case "invitations":
            held = [(each.id, wording.invitation(each)) for each in lobby.invitations.values()]
            return table(held) or "* You hold no invitations."
        case "board":
            return "\n".join(_match(room, paint) if room else ()) or "* There is no board."
        case "options":
            options = [(name, wording.option(value)) for name, value in room.options.items()] if room else []
            return table(options) or "* There are no options for you to set."
        case "link" if room and not room.local:
            friend = transcript.for_friends(room)
            return "\n".join([friend, *transcript.for_phones(room, paint), *transcript.shared_ports(room)])
        case "link":
            return "* You are not in a room that others can join."
    return "\n".join(_help())


def _members(room: RoomView, view: View) -> str:
    assert room.state
    rows = [
        (name, _joined(wording.standing(room, name), wording.wins(room, name), "muted" * view.is_muted(name)))
        for name in room.state.players + room.state.watchers
    ]
    return table(rows + [(name, "invited") for name in room.state.invited])


def _online(lobby: LobbyView, view: View) -> str:
    rows = [
        (user.name, _joined(wording.presence(user), "muted" * view.is_muted(user.name)))
        for user in lobby.users.values()
    ]
    more = [(f"and {lobby.unlisted} more", "")] if lobby.unlisted else []
    return table(rows + more) or "* Nobody is online."


def _joined(*facts: str) -> str:
    return ", ".join(filter(None, facts))


def _match(room: RoomView, paint: Paint | None) -> Iterator[str]:
    yield from (transcript.board(board, paint) for board in room.boards.values())
    if room.score:
        yield transcript.scoreboard("Score", room.score)
    if room.ask:
        yield transcript.question(room.ask, room, paint)


def _help() -> Iterator[str]:
    for heading, kinds in slash.GROUPS.items():
        yield heading
        yield from (_explained(each.usage, each.help) for each in map(slash.Slash, kinds))
    yield "Anywhere"
    yield from (_explained(f"/{name}", text) for name, text in slash.OWN_COMMANDS.items())
    yield RULE


def _explained(usage: str, text: str) -> str:
    """A long usage has a line to itself."""
    gap = " " * (USAGE_WIDTH - len(usage)) if len(usage) <= USAGE_WIDTH else "\n  " + " " * USAGE_WIDTH
    return f"  {usage}{gap}  {text}"
