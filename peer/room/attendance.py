"""Who is connected to a hosted room, and who is away."""

from dataclasses import dataclass, field

from peer.protocol import events, messages
from peer.room.pace import Pace


@dataclass(eq=False, slots=True)
class Client:
    """One connection to the host, from the handshake until it closes."""

    connection: int
    claim: str | None
    """The seat or invitation whose password it proved, or None for the code."""
    opened: float
    was_host: bool = False
    """It has shown that it hosted this room, so it is let in even if its seat is unknown here."""
    seat: str = ""
    """Its seat's id, once it has one."""
    name: str = ""
    features: frozenset[str] = frozenset()
    key: str | None = None
    welcomed_at: int | None = None
    """The revision at which it was told of its seat."""
    ready: messages.Ready | None = None
    lagging: bool = False
    """It was the heir and fell silent."""
    asked: int | None = None
    """The question that it was last sent."""
    view: events.Room | None = None
    """The room as it was last told."""
    view_sent: float = 0
    pace: Pace = field(default_factory=Pace)


class Attendance:
    def __init__(self) -> None:
        self.clients: dict[int, Client] = {}
        self.present: dict[str, Client] = {}
        """By seat."""
        self.away: dict[str, float] = {}
        """Since when, by seat."""
        self.audience: dict[int, Client] = {}
        """Those who have been told of their seats, and so hear the room, by connection."""

    @property
    def arrivals(self) -> list[Client]:
        return [client for client in self.present.values() if client.welcomed_at is None]

    def seat(self, client: Client, seat: str, name: str) -> None:
        client.seat, client.name = seat, name
        self.present[seat] = client
        self.away.pop(seat, None)

    def welcome(self, client: Client, revision: int) -> None:
        client.welcomed_at = revision
        self.audience[client.connection] = client

    def ask_again(self) -> None:
        for client in self.present.values():
            client.asked = None

    def remove(self, client: Client) -> None:
        del self.clients[client.connection]
        self.audience.pop(client.connection, None)
        self.present.pop(client.seat, None)
