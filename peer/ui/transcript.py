"""Events and the view as lines of text, for the line-by-line front end and for commands such as `/who`.

Without a `paint`, the text has no colours.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from rich.cells import cell_len, set_cell_size

from games.match import Points
from games.plain_text import braille
from peer.protocol import commands, events
from peer.ui import host_choices, links, slash, wording
from peer.ui.grid import Grid, cell_label, centred, open_cells, open_moves
from peer.ui.text import TextRun, one_line, text_runs, unstyled
from peer.ui.view import LobbyView, RoomView, View

Paint = Callable[[Iterable[TextRun]], str]
"""Turns styled text into the escape codes that a terminal understands."""

MAX_HINTS = 12
MAX_HINT_WIDTH = 70
"""Choices that are wider than this together get a line each."""
DRAWING_COLUMNS, DRAWINGS_ACROSS = 22, 3
CLOCK_SLACK_SECONDS = 0.5
"""The host's clock may end a question this much before ours does."""

USAGE_WIDTH = 22
PLAIN_LINE_RULE = (
    "A line answers the game if it is asking you, or if it looks like a move (b2, 7, a choice).\n"
    "Any other line is chat: to your room, or else to the lobby. /chat and /answer leave no doubt."
)


def follow(event: events.Event, view: View, paint: Paint | None = None) -> list[str]:
    """Fold the event into the view, and give the lines that tell of it."""
    lines = [_marked(line, event, paint) for line in wording.narrate(event, view)]
    lines += _changes(event, view, paint)
    expiring = _expiring_question(view.room)
    before = _Announcements.of(view.room)
    view.fold(event)
    if not (room := view.room):
        return lines
    if expiring and expiring.id != (room.ask and room.ask.id):
        lines.insert(0, "* Time is up.")
    now = _Announcements.of(room)
    if now.link_to_scan not in (None, before.link_to_scan):
        lines += for_phones(room, paint)
    if now.join_line not in (None, before.join_line):
        lines.append(for_friends(room))
    if now.shares != before.shares:
        lines += shared_ports(room)
    if now.summary and now.summary != before.summary:
        lines.append(now.summary)
    if now.place_in_line and now.place_in_line != before.place_in_line:
        lines.append(f"* {now.place_in_line}.")
    lines += [hint for hint in now.suggestions if hint not in before.suggestions]
    if now.wait and now.wait != before.wait:
        lines.append(_next(now.wait, room))
    if isinstance(event, events.Reach):
        lines += _reach(event, room)
    if isinstance(event, events.Ask):
        lines.append(question(event, room, paint))
    return lines


class _Announcements(NamedTuple):
    """These are printed whenever they change. None of them is known before the room's first state."""

    link_to_scan: str | None = None
    join_line: str | None = None
    shares: tuple[events.Share, ...] = ()
    summary: str | None = None
    place_in_line: str = ""
    suggestions: tuple[str, ...] = ()
    wait: events.Wait | None = None

    @classmethod
    def of(cls, room: RoomView | None) -> Self:
        if not (room and room.state):
            return cls()
        # A phone cannot use a shared port, and the directory's answer may yet change its link.
        scannable = room.state.game and (room.reach or not room.link)
        return cls(
            links.browser_link(room) if scannable else None,
            links.join_line(room) if room.hosting and not room.local else None,
            tuple(room.shares),
            _room_summary(room, room.state),
            wording.place_in_line(room) if room.queued else "",
            tuple(f"* {label}: {_typed(command)}" for label, command in host_choices.suggestions(room)),
            room.wait,
        )


def _typed(command: commands.Command) -> str:
    return one_line(slash.SLASH_COMMANDS[command.action].spell(command))


def _next(wait: events.Wait, room: RoomView) -> str:
    clock = "" if (seconds := room.wait_seconds_left) is None else f" ({wording.countdown(seconds)})"
    return f"? {one_line(wait.label)}{clock} [Enter]"


def _marked(line: wording.LogLine, event: events.Event, paint: Paint | None) -> str:
    if line.tone == "chat":
        said = f"<{line.speaker}> {line.text}"
        if isinstance(event, events.LobbyChat):
            return f"[lobby] {said}"
        return f"[group] {said}" if line.private else said
    if line.tone == "game":
        said = paint(line.runs) if paint and line.runs else line.text
        return _indented(f"(private) {said}" if line.private else said)
    return ("! " if line.tone == "error" else "* ") + line.text.replace("\n", "\n  ")


def _indented(text: str) -> str:
    """A game's own words are indented, so that they cannot pass for chat or news."""
    return "  " + text.replace("\n", "\n  ")


