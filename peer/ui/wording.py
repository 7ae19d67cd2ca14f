"""Events and the view in a person's words, so that every front end says the same thing."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from games.match import Option, Points
from peer.protocol import events
from peer.ui.text import TextRun, one_line, safe, text_runs
from peer.ui.view import RoomView, View

Tone = Literal["chat", "game", "notice", "result", "error"]

_PATHS = {"lan": "on the LAN", "direct": "directly", "relay": "through the relay"}
_STATES = {"idle": "idle", "in_room": "in a room", "playing": "playing"}
_NOTICES = {"online": "is online", "offline": "went offline"}
_FAREWELLS = {
    "left": "You left the room.",
    "paused": "The room is paused.",
    "kicked": "The host removed you from the room.",
    "closed": "The room has closed.",
    "lost": "The connection to the room was lost.",
    "replaced": "Your seat was taken up from somewhere else.",
}
NO_DRAWING = "A terminal cannot draw, so you may pass. To draw, play in the browser, with --web."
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


class LogLine(NamedTuple):
    """This is one entry in a log of chat and news. Its strings are safe to print."""

    tone: Tone
    text: str
    speaker: str = ""
    runs: tuple[TextRun, ...] = ()
    """These hold the same text with its styles, where a game gave it any."""
    private: bool = False
    """Not everyone was shown it."""
    id: int | None = None
    """A line of a room's chat has this, by which it may be retracted."""
    about: str = ""
    """This names the member whom a line of news is about."""


def narrate(event: events.Event, view: View) -> list[LogLine]:
    """Return what to say of an event, given the view from before it."""
    match event:
        case events.Chat(private=True) | events.Say(private=True) if view.room and view.room.is_television:
            return []
        case events.Chat():
            text, speaker = one_line(event.text), one_line(event.sender)
            return [LogLine("chat", text, speaker, private=event.private, id=event.id)]
        case events.LobbyChat():
            return [LogLine("chat", one_line(event.text), one_line(event.sender))]
        case events.Say():
            styled = text_runs(event.text, spans) if (spans := event.styles.get("text")) else ()
            return [LogLine("game", safe(event.text), runs=styled, private=event.private)]
        case events.Over():
            return [LogLine("result", outcome(event, view.room))]
        case events.Status(kind="traceback"):
            return [LogLine("game", safe(event.message))]
        case events.Status(kind="reading"):
            return [LogLine("notice", safe(event.message))] if event.message else []
        case events.Error():
            return [LogLine("error", safe(event.message))]
        case events.Room() if view.room and (before := view.room.state):
            news = [LogLine("notice", one_line(text)) for text in _room_changes(before, event, view.room.you)]
            return _member_news(_member_changes(before, event)) + news
        case events.Controls() if view.room:
            return _member_news(_silencings(view.room.controls, event, view.room.members))
    return [LogLine("notice", one_line(text)) for text in _news(event, view) if text]


def _member_news(news: Iterator[tuple[str, str]]) -> list[LogLine]:
    return [LogLine("notice", one_line(text), about=name) for name, text in news]


def _news(event: events.Event, view: View) -> Iterator[str]:
    match event:
        case events.Joined() if view.is_in(event.code) and view.room and view.room.state:
            if event.you != view.room.you:
                yield f"You are {event.you} now."
            if not view.room.hosting:
                yield _reconnection(event, view.room, view)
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
            whose = ""
            if event.user:
                whose = f" to {event.user}"
            elif held := view.lobby.invitations.get(event.id):
                whose = f" from {held.sender}"
            yield f"The invitation{whose} {_INVITATION_ENDS.get(event.reason, 'has ended')}."


def _reconnection(joined: events.Joined, room: RoomView, view: View) -> str:
    if room.paused:
        return "The host is back."
    if "reconnecting" in view.waits:
        return f"Connected again, {path(joined.path)}."
    return f"Now connected {path(joined.path)}." if joined.path != room.path else ""


def _added(before: list[str], after: list[str]) -> list[str]:
    known = set(before)
    return [name for name in after if name not in known]


