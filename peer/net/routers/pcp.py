"""PCP (RFC 6887) and its forerunner NAT-PMP (RFC 6886): one datagram to the gateway, and one back."""

import secrets
import socket
import struct
from abc import abstractmethod
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address

from peer.errors import Failure
from peer.net.addresses import Endpoint, parse
from peer.net.routers.base import LEASE_SECONDS, PortWish, Router, no_public_address, no_router, refused

PORT = 5351
WAITS = 0.25, 0.5, 1.0
"""A request is sent once for each of these, which is how long its answer is waited for."""
MAX_DATAGRAM = 1100
RESPONSE = 0x80


class DatagramRouter(Router):
    """In both protocols, a request starts with a version and an opcode, and its answer repeats them."""

    _may_have_rule = False

    def __init__(self, inside_address: str, wish: PortWish, gateway: str) -> None:
        super().__init__(inside_address, wish)
        self._gateway = gateway

    def _forward(self, preferred: int) -> Endpoint:
        self._may_have_rule = True
        granted = self._map(preferred, LEASE_SECONDS)
        self._check_public(granted.host)
        if not granted.port or self._wish.outside not in (None, granted.port):
            raise refused(f"port {preferred} is taken")
        return granted

    def _release(self) -> None:
        if self._may_have_rule:
            with suppress(Failure):
                self._map(0, 0)

    @abstractmethod
    def _map(self, outside: int, seconds: int) -> Endpoint:
        """Asking for no seconds removes the rule."""

    def _ask(self, request: bytes, answer: struct.Struct, no_network: int) -> tuple[int | bytes, ...]:
        """Return the fields of an answer that reports success."""
        data = self._exchange(request)
        if data[:2] != bytes([request[0], request[1] | RESPONSE]) or len(data) < 4:
            raise no_router()  # It speaks only the other protocol.
        if result := data[3]:
            raise no_public_address() if result == no_network else refused(f"{self.protocol} error {result}")
        if len(data) < answer.size:
            raise no_router()
        return answer.unpack_from(data)

    def _exchange(self, request: bytes) -> bytes:
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as sock:
            sock.bind((self.inside_address, 0))
            sock.connect((self._gateway, PORT))  # Then nobody else's answer is heard.
            for seconds in WAITS:
                sock.settimeout(seconds)
                sock.send(request)
                with suppress(TimeoutError):
                    return sock.recv(MAX_DATAGRAM)
        raise no_router()


class PcpRouter(DatagramRouter):
    protocol = "PCP"

    VERSION, ANNOUNCE, MAP, NETWORK_FAILURE = 2, 0, 1, 7
    HEADER = struct.Struct("!BBxxI16s")
    """It holds the version, the opcode, the seconds, and our address."""
    RULE = struct.Struct("!12sBxxxHH16s")
    """It holds a nonce, the protocol, the inside and outside ports, and the outside address."""
    GRANT = struct.Struct("!24x12s6xH16s")

    def __init__(self, inside_address: str, wish: PortWish, gateway: str) -> None:
        super().__init__(inside_address, wish, gateway)
        self._nonce = secrets.token_bytes(12)

    def find(self) -> None:
        self._ask(self._header(self.ANNOUNCE, 0), self.HEADER, self.NETWORK_FAILURE)

    def _map(self, outside: int, seconds: int) -> Endpoint:
        rule = self.RULE.pack(self._nonce, socket.IPPROTO_TCP, self._wish.port, outside, _mapped("0.0.0.0"))
        nonce, port, address = self._ask(
            self._header(self.MAP, seconds) + rule, self.GRANT, self.NETWORK_FAILURE
        )
        if nonce != self._nonce:
            raise no_router()
        return Endpoint(str(parse(str(IPv6Address(address)))), int(port))

    def _header(self, opcode: int, seconds: int) -> bytes:
        return self.HEADER.pack(self.VERSION, opcode, seconds, _mapped(self.inside_address))


class NatPmpRouter(DatagramRouter):
    protocol = "NAT-PMP"

    VERSION, ADDRESS, MAP_TCP, NETWORK_FAILURE = 0, 0, 2, 3
    RULE = struct.Struct("!BBxxHHI")
    """It holds the version, the opcode, the inside and outside ports, and the seconds."""
    GRANTED_PORT = struct.Struct("!10xH4x")
    OUTSIDE_ADDRESS = struct.Struct("!8x4s")

    def find(self) -> None:
        self._outside_address()

    def _map(self, outside: int, seconds: int) -> Endpoint:
        rule = self.RULE.pack(self.VERSION, self.MAP_TCP, self._wish.port, outside, seconds)
        [port] = self._ask(rule, self.GRANTED_PORT, self.NETWORK_FAILURE)
        return Endpoint(self._outside_address(), int(port))

    def _outside_address(self) -> str:
        [address] = self._ask(bytes([self.VERSION, self.ADDRESS]), self.OUTSIDE_ADDRESS, self.NETWORK_FAILURE)
        return str(IPv4Address(address))


def _mapped(address: str) -> bytes:
    return IPv6Address(f"::ffff:{address}").packed
