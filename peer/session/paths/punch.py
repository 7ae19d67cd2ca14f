"""A seated guest and its host swap UDP addresses on the connection that they have, punch, and speak QUIC."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import import_module

from msgspec.structs import replace

from matchmaker import contract
from peer.errors import Failure
from peer.net.addresses import Endpoint, is_global
from peer.net.connection import Connection
from peer.protocol import messages
from peer.session.paths.base import Entrance, HostSide, NetworkPath
from peer.settings import Settings
from peer.threads import in_thread

CHECK_SECONDS = 6.0
"""How long ICE's checks go on."""
HOSTS_GRACE_SECONDS = 2.0
"""The guest's checks begin later than the host's, by the time that the answer takes."""
MAX_ATTEMPTS = 32
MAX_ATTEMPTS_A_GUEST = 3
"""At once. Each lasts until it succeeds or times out, which bounds the packets that a guest can aim."""

STUN_SILENT = Failure("stun_silent", "It did not answer, so UDP may be blocked here.")

Exchange = Callable[[messages.IceOffer], Awaitable[messages.IceAnswer]]

log = logging.getLogger(__name__)


class PunchEntrance(Entrance):
    def __init__(self, host: HostSide) -> None:
        super().__init__(host)
        self._attempts: Counter[Connection] = Counter()

    def describe(self, slot: contract.Announcement) -> contract.Announcement:
        return replace(slot, moves=not self.host.settings.relay_only)

    def on_offer(self, offer: messages.IceOffer, guest: Connection) -> None:
        busy = self._attempts[guest] >= MAX_ATTEMPTS_A_GUEST or self._attempts.total() >= MAX_ATTEMPTS
        if busy or self.host.settings.relay_only:
            guest.send(messages.encode(messages.IceAnswer(offer.ice.username)))
        else:
            self._attempts[guest] += 1
            self.host.tasks.start(self._attempt(offer.ice, guest))

    async def _attempt(self, offer: messages.IceDescription, guest: Connection) -> None:
        try:
            if not await load_libraries():
                guest.send(messages.encode(messages.IceAnswer(offer.username)))
                return
            with suppress(OSError):  # Many pairs of routers allow no path.
                await self._answer(offer, guest)
        finally:
            self._attempts -= Counter([guest])

    async def _answer(self, offer: messages.IceDescription, guest: Connection) -> None:
        from peer.net import ice, quic

        host, listener = self.host, self.host.listener
        agent = ice.Agent(host.settings.interface, is_host=True)
        try:
            # Our outside address is of no use to a guest who has none, so STUN need not hear of us.
            from_afar = any(is_global(each.host) and ":" not in each.host for each in offer.candidates)
            stun = host.reachability.stun if from_afar else None
            description = await agent.gather(stun)
            if stun:
                host.reachability.seen_by_stun = _outside_host(description) or STUN_SILENT
                host.publish()
            await agent.meet(offer)
            agent.open_own_router()
            guest.send(messages.encode(messages.IceAnswer(offer.username, description)))
            async with asyncio.timeout(CHECK_SECONDS + HOSTS_GRACE_SECONDS):
                route = await agent.await_route()
        finally:
            await agent.close()

        async def opening() -> tuple[Connection, str | None]:
            return await listener.answer_secured(await quic.secure_as_host(route, listener.certificate))

        listener.adopt(opening(), route.remote.host)


async def punch(settings: Settings, stun: Endpoint | None, exchange: Exchange) -> Connection:
    """The guest's half, as far as a secure stream. Raises `Failure` or `OSError`."""
    if settings.relay_only or not await load_libraries():
        raise Failure("no_direct_path", "This peer does not punch.")
    from peer.net import ice, quic

    agent = ice.Agent(settings.interface, is_host=False)
    try:
        answer = await exchange(messages.IceOffer(await agent.gather(stun)))
        if answer.ice is None:
            raise Failure("no_direct_path", "The host does not punch.")
        await agent.meet(answer.ice)
        async with asyncio.timeout(CHECK_SECONDS):
            route = await agent.choose_route()
    finally:
        await agent.close()
    return await quic.secure_as_guest(route)


async def ask_stun(settings: Settings, stun: Endpoint) -> str | Failure:
    """The address at which it sees this machine."""
    if not await load_libraries():
        return Failure("no_library", "It was not asked, since aioice or qh3 is not installed.")
    from peer.net import ice

    if not ice.may_ask(stun, settings.interface):
        return Failure("on_loopback", "It was not asked, since this machine is on loopback alone.")
    agent = ice.Agent(settings.interface, is_host=True)
    try:
        return _outside_host(await agent.gather(stun)) or STUN_SILENT
    finally:
        await agent.close()


def _outside_host(description: messages.IceDescription) -> str | None:
    return next((each.host for each in description.candidates if each.type == "srflx"), None)


async def load_libraries() -> bool:
    """In a thread, since they take 0.1 s and a room is going on. They are imported only after this."""
    try:
        await in_thread(import_module, "peer.net.quic")
    except (ImportError, OSError) as error:
        log.info("The libraries for punching did not load: %s", error)
        return False
    return True


PATH = NetworkPath(PunchEntrance)
