"""UDP hole punching: a seated guest and its host swap addresses on their connection, and then speak QUIC.

Few rooms need it, and its libraries are slow to load and missing on some systems. So `ice` and `quic` are
imported only once `_load_libraries` has loaded them, on a thread.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from peer.connect.explain import Reachability
from peer.errors import Failure
from peer.net.addresses import Endpoint, is_global
from peer.net.connection import Connection
from peer.net.listener import Listener
from peer.network import HostChannel
from peer.protocol import messages
from peer.protocol.claims import Claim
from peer.settings import Settings
from peer.tasks import Tasks
from peer.threads import in_thread

CHECK_SECONDS = 6.0
"""ICE's checks go on for this long."""
HOSTS_GRACE_SECONDS = 2.0
"""The guest's checks begin later than the host's, by the time that the answer takes."""
MAX_ATTEMPTS = 32
MAX_ATTEMPTS_A_GUEST = 3
"""An attempt counts until it succeeds or times out, which bounds the packets that a guest can cause."""

STUN_SILENT = Failure("stun_silent", "It did not answer, so UDP may be blocked here.")

log = logging.getLogger(__name__)


class PunchAnswerer:
    """Takes the host's part. It notes in `reachability` what the STUN server saw, and calls `on_change`."""

    def __init__(self, listener: Listener, reachability: Reachability, on_change: Callable[[], None]) -> None:
        self._listener, self._reachability, self._on_change = listener, reachability, on_change
        self._settings = reachability.settings
        self._attempts: Counter[Connection] = Counter()
        self._tasks = Tasks()

    def answer(self, offer: messages.IceOffer, guest: Connection) -> None:
        busy = self._attempts[guest] >= MAX_ATTEMPTS_A_GUEST or self._attempts.total() >= MAX_ATTEMPTS
        if busy or self._settings.relay_only:
            guest.send(messages.encode(messages.IceAnswer(offer.ice.username)))
        else:
            self._attempts[guest] += 1
            self._tasks.start(self._attempt(offer.ice, guest))

    async def close(self) -> None:
        await self._tasks.close()

    async def _attempt(self, offer: messages.IceDescription, guest: Connection) -> None:
        try:
            if not await _load_libraries():
                guest.send(messages.encode(messages.IceAnswer(offer.username)))
                return
            with suppress(OSError):  # Many pairs of routers allow no path.
                await self._punch(offer, guest)
        finally:
            self._attempts -= Counter([guest])

    async def _punch(self, offer: messages.IceDescription, guest: Connection) -> None:
        from peer.net import ice, quic

        listener, reachability = self._listener, self._reachability
        agent = ice.Agent(self._settings.interface, is_host=True)
        try:
            # Our outside address is of no use to a guest who has none, so STUN need not hear of us.
            from_afar = any(is_global(each.host) and ":" not in each.host for each in offer.candidates)
            stun = reachability.stun if from_afar else None
            description = await agent.gather(stun)
            if stun:
                reachability.seen_by_stun = _outside_host(description) or STUN_SILENT
                self._on_change()
            await agent.set_remote(offer)
            agent.open_own_router()
            guest.send(messages.encode(messages.IceAnswer(offer.username, description)))
            async with asyncio.timeout(CHECK_SECONDS + HOSTS_GRACE_SECONDS):
                route = await agent.await_route()
        finally:
            await agent.close()

        async def handshake() -> tuple[Connection, Claim]:
            return await listener.answer(await quic.secure_as_host(route, listener.certificate))

        listener.adopt(handshake(), route.remote.host)


async def punch(settings: Settings, stun: Endpoint | None, channel: HostChannel) -> Connection:
    """Take the guest's part, as far as a secure stream. Raises `Failure` or `OSError`."""
    if not await _load_libraries():
        raise Failure("no_direct_path", "This peer does not punch.")
    from peer.net import ice, quic

    agent = ice.Agent(settings.interface, is_host=False)
    try:
        answer = await channel.exchange(messages.IceOffer(await agent.gather(stun)))
        if answer.ice is None:
            raise Failure("no_direct_path", "The host does not punch.")
        await agent.set_remote(answer.ice)
        async with asyncio.timeout(CHECK_SECONDS):
            route = await agent.choose_route()
    finally:
        await agent.close()
    return await quic.secure_as_guest(route)


async def ask_stun(settings: Settings, stun: Endpoint) -> str | Failure:
    """Return the address at which the STUN server sees this machine."""
    if not await _load_libraries():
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


async def _load_libraries() -> bool:
    try:
        await in_thread(import_module, "peer.net.quic")
    except (ImportError, OSError) as error:
        log.info("The libraries for punching did not load: %s", error)
        return False
    return True
