"""All that a player's session and lobby ask of the network.

`peer.connect` provides it with this machine's sockets. Nothing here needs an operating system, so another
platform can provide less: a relay alone will do, with no ports, no LAN and no shares.
"""

from collections.abc import AsyncGenerator, Callable, Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from matchmaker import contract
from peer.directory import Directory
from peer.net.addresses import Endpoint
from peer.net.connection import Connection
from peer.protocol import events, messages
from peer.protocol.claims import Claim, Credential, ShareClaim

LISTEN_SECONDS = 0.5
"""By this time, everyone on a local network has answered."""

Emit = Callable[[events.Event], None]
RoomFate = Literal["ended", "passed", "paused"]
"""When its host goes, a room has ended, has passed to another host, or is paused until this one is back."""


class RoomListing(Struct, frozen=True):
    """What a host tells the directory and the LAN about its room."""

    locator: str
    key: str
    heir: str | None = None
    """This is the hash of the heir's key."""
    provisional: bool = False
    summary: events.OpenRoom | None = None
    """Only a public room has one, and only while it is not locked."""
    public: bool = False
    resumable: bool = False
    """If this host is lost while it has no heir, the directory keeps the locator for its return."""


class PageListing(Struct, frozen=True):
    """What a host's page server answers to a look-up, in place of a directory's slots."""

    public: bool
    port: contract.Port
    """Peers dial this port, at the same address."""
    summary: contract.Summary | None = None


class Ports(NamedTuple):
    """A host takes peers' calls on the `room` port, and serves browsers on the `page` port."""

    room: int | None = None
    page: int | None = None


@dataclass
class SearchTarget:
    """Where to look for a room's host, besides the LAN."""

    directory: Directory | None
    """The room is listed at this one, which need not be the player's own."""
    at: tuple[str, int] | None = None
    """The player gave this address."""
    heirs: Collection[messages.HeirAddress] = ()

    @property
    def directory_url(self) -> str | None:
        return self.directory.url if self.directory else None


class RoomDoor(Protocol):
    """What the network asks of a hosted room, and tells it."""

    def password_for(self, claim: Claim) -> str:
        """To turn the caller away, raise a `Failure`, which it is told."""

    def wrong_password(self, claim: Claim) -> None: ...

    def admit(self, connection: Connection, claim: Claim) -> None: ...

    def connection_of(self, seat: str) -> Connection | None: ...

    def listing_changed(self, *, ours: bool) -> None:
        """The directory has listed the room, or says that another key holds its locator.

        This is told when it changes, after an outage, and after `announce_again`.
        """

    def reach_changed(self, event: events.Reach) -> None: ...


class HostPaths(Protocol):
    """The open ways in to a hosted room."""

    fingerprint: str
    ports: Ports

    @property
    def page(self) -> Endpoint | None:
        """A browser on this network gets the page here."""

    def update(self, listing: RoomListing) -> None: ...

    def announce_again(self) -> None:
        """Ask the directory now, and tell the door the answer even if it is the same as before."""

    def answer_offer(self, offer: messages.IceOffer, guest: Connection) -> None:
        """A seated guest asks, on its own connection, for a punched path."""

    async def close(self, fate: RoomFate) -> None:
        """Stop being found. Only a room that has ended loses its listing; any other, this host's slot.

        Connections that were admitted stay open. A directory that is out of reach is not waited for: it is
        tried for a while longer in the background.
        """

    def cancel_unlisting(self) -> None:
        """Call off what `close` left in the background, because the same key is about to host again."""


class HeirPorts(Protocol):
    """Ports that a guest holds, so that the others can know ahead where it would host."""

    @property
    def address(self) -> messages.HeirAddress | None: ...

    def close(self) -> None: ...


class HostChannel(Protocol):
    """A seated guest's connection to its host, on which it can arrange further ones."""

    connection: Connection

    async def exchange(self, offer: messages.IceOffer) -> messages.IceAnswer: ...


class ShareServer(Protocol):
    """The host's end of its shared ports."""

    def admit(self, connection: Connection, claim: ShareClaim, name: str) -> None: ...

    def rename(self, claim: ShareClaim, name: str) -> None: ...

    def revoke(self, claim: ShareClaim) -> None: ...

    async def close(self) -> None: ...


class ShareClient(Protocol):
    """A guest's end of whatever ports its hosts share, for one stay in a room."""

    def take_offer(
        self, offer: messages.ShareOffer, seated: messages.Seated, channel: HostChannel
    ) -> None: ...

    def follow(self, seated: messages.Seated) -> None:
        """The shares end if the room has another host."""

    async def close(self) -> None: ...


class Network(Protocol):
    def open_host(
        self,
        directory: Directory | None,
        door: RoomDoor,
        listing: RoomListing,
        *,
        reserved: HeirPorts | None = None,
        preferred: Ports | None = None,
    ) -> HostPaths:
        """Let guests reach a room, on the `reserved` ports, or else on the `preferred` if they are free."""

    def find_host(
        self,
        target: SearchTarget,
        locator: str,
        credential: Credential,
        *,
        skip: Collection[str] = (),
        patient: bool = False,
        linked: bool = False,
        on_status: Emit = ...,
    ) -> AsyncGenerator[Connection, None]:
        """Yield one connection to each host that knows the credential, then raise the most telling `Failure`.

        Hosts with a fingerprint in `skip` are left alone. A `patient` search waits for a directory to wake.
        A `linked` one has its locator from a link, so that was not mistyped. Close the generator to call off
        what is left.
        """

    def reserve_heir_ports(self) -> HeirPorts | None:
        """Give them to `open_host`, or close them. There are none if no port can be had."""

    async def leave_relay(
        self, target: SearchTarget, channel: HostChannel, seated: Callable[[], messages.Seated]
    ) -> bool:
        """Try for a while to move a relayed guest to a direct path, and return whether it moved."""

    async def resolve_lan_link(self, site: str, locator: str) -> Endpoint | None:
        """Return where to dial, if a link's `site` is the host's own page and not a directory."""

    def serve_shares(self, ports: Collection[events.SharedPort], emit: Emit) -> ShareServer: ...

    def use_shares(self, target: SearchTarget, emit: Emit, *, same_ports: bool) -> ShareClient: ...


class NearbyRooms(Protocol):
    @property
    def rooms(self) -> list[events.OpenRoom]: ...

    async def close(self) -> None: ...


class Neighbours(Protocol):
    @property
    def users(self) -> list[events.User]: ...

    def appear_as(self, name: str, state: contract.Activity) -> None: ...

    async def close(self) -> None: ...


class Lan(Protocol):
    """What the lobby needs of the local network."""

    def watch_rooms(self, on_change: Callable[[], None]) -> NearbyRooms:
        """Follow the public rooms as they open, change and close."""

    def meet_neighbours(
        self, on_change: Callable[[], None], on_invitation: Callable[[contract.InvitationNotice], None]
    ) -> Neighbours:
        """See the other players, and be seen by them. `on_invitation` raises `Failure` to turn one down."""

    async def invite(self, user: str, invitation: contract.InvitationNotice) -> bool:
        """Hand an invitation to the neighbour of that name, and say whether there was one."""
