"""Moving a seat off the relay: how the second connection is told from a new guest's, and when to try."""

from collections import Counter
from typing import Protocol

from peer.net.connection import Connection
from peer.net.handshake import Credential, Door
from peer.protocol import messages

MOVE_CLAIM = "move:"
"""Before a seat, in the handshake of the connection that it moves to."""
RETRY_SECONDS = 10, 60
"""A host's router may open its port only after the guest has come."""
RELAPSE_SECONDS = 0, 30, 120, 300
"""By how often this guest has left this host's relay before."""


class SeatedDoor(Door, Protocol):
    def connection_of(self, seat: str) -> Connection | None: ...


class MovesDoor:
    """Keeps moves from the room, for which the seat's connection stays the same one."""

    def __init__(self, door: SeatedDoor) -> None:
        self._door = door

    def password_for(self, seat: str | None) -> str:
        return self._door.password_for(seat and seat.removeprefix(MOVE_CLAIM))

    def wrong_password(self, seat: str | None) -> None:
        self._door.wrong_password(seat and seat.removeprefix(MOVE_CLAIM))

    def admit(self, connection: Connection, seat: str | None) -> None:
        if not (seat and seat.startswith(MOVE_CLAIM)):
            self._door.admit(connection, seat)
        elif present := self._door.connection_of(seat.removeprefix(MOVE_CLAIM)):
            present.allow_move_to(connection)
        else:
            connection.close()


class MoveSchedule:
    """Each death of a direct path stalls the guest, so one that keeps dying is tried ever more rarely."""

    def __init__(self) -> None:
        self._moves: Counter[str] = Counter()

    def delays(self, fingerprint: str) -> list[float]:
        """Before each attempt, for a guest who has just reached this host by the relay."""
        return [RELAPSE_SECONDS[min(self._moves[fingerprint], len(RELAPSE_SECONDS) - 1)], *RETRY_SECONDS]

    def count(self, fingerprint: str) -> None:
        self._moves[fingerprint] += 1


def move_credential(seated: messages.Seated) -> Credential:
    return Credential(MOVE_CLAIM + seated.seat, seated.token)
