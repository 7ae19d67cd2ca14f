"""A hosted room: its parts, and the means by which the rules speak to its members."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random

from peer.errors import Failure
from peer.protocol import events, messages
from peer.protocol.state import Seat, State
from peer.room import names
from peer.room.attendance import Attendance, Client
from peer.room.effects import Announce, Close, Send
from peer.room.ledger import Ledger
from peer.room.match_run import MatchRun
from peer.room.outbox import Outbox
from peer.room.scene import Scene
from peer.room.tenure import Lookout, Tenure


@dataclass
class Setup:
    """What only this host's machine knows, and its heir does not."""

    directory: str | None = None
    source: str | None = None
    """What the game was found by, so that an edited file can be read again."""
    seed: int | None = None
    ports: tuple[int | None, int | None] = (None, None)
    """The room's and its page's, which `--resume` takes again so that links keep working."""
    in_turn: bool = False
    """Everyone shares one keyboard, so each person's clock starts when the last has answered."""
    shares: tuple[events.SharedPort, ...] = ()


@dataclass(frozen=True)
class ShareGrant:
    """What a guest proves to open a tunnel. It is not the seat's token, which every heir has seen."""

    claim: str
    password: str
    name: str
    peer: str | None
    """The key of the peer that it was given to."""


@dataclass
class DoorRecord:
    invited_at: dict[str, float] = field(default_factory=dict)
    wrong_codes: deque[float] = field(default_factory=deque)


@dataclass
class Published:
    """What the world was last told. It is told again when what it would be told differs."""

    view: events.Room | None = None
    listing: Announce | None = None
    heir_address: messages.HeirAddress = field(default_factory=messages.HeirAddress)
    options: events.Options = field(default_factory=lambda: events.Options({}))
    deadline: float | None = None
    alarm: float | None = None
    routes: dict[str, events.Route] = field(default_factory=dict)
    routes_sent: float = 0


class HostedRoom:
    def __init__(self, state: State, tenure: Tenure, setup: Setup, random: Random) -> None:
        self.state, self.tenure, self.setup = state, tenure, setup
        self.random, self.now = random, tenure.began
        self.attendance, self.door, self.lookout = Attendance(), DoorRecord(), Lookout()
        self.run: MatchRun | None = None
        self.scene = Scene()
        self.ledger, self.outbox, self.published = Ledger(state), Outbox(), Published()
        self.share_grants: dict[str, ShareGrant] = {}
        """By seat."""
        self.receipts: list[tuple[Client, str]] = []
        """The commands that the input in hand has finished. Their senders hear so after all else."""

    @property
    def host(self) -> Client | None:
        """The host's own player."""
        return self.attendance.present.get(self.state.rank.seat)

    def find(self, name: str) -> Seat:
        for seat in self.state.seats:
            if names.fold(seat.name) == names.fold(name):
                return seat
        raise Failure("no_such_member", f"Nobody in this room is called {name}.")

    def tell(self, clients: Iterable[Client], message: messages.ToGuest) -> None:
        if connections := tuple(client.connection for client in clients):
            self.outbox.put(Send(connections, message))

    def tell_all(self, message: messages.ToGuest) -> None:
        self.outbox.put(Send(tuple(self.attendance.audience), message))

    def tell_host(self, message: messages.ToGuest) -> None:
        self.tell(filter(None, [self.host]), message)

    def finish(self, client: Client, action: str, failure: Failure | None = None) -> None:
        if failure:
            self.tell([client], events.Error(failure.code, failure.message, action))
        self.receipts.append((client, action))

    def dismiss(self, client: Client, farewell: messages.ToGuest | None = None) -> None:
        if farewell:
            self.tell([client], farewell)
        self.outbox.put(Close(client.connection))
        self.attendance.remove(client)


def new_token(random: Random, bits: int = 128) -> str:
    return f"{random.getrandbits(bits):0{bits // 4}x}"


def new_id(random: Random) -> str:
    return new_token(random, 48)