def _member_changes(old: events.Room, new: events.Room) -> Iterator[tuple[str, str]]:
    """Yield a member's name, and the news of them."""
    were_here, are_here = old.players + old.watchers, new.players + new.watchers
    for name in _added(were_here, are_here):
        yield name, f"{name} is watching." if name in new.watchers else f"{name} joined."
    for names, among, news in (
        (_added(old.players, new.players), old.watchers, "{} took a seat."),
        (_added(old.watchers, new.watchers), old.players, "{} is watching."),
        (_added(are_here, were_here), were_here, "{} left."),
        (_added(old.away, new.away), new.away, "{} is away; their seat is held."),
        (_added(new.away + new.bots, old.away), are_here, "{} is back."),
        (_added(old.bots, new.bots), were_here, "The computer plays for {}."),
        (_added(old.invited, new.invited), new.invited, "{} is invited."),
    ):
        yield from ((name, news.format(name)) for name in names if name in among)


def _room_changes(old: events.Room, new: events.Room, you: str) -> Iterator[str]:
    if new.host != old.host:
        yield "You are the host now." if new.host == you else f"{new.host} is the host now."
    if new.game != old.game:
        yield f"The game is now {title(new)}."
    if new.locked != old.locked:
        yield "The room is locked." if new.locked else "The room is open again."
    if (old.phase, new.phase) == ("waiting", "playing"):
        yield f"{title(new)} begins."


def _silencings(old: events.Controls, new: events.Controls, members: list[str]) -> Iterator[tuple[str, str]]:
    if new.all_silenced != old.all_silenced:
        yield "", "No guest can chat now." if new.all_silenced else "Your guests can chat again."
    elif not new.all_silenced:
        yield from ((name, f"{name} cannot chat now.") for name in _added(old.silenced, new.silenced))
        freed = _added(new.silenced, old.silenced)
        yield from ((name, f"{name} can chat again.") for name in freed if name in members)


def hearers(audience: events.Audience) -> str:
    """Say who would hear a line of chat."""
    if audience.closed:
        return "The chat is closed."
    if audience.members is not None:
        return f"Only {listed(audience.members)} will hear." if audience.members else "Nobody will hear."
    return "Not everyone will hear." if audience.private else "Everyone will hear."


def _share_changes(room: RoomView, new: events.Shares) -> Iterator[str]:
    if room.shares and not new.shares:
        yield "The shared game has closed, because the room has another host."
    for name, way in new.users.items():
        if way != room.share_users.get(name):
            yield f"{name}'s game is connected, {path(way)}."


def shared_ports(shares: Sequence[events.Share]) -> dict[str, str]:
    """Say what each address stands for, such as `port 6000 (TCP and UDP)`."""
    alike: dict[tuple[str, int], list[str]] = {}
    for share in shares:
        alike.setdefault((share.address, share.port), []).append(share.protocol.upper())
    return {address: f"port {port} ({' and '.join(kinds)})" for (address, port), kinds in alike.items()}


def sharing(room: RoomView) -> str:
    """Tell the host which ports are shared, and who is using them."""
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
    """Return each name with its points, the highest first."""
    ranked = sorted(points.items(), key=lambda entry: entry[1], reverse=True)
    return [(one_line(name), number(value)) for name, value in ranked]


def wins(room: RoomView, name: str) -> str:
    """Count a member's wins, or say nothing if there are none."""
    count = room.state.wins.get(name, 0) if room.state else 0
    return counted(count, "win") if count else ""


def countdown(seconds: float) -> str:
    minutes, rest = divmod(math.ceil(seconds), 60)
    return f"{minutes}:{rest:02}" if minutes else f"{rest} s"


