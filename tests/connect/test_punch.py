"""What a host does with offers to punch."""

from peer.connect.punch import MAX_ATTEMPTS, MAX_ATTEMPTS_A_GUEST
from peer.protocol import messages
from tests.net.rooms import Host, patient_closing, shared_directory  # noqa: F401
from tests.support import eventually

OFFER = messages.IceOffer(messages.IceDescription("name", "p" * 22, ()))


class Guest:
    def __init__(self):
        self.answers = []

    def send(self, line):
        self.answers.append(messages.from_host(line))


async def answers_to(host, guest, offers):
    for _ in range(offers):
        host.way_in.answer_offer(OFFER, guest)
    await eventually(lambda: len(guest.answers) == offers)
    return [answer.ice for answer in guest.answers]


async def test_a_host_that_hides_its_address_declines(directory):
    async with Host(directory, relay_only=True) as host:
        assert await answers_to(host, Guest(), 1) == [None]


async def test_a_host_names_only_its_interface_and_limits_its_attempts(monkeypatch):
    monkeypatch.setattr("peer.connect.punch.CHECK_SECONDS", 100)
    async with Host() as host:
        declined, *taken = await answers_to(host, Guest(), MAX_ATTEMPTS_A_GUEST + 1)
        assert declined is None
        assert [[each.host for each in ice.candidates] for ice in taken] == [["127.0.0.1"]] * len(taken)
        others = [await answers_to(host, Guest(), 1) for _ in range(MAX_ATTEMPTS)]
        assert others.count([None]) == MAX_ATTEMPTS_A_GUEST
