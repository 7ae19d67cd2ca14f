"""The `Network` of a player on an ordinary machine, with sockets, routers and mDNS."""

from collections import Counter
from collections.abc import AsyncGenerator, Callable, Collection
from functools import partial
from typing import TYPE_CHECKING

from peer.connect import direct, guest, lan_link
from peer.connect.ports import ReservedPorts
from peer.directory import Directory
from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.connection import Connection
from peer.network import Emit, HeirPorts, HostChannel, Ports, RoomDoor, RoomListing, SearchTarget
from peer.protocol import events, messages
from peer.protocol.claims import Credential
from peer.settings import Settings
from peer.share.host import ShareHost
from peer.share.offers import ShareOffers

if TYPE_CHECKING:
    from peer.connect.host import ListeningHost


class SystemNetwork:
    """`peer.network.Network` describes each method."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._moves: Counter[str] = Counter()

    def open_host(
        self,
        directory: Directory | None,
        door: RoomDoor,
        listing: RoomListing,
        *,
        reserved: HeirPorts | None = None,
        preferred: Ports | None = None,
    ) -> "ListeningHost":
        from peer.connect import host

        assert isinstance(reserved, ReservedPorts | None)
        return host.open_host(
            self._settings, directory, door, listing, reserved=reserved, preferred=preferred
        )

    def find_host(
        self,
        target: SearchTarget,
        locator: str,
        credential: Credential,
        *,
        skip: Collection[str] = (),
        patient: bool = False,
        linked: bool = False,
        on_status: Emit = lambda status: None,
    ) -> AsyncGenerator[Connection, None]:
        return guest.find_host(
            self._settings,
            target,
            locator,
            credential,
            skip=skip,
            patient=patient,
            linked=linked,
            on_status=on_status,
        )

    def reserve_heir_ports(self) -> HeirPorts | None:
        try:
            return ReservedPorts(self._settings)
        except Failure:
            return None

    async def leave_relay(
        self, target: SearchTarget, channel: HostChannel, seated: Callable[[], messages.Seated]
    ) -> bool:
        return await direct.leave_relay(self._settings, target, channel, seated, self._moves)

    async def resolve_lan_link(self, site: str, locator: str) -> Endpoint | None:
        return await lan_link.resolve_lan_link(site, locator, self._settings.interface)

    def serve_shares(self, ports: Collection[events.SharedPort], emit: Emit) -> ShareHost:
        return ShareHost(ports, emit)

    def use_shares(self, target: SearchTarget, emit: Emit, *, same_ports: bool) -> ShareOffers:
        return ShareOffers(partial(direct.open_tunnel, self._settings, target), emit, same_ports=same_ports)
