"""Finding a room's host: the race of paths.

A guest knows a locator and a password. It does not know where the host is, nor which routers and firewalls
stand between them. Trying one path after another would cost a timeout for each that fails, so all are tried
at once, as "happy eyeballs" does for IPv4 and IPv6.

A guest hears of hosts in four ways: from an address that the player gave, from the addresses that heirs have
reserved, from mDNS on the local network, and from the directory. The directory is asked again and again,
because an heir may be listed at any moment. A host is known by the fingerprint of its certificate, so one
that is heard of twice is still one host. A locator can have several: a host that has died and its heir, two
rivals, or a neighbour who happened to draw the same four characters.

Three paths can lead to a host:

1. The guest dials each of the host's addresses.
2. The guest opens a port at its own router, and asks through the directory for the host to call back.
3. Both open a WebSocket to the directory's relay, which copies between them.

A host in a browser has only the third, and speaks Noise on it in place of TLS.

Each path goes as far as a secure stream. The first to get there makes the handshake, and the other paths to
that host are called off. So a host gets one handshake however many paths reach it, and a mistyped code counts
as one wrong guess. Whoever answers a handshake gets a guess at the password too, so only a few hosts get one.

A later path costs more than an earlier one: a call back changes the guest's router, and the relay spends the
directory's bandwidth. So the earlier paths get a head start, which ends as soon as they have all failed. Head
starts are short, because the relay's win is not final. Once seated, a relayed guest tries the first two paths
again, and then a fourth, UDP hole punching, and moves its connection to whichever works (see `direct.py`).

The search yields every host that proves the password, since the first may turn out to have an old copy of the
room. It ends when no attempt is left and neither the LAN nor the directory is likely to name another host. It
then raises the one failure that is most worth telling, which `explain.py` chooses.
"""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection
from contextlib import aclosing, suppress
from functools import partial

from msgspec.structs import replace

from matchmaker import contract
from peer.connect.explain import Findings
from peer.directory import PATIENCE_SECONDS, Directory
from peer.errors import Failure
from peer.net import sockets, tls
from peer.net.addresses import Endpoint, is_address, is_global
from peer.net.connection import Connection
from peer.net.interfaces import is_on_link, nearby
from peer.net.mdns import MdnsBrowser
from peer.net.race import Race
from peer.net.routers.mapping import Mapping
from peer.network import Emit, SearchTarget
from peer.protocol import events, messages
from peer.protocol.claims import Credential
from peer.settings import Settings
from peer.tasks import Tasks, at_most

# These are all the head starts. A share opens its tunnels by rules of its own, in `peer/share/pool.py`.
DIAL_BEFORE_CALL_BACK_SECONDS = 0.05
"""A host that answers a dial at once is reached with no port opened at our router."""
DIAL_BEFORE_RELAY_SECONDS = 0.15
"""A host that answers a dial at once is never asked to meet at the relay."""
ROUTER_BEFORE_RELAY_SECONDS = 0.05
"""Where no dial is likely to be answered, the relay waits only to see whether our router opens a port."""
CALL_BACK_BEFORE_RELAY_SECONDS = 1.0
"""Once our router has opened a port, the host gets this long to call it."""
TCP_BEFORE_PUNCHING_SECONDS = 0.3
"""For a guest who is leaving the relay, TCP is faster in bulk, and needs no STUN server."""
DIRECTORY_BEFORE_LAN_SECONDS = 1.0
"""A public room has no password, so only the directory can tell its host from a neighbour who poses as it."""

LISTEN_SECONDS = 2.0
"""The LAN and the directory get this long to name a host."""
SLOW_ANSWER_SECONDS = 5.0
"""Even a search that is not patient waits this long for the directory's first answer."""
SLOW_DIRECTORY_SECONDS = 1.0
"""A directory that takes this long to answer may have been asleep."""
RELIST_SECONDS = 8.0
"""A host gets this long to list its room, when there is reason to think that it is about to."""
POLL_SECONDS = 1.2
EAGER_POLL_SECONDS = 0.4
"""While a listed host stays silent, or a listing has none, its heir may appear at any moment."""
PAUSED_POLL_SECONDS = 3.0
"""A whole class may wait on a paused room, for as long as its seats are held."""
REDIAL_SECONDS = 0.4

MAX_HOSTS = 8
"""One search tries this many of the hosts that the LAN names, and as many of the directory's."""
MAX_HEIRS = 3
RELAYS_TRIED = 3


async def find_host(
    settings: Settings,
    target: SearchTarget,
    locator: str,
    credential: Credential,
    *,
    skip: Collection[str] = (),
    patient: bool = False,
    linked: bool = False,
    on_status: Emit = lambda status: None,
) -> AsyncGenerator[Connection, None]:
    """See `Network.find_host`."""
    race = Race(credential, settings.interface, skip)
    search = Search(settings, target, locator, race)
    sources = Tasks()
    try:
        if not settings.relay_only:
            search.dial_given_address(None)
            sources.start(search.dial_heirs(target.heirs))
            sources.start(search.listen_on_lan(public=not credential.password))
        if target.directory:
            sources.start(search.follow_directory(target.directory, patient))
            race.keep_open_for(partial(search.wait_for_directory, patient, linked, on_status))
        race.keep_open_for(partial(_wait_for_any, race.refused, seconds=LISTEN_SECONDS))
        async with aclosing(race.winners()) as winners:
            async for connection in winners:
                yield connection
    finally:
        await sources.close()
    raise search.findings.verdict(race.refusals, race.obstacles)