def _changes(event: events.Event, view: View, paint: Paint | None) -> Iterator[str]:
    """Yield what only lines need to say of an event. `view` is from before the event."""
    room = view.room
    match event:
        case events.Profile() if not view.profile or _identity(event) != _identity(view.profile):
            yield _identity(event)
        case events.Lobby() if not room:
            names = [user.name for user in event.users]
            if names and set(names) != view.lobby.users.keys():
                yield f"* Online: {wording.listed(names)}. /who says more."
            if event.rooms and {each.code for each in event.rooms} != view.lobby.rooms.keys():
                rooms = [f"{each.code} ({each.game})" for each in event.rooms]
                yield f"* Open rooms: {wording.listed(rooms)}. /rooms says more."
        case events.Hosting():
            yield one_line(f"* Your room's code is {event.code}.")
        case events.Joined() if event.code and not (room and room.you and view.is_in(event.code)):
            way = "" if view.is_in(event.code) else f", {wording.path(event.path)}"
            yield one_line(f"* Joined {event.code} as {event.you}{way}. /help lists the commands.")
        case events.Invitation():
            yield one_line(f"  /accept {event.sender} or /decline {event.sender}")
        case events.Audience() if room and wording.hearers(event) != wording.hearers(room.audience):
            yield f"* Chat: {wording.hearers(event)}"
        case events.Retract() if event.lines:
            yield f"* The host has withdrawn {wording.counted(len(event.lines), 'line')} of chat."
        case events.Error(text=str(text)):
            yield one_line(f"  You wrote: {text}")
        case events.Show() if event.grid or event.text or event.caption:
            yield board(event, paint)
        case events.Score() if event.points and room and event.points != room.score:
            yield scoreboard("Score", event.points)
        case events.Over() if event.scores:
            yield scoreboard("Final score", event.scores)
        case events.Room() if event.wins and room and room.state and event.wins != room.state.wins:
            yield scoreboard("Wins", dict(event.wins))
        case events.Options() if event.options and room and event.options.keys() != room.options.keys():
            values = ", ".join(f"{name} = {wording.option(value)}" for name, value in event.options.items())
            yield one_line(f"* Options: {values}. /set_option changes one.")
        case events.Games():
            rows = [(game.name, f"{wording.seat_range(game)} players", game.title) for game in event.games]
            yield table(rows) or one_line(f"* No games found in the {event.source}.")


def _identity(profile: events.Profile) -> str:
    account = f"logged in at {profile.directory}" if profile.logged_in else "not logged in"
    return one_line(f"* You are {profile.name}, {account}. /help lists the commands.")


def _expiring_question(room: RoomView | None) -> events.Ask | None:
    left = room.seconds_left if room else None
    return room.ask if room and left is not None and left < CLOCK_SLACK_SECONDS else None


def _room_summary(room: RoomView, state: events.Room) -> str | None:
    """Say what the room is waiting for."""
    if state.phase == "playing":
        # A pause has a status of its own, and a player who is asked has the question.
        told_otherwise = room.local or room.paused or (room.you in state.waiting_for and not state.stalled)
        return None if told_otherwise or not (whom := wording.waiting_for(room)) else f"* {whom}."
    if room.local:
        return "* /start plays again." if room.result else None
    step = wording.next_step(room, state)
    if room.hosting and state.game and not wording.missing_players(state):
        step += " Type /start."
    elif room.can_sit and state.game and not (room.hosting or room.queued):
        step += " /sit takes a seat."
    company = f", with {wording.listed(state.players)}" if state.players else ""
    return f"* {wording.title(state)}{company}. {step}"


def _reach(event: events.Reach, room: RoomView) -> Iterator[str]:
    yield f"* {one_line(event.message)}"
    by_address = links.join_by_address(room)
    if by_address and not event.directory and by_address != links.join_line(room):
        yield one_line(f"* If the code alone does not find you: {by_address}")


def shared_ports(room: RoomView) -> Iterator[str]:
    if room.shares and room.hosting:
        yield f"* {wording.sharing(room)}"
        return
    for address, port in wording.shared_ports(room.shares).items():
        yield f"* In your game, connect to {address} for the host's {port}."


def for_friends(room: RoomView) -> str:
    return one_line(f"* Send a friend: {links.join_line(room)}")


def for_phones(room: RoomView, paint: Paint | None) -> Iterator[str]:
    """A QR code needs black on white, so there is none without colours."""
    if not (link := links.browser_link(room)):
        return
    if paint:
        yield from ("  " + paint([TextRun(row, "#000000", "#ffffff")]) for row in links.qr_text(link))
    if paint or link != links.join_line(room):
        # The code is said again, since the QR code may have pushed it off a small terminal.
        yield one_line(f"* A phone's browser joins room {room.code} at {link}")


def board(show: events.Show, paint: Paint | None = None) -> str:
    paint = paint or unstyled
    if show.grid is None:
        picture = _indented(paint(text_runs(show.text or "", show.styles.get("text"))))
    else:
        picture = "\n".join(paint(line).rstrip() for line in Grid.of(show).lines())
    name = [f"  {label}"] if (label := wording.board_name(show)) else []
    caption = [_indented(paint(text_runs(show.caption, show.styles.get("caption"))))] if show.caption else []
    return "\n".join(["", *name, picture, *caption, ""])


