"""What a player knows right now: the events so far, folded into one value."""

import time
from dataclasses import dataclass, field

from msgspec.structs import replace

from games.match import Option, Points
from games.runner.limits import MAX_BOARD_NAMES
from peer.protocol import commands, events

MAX_WAITS = 8
"""A host chooses the kinds of its statuses, so only this many are remembered."""
MAX_SECONDS = 24 * 3600
HAND_IN_SECONDS = 0.5
"""An unfinished answer is sent this long before its clock ends, so that it arrives in time."""
OVERRUN_SECONDS = 1.5
"""Typing that goes on with no longer a break than this is still the end of the answer that was handed in."""

_CUT_OFF = "reconnecting", "room_paused"
_FROM_THE_HOST = "takeover", "rebuilding"
"""These waits may end while a member is cut off. The host repeats any that has not, when the member joins."""


@dataclass
class RoomView:
    code: str = ""
    """It is empty in a match on this machine alone."""
    you: str = ""
    path: events.Path = "lan"
    link: str | None = None
    lan_link: str | None = None
    reach: events.Reach | None = None
    state: events.Room | None = None
    connections: dict[str, events.Route] = field(default_factory=dict)
    shares: list[events.Share] = field(default_factory=list)
    share_users: dict[str, events.Path] = field(default_factory=dict)
    options: dict[str, Option] = field(default_factory=dict)
    """Only the host knows them."""
    reading: str = ""
    """This tells the host how its file of questions was understood."""
    controls: events.Controls = field(default_factory=events.Controls)
    audience: events.Audience = field(default_factory=lambda: events.Audience(0, closed=False))
    queued: bool = False
    """This player came to play and had to watch, so the room will give them the next free seat."""
    paused: bool = False
    """The host has paused the room, and is not back yet."""
    match_number: int = 0
    """It goes up whenever the table is cleared, for another match or another game."""
    boards: dict[str | None, events.Show] = field(default_factory=dict)
    """They are kept by name, in the order in which they first appeared."""
    score: Points = field(default_factory=dict)
    ask: events.Ask | None = None
    result: events.Over | None = None
    pass_keyboard: str | None = None
    """This is the request to pass the keyboard on.

    A front end hides the match until that is done, and then clears this.
    """
    _ask_deadline: float | None = None
    _round_deadline: float | None = None
    _wait: events.Wait | None = None
    _wait_deadline: float | None = None

    @property
    def board(self) -> events.Show | None:
        """This is the unnamed board, which a question's cells are on."""
        return self.boards.get(None)

    @property
    def seconds_left(self) -> float | None:
        """Count down this player's question, or else the one that others are answering.

        It is None when no clock is running.
        """
        stopped = self.paused or (self.state and self.state.stalled)
        return None if stopped else _seconds_until(self._ask_deadline if self.ask else self._round_deadline)

    @property
    def wait(self) -> events.Wait | None:
        """This is set while the game waits for this host to go on."""
        return self._wait if self._wait and self._wait.id == self.controls.skip_id else None

    @property
    def wait_seconds_left(self) -> float | None:
        return _seconds_until(self._wait_deadline) if self.wait else None

    @property
    def local(self) -> bool:
        return not self.code

    @property
    def hosting(self) -> bool:
        return self.state is not None and self.state.host == self.you

    @property
    def playing(self) -> bool:
        return self.state is not None and self.state.phase == "playing" and self.result is None

    @property
    def seated(self) -> bool:
        return self.state is not None and self.you in self.state.players

    @property
    def is_television(self) -> bool:
        """A host who only watches may have the whole room looking at its screen."""
        return self.hosting and not self.seated and not self.local

    @property
    def members(self) -> list[str]:
        return self.state.players + self.state.watchers if self.state else []

    @property
    def can_sit(self) -> bool:
        if not (state := self.state) or self.seated:
            return False
        return (state.phase == "waiting" or state.drop_in) and len(state.players) < state.seats

    def fold(self, event: events.Event) -> None:
        under_way = self.state and self.state.phase == "playing"
        if self.result and under_way and isinstance(event, events.Show | events.Score | events.Ask):
            self._clear_match()  # It was an earlier match, which ended while this player was away.
        if self.ask and self.seconds_left == 0 and isinstance(event, events.Say | events.Show | events.Score):
            self.ask = None  # The game has gone on, and `waiting_for` is about to say so.
        match event:
            case events.Hosting():
                self.code, self.link, self.lan_link = event.code, event.link, event.lan_link
            case events.Joined():
                self.code, self.you, self.path, self.paused = event.code, event.you, event.path, False
            case events.Reach():
                self.reach = event
            case events.Connections():
                self.connections = event.members
            case events.Shares():
                self.shares, self.share_users = event.shares, event.users
            case events.Options():
                self.options = event.options
            case events.Controls():
                self.controls = event
            case events.Audience():
                self.audience = event
            case events.Room():
                self._enter(event)
            case events.Show():
                self._show(event)
            case events.Score():
                self.score = event.points
            case events.Ask():
                self.ask, self.result, self._ask_deadline = event, None, _deadline(event.seconds)
            case events.Clock():
                self._set_clock(_deadline(event.seconds))
            case events.Wait():
                self._wait, self._wait_deadline = event, _deadline(event.seconds)
            case events.Over():
                self.ask, self.result, self.pass_keyboard = None, event, None
                self.score, self._round_deadline, self._wait = event.scores or self.score, None, None
            case events.Status(kind="room_paused"):
                self.paused = not event.done
            case events.Status(kind="reading"):
                self.reading = event.message
            case events.Status(kind="pass_keyboard") if self.local:
                self.boards, self.pass_keyboard = {}, event.message

    def end_wait(self) -> None:
        """Forget the game's wait as soon as the host skips it, so that it is not skipped twice."""
        self._wait = None

    def _show(self, board: events.Show) -> None:
        if len((self.boards.keys() | {board.name}) - {None}) <= MAX_BOARD_NAMES:
            self.boards[board.name] = board

    def _set_clock(self, deadline: float | None) -> None:
        """A question cannot outlast its round. One that is given more time comes as a new `ask`."""
        self._round_deadline = deadline
        if deadline is not None and self._ask_deadline is not None:
            self._ask_deadline = min(self._ask_deadline, deadline)

    def _enter(self, state: events.Room) -> None:
        before, self.state = self.state, state
        started = state.phase == "playing" and (before is None or before.phase != "playing")
        if started or (before is not None and before.game != state.game):
            self._clear_match()
        if before is not None and before.game != state.game:
            self.reading = ""
        if self.ask and self.ask.player not in state.waiting_for:
            self.ask = None
        if self.seated:
            self.queued = False
        if not self.hosting and before is not None and before.host == self.you:
            self.reach, self.lan_link, self.options = None, None, {}
            self.controls, self.reading = events.Controls(), ""

    def _clear_match(self) -> None:
        self.boards, self.score, self.result, self._wait = {}, {}, None, None
        self.match_number += 1


