"""What the rules ask of the world. Effects are performed in order, each before the rules run again."""

from msgspec import Struct

from games.match import Log
from games.script import Script
from peer.codes import Code
from peer.protocol.commands import Answer
from peer.protocol.events import OpenRoom
from peer.protocol.messages import IceOffer, ToGuest
from peer.protocol.state import Advance, State, Ticket


class Send(Struct, frozen=True):
    to: tuple[int, ...]
    message: ToGuest


class Close(Struct, frozen=True):
    connection: int


class Save(Struct, frozen=True):
    change: State | Advance


class Announce(Struct, frozen=True):
    code: Code
    key: str
    heir: str | None
    """The hash of the key that may take the listing over."""
    provisional: bool
    summary: OpenRoom | None


class ClaimListing(Struct, frozen=True):
    """Announce again at once: a rival has yielded, and is passing us the listing."""


class Adopt(Struct, frozen=True):
    """The rival that we called on this connection has yielded, and is a guest on it from now on."""

    connection: int


class Wake(Struct, frozen=True):
    """Send a `Tick` at this time, in place of any that was asked for before."""

    at: float


class StopSandbox(Struct, frozen=True):
    pass


class AnswerOffer(Struct, frozen=True):
    """A seated guest wants a punched path."""

    connection: int
    offer: IceOffer


class RevokeShare(Struct, frozen=True):
    """Close the tunnels that were opened with this claim, and all that they carry."""

    claim: str


class Ended(Struct, frozen=True):
    """This peer hosts no more."""

    closed: bool
    """Nobody took over, so the listing goes too."""
    resumable: bool
    """Its saved state is worth keeping, at least until it is seated elsewhere."""
    successor: int | None = None
    """The connection to the rival that it yielded to, on which it is a guest from now on."""


# Jobs take time. Each one's outcome, or its Failure, comes back as an input.


class Begin(Struct, frozen=True):
    """Start a sandbox, which gives the first Progress."""

    script: Script
    log: Log


class Rebuild(Struct, frozen=True):
    """Bring a sandbox to the end of the log, which gives a Replay."""

    script: Script
    log: Log


class Submit(Struct, frozen=True):
    """Give the sandbox a player's answer, or have the computer answer: Accepted or Refused."""

    player: str
    answer: Answer | None
    elapsed: float | None = None


class Expire(Struct, frozen=True):
    """Tell the sandbox that time is up, which gives the next Progress."""


class FindGame(Struct, frozen=True):
    name: str


class Reload(Struct, frozen=True):
    """Read the game again if it is a file, which gives its Script or else None."""

    name: str


class Deliver(Struct, frozen=True):
    """Take an invitation to its invitee."""

    invitation: Ticket
    locator: str
    game: str
    lifetime: float
    directory: str | None = None
    """Where the room is listed."""


class SeekRival(Struct, frozen=True):
    """Look once for other hosts of this room, and greet each. It ends with the reason why it stopped."""

    claim: str
    password: str
    ask_directory: bool


SandboxJob = Begin | Rebuild | Submit | Expire
Errand = FindGame | Reload | Deliver | SeekRival
Job = SandboxJob | Errand
Effect = (
    Send
    | Close
    | Save
    | Announce
    | ClaimListing
    | Adopt
    | AnswerOffer
    | RevokeShare
    | Wake
    | StopSandbox
    | Ended
    | Job
)