class Search:
    """Hears of hosts, and enters the paths to each in a race."""

    def __init__(self, settings: Settings, target: SearchTarget, locator: str, race: Race) -> None:
        self._settings, self._locator, self._race = settings, locator, race
        at = Endpoint(*target.at) if target.at and not settings.relay_only else None
        self.findings = Findings(replace(settings, directory=target.directory_url), locator, at)
        self._asked_to_call: set[str] = set()
        self._asked_to_meet: set[str] = set()
        self._directory_replied = asyncio.Event()
        """It is set by any reply, even one that says that the directory is still waking."""
        self._directory_awake = asyncio.Event()
        self._listed = asyncio.Event()

    # These hear of hosts.

    def dial_given_address(self, fingerprint: str | None) -> None:
        if self.findings.at:
            self._race.dial([self.findings.at], fingerprint)

    async def dial_heirs(self, heirs: Collection[messages.HeirAddress]) -> None:
        """Keep dialling the ports where the latest heirs will listen once they take over."""
        latest = list(heirs)[-MAX_HEIRS:]
        silent = {endpoint for heir in latest if heir.port for endpoint in nearby(heir.hosts, heir.port)}

        async def dial(endpoint: Endpoint) -> None:
            # It joins the race only once it is answered, so that it delays neither the relay nor the verdict.
            with suppress(OSError):
                plain = await sockets.connect(endpoint, self._settings.interface)
                if endpoint in silent:
                    silent.remove(endpoint)
                    self._race.try_path(lambda: tls.secure_as_guest(plain), None)
                else:
                    plain.sock.close()

        # Some systems drop a call to a closed port in silence, so no dial waits for the one before.
        dials = Tasks()
        try:
            while silent or dials:
                for endpoint in silent:
                    dials.start(dial(endpoint))
                await asyncio.sleep(REDIAL_SECONDS)
        finally:
            await dials.close()

    async def listen_on_lan(self, *, public: bool) -> None:
        findings, race = self.findings, self._race
        if public and findings.settings.directory:
            await at_most(DIRECTORY_BEFORE_LAN_SECONDS, self._directory_awake.wait())

        def is_worth_dialling(fingerprint: str) -> bool:
            posing = public and findings.slots and fingerprint not in findings.slots
            return not posing and race.wants(fingerprint) and len(findings.nearby) < MAX_HOSTS

        def on_change() -> None:
            findings.no_mdns = browser.failure
            for record in browser.records:
                if record.name == self._locator and is_worth_dialling(record.fingerprint):
                    endpoints = findings.nearby.setdefault(record.fingerprint, record.endpoints)
                    race.dial(endpoints, record.fingerprint)

        browser = MdnsBrowser("room", self._settings.interface, on_change)
        try:
            await asyncio.Future()
        finally:
            await browser.close()

    async def follow_directory(self, directory: Directory, patient: bool) -> None:
        """Try each host as soon as it is listed, so that a new one never waits behind a dead one."""
        findings = self.findings
        while True:
            try:
                listing = await directory.look_up(self._locator)
            except Failure as failure:
                findings.directory = failure
                eager = not patient and failure.code == "room_not_found"
            else:
                findings.directory = listing
                for slot in listing.slots:
                    self._try_listed_host(directory, slot)
                self._listed.set()
                eager = all(self._race.wants(slot.fingerprint) for slot in listing.slots)
            self._directory_replied.set()
            if findings.directory_code != "directory_waking":
                self._directory_awake.set()
            if findings.paused:
                await asyncio.sleep(PAUSED_POLL_SECONDS)
            else:
                await asyncio.sleep(EAGER_POLL_SECONDS if eager else POLL_SECONDS)

    async def wait_for_directory(self, patient: bool, linked: bool, on_status: Emit) -> None:
        """Wait for as long as the directory may yet name a host. A refusal by any host ends the wait."""
        awake, refused, began = self._directory_awake, self._race.refused, time.monotonic()
        if not patient:
            await _wait_for_any(self._directory_replied, refused, seconds=SLOW_ANSWER_SECONDS)
            return
        await _wait_for_any(awake, refused, seconds=LISTEN_SECONDS)
        # A host shows its link before it is listed, and a directory that slept has forgotten its rooms.
        soon_listed = linked or time.monotonic() - began >= min(SLOW_DIRECTORY_SECONDS, LISTEN_SECONDS)
        await _wait_for_any(self._listed, refused, seconds=began + LISTEN_SECONDS - time.monotonic())

        def unlisted() -> bool:
            return soon_listed and self.findings.directory_code == "room_not_found"

        if refused.is_set() or (awake.is_set() and not unlisted()):
            return
        waking = "Waiting for the directory. One that was asleep takes about a minute to wake."
        on_status(events.Status("directory", "Waiting for the room to be listed." if unlisted() else waking))
        try:
            await _wait_for_any(awake, refused, seconds=PATIENCE_SECONDS)
            if unlisted():
                await _wait_for_any(self._listed, refused, seconds=RELIST_SECONDS)
        finally:
            on_status(events.Status("directory", "No longer waiting for the directory.", done=True))

    # These follow the paths to a host that the directory lists.

    def _try_listed_host(self, directory: Directory, slot: contract.Slot) -> None:
        """A host is tried again when its slot changes, as it does once its router has opened a port."""
        slots, host = self.findings.slots, slot.fingerprint
        if not self._race.wants(host) or slots.get(host) == slot or len(slots) >= MAX_HOSTS:
            return
        slots[host] = slot
        if not self._settings.relay_only:
            self.try_direct_paths(directory, slot)
        if slot.relay and self._settings.relay and host not in self._asked_to_meet:
            self._asked_to_meet.add(host)
            self._race.start_for_host(partial(self._try_relay, directory, slot), host)

    def try_direct_paths(self, directory: Directory, slot: contract.Slot) -> None:
        host = slot.fingerprint
        self._race.dial([Endpoint(each.host, each.port) for each in slot.endpoints], host)
        if slot.reverse and self._settings.upnp and host not in self._asked_to_call:
            self._asked_to_call.add(host)
            self._race.try_path(partial(self._ask_for_call_back, directory, slot), host)

    async def _ask_for_call_back(self, directory: Directory, slot: contract.Slot) -> Connection:
        if self._expects_answer(slot):
            await asyncio.sleep(DIAL_BEFORE_CALL_BACK_SECONDS)
        interface = self._settings.interface
        with sockets.bind(interface, 0) as listening:
            mapping = Mapping(interface, sockets.port_of(listening))
            try:
                outside = await mapping.opened()
                self._race.expect_within(slot.fingerprint, CALL_BACK_BEFORE_RELAY_SECONDS)
                async with asyncio.timeout(sockets.DIAL_SECONDS):
                    await directory.ask_to_dial(self._locator, slot.fingerprint, outside.port)
                    plain, _ = await sockets.accept(listening)
            except BaseException:
                await asyncio.wait([mapping.release()])
                raise
        # Some routers cut a connection when its rule goes, so the rule stays for as long as the connection.
        return await tls.secure_as_guest(plain._replace(carrier=mapping))

    async def _try_relay(self, directory: Directory, slot: contract.Slot) -> None:
        race, host = self._race, slot.fingerprint

        async def meet() -> Connection:
            ask_for_pass = partial(directory.ask_to_relay, self._locator, host)
            connection = await meet_at_relay(ask_for_pass, slot)
            try:
                # The handshake is slow by relay, so a call back that is now expected would still end sooner.
                await race.wait_for_others(host, 0)
            except BaseException:
                connection.close()
                raise
            return connection

        head_start = DIAL_BEFORE_RELAY_SECONDS if self._expects_answer(slot) else ROUTER_BEFORE_RELAY_SECONDS
        await race.wait_for_others(host, head_start)
        race.try_path(meet, host)

    def _expects_answer(self, slot: contract.Slot) -> bool:
        """A dial is likely to be answered, unless every address is in another private network."""
        hosts = (each.host for each in slot.endpoints)
        return bool(self.findings.at) or any(
            not is_address(host) or is_global(host) or is_on_link(host) for host in hosts
        )


