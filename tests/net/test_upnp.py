"""The real miniupnpc against routers with every known fault. The lab has the real miniupnpd."""

import asyncio
import socket
import sys

import pytest

from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.routers import mapping
from peer.net.routers.base import LEASE_SECONDS, PortWish
from peer.net.routers.mapping import Mapping
from peer.net.routers.upnp import MAX_PORTS_TRIED, UpnpRouter
from tests.net.gateway import Device, Gateway, Rule, new_interface
from tests.support import eventually, free_port

US = "127.0.0.1"


@pytest.fixture
def gateway(monkeypatch):
    with Gateway(new_interface()) as gateway:
        monkeypatch.setattr(mapping, "router_facing", lambda interface: [gateway.interface])
        yield gateway


@pytest.fixture
def port():
    with socket.create_server((US, 0)) as listening:
        yield listening.getsockname()[1]


@pytest.fixture
def router(gateway, port):
    router = UpnpRouter(gateway.interface, PortWish(port))
    router.find()
    yield router
    router.release()


async def open_briefly(port=4000, outside=None):
    held = Mapping(None, port, outside=outside)
    try:
        return await held.opened()
    finally:
        await asyncio.wait([held.release()])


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
    ]:
        gateway.outside = outside
        with pytest.raises(Failure, match=words):
            router.forward(port)
    assert gateway.rules == {}


async def test_a_television_that_answers_first_is_passed_over(gateway):
    with Device(gateway.interface):
        assert (await open_briefly()).host == "11.0.0.7"


async def test_the_interface_that_leads_to_the_internet_wins(gateway, monkeypatch):
    with Device(new_interface()) as television, Gateway(new_interface()) as vpn:
        vpn.outside, vpn.delay = "10.8.0.1", 0
        interfaces = [television.interface, vpn.interface, gateway.interface]
        monkeypatch.setattr(mapping, "router_facing", lambda interface: interfaces)
        assert (await open_briefly()).host == "11.0.0.7"
        interfaces.pop()
        with pytest.raises(Failure, match="double NAT"):
            await open_briefly()


async def test_a_missing_miniupnpc_is_explained(gateway, monkeypatch):
    monkeypatch.setitem(sys.modules, "miniupnpc", None)
    with pytest.raises(Failure, match="miniupnpc is not installed"):
        await open_briefly()


@pytest.mark.parametrize(
    "library",
    [
        "import os; os.write(1, b'noise'); os.write(2, b'noise'); os.abort()",
        "import os\nclass UPnP:\n    def __init__(self, **_): self.discover = lambda: os._exit(5)",
    ],
)
async def test_a_miniupnpc_that_crashes_takes_nothing_along(gateway, monkeypatch, tmp_path, capfd, library):
    (tmp_path / "miniupnpc.py").write_text(library)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Failure, match="miniupnpc, stopped working"):
        await open_briefly()
    assert capfd.readouterr() == ("", "")


async def test_a_router_in_a_dmz_opens_the_very_port_that_the_player_named(gateway, port):
    gateway.outside = "192.168.0.2"
    assert (await open_briefly(port, outside=4000)).port == 4000
    gateway.rules[4000] = Rule("192.168.1.9", 80)
    with pytest.raises(Failure, match="is taken"):
        await open_briefly(port, outside=4000)
    assert gateway.asked == [Rule(US, port, lease=LEASE_SECONDS)]


async def test_a_rebooted_router_is_found_and_asked_again(gateway, port, monkeypatch):
    monkeypatch.setattr(mapping, "RENEW_SECONDS", 0.2)
    told = []
    held = Mapping(None, port, told.append)
    assert await held.opened() == Endpoint("11.0.0.7", port)
    gateway.reboot("11.0.0.8")
    await eventually(lambda: told[-1] == Endpoint("11.0.0.8", port))
    assert list(gateway.rules) == [port]
    await asyncio.wait([held.release()])
    assert gateway.rules == {}


async def test_a_frozen_router_holds_up_nobody_and_its_late_rule_is_removed(gateway, port):
    def freeze(*_):
        gateway.awake.clear()
        gateway.awake.wait()

    gateway.refusal = freeze
    held = Mapping(None, port)
    await eventually(lambda: not gateway.awake.is_set())
    await asyncio.wait([held.release()])
    gateway.awake.set()
    await eventually(lambda: gateway.deleted)
    assert gateway.rules == {}
