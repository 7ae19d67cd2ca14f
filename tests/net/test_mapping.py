"""Finding a router, keeping a port open there and letting it go, with the real miniupnpc."""

import asyncio
import socket
import sys

import pytest

from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.routers import mapping
from peer.net.routers.base import LEASE_SECONDS
from peer.net.routers.mapping import Mapping
from tests.net.gateway import Device, Gateway, Rule, new_interface
from tests.support import eventually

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


async def open_briefly(port=4000, outside=None):
    held = Mapping(None, port, outside=outside)
    try:
        return await held.opened()
    finally:
        await asyncio.wait([held.release()])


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
