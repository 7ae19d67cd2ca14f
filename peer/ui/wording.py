"""Events and the view in a person's words, so that every front end says the same thing."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from games.match import Option, Points
from peer.protocol import events
from peer.ui.text import Piece, one_line, pieces, safe
from peer.ui.view import RoomView, View

Tone = Literal["chat", "game", "notice", "result", "error"]

_PATHS = {"lan": "on the LAN", "direct": "directly", "relay": "through the relay"}
_STATES = {"idle": "idle", "in_room": "in a room", "playing": "playing"}
_NOTICES = {"online": "is online", "offline": "went offline"}
_FAREWELLS = {
    "left": "You left the room.",
    "kicked": "The host removed you from the room.",
    "closed": "The room has closed.",
    "lost": "The connection to the room was lost.",
    "replaced": "Your seat was taken up from somewhere else.",
}
_INVITATION_ENDS = {
    "accepted": "was accepted",
    "declined": "was declined",
    "expired": "has expired",
    "closed": "is over: the room has closed",
    "full": "is over: the room is full",
    "started": "is over: the match has started",
    "muted": "was muted",
    "undelivered": "could not be delivered",
}


class Line(NamedTuple):
    """One entry in a stream of chat and news. Its strings are safe to print."""

    tone: Tone
    text: str
    speaker: str = ""
    pieces: tuple[Piece, ...] = ()
    """The same text with its looks, where a game gave it any."""
    private: bool = False
    """Not everyone was shown it."""


def narrate(event: events.Event, view: View) -> list[Line]:
    """What to say of an event, given the view from before it."""
    match event:
        case events.Chat():
            return [Line("chat", one_line(event.text), one_line(event.sender), private=event.private)]
        case events.LobbyChat():
            return [Line("chat", one_line(event.text), one_line(event.sender))]
        case events.Say():
            styled = pieces(event.text, spans) if (spans := event.styles.get("text")) else ()
            return [Line("game", safe(event.text), pieces=styled, private=event.private)]
        case events.Over():
            return [Line("result", outcome(event, view.room))]
        case events.Status(kind="traceback"):
            return [Line("game", safe(event.message))]
        case events.Error():
            return [Line("error", safe(event.message))]
    return [Line("notice", one_line(text)) for text in _news(event, view) if text]


def _news(event: events.Event, view: View) -> Iterator[str]:
    match event:
        case events.Room() if view.room and view.room.state:
            yield from _changes(view.room.state, event, view.room.you)
        case events.Joined() if (
            view.is_in(event.code) and view.room and view.room.state and not view.room.hosting
        ):
            if "reconnecting" in view.waits:
                yield f"Connected again, {path(event.path)}."
            elif event.path != view.room.path:
                yield f"Now connected {path(event.path)}."
        case events.Options() if view.room and view.room.options.keys() == event.options.keys():
            for name, value in event.options.items():
                if value != view.room.options[name]:
                    yield f"{name} is now {option(value)}."
        case events.Shares() if view.room:
            yield from _share_changes(view.room, event)
        case events.Left():
            yield farewell(event)
        case events.Status():
            yield event.message
        case events.Notice(user=str(user)) if event.kind in _NOTICES:
            yield f"{user} {_NOTICES[event.kind]}."
        case events.Notice(kind="room_opened", room=events.OpenRoom() as room):
            yield f"{room.host} opened room {room.code} for {room.title or room.game}."
        case events.Notice(kind="room_closed", room=events.OpenRoom() as room):
            yield f"Room {room.code} has closed."
        case events.Invitation():
            yield invitation(event)
        case events.InvitationEnded():
            held = view.lobby.invitations.get(event.id)
            whose = f" to {event.user}" if event.user else f" from {held.sender}" if held else ""
            yield f"The invitation{whose} {_INVITATION_ENDS.get(event.reason, 'has ended')}."


def _changes(old: events.Room, new: events.Room, you: str) -> Iterator[str]:
    def added(before: list[str], after: list[str]) -> list[str]:
        known = set(before)
        return [name for name in after if name not in known]

    were_here, are_here = old.players + old.watchers, new.players + new.watchers
    for name in added(were_here, are_here):
        yield f"{name} is watching." if name in new.watchers else f"{name} joined."
    yield from (f"{name} took a seat." for name in added(old.players, new.players) if name in old.watchers)
    yield from (f"{name} is watching." for name in added(old.watchers, new.watchers) if name in old.players)
    yield from (f"{name} left." for name in added(are_here, were_here))
    yield from (f"{name} is away; their seat is held." for name in added(old.away, new.away))
    yield from (f"{name} is back." for name in added(new.away + new.bots, old.away) if name in are_here)
    yield from (f"The computer plays for {name}." for name in added(old.bots, new.bots) if name in were_here)
    yield from (f"{name} is invited." for name in added(old.invited, new.invited))
    if new.host != old.host:
        yield "You are the host now." if new.host == you else f"{new.host} is the host now."
    if new.game != old.game:
        yield f"The game is now {title(new)}."
    if new.locked != old.locked:
        yield "The room is locked." if new.locked else "The room is open again."
    if (old.phase, new.phase) == ("waiting", "playing"):
        yield f"{title(new)} begins."


def _share_changes(room: RoomView, new: events.Shares) -> Iterator[str]:
    if room.shares and not new.shares:
        yield "The shared game has closed, because the room has another host."
    for name, way in new.users.items():
        if way != room.share_users.get(name):
            yield f"{name}'s game is connected, {path(way)}."


def shared_ports(shares: Sequence[events.Share]) -> dict[str, str]:
    """What each address stands for, such as `port 6000 (TCP and UDP)`."""
    alike: dict[tuple[str, int], list[str]] = {}
    for share in shares:
        alike.setdefault((share.address, share.port), []).append(share.protocol.upper())
    return {address: f"port {port} ({' and '.join(kinds)})" for (address, port), kinds in alike.items()}


def sharing(room: RoomView) -> str:
    """For the host."""
    users = f"In use by {listed(list(room.share_users))}." if room.share_users else "Not in use now."
    return f"You share {', '.join(shared_ports(room.shares).values())}. {users}"


def listed(names: Sequence[str]) -> str:
    *others, last = [*names[:3], f"{len(names) - 3} more"] if len(names) > 4 else names
    return one_line(f"{', '.join(others)} and {last}" if others else last)


def path(kind: str) -> str:
    return _PATHS.get(kind, "by another path")


def number(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.12g}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def ranking(points: Points) -> list[tuple[str, str]]:
    """Names and their points, the highest first."""
    ranked = sorted(points.items(), key=lambda entry: entry[1], reverse=True)
    return [(one_line(name), number(value)) for name, value in ranked]


def wins(room: RoomView, name: str) -> str:
    """Empty for someone who has none."""
    count = room.state.wins.get(name, 0) if room.state else 0
    return counted(count, "win") if count else ""


def countdown(seconds: float) -> str:
    minutes, rest = divmod(math.ceil(seconds), 60)
    return f"{minutes}:{rest:02}" if minutes else f"{rest} s"


def option(value: Option) -> str:
    """An option's value, short enough for one line."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, str):
        return number(value)
    if (count := len(value.strip().splitlines())) > 1:
        return f"{count} lines of text"
    return textwrap.shorten(one_line(value), 40, placeholder="…") or "empty"


