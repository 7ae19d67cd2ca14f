"""The guest and the host each open a WebSocket to the directory's relay, which copies between them."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import partial
from importlib import import_module

from msgspec.structs import replace

from matchmaker import contract
from peer.directory import Directory
from peer.errors import Failure
from peer.net import tls
from peer.net.connection import Connection
from peer.net.sockets import DIAL_SECONDS, PlainSocket
from peer.session.paths.base import Entrance, GuestSide, NetworkPath
from peer.threads import in_thread

HEAD_START_SECONDS = 0.15
"""The relay costs the directory, so a host that answers a call at once is never asked to meet there."""
ROUTERS_HEAD_START_SECONDS = 0.05
"""For a host with no address that is likely to answer. Our router may yet open a port for it to call."""
FINAL_HEAD_START_SECONDS = 2.0
"""For a host that cannot move a guest off the relay later."""
HURRIED_FINAL_HEAD_START_SECONDS = 0.5
RELAYS_TRIED = 3

AskForPass = Callable[[], Awaitable[contract.RelayPass]]


class RelayEntrance(Entrance):
    def describe(self, slot: contract.Announcement) -> contract.Announcement:
        return replace(slot, relay=self.host.settings.relay)

    def on_knock(self, knock: contract.Knock) -> None:
        if isinstance(knock, contract.RelayKnock) and not knock.browser and self.host.settings.relay:
            self.host.knocks.start(self._answer(knock.relay))

    async def _answer(self, relay: contract.RelayPass) -> None:
        from peer.net.relay import meet  # It takes 35 ms, and most rooms never need it.

        listener = self.host.listener
        with suppress(Failure, OSError):  # The guest is at the other end, and is told.
            listener.adopt(listener.answer_peer(await meet(relay)), "relay")


def ask_for_meeting(guest: GuestSide, slot: contract.Slot) -> None:
    race, directory = guest.race, guest.directory
    assert directory
    ask = partial(directory.ask_to_relay, guest.locator, slot.fingerprint)

    async def after_the_others() -> None:
        await race.give_way(slot.fingerprint, _head_start(guest, slot))
        race.enter(meet, slot.fingerprint)

    async def meet() -> Connection:
        connection = await meet_host(directory, ask)
        try:  # Each step by relay takes twice as long, so a call that has become likely is still sooner.
            await race.give_way(slot.fingerprint, 0)
        except BaseException:
            connection.close()
            raise
        return connection

    if slot.relay and guest.settings.relay and race.is_new(PATH, slot.fingerprint):
        race.pursue(after_the_others, slot.fingerprint)


def _head_start(guest: GuestSide, slot: contract.Slot) -> float:
    if not slot.moves:
        return FINAL_HEAD_START_SECONDS if guest.patient else HURRIED_FINAL_HEAD_START_SECONDS
    return HEAD_START_SECONDS if guest.expects_answer(slot) else ROUTERS_HEAD_START_SECONDS


async def meet_host(directory: Directory, ask: AskForPass) -> Connection:
    """The guest's half, as far as a secure stream. Raises `Failure` or `OSError`."""
    # A directory with several relays hands them out in turn, so asking again gets past a dead one.
    for tries_left in reversed(range(RELAYS_TRIED)):
        try:
            plain = await _meet(directory, ask)
            break
        except Failure as failure:
            if failure.code != "relay_unreachable" or not tries_left:
                raise
    return await tls.secure_as_guest(plain)


async def _meet(directory: Directory, ask: AskForPass) -> PlainSocket:
    """The pass is asked for, the likeliest relay is called, and its client is imported, all at once."""
    from peer.net.relay_way import RelayWay  # It takes 15 ms, unless the directory has been asked.

    with closing(RelayWay(directory.relay_url())) as way:
        async with asyncio.timeout(DIAL_SECONDS):
            relay, _ = await asyncio.gather(ask(), in_thread(import_module, "peer.net.relay"))
        from peer.net.relay import meet

        return await meet(relay, way)


PATH = NetworkPath(RelayEntrance, try_slot=ask_for_meeting)