def option(value: Option) -> str:
    """Describe an option's value briefly enough for one line."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, str):
        return number(value)
    if (count := len(value.strip().splitlines())) > 1:
        return f"{count} lines of text"
    return textwrap.shorten(one_line(value), 40, placeholder="…") or "empty"


def title(room: events.Room) -> str:
    return one_line(room.title or room.game)


def board_name(board: events.Show) -> str:
    """Return the label to put over a board.

    Parts bring their own headings, so for them a name only tells the boards apart. An empty board has none.
    """
    is_labelled = not board.parts and (board.grid or board.text)
    return one_line(board.name) if board.name and is_labelled else ""


def farewell(left: events.Left) -> str:
    return one_line(left.message) or _FAREWELLS.get(left.reason, "You are no longer in the room.")


def invitation(event: events.Invitation) -> str:
    caveat = "" if event.verified else " (on the LAN, name unverified)"
    return one_line(f"{event.sender}{caveat} invites you to {event.game}.")


def outcome(over: events.Over, room: RoomView | None) -> str:
    if room and not room.local and over.winners == [room.you]:
        verdict = "You win!"
    elif over.winners:
        verdict = f"{listed(over.winners)} {'wins' if len(over.winners) == 1 else 'win'}!"
    else:
        verdict = "It is a draw." if over.reason == "finished" else "The match is over."
    if over.reason != "finished":
        return f"{verdict} {safe(over.message)}".strip()
    return f"{verdict} {listed(over.left)} left before the end." if over.left else verdict


def missing_players(state: events.Room) -> int:
    """Count how many more it would take to start a match."""
    return max(state.min_players - len(_added(state.sitting_out, state.players)), 0)


def next_step(room: RoomView, state: events.Room) -> str:
    """Say what a room between matches is waiting for."""
    if not state.game:
        return "Chat here, and play in the game itself."
    if missing := missing_players(state):
        step = f"Waiting for {counted(missing, 'more player')}."
    else:
        step = "Ready to start." if room.hosting else f"Waiting for {one_line(state.host)} to start."
    if state.sitting_out:
        step += f" {listed(state.sitting_out)} would sit out, having been away for a while."
    return f"{step} You will take the next free seat." if room.queued else step


def waiting_for(room: RoomView) -> str:
    """Say who keeps a match waiting, without a full stop. It is empty if nobody else is known to."""
    if room.paused:
        return "The host has paused the room"
    if not (state := room.state):
        return ""
    if state.stalled == "takeover":
        return "Paused until another player is back"
    if state.stalled == "too_few":
        return f"Waiting for {counted(max(state.min_players - len(state.players), 1), 'more player')}"
    others = [name for name in state.waiting_for if name != room.you]
    absent = [name for name in others if name in state.away]
    if state.stalled:
        return f"The clock has stopped for {_who_are_away(absent or state.away)}"
    if not others:
        return ""
    if absent == others:
        return f"Waiting for {_who_are_away(absent)}"
    return f"Waiting for {listed([f'{name} (away)' if name in absent else name for name in others])}"


def _who_are_away(names: Sequence[str]) -> str:
    if not names:
        return "those who are away"
    return f"{listed(names)}, who {'is' if len(names) == 1 else 'are'} away"


def place_in_line(room: RoomView) -> str:
    """Tell someone who came to play, and is not in the running match, when they will."""
    if not (room.playing and (state := room.state)):
        return ""
    if room.you in state.sitting_out:
        return "You will be in it shortly" if state.drop_in else "You are in the next match"
    if not room.queued:
        return ""
    has_space = len(state.players) < state.seats
    return "You are in the next match" if has_space else "You will take the next free seat"


def how_many(many: tuple[int, int]) -> str:
    fewest, most = many
    if fewest == most:
        return str(most)
    return f"{fewest} to {most}" if fewest else f"up to {most}"


def member_status(room: RoomView, name: str) -> str:
    """Describe a member's part in the room, and how they reach the host."""
    if (state := room.state) is None:
        return ""
    if name in state.bots:
        return "computer"
    if room.result and name in room.result.left and name not in room.members:
        return "left"
    parts = ["sits out"] if name in state.sitting_out else []
    if name in state.away:
        return ", ".join(["away", *parts])
    if name in room.controls.silenced:
        parts.append("silenced")
    if name == state.host and not room.local:
        parts.append("host")
    if name in state.watchers:
        parts.append("watching")
    if name != state.host and (connection := room.connections.get(name)):
        parts.append("LAN" if connection.path == "lan" else one_line(connection.path))
        if (delay := connection.round_trip_ms) is not None:
            parts.append("<1 ms" if delay < 1 else f"{delay:.0f} ms")
    if name in room.share_users:
        parts.append("in game")
    return " ".join(parts)


def member_notes(view: View, room: RoomView, name: str) -> list[str]:
    notes = member_status(room, name), wins(room, name), "muted" if view.is_muted(name) else ""
    return [note for note in notes if note]


def user_notes(view: View, user: events.User) -> list[str]:
    notes = [_STATES.get(user.state, "online")]
    if not user.verified:
        notes += ["LAN", "unverified"]
    if view.is_muted(user.name):
        notes.append("muted")
    return notes


def seat_range(game: events.Game) -> str:
    low, high = game.min_players, game.max_players
    return str(low) if low == high else f"{low}-{high}"


def number_range(choices: Sequence[str]) -> str | None:
    """Return `1 to 100` for a run of whole numbers, which nobody wants spelled out."""
    if len(choices) < 3 or len(choices[0]) > 18 or not choices[0].removeprefix("-").isdecimal():
        return None
    is_run = all(choice == str(count) for count, choice in enumerate(choices, int(choices[0])))
    return f"{choices[0]} to {choices[-1]}" if is_run else None
