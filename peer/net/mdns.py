"""Announcing and finding peers on the local network, with mDNS.

All that a record says is in its TXT part, so it arrives, changes and expires as one.
"""

import asyncio
import errno
import secrets
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from zeroconf import (  # type: ignore[attr-defined]
    DNSOutgoing,
    DNSQuestion,
    DNSText,
    InterfaceChoice,
    RecordUpdate,
    RecordUpdateListener,
    ServiceInfo,
    Zeroconf,
)
from zeroconf import Error as ZeroconfError
from zeroconf.asyncio import AsyncZeroconf

from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.interfaces import nearby, own_addresses
from peer.tasks import Tasks

LIFETIME_SECONDS = 60
HEARTBEAT_SECONDS = 18
MAX_RECORDS = 256
MAX_RECORD_BYTES = 1300
MAX_VALUE_BYTES = 240

PTR, INTERNET = 12, 1
NO_MULTICAST = OSError, RuntimeError, ZeroconfError
"""zeroconf raises one of these where it cannot run. The other paths carry on."""

ServiceKind = Literal["room", "user"]


class MdnsRecord(Struct, frozen=True):
    """What some machine on the network claims. Anyone there can claim anything."""

    name: str
    fingerprint: str
    endpoints: tuple[Endpoint, ...]
    properties: dict[str, str]


class Header(Struct):
    """The properties that every record has."""

    name: str
    fingerprint: Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
    addresses: str
    port: Annotated[int, Meta(ge=1, le=65535)]
    revision: int


def service(kind: ServiceKind) -> str:
    return f"_peerlobby-{kind}._tcp.local."


def read_record(kind: ServiceKind, text: bytes) -> tuple[int, MdnsRecord]:
    """Return a TXT record's revision and meaning. Raises `ValueError`."""
    if len(text) > MAX_RECORD_BYTES:
        raise ValueError("too long")
    pairs = ServiceInfo(service(kind), service(kind), properties=text).decoded_properties
    header = msgspec.convert(pairs, Header, strict=False)
    properties = {key: value or "" for key, value in pairs.items() if key not in Header.__struct_fields__}
    endpoints = nearby(header.addresses.split(","), header.port)
    return header.revision, MdnsRecord(header.name, header.fingerprint, endpoints, properties)


@asynccontextmanager
async def _zeroconf(interface: str | None, unicast: bool = False) -> AsyncIterator[Zeroconf]:
    async with AsyncZeroconf([interface] if interface else InterfaceChoice.All, unicast=unicast) as mdns:
        starting = asyncio.create_task(mdns.zeroconf.async_wait_for_start())
        try:
            await asyncio.shield(starting)
        finally:  # zeroconf leaks its sockets if its start is cut short.
            await asyncio.gather(starting, return_exceptions=True)
        yield mdns.zeroconf


async def _follow_adapters(mdns: Zeroconf) -> None:
    # The last zeroconf with wheels for Intel Macs lacks this, and keeps the adapters that it began with.
    if hasattr(mdns, "async_update_interfaces"):
        await mdns.async_update_interfaces()


def _no_mdns(error: Exception) -> Failure:
    # Windows says "access denied" of a port that is held exclusively.
    if isinstance(error, OSError) and error.errno in (errno.EADDRINUSE, errno.EACCES):
        return Failure("no_mdns", "Another program holds UDP port 5353, which finds rooms on a network.")
    return Failure("no_mdns", "Multicast, which finds rooms on a network, does not work on this machine.")


class Announcer:
    """Tells the network about one listener, for as long as it is open, and `on_outcome` whether it can."""

    def __init__(
        self,
        kind: ServiceKind,
        interface: str | None,
        port: int,
        fingerprint: str,
        on_outcome: Callable[[Failure | None], None] = lambda failure: None,
    ) -> None:
        self._on_outcome = on_outcome
        self._revisions = count()
        self._kind: ServiceKind = kind
        self._interface = interface
        self._port = port
        self._fingerprint = fingerprint
        # A dead peer's name lingers in caches, so no name is used twice, and none needs probing.
        self._instance = secrets.token_hex(8)
        self._said: dict[str, str] = {}
        self._changed = asyncio.Event()
        self._tasks = Tasks()

    def announce(self, name: str, properties: Mapping[str, str]) -> None:
        """Say this from now on. Values are cut to `MAX_VALUE_BYTES`."""
        said = {**properties, "name": name}
        if not self._said:
            self._tasks.start(self._run())
        if said != self._said:
            self._said = said
            self._changed.set()

    async def close(self) -> None:
        await self._tasks.close()

    async def _run(self) -> None:
        while True:
            try:
                async with _zeroconf(self._interface) as mdns:
                    self._on_outcome(None)
                    while True:
                        await self._say(mdns)
            except NO_MULTICAST as error:
                self._on_outcome(_no_mdns(error))
            await asyncio.sleep(HEARTBEAT_SECONDS)

    async def _say(self, mdns: Zeroconf) -> None:
        """Announce, and wait until it is time to do so again."""
        self._changed.clear()
        info = self._describe(next(self._revisions))
        await _follow_adapters(mdns)
        repeating = asyncio.ensure_future(await mdns.async_update_service(info))
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(HEARTBEAT_SECONDS):
                    await self._changed.wait()
        finally:
            repeating.cancel()

    def _describe(self, revision: int) -> ServiceInfo:
        addresses = own_addresses(self._interface)
        said = {
            key: value.encode(errors="replace")[:MAX_VALUE_BYTES].decode(errors="ignore")
            for key, value in self._said.items()
        }
        header = Header(said["name"], self._fingerprint, ",".join(addresses), self._port, revision)
        return ServiceInfo(
            service(self._kind),
            f"{self._instance}.{service(self._kind)}",
            port=self._port,
            properties=said | msgspec.structs.asdict(header),
            server=f"{self._instance}.local.",
            parsed_addresses=addresses,
            host_ttl=LIFETIME_SECONDS,
            other_ttl=LIFETIME_SECONDS,
        )


