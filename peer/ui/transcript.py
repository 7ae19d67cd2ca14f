"""Each event as the line-by-line front end prints it. Without a `paint`, the text has no colours."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from rich.cells import cell_len, set_cell_size

from games.match import Points
from peer.protocol import events
from peer.ui import links, qr, wording
from peer.ui.grid import Grid, cell_label, open_cells
from peer.ui.paint import Paint
from peer.ui.text import Piece, one_line, pieces, unstyled
from peer.ui.view import RoomView, View

MAX_HINTS = 12
MAX_HINT_WIDTH = 70
"""Choices that are wider than this together get a line each."""


def follow(event: events.Event, view: View, paint: Paint | None = None) -> list[str]:
    """Fold the event into the view, and give the lines that tell of it."""
    lines = [_marked(line, event, paint) for line in wording.narrate(event, view)]
    lines += _changes(event, view, paint)
    expiring = _expiring_question(view.room)
    before = _Standing.of(view.room)
    view.fold(event)
    if not (room := view.room):
        return lines
    if expiring and expiring.id != (room.ask and room.ask.id):
        lines.insert(0, "* Time is up.")
    now = _Standing.of(room)
    if now.link_to_scan not in (None, before.link_to_scan):
        lines += for_phones(room, paint)
    if now.way_in not in (None, before.way_in):
        lines.append(for_friends(room))
    if now.shares != before.shares:
        lines += shared_ports(room)
    if now.summary and now.summary != before.summary:
        lines.append(now.summary)
    if isinstance(event, events.Reach):
        lines += _reach(event, room)
    if isinstance(event, events.Ask):
        lines.append(question(event, room, paint))
    return lines


class _Standing(NamedTuple):
    """What is printed whenever it changes. None of it is known before the room's first state."""

    link_to_scan: str | None = None
    way_in: str | None = None
    shares: tuple[events.Share, ...] = ()
    summary: str | None = None

    @classmethod
    def of(cls, room: RoomView | None) -> Self:
        if not (room and room.state):
            return cls()
        # A phone cannot use a shared port, and the directory's answer may yet change its link.
        scannable = room.state.game and (room.reach or not room.link)
        return cls(
            links.browser_link(room) if scannable else None,
            links.way_in(room) if room.hosting and not room.local else None,
            tuple(room.shares),
            _room_summary(room, room.state),
        )


def _marked(line: wording.Line, event: events.Event, paint: Paint | None) -> str:
    if line.tone == "chat":
        audience = "[lobby] " if isinstance(event, events.LobbyChat) else "[group] " * line.private
        return f"{audience}<{line.speaker}> {line.text}"
    if line.tone == "game":
        return _indented(
            "(private) " * line.private + (paint(line.pieces) if paint and line.pieces else line.text)
        )
    return ("! " if line.tone == "error" else "* ") + line.text.replace("\n", "\n  ")


def _indented(text: str) -> str:
    """A game's own words are set in, so that they cannot pass for chat or news."""
    return "  " + text.replace("\n", "\n  ")


def _changes(event: events.Event, view: View, paint: Paint | None) -> Iterator[str]:
    """`view` is from before the event."""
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
        case events.Show():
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
    return room.ask if room and left is not None and left < 0.5 else None  # The two clocks differ a little.


def _room_summary(room: RoomView, state: events.Room) -> str | None:
    """What the room is waiting for."""
    if state.phase == "playing":
        others = state.waiting_for and room.you not in state.waiting_for and not room.local
        return f"* Waiting for {wording.listed(state.waiting_for)}." if others else None
    if room.local:
        return "* /start plays again." if room.result else None
    step = wording.next_step(state, room.you)
    if room.hosting and state.game and len(state.players) >= state.min_players:
        step += " Type /start."
    elif room.can_sit and state.game and not room.hosting:
        step += " /sit takes a seat."
    company = f", with {wording.listed(state.players)}" if state.players else ""
    return f"* {wording.title(state)}{company}. {step}"


def _reach(event: events.Reach, room: RoomView) -> Iterator[str]:
    yield f"* {one_line(event.message)}"
    if not event.directory and (by_address := links.by_address(room)) not in (None, links.way_in(room)):
        yield one_line(f"* If the code alone does not find you: {by_address}")


def shared_ports(room: RoomView) -> Iterator[str]:
    if room.shares and room.hosting:
        yield f"* {wording.sharing(room)}"
        return
    for address, port in wording.shared_ports(room.shares).items():
        yield f"* In your game, connect to {address} for the host's {port}."


def for_friends(room: RoomView) -> str:
    return one_line(f"* Send a friend: {links.way_in(room)}")


def for_phones(room: RoomView, paint: Paint | None) -> Iterator[str]:
    """A QR code needs black on white, so there is none without colours."""
    if not (link := links.browser_link(room)):
        return
    if paint:
        yield from ("  " + paint([Piece(row, "#000000", "#ffffff")]) for row in qr.half_blocks(link))
    if paint or link != links.way_in(room):
        # The code is said again, since the QR code may have pushed it off a small terminal.
        yield one_line(f"* A phone's browser joins room {room.code} at {link}")


def board(show: events.Show, paint: Paint | None = None) -> str:
    paint = paint or unstyled
    if show.grid is None:
        picture = _indented(paint(pieces(show.text or "", show.styles.get("text"))))
    else:
        picture = "\n".join(paint(line).rstrip() for line in Grid.of(show).lines())
    name = [f"  {one_line(show.name)}"] if show.name else []
    caption = [_indented(paint(pieces(show.caption, show.styles.get("caption"))))] if show.caption else []
    return "\n".join(["", *name, picture, *caption, ""])


def scoreboard(heading: str, points: Points) -> str:
    return f"* {heading}: " + ", ".join(f"{name} {value}" for name, value in wording.ranking(points))


def question(ask: events.Ask, room: RoomView, paint: Paint | None = None) -> str:
    def styled(text: str, place: str) -> str:
        return (paint or unstyled)(pieces(text, ask.styles.get(place), single_line=True))

    whose = f"{one_line(ask.player)}: " if room.local else ""
    clock = "" if room.seconds_left is None else f" ({wording.countdown(room.seconds_left)})"
    labels = [cell_label(cell, room.board) for cell in open_cells(ask)[: MAX_HINTS + 1]]
    hints = [" ".join(labels) if len(labels) <= MAX_HINTS else f"a cell, such as {labels[0]}"] * bool(labels)
    choices, below = ask.choices or (), []
    if numbers := wording.span(choices):
        hints.append(numbers)
    else:
        shown = [styled(choice, f"choices/{index}") for index, choice in enumerate(choices)]
        if len(choices) <= MAX_HINTS and cell_len(" | ".join(choices)) > MAX_HINT_WIDTH:
            below = [f"    {choice}" for choice in shown]
        else:
            hints += shown
    hint = f" [{' | '.join(hints)}]" if hints else ""
    return "\n".join([f"? {whose}{styled(ask.prompt, 'prompt')}{clock}{hint}", *below])


def table(rows: Iterable[Sequence[str]]) -> str:
    texts = [[one_line(text) for text in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    return "\n".join(("  " + "  ".join(map(set_cell_size, row, widths))).rstrip() for row in texts)
