"""What a player knows right now: the events so far, folded into one value."""

import time
from dataclasses import dataclass, field

from games.match import Option, Points
from peer.protocol import commands, events

MAX_WAITS = 8
"""A host chooses the kinds of its statuses, so only this many are remembered."""
MAX_BOARDS = 16
MAX_SECONDS = 24 * 3600


@dataclass
class RoomView:
    code: str = ""
    """Empty in a match on this machine alone."""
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
    match_number: int = 0
    """Goes up whenever the table is cleared, for another match or another game."""
    boards: dict[str | None, events.Show] = field(default_factory=dict)
    """By name, in the order in which they first appeared."""
    score: Points = field(default_factory=dict)
    ask: events.Ask | None = None
    result: events.Over | None = None
    pass_keyboard: str | None = None
    """Asks for the keyboard to be passed on. A front end hides the match until then, and clears this."""
    _ask_deadline: float | None = None
    _round_deadline: float | None = None

    @property
    def board(self) -> events.Show | None:
        """The unnamed board, on which a question's cells are."""
        return self.boards.get(None)

    @property
    def seconds_left(self) -> float | None:
        """For this player's question, or else for those that others are answering. None with no clock."""
        deadline = self._ask_deadline if self.ask else self._round_deadline
        return None if deadline is None else max(deadline - time.monotonic(), 0)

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
    def can_sit(self) -> bool:
        state = self.state
        return bool(
            state and not self.seated and state.phase == "waiting" and len(state.players) < state.seats
        )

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
                self.code, self.you, self.path = event.code, event.you, event.path
            case events.Reach():
                self.reach = event
            case events.Connections():
                self.connections = event.members
            case events.Shares():
                self.shares, self.share_users = event.shares, event.users
            case events.Options():
                self.options = event.options
            case events.Room():
                self._enter(event)
            case events.Show():
                self._show(event)
            case events.Score():
                self.score = event.points
            case events.Ask():
                self.ask, self.result, self._ask_deadline = event, None, _deadline(event.seconds)
            case events.Clock():
                self._round_deadline = _deadline(event.seconds)
            case events.Over():
                self.ask, self.result, self.pass_keyboard = None, event, None
                self.score, self._round_deadline = event.scores or self.score, None
            case events.Status(kind="pass_keyboard") if self.local:
                self.boards, self.pass_keyboard = {}, event.message

    def _show(self, board: events.Show) -> None:
        if board.name is None or board.name in self.boards or len(self.boards) < MAX_BOARDS:
            self.boards[board.name] = board

    def _enter(self, state: events.Room) -> None:
        before, self.state = self.state, state
        started = state.phase == "playing" and (before is None or before.phase != "playing")
        if started or (before is not None and before.game != state.game):
            self._clear_match()
        if self.ask and self.ask.player not in state.waiting_for:
            self.ask = None
        if not self.hosting and before is not None and before.host == self.you:
            self.reach, self.lan_link, self.options = None, None, {}

    def _clear_match(self) -> None:
        self.boards, self.score, self.result = {}, {}, None
        self.match_number += 1


def _deadline(seconds: float | None) -> float | None:
    return None if seconds is None else time.monotonic() + min(seconds, MAX_SECONDS)


@dataclass
class LobbyView:
    users: dict[str, events.User] = field(default_factory=dict)
    rooms: dict[str, events.OpenRoom] = field(default_factory=dict)
    invitations: dict[str, events.Invitation] = field(default_factory=dict)
    unlisted: int = 0
    """How many more are online than `users` names."""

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
    """None for a player who has no lobby."""
    lobby: LobbyView = field(default_factory=LobbyView)
    room: RoomView | None = None
    games: dict[str, list[events.Game]] = field(default_factory=dict)
    """The latest listing from each source."""
    waits: dict[str, str] = field(default_factory=dict)
    """What is being waited for, by kind, the newest last."""

    def fold(self, event: events.Event) -> None:
        match event:
            case events.Profile():
                self.profile = event
            case events.Games():
                self.games[event.source] = event.games
            case events.Status(kind="finding", done=True):
                self._end_waits("finding", "directory")
            case events.Status():
                self._wait(event)
            case events.Hosting() | events.Joined():
                moved = isinstance(event, events.Joined) and not self.is_in(event.code)
                self.room = RoomView() if moved or not self.room else self.room
                self._end_waits("finding", "directory", "reconnecting")
            case events.Left():
                self.room = None
                self._end_waits("finding", "reconnecting", "takeover", "sandbox", "rebuilding")
            case events.Error(action="join" | "quick" | "accept" | "resume"):
                self._end_waits("finding", "directory")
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

    def _wait(self, status: events.Status) -> None:
        self._end_waits(status.kind)
        if not status.done:
            self.waits[status.kind] = status.message
            self._end_waits(*list(self.waits)[:-MAX_WAITS])

    def _end_waits(self, *kinds: str) -> None:
        for kind in kinds:
            self.waits.pop(kind, None)