class Heard(Struct):
    revision: int
    record: MdnsRecord | None
    """This is None once its owner has said goodbye."""
    expiry: asyncio.TimerHandle


class MdnsBrowser(RecordUpdateListener):
    """Calls `on_change` whenever a record comes, changes or goes."""

    def __init__(self, kind: ServiceKind, interface: str | None, on_change: Callable[[], None]) -> None:
        self._kind: ServiceKind = kind
        self.failure: Failure | None = None
        """This says why announcements cannot be heard. Answers to our own questions may still be."""
        self._on_change = on_change
        self._heard: dict[str, Heard] = {}
        self._tasks = Tasks()
        self._tasks.start(self._run(interface))

    @property
    def records(self) -> list[MdnsRecord]:
        """They come in the order in which they were first heard."""
        return [heard.record for heard in self._heard.values() if heard.record]

    async def close(self) -> None:
        await self._tasks.close()
        for heard in self._heard.values():
            heard.expiry.cancel()

    async def _run(self, interface: str | None) -> None:
        # A question from a port of its own is answered at once, where the shared port waits up to a second;
        # but only the shared port hears announcements, and gets past some firewalls.
        self._tasks.start(self._listen_on_shared_port(interface))
        with suppress(*NO_MULTICAST):
            async with _zeroconf(interface, unicast=True) as own:
                own.async_add_listener(self, None)
                for pause in (0.3, 0.7, 2, HEARTBEAT_SECONDS):  # Wi-Fi loses multicast.
                    self._ask(own)
                    await asyncio.sleep(pause)
                while self.failure:
                    self._ask(own)
                    await asyncio.sleep(HEARTBEAT_SECONDS)

    async def _listen_on_shared_port(self, interface: str | None) -> None:
        try:
            async with _zeroconf(interface) as shared:
                shared.async_add_listener(self, None)
                self._ask(shared)
                while True:
                    await asyncio.sleep(HEARTBEAT_SECONDS)
                    await _follow_adapters(shared)
        except NO_MULTICAST as error:
            self.failure = _no_mdns(error)
            self._on_change()

    def _ask(self, mdns: Zeroconf) -> None:
        # The id keeps responders from taking this for a repeat of another guest's question.
        question = DNSOutgoing(flags=0, multicast=not mdns.unicast, id_=secrets.randbits(16))
        question.add_question(DNSQuestion(service(self._kind), PTR, INTERNET))
        mdns.async_send(question)

    def async_update_records(self, zc: Zeroconf, now: float, records: list[RecordUpdate]) -> None:
        for update in records:
            heard = update.new
            if isinstance(heard, DNSText) and heard.key.endswith(service(self._kind)):
                with suppress(ValueError):
                    self._hear(heard.key, *read_record(self._kind, heard.text), heard.is_expired(now))

    def _hear(self, key: str, revision: int, record: MdnsRecord, gone: bool) -> None:
        before = self._heard.get(key)
        if before and (revision, gone) < (before.revision, before.record is None):
            return  # Answers are held back and repeated, so an old one can follow even a goodbye.
        if before:
            before.expiry.cancel()
        elif len(self._heard) >= MAX_RECORDS:
            self._forget(next(iter(self._heard)))
        expiry = asyncio.get_running_loop().call_later(LIFETIME_SECONDS, self._forget, key)
        self._heard[key] = now = Heard(revision, None if gone else record, expiry)
        if now.record != (before and before.record):
            self._on_change()

    def _forget(self, key: str) -> None:
        forgotten = self._heard.pop(key)
        forgotten.expiry.cancel()
        if forgotten.record:
            self._on_change()
