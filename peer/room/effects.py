"""What the rules ask of the world. Effects are performed in order, each before the rules run again."""

from msgspec import Struct

from games.match import Log
from games.script import Script
from peer.codes import Code
from peer.protocol.commands import Answer
from peer.protocol.events import OpenRoom
from peer.protocol.messages import ToGuest
from peer.protocol.state import Advance, Invitation, State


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
    """The hash of the heir's key."""
    provisional: bool
    summary: OpenRoom | None


class LookForRival(Struct, frozen=True):
    """Start or stop asking whether someone else hosts this room."""

    wanted: bool


class StopSandbox(Struct, frozen=True):
    pass


class Ended(Struct, frozen=True):
    """This peer hosts no more."""

    closed: bool
    """Nobody took over, so the listing goes too."""
    resumable: bool
    """Its saved state is worth keeping, at least until it is seated elsewhere."""


# Jobs take time. Each one's outcome, or its Failure, comes back as an input.


class Begin(Struct, frozen=True):
    """Start a sandbox, which gives the first Progress."""

    script: Script
    log: Log


class Rebuild(Struct, frozen=True):
    """Start a sandbox and replay the log, which gives every Progress so far."""

    script: Script
    log: Log


class Submit(Struct, frozen=True):
    """Give the sandbox a player's answer, or have the computer answer: Accepted or Refused."""

    player: str
    answer: Answer | None


class FindGame(Struct, frozen=True):
    name: str


class Deliver(Struct, frozen=True):
    """Knock at an invitee's door."""

    invitation: Invitation
    locator: str
    game: str


SandboxJob = Begin | Rebuild | Submit
Job = SandboxJob | FindGame | Deliver
Effect = Send | Close | Save | Announce | LookForRival | StopSandbox | Ended | Job
