"""The guest and the host each open a WebSocket to the directory's relay, which copies between them."""

import asyncio
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from matchmaker import contract
from peer.errors import Failure
from peer.net import tls
from peer.net.connection import Connection
from peer.net.sockets import DIAL_SECONDS, PlainSocket
from peer.session.paths.base import Entrance, GuestSide, NetworkPath

HEAD_START_SECONDS = 0.15
"""The relay costs the directory, so a host that answers a call at once is never asked to meet there."""
FINAL_HEAD_START_SECONDS = 2.0
"""For a host that cannot move a guest off the relay later."""
HURRIED_FINAL_HEAD_START_SECONDS = 0.5
RELAYS_TRIED = 3


class RelayEntrance(Entrance):
    def describe(self, slot: contract.Announcement) -> contract.Announcement:
        return replace(slot, relay=self.host.settings.relay)

    def on_knock(self, knock: contract.Knock) -> None:
        if isinstance(knock, contract.RelayKnock) and not knock.browser and self.host.settings.relay:
            self.host.knocks.start(self._answer(knock.relay))

    async def _answer(self, relay: contract.RelayPass) -> None:
        listener = self.host.listener
        with suppress(Failure, OSError):  # The guest is at the other end, and is told.
            listener.adopt(listener.answer_peer(await _meet(relay)), "relay")


def ask_for_meeting(guest: GuestSide, slot: contract.Slot) -> None:
    race = guest.race

    async def after_the_others() -> None:
        final = FINAL_HEAD_START_SECONDS if guest.patient else HURRIED_FINAL_HEAD_START_SECONDS
        await race.give_way(slot.fingerprint, HEAD_START_SECONDS if slot.moves else final)
        race.enter(partial(_meet_host, guest, slot.fingerprint), slot.fingerprint)

    if slot.relay and guest.settings.relay and race.is_new(PATH, slot.fingerprint):
        race.pursue(after_the_others, slot.fingerprint)


async def _meet_host(guest: GuestSide, fingerprint: str) -> Connection:
    assert guest.directory
    # A directory with several relays hands them out in turn, so asking again gets past a dead one.
    for tries_left in reversed(range(RELAYS_TRIED)):
        async with asyncio.timeout(DIAL_SECONDS):
            relay = await guest.directory.ask_to_relay(guest.locator, fingerprint)
        try:
            plain = await _meet(relay)
            break
        except Failure:
            if not tries_left:
                raise
    return await tls.secure_as_guest(plain)


async def _meet(relay: contract.RelayPass) -> PlainSocket:
    from peer.net.relay import meet  # Slow to import, and most rooms never need it.

    return await meet(relay)


PATH = NetworkPath(RelayEntrance, try_slot=ask_for_meeting)