def _deadline(seconds: float | None) -> float | None:
    return None if seconds is None else time.monotonic() + min(seconds, MAX_SECONDS)


def _seconds_until(deadline: float | None) -> float | None:
    return None if deadline is None else max(deadline - time.monotonic(), 0)


@dataclass
class LobbyView:
    users: dict[str, events.User] = field(default_factory=dict)
    rooms: dict[str, events.OpenRoom] = field(default_factory=dict)
    invitations: dict[str, events.Invitation] = field(default_factory=dict)
    unlisted: int = 0
    """This many more are online than `users` names."""

    @property
    def online(self) -> int:
        return len(self.users) + self.unlisted

    def fold(self, event: events.Event) -> None:
        match event:
            case events.Lobby():
                self.users = {user.name: user for user in event.users}
                self.rooms = {room.code: room for room in event.rooms}
                self.unlisted = max(0, event.online - len(self.users))
            case events.Notice(kind="online", user=str(name)):
                self.users[name] = events.User(name, "idle")
            case events.Notice(kind="offline", user=str(name)):
                self.users.pop(name, None)
            case events.Notice(kind="room_opened", room=events.OpenRoom() as room):
                self.rooms[room.code] = room
            case events.Notice(kind="room_closed", room=events.OpenRoom() as room):
                self.rooms.pop(room.code, None)
            case events.Invitation():
                self.invitations[event.id] = event
            case events.InvitationEnded(user=None):
                self.invitations.pop(event.id, None)


