"""What a host may name, and what an offer can make a guest do."""

import socket
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer import codes
from peer.connect.system import SystemNetwork
from peer.errors import Failure
from peer.network import SearchTarget
from peer.protocol import events, messages
from peer.protocol.events import SharedPort
from peer.protocol.state import Rank
from peer.room.sharing import checked_ports
from peer.settings import Settings
from peer.share import loopback
from peer.share.offers import MAX_LISTENS
from peer.ui.links import join_line
from peer.ui.view import View
from tests.support import free_port


def test_ports_are_read_as_people_type_them():
    ports = checked_ports([6000, " 25565/TCP ", "6000/udp"], public=False)
    assert ports == (SharedPort(6000, "tcp"), SharedPort(6000, "udp"), SharedPort(25565, "tcp"))
    assert len(checked_ports(range(1, 17), public=False)) == 32


@pytest.mark.parametrize(
    ("named", "public", "words"),
    [
        *(
            ([bad], False, "from 1 to 65535")
            for bad in ("", "0", "65536", "-1", "80/sctp", "10.0.0.1:80", "٨٠")
        ),
        (range(1, 18), False, "at most 16"),
        (["6000"], True, "public room"),
    ],
)
def test_what_cannot_be_shared_is_refused_with_the_cause(named, public, words):
    with pytest.raises(Failure) as refused:
        checked_ports(named, public=public)
    assert refused.value.code == "bad_share" and words in refused.value.message


@given(st.text("0169/tcpudTCP -²\n", max_size=9))
def test_any_text_names_a_port_or_is_refused(text):
    try:
        assert {each.port for each in checked_ports([text], public=False)} == {int(text.partition("/")[0])}
    except Failure as refusal:
        assert refusal.code == "bad_share" and refusal.message.isprintable()


@pytest.fixture
async def guest(monkeypatch):
    """Takes an offer as it comes off the wire, and gives the events and the addresses listened on."""
    bound, emitted, made = [], [], []
    listen = loopback.listen

    def spy(*arguments):
        sockets = listen(*arguments)
        bound.extend(sock.getsockname() for sock in sockets.values())
        return sockets

    monkeypatch.setattr(loopback, "listen", spy)

    def take(*offers, same_ports=False, public=False):
        network = SystemNetwork(Settings(relay_only=True))
        made.append(network.use_shares(SearchTarget(None), emitted.append, same_ports=same_ports))
        seated = messages.Seated("s", "t", "bob", codes.draw(Random(1), public=public), Rank(1, True, 0, "h"))
        channel = SimpleNamespace(connection=SimpleNamespace(fingerprint="f"), path="relay")
        for ports in offers:
            line = b'{"event":"share_offer","claim":"c","password":"p","ports":[%s]}' % ports.encode()
            if offer := messages.from_host(line):
                made[-1].take_offer(offer, seated, channel)
        return emitted, bound

    yield take
    for each in made:
        await each.close()


async def test_a_host_chooses_neither_the_address_nor_the_port_that_a_guest_listens_on(guest):
    wanted = free_port()
    [event], [(address, port)] = guest(f'{{"port":{wanted},"protocol":"tcp","address":"0.0.0.0:{wanted}"}}')
    assert address == "127.0.0.1" and port != wanted and event.shares[0].address == f"127.0.0.1:{port}"
    assert messages.from_host(b'{"event":"shares","shares":[]}') is None


async def test_same_ports_takes_only_those_that_are_free_and_unprivileged(guest):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        free, taken = free_port(), busy.getsockname()[1]
        offer = ",".join(f'{{"port":{port},"protocol":"tcp"}}' for port in (free, taken, 80))
        (_, privileged, in_use), bound = guest(offer, same_ports=True)
    assert {address for address, _ in bound} == {"127.0.0.1"}
    assert {port for _, port in bound} & {free, taken, 80} == {free}
    assert "Port 80 is privileged" in privileged.message and f"Port {taken} is in use" in in_use.message


async def test_offers_are_bounded_and_a_public_room_makes_none(guest):
    def ports(numbers):
        return ",".join(f'{{"port":{port},"protocol":"udp"}}' for port in numbers)

    assert guest(ports([6000]), public=True) == ([], [])
    assert guest(ports(range(1, 34)), ports([0]), '{"port":1,"protocol":"raw"}') == ([], [])
    assert len(guest(ports(range(1, 33)))[1]) == 16
    _, bound = guest(*(ports([number]) for number in range(1, 200)))
    assert len(bound) == 16 + MAX_LISTENS


def test_the_friends_of_a_host_who_shares_are_sent_a_command_since_a_browser_cannot_play():
    view, link = View(), "https://d.example/j/K7MQ#4XPD"
    view.fold(events.Hosting("K7MQ-4XPD", link))
    view.fold(events.Shares([events.Share(6000, "udp", "127.0.0.1:6000")]))
    assert join_line(view.room) == f'peer join "{link}"'