async def meet_at_relay(
    ask_for_pass: Callable[[], Awaitable[contract.RelayPass]], slot: contract.Slot | None = None
) -> Connection:
    """Reach a host through the relay, as far as a secure stream. Raises `Failure` or `OSError`.

    The host is taken for an installed peer, unless its `slot` says that it is in a browser.
    """
    from peer.connect import browsers
    from peer.net import relay

    # A directory with several relays hands them out in turn, so asking again gets past a dead one.
    tries_left = RELAYS_TRIED
    while True:
        async with asyncio.timeout(sockets.DIAL_SECONDS):
            relay_pass = await ask_for_pass()
        try:
            if slot and browsers.is_in_browser(slot):
                return await browsers.meet_browser_host(relay_pass)
            return await tls.secure_as_guest(await relay.meet(relay_pass))
        except Failure as failure:
            tries_left -= 1
            if failure.code != "relay_unreachable" or not tries_left:
                raise


async def _wait_for_any(*signals: asyncio.Event, seconds: float) -> None:
    waiting = Tasks()
    waits = [waiting.start(signal.wait()) for signal in signals]
    try:
        await asyncio.wait(waits, timeout=max(seconds, 0), return_when=asyncio.FIRST_COMPLETED)
    finally:
        waiting.cancel()
