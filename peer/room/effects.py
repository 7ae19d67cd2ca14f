"""What the rules ask of the world. Effects are performed in order, each before the rules run again."""

from msgspec import Struct

from games.match import Log, Step
from games.script import Script
from peer.codes import Code
from peer.protocol.claims import Claim, ShareClaim
from peer.protocol.commands import Answer, Invite, SetGame, Start
from peer.protocol.events import OpenRoom
from peer.protocol.messages import IceOffer, ToGuest
from peer.protocol.state import Addition, IssuedInvitation, State


class Send(Struct, frozen=True):
    to: tuple[int, ...]
    message: ToGuest


class Close(Struct, frozen=True):
    connection: int


class Save(Struct, frozen=True):
    change: State | Addition


class Ping(Struct, frozen=True):
    """Ask these connections for a sign of life. A later `Tick` says who gave one."""

    connections: tuple[int, ...]


class Announce(Struct, frozen=True):
    code: Code
    key: str
    heir: str | None
    """The hash of the key that may take the listing over."""
    provisional: bool
    summary: OpenRoom | None


class ClaimListing(Struct, frozen=True):
    """Announce again at once: a rival has yielded, and is passing us the listing."""


class AdoptRival(Struct, frozen=True):
    """The rival that we called on this connection has yielded, and is a guest on it from now on."""

    connection: int


class Wake(Struct, frozen=True):
    """Send a `Tick` at this time, in place of any that was asked for before."""

    at: float


class StopSandbox(Struct, frozen=True):
    pass


class AnswerIceOffer(Struct, frozen=True):
    """A seated guest wants a punched path."""

    connection: int
    offer: IceOffer


class RenameShareUser(Struct, frozen=True):
    """The guest who has this claim goes by another name now."""

    claim: ShareClaim
    name: str


class RevokeShare(Struct, frozen=True):
    """Close the tunnels that were opened with this claim, and all that they carry."""

    claim: ShareClaim


class Ended(Struct, frozen=True):
    """This peer hosts no more."""

    closed: bool
    """Nobody took over, so the listing goes too."""
    resumable: bool
    """Its saved state is worth keeping, at least until it is seated elsewhere."""
    paused: bool = False
    """The directory is to keep the code, for the guests who wait."""
    successor: int | None = None
    """The connection to the rival that it yielded to, on which it is a guest from now on."""


# The rest are jobs, which take time. Each one's outcome, or its Failure, comes back as an input.


class StartMatch(Struct, frozen=True):
    """Start a sandbox, which gives the first Progress."""

    script: Script
    log: Log


class Rebuild(Struct, frozen=True):
    """Bring a sandbox to the end of the log, which gives a Replay."""

    script: Script
    log: Log
    unfinished: Step
    """The answers that the open round has had so far."""


class Submit(Struct, frozen=True):
    """Give the sandbox a player's answer, or have the computer answer. It is Accepted or Refused."""

    player: str
    answer: Answer | None
    elapsed: float | None = None


class GiveDefault(Struct, frozen=True):
    """Give one player the question's default, which is Accepted."""

    player: str
    absent: bool


class Expire(Struct, frozen=True):
    """Give the default to all who have not answered, which gives the next Progress."""

    absent: tuple[str, ...] = ()
    """Those of them whom the question never reached."""


class Reseat(Struct, frozen=True):
    """Tell the game who plays from now on, which gives the next Progress."""

    players: tuple[str, ...]


class EndWait(Struct, frozen=True):
    """Let the game go on from its `table.wait`, which gives the next Progress."""


class FindGame(Struct, frozen=True):
    """Look the command's game up, which gives its Script."""

    command: SetGame


class ReloadGame(Struct, frozen=True):
    """Read the game again if it is a file, which gives its Script or else None."""

    command: Start
    name: str


class DeliverInvitation(Struct, frozen=True):
    """Take an invitation to its invitee."""

    command: Invite
    invitation: IssuedInvitation
    locator: str
    game: str
    lifetime: float
    directory: str | None = None
    """Where the room is listed."""


class SeekRival(Struct, frozen=True):
    """Look once for other hosts of this room, and greet each. It ends with the reason why it stopped."""

    claim: Claim
    password: str
    ask_directory: bool


SandboxJob = StartMatch | Rebuild | Submit | GiveDefault | Expire | Reseat | EndWait
SessionJob = FindGame | ReloadGame | DeliverInvitation | SeekRival
Job = SandboxJob | SessionJob
Effect = (
    Send
    | Close
    | Save
    | Ping
    | Announce
    | ClaimListing
    | AdoptRival
    | AnswerIceOffer
    | RenameShareUser
    | RevokeShare
    | Wake
    | StopSandbox
    | Ended
    | Job
)
