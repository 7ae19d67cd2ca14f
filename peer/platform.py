"""All that a player needs from the machine under it, as a few adapters.

The session, the lobby and the room's rules reach the operating system through these alone, so the same
`Player` can run wherever they can be provided. `native.py` provides them for an installed peer.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ParamSpec, Protocol, TypeVar

from games.sandbox import SandboxRuntime
from peer.directory import HttpClient
from peer.home import Home
from peer.network import Lan, Network
from peer.room.sealing import Cipher
from peer.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

ReleaseLock = Callable[[], None]


class BlockingRunner(Protocol):
    def __call__(self, call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Awaitable[T]:
        """Make a slow call without holding up the event loop, where that is possible."""


@dataclass(frozen=True)
class Platform:
    home: Home
    network: Callable[[Settings], Network]
    lan: Callable[[Settings], Lan | None]
    """Gives the lobby's view of the local network, if the player has one and may be seen on it."""
    http: Callable[[], HttpClient]
    """It is called only once there is a directory to speak to."""
    sandboxes: SandboxRuntime
    run_blocking: BlockingRunner
    try_lock: Callable[[Path], ReleaseLock | None]
    """Takes a lock that ends with its process, unless someone else holds it."""
    cipher: Cipher | None
    """Seals the heir's copy. Without one, a room has no heir, and waits for its host."""
