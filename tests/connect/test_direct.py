from collections import Counter

import pytest

from peer import codes
from peer.connect import direct
from peer.network import SearchTarget
from peer.protocol import messages
from peer.protocol.state import Rank
from tests.net.doors import End
from tests.net.rooms import LOOPBACK, Host, join, patient_closing, shared_directory  # noqa: F401


class Channel(End):
    """A relayed guest's, whose host declines to punch."""

    offers = 0

    async def exchange(self, offer):
        self.offers += 1
        return messages.IceAnswer(offer.ice.username)


@pytest.mark.parametrize("host_hides", [False, True])
async def test_a_relayed_guest_moves_unless_its_host_hides_and_then_shows_it_no_address(
    directory, monkeypatch, host_hides
):
    monkeypatch.setattr(direct, "RETRY_SECONDS", ())
    async with Host(directory, relay_only=host_hides) as host:
        guest = Channel(await join(directory, host.locator, settings={"relay_only": True}))
        at_host = await host.guest()
        host.seated["seat-1"] = at_host.connection
        code = codes.Code(host.locator, "4XPD")
        seated = messages.Seated("seat-1", "token", "bob", code, Rank(1, True, 0, "h"))

        moved = await direct.leave_relay(LOOPBACK, SearchTarget(directory), guest, lambda: seated, Counter())

        guest.send(b"still here\n")
        assert await at_host.next() == b"still here" and host.admitted.empty()
        if host_hides:
            assert (moved, guest.connection.path, guest.offers) == (False, "relay", 0)
        else:
            assert (moved, guest.connection.path, at_host.connection.path) == (True, "lan", "lan")
