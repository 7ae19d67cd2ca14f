"""Everything a player can be told: what `--json` prints, and what a host sends its guests.

Every string here may come from a stranger. Front ends show them as text and nothing more.
"""

from typing import Annotated

from msgspec import Meta, Struct, field

from games.match import Cell, Option, Points, Styles

Path = str
"""`lan`, `direct` or `relay`. Like every kind on the wire, it is open: a later version may add more."""
Port = Annotated[int, Meta(ge=1, le=65535)]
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
    """`left`, `kicked`, `closed`, `lost` or `replaced`."""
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


class Clock(Event, frozen=True, tag="clock"):
    """How long the open questions have left, for those who hold no `ask` too. None when no time runs."""

    seconds: float | None


class Score(Event, frozen=True, tag="score"):
    """Replaces the scoreboard."""

    points: Points


class Options(Event, frozen=True, tag="options"):
    """To the host alone: all of the game's options, with their values for the next match."""

    options: dict[str, Option]


class Over(Event, frozen=True, tag="over"):
    winners: list[str]
    reason: str
    """`finished`, `quit`, `ended` or `error`."""
    message: str
    id: int = 0
    scores: Points = {}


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


RoomEvent = (
    Room
    | Connections
    | Chat
    | Say
    | Show
    | Ask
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
