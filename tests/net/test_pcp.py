"""PCP and NAT-PMP against a gateway on loopback that answers anything. The lab has the real miniupnpd."""

import socket
import struct
import threading
from ipaddress import IPv4Address

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.routers import pcp
from peer.net.routers.base import PortWish
from peer.net.routers.mapping import FAILURES

US, OUTSIDE = "127.0.0.1", socket.inet_aton("11.0.0.7")
either = pytest.mark.parametrize("kind", [pcp.PcpRouter, pcp.NatPmpRouter])


def grant(request):
    """As the RFCs lay it out, for outside port 5000."""
    head = struct.pack("!BBxx", request[0], request[1] | 0x80)
    match request[:2]:
        case b"\2\0":
            return head + bytes(20)
        case b"\2\1":
            rule = request[24:42] + struct.pack("!H10x", 5000) + b"\xff\xff" + OUTSIDE
            return head + request[4:8] + bytes(16) + rule
        case b"\0\0":
            return head + bytes(4) + OUTSIDE
    return head + bytes(4) + request[4:6] + struct.pack("!H", 5000) + request[8:]


@pytest.fixture(scope="module")
def forward():
    """Opens a port and closes it, at a gateway whose every answer passes through `damage`."""
    with socket.socket(type=socket.SOCK_DGRAM) as sock, pytest.MonkeyPatch.context() as patch:
        sock.bind((US, 0))
        patch.setattr(pcp, "PORT", sock.getsockname()[1])
        patch.setattr(pcp, "WAITS", [20])

        def serve():
            while (received := sock.recvfrom(2000))[0]:
                sock.sendto(forward.damage(grant(received[0])), received[1])

        def forward(kind, damage):
            forward.damage, router = damage, kind(US, PortWish(4000), US)
            try:
                router.find()
                return router.forward(4000)
            except Failure as failure:
                assert failure.code in FAILURES and failure.message.isprintable()
                return failure.code
            finally:
                router.release()

        serving = threading.Thread(target=serve, daemon=True)
        serving.start()
        yield forward
        sock.sendto(b"", sock.getsockname())
        serving.join()


@either
def test_a_grant_a_refusal_and_a_private_address_are_told_apart(forward, kind):
    assert forward(kind, bytes) == Endpoint("11.0.0.7", 5000)
    assert forward(kind, lambda answer: answer[:3] + b"\2" + answer[4:]) == "upnp_refused"
    assert forward(kind, lambda answer: answer.replace(OUTSIDE, bytes([10, 0, 0, 1]))) == "double_nat"
    assert forward(kind, lambda answer: answer[:-1]) == "no_router"


@either
@given(st.integers(0, 60), st.binary(max_size=4), st.just(70) | st.integers(0, 70))
@example(44, b"\x2a\0", 60)
def test_any_answer_gives_a_public_endpoint_or_a_reason(forward, kind, at, written, length):
    outcome = forward(kind, lambda answer: (answer[:at] + written + answer[at + len(written) :])[:length])
    assert outcome in FAILURES or (IPv4Address(outcome.host).is_global and 0 < outcome.port < 2**16)
