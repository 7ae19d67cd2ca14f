"""All that can happen to a hosted room."""

from msgspec import Struct

from games.match import Accepted, Progress, Refused
from games.script import Script
from peer.errors import Failure
from peer.protocol import events, messages
from peer.protocol.claims import Claim
from peer.room.effects import Job
from peer.room.scene import Scene


class Connected(Struct, frozen=True):
    """A caller has proved the password of its claim."""

    connection: int
    claim: Claim
    from_browser: bool = False


class Received(Struct, frozen=True):
    connection: int
    message: messages.ToHost


class Disconnected(Struct, frozen=True):
    connection: int


class Replay(Struct, frozen=True):
    """Where a log leads: what is on the table, and what the game did last."""

    scene: Scene
    progress: Progress


SandboxOutcome = Progress | Replay | Accepted | Refused | Failure


class JobFinished(Struct, frozen=True):
    job: Job
    outcome: SandboxOutcome | Script | None


class Tick(Struct, frozen=True):
    """Time has passed. With it may come how each guest's connection is doing."""

    routes: dict[int, events.Route] | None = None
    heard_at: dict[int, float] = {}
    """When anything last came on each connection. One that is left out is on this machine, and is alive."""


class WrongCode(Struct, frozen=True):
    """A caller has failed to prove the room's code."""


class ListingAnswered(Struct, frozen=True):
    """The directory has taken our announcement, or has said that another key holds the locator."""

    ours: bool


class RivalAnswered(Struct, frozen=True):
    """What a rival said to our greeting. Unless an effect takes the connection, it closes."""

    connection: int
    answer: messages.ToGuest | Failure
    by_door_value: bool = False
    """The rival proved only what an heir with a sealed copy knows."""


class Abandoned(Struct, frozen=True):
    """There is no time to hand over."""


Input = (
    Received
    | Connected
    | Disconnected
    | JobFinished
    | Tick
    | WrongCode
    | ListingAnswered
    | RivalAnswered
    | Abandoned
)
