"""What a path is: a host's half, a guest's half, and what each is given to work with."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from msgspec import Struct, field

from matchmaker import contract
from peer.directory import Directory
from peer.net.addresses import Endpoint, is_address, is_global, is_on_link
from peer.net.connection import Connection
from peer.net.handshake import Door
from peer.net.race import Race
from peer.protocol import events, messages
from peer.session.paths.audience import Reachability
from peer.session.paths.standby import ReservedPorts
from peer.session.paths.verdict import Findings
from peer.settings import Settings
from peer.tasks import Tasks

if TYPE_CHECKING:
    from peer.net.listener import Listener

MAX_HOSTS = 8
"""The most that one search tries, of those heard of on the LAN, and again at the directory."""


class Listing(Struct, frozen=True):
    locator: str
    key: str
    heir: str | None = None
    """The hash of the heir's key."""
    provisional: bool = False
    summary: events.OpenRoom | None = None
    """For a public room."""

    @property
    def public_summary(self) -> contract.Summary | None:
        if (room := self.summary) is None:
            return None
        return contract.Summary(
            room.game[: contract.MAX_GAME_LABEL],
            room.host,
            room.players,
            room.seats,
            "playing" if room.phase == "playing" else "waiting",
            room.title[: contract.MAX_TITLE],
        )


class HostSide(Struct, frozen=True):
    settings: Settings
    door: Door
    listener: "Listener"
    ports: ReservedPorts
    reachability: Reachability
    publish: Callable[[], None]
    """Call this after changing `reachability`, or what `describe` adds."""
    tasks: Tasks = field(default_factory=Tasks)
    knocks: Tasks = field(default_factory=Tasks)
    """Work on a guest's knock. While there is too much of it, no more knocks are passed on."""

    @property
    def local(self) -> list[Endpoint]:
        return self.reachability.local


class Entrance:
    """The host's half of a path. It brings callers to `host.listener`."""

    def __init__(self, host: HostSide) -> None:
        self.host = host

    def open(self) -> None:
        """The code is shown only after this, so leave slow work and slow imports to a task."""

    def publish(self, listing: Listing) -> None:
        """The listing, or this machine's addresses, may have changed."""

    def describe(self, slot: contract.Announcement) -> contract.Announcement:
        """Add what a guest needs in order to take this path."""
        return slot

    def on_knock(self, knock: contract.Knock) -> None:
        """A guest asks, through the directory, for this path or for another."""

    def on_offer(self, offer: messages.IceOffer, guest: Connection) -> None:
        """A seated guest asks, on its own connection, for a punched path."""

    async def close(self) -> None:
        """Connections that were admitted stay open."""


class GuestSide(Struct, frozen=True):
    settings: Settings
    directory: Directory | None
    locator: str
    race: Race
    findings: Findings
    has_password: bool
    patient: bool
    """False while a room is waiting for this search."""
    heir_endpoints: set[Endpoint]
    directory_answered: asyncio.Event = field(default_factory=asyncio.Event)

    def expects_answer(self, slot: contract.Slot) -> bool:
        """Whether a dial is likely to be answered. It is not at an address in another private network."""
        hosts = (each.host for each in slot.endpoints)
        return bool(self.findings.at) or any(
            not is_address(host) or is_global(host) or is_on_link(host) for host in hosts
        )


class NetworkPath(Struct, frozen=True):
    """The guest's half is `seek`, `try_slot` or both. They enter what they find in `guest.race`."""

    entrance: type[Entrance]
    seek: Callable[[GuestSide], Coroutine[Any, Any, None]] | None = None
    """Runs for as long as a search does."""
    try_slot: Callable[[GuestSide, contract.Slot], None] | None = None
    """Called for each host that the directory lists, and again whenever its slot changes."""
