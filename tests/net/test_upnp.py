"""The real miniupnpc against routers with every known fault. The lab has the real miniupnpd."""

import socket
from random import Random
from types import SimpleNamespace

import pytest

from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.routers import mapping
from peer.net.routers.base import LEASE_SECONDS, PortWish
from peer.net.routers.upnp import MAX_PORTS_TRIED, UpnpRouter
from tests.net.gateway import Fault, Gateway, Rule, new_interface
from tests.support import free_port

US = "127.0.0.1"


@pytest.fixture(scope="module")
def found():
    """A search takes a second, so the tests share one gateway and one process that has found it."""
    with Gateway(new_interface()) as gateway:
        finder = UpnpRouter(gateway.interface, PortWish(0))
        finder.find()
        yield gateway, finder
        finder.release()


@pytest.fixture
def gateway(found):
    found[0].reset()
    return found[0]


@pytest.fixture
def port():
    with socket.create_server((US, 0)) as listening:
        yield listening.getsockname()[1]


@pytest.fixture
def router(found, port):
    router = UpnpRouter(found[1].inside_address, PortWish(port))
    router._upnp = SimpleNamespace(call=found[1]._upnp.call, close=lambda: None)
    return router


def test_a_port_is_opened_on_a_finite_lease_and_closed_again(gateway, router, port):
    gateway.status = "Disconnected"  # Many say so while they work.
    assert router.forward(port) == Endpoint("11.0.0.7", port)
    assert gateway.rules == {port: Rule(US, port, lease=LEASE_SECONDS)}
    router.release()
    assert gateway.rules == {}


@pytest.mark.parametrize("error", [725, 402])
def test_a_router_that_refuses_finite_leases_is_asked_for_a_permanent_one(gateway, router, port, error):
    gateway.refusal = lambda _, rule: rule.lease and error
    router.forward(port)
    assert [rule.lease for rule in gateway.asked] == [LEASE_SECONDS, 0]
    router.release()
    assert gateway.rules == {}


def test_permanent_rules_left_by_our_crashes_are_swept_and_no_others(gateway, router, port):
    gateway.refusal = lambda _, rule: rule.lease and 725
    with socket.create_server((US, 0)) as another_room:
        kept = {
            2001: Rule(US, another_room.getsockname()[1]),
            2002: Rule("192.168.1.9", free_port()),
            2003: Rule(US, free_port(), "Another program"),
        }
        gateway.rules = {2000: Rule(US, free_port()), **kept}
        router.forward(port)
    assert gateway.rules == {**kept, port: Rule(US, port)}


@pytest.mark.parametrize("shows_rules", [True, False])
def test_a_strangers_port_is_left_alone(gateway, router, port, shows_rules):
    theirs = {port: Rule("192.168.1.9", 80, "Console")}
    gateway.rules, gateway.shows_rules = dict(theirs), shows_rules
    if not shows_rules:
        gateway.refusal = lambda outside, _: outside in gateway.rules and 718
    outside = router.forward(port).port
    assert gateway.rules == {**theirs, outside: Rule(US, port, lease=LEASE_SECONDS)} and outside != port
    router.release()
    assert gateway.rules == theirs


def test_a_port_that_passed_to_a_stranger_is_not_closed(gateway, router, port):
    router.forward(port)
    gateway.rules[port] = theirs = Rule("192.168.1.9", 80)
    router.release()
    assert gateway.rules == {port: theirs}


@pytest.mark.parametrize(("left", "after"), [(0, 0), (500, 500), (30, LEASE_SECONDS)])
def test_our_own_rule_is_kept_when_renewing_it_conflicts(gateway, router, port, left, after):
    gateway.rules[port] = Rule(US, port, lease=left)
    gateway.refusal = lambda outside, _: outside in gateway.rules and 718
    assert router.forward(port).port == port
    assert gateway.rules == {port: Rule(US, port, lease=after)}
    router.release()
    assert gateway.rules == {}


def test_our_own_rule_is_kept_by_a_router_that_will_not_show_it(gateway, router, port):
    gateway.shows_rules = False
    gateway.refusal = lambda outside, _: outside in gateway.rules and 718
    assert router.forward(port) == router.forward(port)
    router.release()
    assert gateway.rules == {}


def test_only_so_many_ports_are_tried(gateway, router, port):
    gateway.refusal = lambda *_: 718
    with pytest.raises(Failure, match="every port"):
        router.forward(port)
    assert len(gateway.asked) == MAX_PORTS_TRIED


def test_a_router_that_refuses_this_device_names_the_setting(gateway, router, port):
    gateway.refusal = lambda *_: 606
    with pytest.raises(Failure, match=r"not authorized.*settings") as refusal:
        router.forward(port)
    assert refusal.value.code == "upnp_refused"


def test_a_router_with_no_public_address_is_named_for_what_it_is(gateway, router, port):
    for outside, words in [
        ("192.168.0.2", "double NAT"),
        ("100.64.3.4", "carrier NAT"),
        ("", "carrier NAT"),
        ("0.0.0.0", "carrier NAT"),
        ("\x1b[2J", "carrier NAT"),
        ("2a00::1%\x1b[2J", "carrier NAT"),
    ]:
        gateway.outside = outside
        with pytest.raises(Failure, match=words):
            router.forward(port)
    assert gateway.rules == {}


def test_any_answer_gives_an_endpoint_or_a_reason(gateway, router, port, monkeypatch):
    random, act = Random(1), gateway.act
    odd = ["", "-1", "9" * 30, "x" * 5000, "\x1b[2J", "é", "%s%n", "<", "&#0;", "::1"]

    def act_oddly(action, arguments):
        if random.random() < 0.1:
            raise Fault(random.choice([*odd, 501, 718]))
        answer = act(action, arguments)
        return {name: random.choice([value] * 30 + odd) for name, value in answer.items()}

    monkeypatch.setattr(gateway, "act", act_oddly)
    gateway.refusal = lambda _, rule: rule.lease and 725
    for _ in range(30):
        gateway.rules = {2000: Rule(US, free_port()), **random.choice([{}, {port: Rule(US, port, lease=9)}])}
        try:
            assert router.forward(port).host == "11.0.0.7"
        except Failure as failure:
            assert failure.code in mapping.FAILURES and failure.message.isprintable()
        router._forwarded = None  # So that it sweeps again.
