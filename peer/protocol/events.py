"""Everything a player can be told: what `--json` prints, and what a host sends its guests.

Every string here may come from a stranger. Front ends show them as text and nothing more.
"""

from datetime import datetime
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, field

from games.match import Cell, Move, Option, Part, Picture, Points, Styles
from games.quizzes import QuizQuestion
from matchmaker.contract import Port

Path = str
"""`lan`, `direct` or `relay`. Like every kind on the wire, it is open: a later version may add more."""
Protocol = Annotated[str, Meta(pattern=r"\A(tcp|udp)\Z")]
PROTOCOLS = "tcp", "udp"
MAX_SHARED_PORTS = 16


class Event(Struct, frozen=True, tag_field="event"):
    pass


# Coming and going


class Hosting(Event, frozen=True, tag="hosting"):
    code: str
    link: str | None
    lan_link: str | None = None
    """The host's own page, for browsers on its network."""


class Reach(Event, frozen=True, tag="reach"):
    upnp: bool
    directory: bool
    relay: bool
    addresses: list[str]
    """Each as `--at` takes it, the most widely reachable first."""
    message: str


class Joined(Event, frozen=True, tag="joined"):
    code: str
    you: str
    path: Path


class Left(Event, frozen=True, tag="left"):
    reason: str
    """`left`, `paused`, `kicked`, `closed`, `lost` or `replaced`."""
    message: str = ""


# In a room


class Room(Event, frozen=True, tag="room"):
    host: str
    heir: str | None
    players: list[str]
    """In seat order, computer players and those who are away included."""
    watchers: list[str]
    bots: list[str]
    away: list[str]
    invited: list[str]
    waiting_for: list[str]
    game: str
    """Empty in a room that only shares ports."""
    seats: int
    locked: bool
    phase: str
    """`waiting` or `playing`."""
    title: str = ""
    min_players: int = 1
    public: bool = False
    epoch: int = 0
    revision: int = 0
    description: str = ""
    wins: dict[str, int] = {}
    """Since the room opened, for those who have any."""
    drop_in: bool = False
    """Whether people may join and leave during a match of this game."""
    sitting_out: list[str] = []
    """Players who are not in the running match, or who would not be dealt into one that started now."""
    stalled: str | None = None
    """Why the match stands still: `dropped` when most of those asked are gone, `too_few` players, or
    `takeover` until another player has found its new host."""


class Controls(Event, frozen=True, tag="controls"):
    """To the host alone: what its commands can act on, beyond what `room` says."""

    skip_id: int | None = None
    """The `id` for a `skip` of whatever the match is now waiting for."""
    kicked: list[str] = []
    namesakes: dict[str, str] = {}
    """For each member who asked for the name of someone who is away, that name. They may be one person."""
    silenced: list[str] = []
    all_silenced: bool = False


class Route(Struct, frozen=True):
    path: Path
    round_trip_ms: float | None


class Connections(Event, frozen=True, tag="connections"):
    """How each guest reaches the host."""

    members: dict[str, Route]


class SharedPort(Struct, frozen=True):
    port: Port
    protocol: Protocol


class Share(SharedPort, frozen=True):
    address: str
    """What to give the game, on this machine."""


class Shares(Event, frozen=True, tag="shares", omit_defaults=True):
    """The host's shared ports. It replaces the last, and has none once they have closed."""

    shares: list[Share]
    users: dict[str, Path] = {}
    """To the host alone: the guests whose games are using them."""


class Chat(Event, frozen=True, tag="chat", omit_defaults=True):
    sender: str = field(name="from")
    text: str
    id: int = 0
    private: bool = False
    """The game let it reach the sender's group alone."""


class Audience(Event, frozen=True, tag="audience", omit_defaults=True):
    """Who would hear this member's next line of chat."""

    id: int
    """It is 0 while the game keeps no groups, and otherwise new for each call of `table.chat`."""
    closed: bool
    """Whether this member cannot chat now."""
    private: bool = False
    """Whether the game has set groups, so that not everyone would hear."""
    members: tuple[str, ...] | None = None
    """Who would hear. Only a member of one of the game's groups is told."""


class Retract(Event, frozen=True, tag="retract"):
    """The host has taken these lines of chat away, so a screen stops showing them."""

    lines: list[int]
    name: str | None = None
    """A name that was kicked or changed, which a screen's own news of comings and goings should drop too."""


class Say(Event, frozen=True, tag="say"):
    text: str
    id: int = 0
    private: bool = False
    styles: Styles = {}


class Show(Event, frozen=True, tag="show", omit_defaults=True):
    caption: str
    text: str | None = None
    grid: tuple[tuple[str, ...], ...] | None = None
    name: str | None = None
    """A viewer has one board for each name. Questions' cells are on the unnamed one."""
    rows: tuple[str, ...] | None = None
    columns: tuple[str, ...] | None = None
    styles: Styles = {}
    parts: tuple[Part, ...] | None = None
    """Where there are any, `text` says the same plainly."""


class Ask(Event, frozen=True, tag="ask", omit_defaults=True):
    id: int
    player: str
    prompt: str
    choices: tuple[str, ...] | None = None
    cells: tuple[Cell, ...] | None = None
    seconds: float | None = None
    """How many are left, when this was sent."""
    styles: Styles = {}
    secret: bool = False
    """Nobody else may learn of it, so a front end makes no sound."""
    many: tuple[int, int] | None = None
    """The fewest and the most to pick. Only then may a choice be there twice, and be picked twice."""
    moves: tuple[Move, ...] | None = None
    draw: bool = False
    drawings: dict[str, Picture] = {}
    """The choices that are drawings, by their labels."""
    race: bool = False
    """The first good answer ends it, so a front end does not send an unfinished one when the clock ends."""


