"""What the line-by-line front end prints: each event, and the listings that it can be asked for."""

from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from peer.protocol import events
from peer.ui import share, slash, wording
from peer.ui.grid import Grid, cell_label, open_cells
from peer.ui.text import one_line, safe
from peer.ui.view import RoomView, View

MAX_HINTS = 12
OWN_COMMANDS = {
    "who": "List the room's members and their connections, or who is online.",
    "rooms": "List the open rooms.",
    "invitations": "List the invitations that you hold.",
    "board": "Show the board and the question again.",
    "help": "Show this list.",
    "exit": "Leave and end the program. So do /quit, Ctrl-C and Ctrl-D.",
}
RULE = (
    "A line answers the game if it is asking you, or if it looks like a move (b2, 7, a choice).\n"
    "Any other line is chat: to your room, or else to the lobby. /chat and /answer leave no doubt."
)


def follow(event: events.Event, view: View) -> list[str]:
    """Fold the event into the view, and give the lines that tell of it."""
    lines = [_mark(line, event) for line in wording.narrate(event, view)]
    lines += _before(event, view)
    needed = _room_summary(view.room)
    view.fold(event)
    if (summary := _room_summary(view.room)) and summary != needed:
        lines.append(summary)
    if isinstance(event, events.Hosting | events.Reach) and view.room:
        lines += _ways_in(event, view.room)
    return lines


def _mark(line: wording.Line, event: events.Event) -> str:
    if line.tone == "chat":
        return f"{'[lobby] ' * isinstance(event, events.LobbyChat)}<{line.speaker}> {line.text}"
    if line.tone == "game":
        return _indented(line.text)
    return ("! " if line.tone == "error" else "* ") + line.text.replace("\n", "\n  ")


def _indented(text: str) -> str:
    """A game's own words are set in, so that they cannot pass for chat or news."""
    return "  " + text.replace("\n", "\n  ")


def _before(event: events.Event, view: View) -> Iterator[str]:
    match event:
        case events.Profile() if event != view.profile:
            account = f"logged in at {event.directory}" if event.logged_in else "not logged in"
            yield one_line(f"* You are {event.name}, {account}. /help lists the commands.")
        case events.Lobby() if not view.room:
            names = [user.name for user in event.users]
            if names and set(names) != view.lobby.users.keys():
                yield f"* Online: {wording.listed(names)}. /who says more."
            if event.rooms and {room.code for room in event.rooms} != view.lobby.rooms.keys():
                rooms = [f"{room.code} ({room.game})" for room in event.rooms]
                yield f"* Open rooms: {wording.listed(rooms)}. /rooms says more."
        case events.Joined() if event.code and not view.is_in(event.code):
            yield one_line(f"* Joined {event.code} as {event.you}, {wording.path(event.path)}.")
        case events.Invitation():
            yield one_line(f"  /accept {event.sender} or /decline {event.sender}")
        case events.Show():
            yield board(event)
        case events.Ask():
            yield question(event, view.room)
        case events.Games():
            rows = [(game.name, f"{wording.seat_range(game)} players", game.title) for game in event.games]
            yield table(rows) or f"* No games found in the {event.source}."


def _room_summary(room: RoomView | None) -> str | None:
    """What the room is waiting for. It is printed whenever it changes."""
    if not room or not (state := room.state):
        return None
    if state.phase == "playing":
        others = state.waiting_for and room.you not in state.waiting_for and not room.local
        return f"* Waiting for {wording.listed(state.waiting_for)}." if others else None
    if room.local:
        return "* /start plays again." if room.result else None
    step = wording.next_step(state, room.you)
    if room.hosting and len(state.players) >= state.min_players:
        step += " Type /start."
    return f"* {wording.title(state)}, with {wording.listed(state.players or [state.host])}. {step}"


def _ways_in(event: events.Hosting | events.Reach, room: RoomView) -> Iterator[str]:
    if isinstance(event, events.Hosting):
        yield one_line(f"* Your room's code is {room.code}. /help lists the commands.")
        yield one_line(f"* Send a friend: {share.way_in(room)}")
        return
    yield f"* {one_line(event.message)}"
    if not event.directory and (by_address := share.by_address(room)):
        yield one_line(f"* If the code alone does not find you: {by_address}")


def board(show: events.Show) -> str:
    picture = _indented(safe(show.text or "")) if show.grid is None else str(Grid(show.grid))
    return "\n".join(["", picture, *([_indented(safe(show.caption))] if show.caption else []), ""])


def question(ask: events.Ask, room: RoomView | None) -> str:
    whose = f"{ask.player}: " if room and room.local else ""
    if labels := [cell_label(cell) for cell in open_cells(ask)]:
        hint = " ".join(labels) if len(labels) <= MAX_HINTS else f"a cell, such as {labels[0]}"
    else:
        hint = wording.span(ask.choices or ()) or " | ".join(ask.choices or ())
    return one_line(f"? {whose}{ask.prompt}" + (f" [{hint}]" if hint else ""))


def listing(name: str, view: View) -> str:
    """The reply to one of this front end's own commands."""
    room, lobby = view.room, view.lobby
    match name:
        case "who" if room and room.state:
            members = room.state.players + room.state.watchers
            invited = [(member, "invited") for member in room.state.invited]
            return table([(member, wording.standing(room, member)) for member in members] + invited)
        case "who":
            users = [(user.name, wording.presence(user)) for user in lobby.users.values()]
            more = [(f"and {lobby.unlisted} more", "")] if lobby.unlisted else []
            return table(users + more) or "* Nobody is online."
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
            shown = [board(room.board)] if room and room.board else ["* There is no board."]
            return "\n".join(shown + ([question(room.ask, room)] if room and room.ask else []))
    return "\n".join(_help())


def _help() -> Iterator[str]:
    for heading, kinds in slash.GROUPS.items():
        yield heading
        yield table((each.usage, each.help) for each in map(slash.Slash, kinds))
    yield "Anywhere"
    yield table((f"/{name}", text) for name, text in OWN_COMMANDS.items())
    yield RULE


def table(rows: Iterable[Sequence[str]]) -> str:
    texts = [[one_line(text) for text in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    return "\n".join(("  " + "  ".join(map(set_cell_size, row, widths))).rstrip() for row in texts)