def scoreboard(heading: str, points: Points) -> str:
    return f"* {heading}: " + ", ".join(f"{name} {value}" for name, value in wording.ranking(points))


def question(ask: events.Ask, room: RoomView, paint: Paint | None = None) -> str:
    def styled(text: str, place: str) -> str:
        return (paint or unstyled)(text_runs(text, ask.styles.get(place), single_line=True))

    whose = f"{one_line(ask.player)}: " if room.local else ""
    clock = "" if room.seconds_left is None else f" ({wording.countdown(room.seconds_left)})"
    hints, choices = _board_hints(ask, room.board), ask.choices or ()
    below = list(_drawings(ask))
    if numbers := wording.number_range(choices):
        hints.append(numbers)
    else:
        shown = [styled(choice, f"choices/{index}") for index, choice in enumerate(choices)]
        if len(choices) <= MAX_HINTS and cell_len(" | ".join(choices)) > MAX_HINT_WIDTH:
            below += [f"    {choice}" for choice in shown]
        else:
            hints += shown
    if ask.draw:
        hints.append("pass")
        below.append(f"  {wording.NO_DRAWING}")
    if ask.many:
        below.append(f"  Choose {wording.how_many(ask.many)}, with commas between.")
    hint = f" [{' | '.join(hints)}]" if hints else ""
    return "\n".join([f"? {whose}{styled(ask.prompt, 'prompt')}{clock}{hint}", *below])


def _board_hints(ask: events.Ask, shown: events.Show | None) -> list[str]:
    cells = [cell_label(cell, shown) for cell in open_cells(ask)[: MAX_HINTS + 1]]
    moves = ["-".join(cell_label(cell, shown) for cell in move) for move in open_moves(ask)[: MAX_HINTS + 1]]
    return [
        " ".join(labels) if len(labels) <= MAX_HINTS else f"{kind}, such as {labels[0]}"
        for kind, labels in (("a cell", cells), ("a move", moves))
        if labels
    ]


def _drawings(ask: events.Ask) -> Iterator[str]:
    """Yield the choices that are drawings, side by side under their labels."""
    framed = [
        [centred(one_line(label), DRAWING_COLUMNS), *braille(picture, DRAWING_COLUMNS).splitlines()]
        for label, picture in ask.drawings.items()
    ]
    for start in range(0, len(framed), DRAWINGS_ACROSS):
        for row in zip(*framed[start : start + DRAWINGS_ACROSS], strict=True):
            yield "  " + " │ ".join(row).rstrip()


def table(rows: Iterable[Sequence[str]]) -> str:
    texts = [[one_line(text) for text in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    return "\n".join(("  " + "  ".join(map(set_cell_size, row, widths))).rstrip() for row in texts)


def command_output(name: str, view: View, paint: Paint | None = None) -> str:
    """Answer one of `slash.FRONT_END_COMMANDS` from what the view already knows."""
    room, lobby = view.room, view.lobby
    match name:
        case "who":
            return _members(room, room.state, view) if room and room.state else _online(lobby, view)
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
            friend = for_friends(room)
            return "\n".join([friend, *for_phones(room, paint), *shared_ports(room)])
        case "link":
            return "* You are not in a room that others can join."
    return "\n".join(_help())


def _members(room: RoomView, state: events.Room, view: View) -> str:
    rows = [(name, ", ".join(wording.member_notes(view, room, name))) for name in room.members]
    rows += [(name, "invited") for name in state.invited]
    return table(rows + [(name, "removed") for name in room.controls.kicked])


def _online(lobby: LobbyView, view: View) -> str:
    rows = [(user.name, ", ".join(wording.user_notes(view, user))) for user in lobby.users.values()]
    more = [(f"and {lobby.unlisted} more", "")] if lobby.unlisted else []
    return table(rows + more) or "* Nobody is online."


def _match(room: RoomView, paint: Paint | None) -> Iterator[str]:
    yield from (board(show, paint) for show in room.boards.values())
    if room.score:
        yield scoreboard("Score", room.score)
    if room.ask:
        yield question(room.ask, room, paint)
    if room.wait:
        yield _next(room.wait, room)


def _help() -> Iterator[str]:
    for heading, kinds in slash.GROUPS.items():
        yield heading
        yield from (_explained(each.usage, each.help) for each in map(slash.SlashCommand, kinds))
    yield "Anywhere"
    yield from (_explained(f"/{name}", text) for name, text in slash.FRONT_END_COMMANDS.items())
    yield PLAIN_LINE_RULE


def _explained(usage: str, text: str) -> str:
    """A long usage has a line to itself."""
    gap = " " * (USAGE_WIDTH - len(usage)) if len(usage) <= USAGE_WIDTH else "\n  " + " " * USAGE_WIDTH
    return f"  {usage}{gap}  {text}"
