"""The doctor's advice, for symptoms that are given. The lab has it find real ones."""

import pytest

from matchmaker import contract
from peer.connect.doctor import Symptoms, diagnose
from peer.connect.explain import Reachability
from peer.net.addresses import Endpoint
from peer.net.routers.base import no_router
from peer.settings import Settings

LEASE = contract.Lease("host", 70, "11.0.0.7", True)


def checks(*, address=None, stands_for=(), router=None, directory=LEASE, relay=None):
    reachability = Reachability(
        settings=Settings(address=address),
        local=[Endpoint("192.168.1.5", 4000)],
        router=router or no_router(),
        directory=directory,
    )
    report = diagnose(Symptoms(reachability, 1.0, relay, True, list(stands_for)))
    return {check.name: f"{check.verdict}: {check.message}" for check in report.checks}


@pytest.mark.parametrize(
    ("stands_for", "words"),
    [
        (["11.0.0.7"], "ok: It is home.example"),
        (["11.0.0.8"], "problem: --address leads to 11.0.0.8, but the directory sees 11.0.0.7."),
        ([], "problem: --address names home.example, and no such name is known."),
    ],
)
def test_a_given_address_is_compared_with_what_the_directory_sees(stands_for, words):
    found = checks(address=("home.example", 4000), stands_for=stands_for)
    assert found["outside_address"].startswith(words)
    assert found["router"].startswith("note") and "to 192.168.1.5:4000 by hand" in found["router"]


def test_an_inner_router_that_opens_the_given_port_is_no_proof_of_the_outer_one():
    found = checks(address=("11.0.0.7", 4000), stands_for=["11.0.0.7"], router=Endpoint("192.168.0.2", 4000))
    assert found["nat"] == "note: Your router is behind another, which must pass port 4000 on to it."


def test_a_host_who_cannot_open_the_firewall_is_pointed_to_the_directory():
    alone, relayed = checks(directory=None)["firewall"], checks(relay=20.0)["firewall"]
    assert "not an administrator" in alone and "never asks again" in alone
    assert "peer config directory" in alone and "send them the link" in relayed
