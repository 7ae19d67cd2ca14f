"""The guest opens a port at its own router, and asks through the directory for the host to dial it."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from matchmaker import contract
from peer.net import tls
from peer.net.addresses import Endpoint, is_global, is_on_link
from peer.net.connection import Connection
from peer.net.sockets import DIAL_SECONDS, accept, bind, connect, port_of
from peer.session.paths.base import Entrance, GuestSide, HostSide, NetworkPath

MAX_DIALS_A_MINUTE = 64
DIAL_FIRST_SECONDS = 0.05
"""A host that answers a call at once is reached with no port opened at our router."""
CALL_BACK_SECONDS = 1.0
"""How long the relay waits for the host to call, once the port is open."""


class CallBackEntrance(Entrance):
    def __init__(self, host: HostSide) -> None:
        super().__init__(host)
        self._dialled_at: deque[float] = deque(maxlen=MAX_DIALS_A_MINUTE)

    def describe(self, slot: contract.Announcement) -> contract.Announcement:
        return replace(slot, reverse=not self.host.settings.relay_only)

    def on_knock(self, knock: contract.Knock) -> None:
        if isinstance(knock, contract.DialKnock) and self._may_dial(knock.address):
            self._dialled_at.append(time.monotonic())
            self.host.knocks.start(self._dial(Endpoint(knock.address, knock.port)))

    def _may_dial(self, address: str) -> bool:
        """Not even the directory can send us into our own network, or have us flood another."""
        spent = len(self._dialled_at) == MAX_DIALS_A_MINUTE and time.monotonic() - self._dialled_at[0] < 60
        return is_global(address) and not (is_on_link(address) or spent or self.host.settings.relay_only)

    async def _dial(self, guest: Endpoint) -> None:
        listener = self.host.listener
        with suppress(OSError):
            listener.adopt(
                listener.answer_peer(await connect(guest, self.host.settings.interface)), guest.host
            )


def ask_for_call(guest: GuestSide, slot: contract.Slot) -> None:
    settings = guest.settings
    if (
        slot.reverse
        and settings.upnp
        and not settings.relay_only
        and guest.race.is_new(PATH, slot.fingerprint)
    ):
        guest.race.enter(partial(_be_dialled, guest, slot), slot.fingerprint)


async def _be_dialled(guest: GuestSide, slot: contract.Slot) -> Connection:
    if guest.expects_answer(slot):
        await asyncio.sleep(DIAL_FIRST_SECONDS)
    from peer.net.routers.mapping import Mapping  # It takes 5 ms, and most joins are over without it.

    assert guest.directory
    interface = guest.settings.interface
    with bind(interface, 0) as listening:
        mapping = Mapping(interface, port_of(listening))
        try:
            outside = await mapping.opened()
            guest.race.expect(slot.fingerprint, CALL_BACK_SECONDS)
            async with asyncio.timeout(DIAL_SECONDS):
                await guest.directory.ask_to_dial(guest.locator, slot.fingerprint, outside.port)
                plain, _ = await accept(listening)
        except BaseException:
            await asyncio.wait([mapping.release()])
            raise
    # Some routers cut a connection when its rule goes, so the rule stays for as long as it does.
    return await tls.secure_as_guest(plain._replace(carrier=mapping))


PATH = NetworkPath(CallBackEntrance, try_slot=ask_for_call)
