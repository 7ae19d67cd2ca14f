import errno
import socket
from contextlib import suppress
from ipaddress import ip_interface
from unittest.mock import Mock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from peer.net import interfaces
from peer.net.addresses import Endpoint, subscriber
from peer.net.interfaces import MAX_ADDRESSES, nearby, own_addresses, path_to


@pytest.fixture
def machine(monkeypatch):
    monkeypatch.setattr(interfaces, "default_route_address", lambda: "10.0.0.5")
    return lambda *own: monkeypatch.setattr(interfaces, "interfaces", lambda: [*map(ip_interface, own)])


def test_the_home_network_comes_before_containers_and_each_ipv6_network_counts_once(machine):
    machine(
        "127.0.0.1/8",
        "172.17.0.1/16",
        "fe80::1/64",
        "fd00::1/64",
        "2a00::1/64",
        "2a00::2/64",
        "192.168.1.5/24",
    )
    assert own_addresses(None) == ["192.168.1.5", "172.17.0.1", "2a00::2", "fd00::1"]


def test_many_adapters_crowd_out_neither_the_home_network_nor_ipv6(machine):
    machine(*(f"172.{n}.0.1/16" for n in range(17, 30)), "192.168.1.5/24", "2a00::1/64")
    own = own_addresses(None)
    assert (own[0], own[-1], len(own)) == ("192.168.1.5", "2a00::1", MAX_ADDRESSES)


def test_the_default_routes_address_leads_and_dead_adapters_come_last(machine):
    machine(*(f"169.254.{n}.1/16" for n in range(8)), "192.168.122.1/24", "172.17.0.1/16", "10.0.0.5/24")
    assert own_addresses(None)[:4] == ["10.0.0.5", "192.168.122.1", "172.17.0.1", "169.254.0.1"]


def test_a_machine_out_of_file_descriptors_still_knows_its_addresses(monkeypatch):
    known = interfaces.interfaces()
    monkeypatch.setattr("ifaddr.get_adapters", Mock(side_effect=OSError(errno.EMFILE, "Too many open files")))
    assert interfaces.interfaces() == known != []


def test_loopback_serves_when_there_is_nothing_else(machine):
    machine("127.0.0.1/8", "::1/128")
    assert own_addresses(None) == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("address", "path"),
    [
        ("10.1.2.3", "lan"),
        ("::ffff:192.168.1.9", "lan"),
        ("2a00::9", "lan"),
        ("2a01::9", "direct"),
        ("::ffff:11.0.0.1", "direct"),
    ],
)
def test_a_path_is_named_for_how_near_the_address_is(machine, address, path):
    machine("192.168.1.5/24", "2a00::1/64")
    assert path_to(address) == path


def test_a_caller_cannot_pass_for_many_by_changing_its_ipv6_address():
    assert subscriber("2a00::1") == subscriber("2a00::ffff:2") != subscriber("2a00:0:0:1::1")
    assert subscriber("::ffff:11.0.0.1") == subscriber("11.0.0.1") != subscriber("11.0.0.2")


@given(st.builds("{}%{}".format, st.ip_addresses(), st.text("a.é0\0%", max_size=80)) | st.text("0:.f"))
@example("::1%a..b")
def test_any_address_that_a_neighbour_names_is_dropped_or_fit_for_a_socket(host):
    for endpoint in nearby([host], 9):
        with suppress(OSError):
            socket.getaddrinfo(*endpoint, flags=socket.AI_NUMERICHOST)
        assert path_to(endpoint.host) == "lan"


def test_an_endpoint_is_written_as_it_is_typed():
    assert [str(Endpoint(host, 80)) for host in ["10.0.0.1", "::1"]] == ["10.0.0.1:80", "[::1]:80"]