class Wait(Event, frozen=True, tag="wait"):
    """To the host alone: the game goes on after a `skip` with this `id`, or when the time is up."""

    id: int
    label: str
    seconds: float | None = None


class Clock(Event, frozen=True, tag="clock"):
    """How long the open questions have left, for those who hold no `ask` too. None when no time runs."""

    seconds: float | None


class Score(Event, frozen=True, tag="score"):
    """Replaces the scoreboard."""

    points: Points


class Options(Event, frozen=True, tag="options", omit_defaults=True):
    """To the host alone: all of the game's options, with their values for the next match."""

    options: dict[str, Option]
    questions_option: str | None = None
    """The name of the option that holds questions, if the game has one."""


class Over(Event, frozen=True, tag="over"):
    winners: list[str]
    reason: str
    """`finished`, `quit`, `ended` or `error`."""
    message: str
    id: int = 0
    scores: Points = {}
    left: list[str] = []
    """The players who did not see the match through, and so could not win it."""


# In the lobby


class Profile(Event, frozen=True, tag="profile"):
    """Who this player is: sent on entering the lobby, and again on each change."""

    name: str
    named: bool
    """False while `name` is only a guess from the operating system."""
    logged_in: bool
    directory: str | None
    warning: str | None = None
    """To be shown before a password is typed, when the way to the directory is not encrypted."""
    muted: tuple[str, ...] = ()
    """Whose chat and invitations are hidden."""


class User(Struct, frozen=True):
    name: str
    state: str
    """`idle`, `in_room` or `playing`."""
    verified: bool = True
    """False for a name that was only heard on the LAN."""


class OpenRoom(Struct, frozen=True):
    code: str
    game: str
    host: str
    players: int
    seats: int
    phase: str
    lan: bool = False
    title: str = ""


class Lobby(Event, frozen=True, tag="lobby"):
    """A snapshot: sent on entering, and again when something changed that no notice describes."""

    users: list[User]
    rooms: list[OpenRoom]
    online: int = 0
    """How many are online; `users` may be cut short."""


class Notice(Event, frozen=True, tag="notice", omit_defaults=True):
    kind: str
    """`online` or `offline` with `user`; `room_opened` or `room_closed` with `room`."""
    user: str | None = None
    room: OpenRoom | None = None


class LobbyChat(Event, frozen=True, tag="lobby_chat"):
    sender: str = field(name="from")
    text: str


class Invitation(Event, frozen=True, tag="invitation"):
    id: str
    sender: str = field(name="from")
    game: str
    verified: bool = True


class InvitationEnded(Event, frozen=True, tag="invitation_ended", omit_defaults=True):
    id: str
    reason: str
    """`accepted`, `declined`, `expired`, `closed`, `full`, `started`, `muted` or `undelivered`."""
    user: str | None = None
    """Who was invited. Only the room is told this; the invitee gets None."""


class Game(Struct, frozen=True):
    name: str
    """As `host` takes it."""
    title: str
    description: str
    min_players: int
    max_players: int


class Games(Event, frozen=True, tag="games"):
    source: str
    """`library` or `catalogue`."""
    games: list[Game]


# Files


class FileText(Event, frozen=True, tag="file_text"):
    text: str


class Questions(Event, frozen=True, tag="questions"):
    questions: tuple[QuizQuestion, ...]
    summary: str
    notes: tuple[str, ...]
    """How the text was understood, and what was left out."""


class Marks(Event, frozen=True, tag="marks"):
    name: str
    data: bytes


class Placing(Struct, frozen=True):
    name: str
    score: int | float | None
    result: str


class MatchSummary(Struct, frozen=True):
    id: str
    when: datetime
    game: str
    players: list[Placing]
    has_marks: bool


class Matches(Event, frozen=True, tag="matches"):
    matches: list[MatchSummary]
    """The newest comes first."""
    problems: list[str]
    """Each names a record that cannot be read, and says why."""


class RoomSummary(Struct, frozen=True):
    code: str
    game: str
    title: str
    playing: bool


class SavedRoom(Event, frozen=True, tag="saved_room"):
    room: RoomSummary | None


class GameDetails(Event, frozen=True, tag="game_details"):
    game: Game
    options: dict[str, Option]
    """All of the game's options: those that were given, converted, and the defaults of the rest."""
    questions_option: str | None


# Anywhere


class Status(Event, frozen=True, tag="status"):
    """What is being waited for. With `done`, that wait is over, or this is a remark that needed none."""

    kind: str
    message: str
    done: bool = False


class Error(Event, frozen=True, tag="error"):
    code: str
    message: str
    action: str | None = None
    seq: int | UnsetType | None = UNSET
    """The number of the command that was refused. It is used between peers, and front ends never see it."""
    text: str | UnsetType = UNSET
    """A line of chat that was refused, so that its writer can have it back."""


RoomEvent = (
    Room
    | Controls
    | Connections
    | Chat
    | Audience
    | Retract
    | Say
    | Show
    | Ask
    | Wait
    | Clock
    | Score
    | Options
    | Over
    | InvitationEnded
    | Left
    | Status
    | Error
)
"""What a host may send. The rest come from a player's own peer, and are never taken from the wire."""
