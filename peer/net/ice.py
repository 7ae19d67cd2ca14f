"""Finding a way for UDP between two machines behind routers, with ICE. The guest controls."""

import asyncio
import socket
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import aioice
from aioice.candidate import candidate_foundation, candidate_priority
from aioice.ice import StunProtocol, server_reflexive_candidate
from aioice.stun import Message, TransactionError

from peer.net.addresses import Endpoint, is_address, is_global, parse
from peer.net.interfaces import is_on_link, own_addresses
from peer.net.sockets import resolve
from peer.protocol.messages import IceCandidate, IceDescription
from peer.tasks import Tasks

STUN_SECONDS = 2.0
GUEST_FIRST_SECONDS = 1.5
"""How long the host's checks wait for the guest's. See `Agent.open_own_router`."""
OWN_ROUTER_HOPS = 2
FIRST_UNPRIVILEGED_PORT = 1024
MAX_REMOTE_ADDRESSES = 64
"""This counts those that the other side named and those that its checks came from, which may all differ."""
COMPONENT = 1


class UdpRoute(NamedTuple):
    """Two addresses between which packets pass. No socket holds `local` any more."""

    local: Endpoint
    remote: Endpoint
    arrived: list[bytes]
    """The other side has sent these packets on it already."""


class Agent(aioice.Connection):
    """It serves one attempt, and must be closed whatever comes of that."""

    def __init__(self, interface: str | None, *, is_host: bool) -> None:
        super().__init__(ice_controlling=not is_host)
        self._interface = interface
        self._chosen: UdpRoute | None = None
        self._guest_chose = asyncio.Event()

    async def gather(self, stun: Endpoint | None) -> IceDescription:
        await self.gather_candidates()
        candidates = [IceCandidate(each.host, each.port, "host") for each in self.local_candidates]
        if stun and (outside := await self.outside_address(stun)):
            candidates.append(IceCandidate(*outside, "srflx"))
        return IceDescription(self.local_username, self.local_password, tuple(candidates))

    async def outside_address(self, stun: Endpoint) -> Endpoint | None:
        """Ask the STUN server how our likeliest IPv4 address looks from outside."""
        asker = next((each for each in self._protocols if ":" not in each.local_candidate.host), None)
        if asker is None or not may_ask(stun, self._interface):
            return None
        # A KeyError stands for an answer with no address in it.
        with suppress(OSError, TransactionError, KeyError):
            async with asyncio.timeout(STUN_SECONDS):
                for server in await resolve(stun):
                    if ":" not in server.host and _is_unicast(server.host):
                        seen, _ = await server_reflexive_candidate(asker, server)
                        return _endpoint(seen)
        return None

    async def set_remote(self, other: IceDescription) -> None:
        self.remote_username, self.remote_password = other.username, other.password
        for host, port, kind in allowed(other.candidates, self._interface):
            foundation = candidate_foundation(kind, "udp", host)
            priority = candidate_priority(COMPONENT, kind)
            await self.add_remote_candidate(
                aioice.Candidate(foundation, COMPONENT, "udp", priority, host, port, kind)
            )
        await self.add_remote_candidate(None)

    def open_own_router(self) -> None:
        """Send the guest a packet that dies on the way, so that our router expects its checks.

        A router that accepts unsolicited packets gives a port away to whatever reaches it first, so neither
        side's packets may arrive before the other has sent one.
        """
        for protocol in self._protocols:
            sock = protocol.transport.get_extra_info("socket")
            six = sock.family == socket.AF_INET6
            hops = (
                (socket.IPPROTO_IPV6, socket.IPV6_UNICAST_HOPS) if six else (socket.IPPROTO_IP, socket.IP_TTL)
            )
            usual = sock.getsockopt(*hops)
            sock.setsockopt(*hops, OWN_ROUTER_HOPS)
            for remote in self.remote_candidates:
                if is_global(remote.host) and protocol.local_candidate.can_pair_with(remote):
                    protocol.transport.sendto(b"\0", (remote.host, remote.port))
            sock.setsockopt(*hops, usual)

    async def choose_route(self) -> UdpRoute:
        """Take the guest's part. Raises `ConnectionError`, or waits for up to a minute."""
        await self.connect()
        [pair] = (each for each in self.get_statistics() if each.selected)
        return UdpRoute(_endpoint(pair.local_candidate), _endpoint(pair.remote_candidate), [])

    async def await_route(self) -> UdpRoute:
        """Take the host's part: wait, without limit, for the route on which the guest begins to speak."""
        checks = Tasks()
        checks.start(self._check_later())
        try:
            await self._guest_chose.wait()
        finally:
            checks.cancel()
        assert self._chosen
        return self._chosen

    async def _check_later(self) -> None:
        await asyncio.sleep(GUEST_FIRST_SECONDS)
        with suppress(ConnectionError):  # The guest's checks may yet succeed.
            await self.connect()

    # aioice calls these. It promises neither them nor `_protocols`, which is why its version is pinned.

    async def get_component_candidates(
        self, component: int, addresses: list[str], timeout: int = 0
    ) -> list[aioice.Candidate]:
        return await super().get_component_candidates(component, own_addresses(self._interface))

    def request_received(self, message: Message, addr: tuple[str, int], protocol: StunProtocol) -> None:
        """aioice raises on a check with no priority, and calls every address that one comes from."""
        if "PRIORITY" in message.attributes and len(self.remote_candidates) < MAX_REMOTE_ADDRESSES:
            super().request_received(message, addr, protocol)

    def pair_data_received(self, protocol: StunProtocol, addr: tuple[str, int], size: int) -> None:
        """This comes before `data_received`, for each packet of the other side's that is not STUN."""
        self._chosen = self._chosen or UdpRoute(_endpoint(protocol.local_candidate), Endpoint(*addr), [])
        self._guest_chose.set()

    def data_received(self, data: bytes, component: int) -> None:
        if self._chosen:
            self._chosen.arrived.append(data)


def allowed(candidates: Iterable[IceCandidate], interface: str | None) -> list[tuple[str, int, str]]:
    """Return the candidates that we may send checks to on another peer's word."""
    confined = _is_confined(interface)
    return [
        (str(parse(each.host)), each.port, each.type)
        for each in candidates
        if _is_unicast(each.host)
        and each.port >= FIRST_UNPRIVILEGED_PORT
        and _is_loopback(each.host) == confined
        and (not parse(each.host).is_link_local or is_on_link(each.host))
    ]


def may_ask(stun: Endpoint, interface: str | None) -> bool:
    """A peer that keeps to loopback does not even look up the name of a server elsewhere."""
    return _is_loopback(stun.host) or not _is_confined(interface)


def _is_confined(interface: str | None) -> bool:
    own = own_addresses(interface)[0]
    return not is_address(own) or _is_loopback(own)


def _is_loopback(host: str) -> bool:
    return is_address(host) and parse(host).is_loopback


def _is_unicast(host: str) -> bool:
    if not is_address(host) or "%" in host:
        return False
    address = parse(host)
    return address.is_loopback or not (address.is_multicast or address.is_unspecified or address.is_reserved)


def _endpoint(candidate: aioice.Candidate) -> Endpoint:
    return Endpoint(candidate.host, candidate.port)