@dataclass
class View:
    profile: events.Profile | None = None
    """It is None for a player who has no lobby."""
    lobby: LobbyView = field(default_factory=LobbyView)
    room: RoomView | None = None
    games: dict[str, list[events.Game]] = field(default_factory=dict)
    """This holds the latest list of games from each source."""
    waits: dict[str, str] = field(default_factory=dict)
    """This holds the message for each kind of wait that is under way, with the newest last."""
    entry: commands.EntryCommand | None = None
    """This is the latest command that tried to enter a room."""
    watch_offer: commands.Join | None = None
    """This would watch the room that last had no seat for this player."""
    can_resume: bool = False
    """This player has paused a room, and entered none since."""

    @property
    def seconds_to_hand_in(self) -> float | None:
        """Say how soon to send whatever is typed or ticked for the open question, or None for never.

        A player who is cut off cannot know that the clock still runs.
        """
        room = self.room
        if not (room and room.ask) or room.ask.race or any(kind in self.waits for kind in _CUT_OFF):
            return None
        return None if (left := room.seconds_left) is None else max(left - HAND_IN_SECONDS, 0)

    def fold(self, event: events.Event) -> None:
        match event:
            case events.Profile():
                self.profile = event
            case events.Games():
                self.games[event.source] = event.games
            case events.Status(kind="finding", done=True):
                self._end_waits("finding", "directory")
            case events.Status():
                self._note_status(event)
            case events.Hosting() | events.Joined():
                moved = isinstance(event, events.Joined) and not self.is_in(event.code)
                if moved or not self.room:
                    self.room = RoomView(queued=bool(self.watch_offer) and self.entry == self.watch_offer)
                self.watch_offer, self.can_resume = None, False
                self._end_waits("finding", "directory", *_CUT_OFF)
                if isinstance(event, events.Joined):
                    self._end_waits(*_FROM_THE_HOST)
            case events.Left():
                self.room, self.can_resume = None, event.reason == "paused"
                self._end_waits("finding", "sandbox", *_FROM_THE_HOST, *_CUT_OFF)
            case events.Error(action="join" | "quick" | "accept" | "resume"):
                self.watch_offer = self._offer_to_watch(event)
                self._end_waits("finding", "directory", "room_paused")
        self.lobby.fold(event)
        if self.room:
            self.room.fold(event)

    def is_muted(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.profile.muted if self.profile else ())

    def is_in(self, code: str) -> bool:
        """A quick match can move a player to another room without their leaving the first."""
        return self.room is not None and self.room.code == code

    def sent(self, command: commands.Command) -> None:
        """An answer closes its question. If it is refused, the question comes again."""
        if self.room and isinstance(command, commands.Answer):
            self.room.ask = None
        elif self.room and isinstance(command, commands.Skip):
            self.room.end_wait()
        elif isinstance(command, commands.EntryCommand):
            self.entry = command

    def _offer_to_watch(self, error: events.Error) -> commands.Join | None:
        had_no_seat = error.action == "join" and error.code in ("room_full", "room_started")
        if had_no_seat and isinstance(self.entry, commands.Join) and not self.entry.watch:
            return replace(self.entry, watch=True)
        return None

    def _note_status(self, status: events.Status) -> None:
        self._end_waits(status.kind)
        if not status.done:
            self.waits[status.kind] = status.message
            self._end_waits(*list(self.waits)[:-MAX_WAITS])

    def _end_waits(self, *kinds: str) -> None:
        for kind in kinds:
            self.waits.pop(kind, None)