def title(room: events.Room) -> str:
    return one_line(room.title or room.game)


def farewell(left: events.Left) -> str:
    return one_line(left.message) or _FAREWELLS.get(left.reason, "You are no longer in the room.")


def invitation(event: events.Invitation) -> str:
    caveat = "" if event.verified else " (on the LAN, name unverified)"
    return one_line(f"{event.sender}{caveat} invites you to {event.game}.")


def outcome(over: events.Over, room: RoomView | None) -> str:
    message = safe(over.message)
    if room and not room.local and over.winners == [room.you]:
        verdict = "You win!"
    elif over.winners:
        verdict = f"{listed(over.winners)} {'wins' if len(over.winners) == 1 else 'win'}!"
    else:
        verdict = "It is a draw." if over.reason == "finished" else "The match is over."
    return verdict if over.reason == "finished" else f"{verdict} {message}".strip()


def next_step(state: events.Room, you: str) -> str:
    """What a room between matches is waiting for."""
    if not state.game:
        return "Chat here, and play in the game itself."
    if (missing := state.min_players - len(state.players)) > 0:
        return f"Waiting for {counted(missing, 'more player')}."
    return "Ready to start." if state.host == you else f"Waiting for {one_line(state.host)} to start."


def standing(room: RoomView, name: str) -> str:
    """A member's part in the room, and how they reach the host."""
    if (state := room.state) is None:
        return ""
    if name in state.bots:
        return "computer"
    if name in state.away:
        return "away"
    parts = ["host"] * (name == state.host and not room.local) + ["watching"] * (name in state.watchers)
    if name != state.host and (connection := room.connections.get(name)):
        parts.append("LAN" if connection.path == "lan" else one_line(connection.path))
        if (delay := connection.round_trip_ms) is not None:
            parts.append("<1 ms" if delay < 1 else f"{delay:.0f} ms")
    return " ".join(parts + ["in game"] * (name in room.share_users))


def presence(user: events.User) -> str:
    state = _STATES.get(user.state, "online")
    return state if user.verified else f"{state}, LAN, unverified"


def seat_range(game: events.Game) -> str:
    low, high = game.min_players, game.max_players
    return str(low) if low == high else f"{low}-{high}"


def span(choices: Sequence[str]) -> str | None:
    """`1 to 100` for a run of whole numbers, which nobody wants spelled out."""
    if len(choices) < 3 or len(choices[0]) > 18 or not choices[0].removeprefix("-").isdecimal():
        return None
    counted = all(choice == str(count) for count, choice in enumerate(choices, int(choices[0])))
    return f"{choices[0]} to {choices[-1]}" if counted else None
