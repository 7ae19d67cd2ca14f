"""A browser with the directory's page meets the host at the relay, and encrypts to the key in its slot."""

from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from matchmaker import contract
from peer.net import browser
from peer.net.connection import Connection
from peer.session.paths.base import Entrance, NetworkPath

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey


class BrowserRelayEntrance(Entrance):
    def describe(self, slot: contract.Announcement) -> contract.Announcement:
        key = self._key.public_key().public_bytes_raw().hex() if self._is_open else None
        return replace(slot, browsers=self.host.settings.browsers, noise_key=key)

    def on_knock(self, knock: contract.Knock) -> None:
        if isinstance(knock, contract.RelayKnock) and knock.browser and self._is_open:
            self.host.listener.adopt(self._meet(knock.relay), "relay")

    @property
    def _is_open(self) -> bool:
        return self.host.settings.browsers and self.host.settings.relay

    @cached_property
    def _key(self) -> "X25519PrivateKey":
        # It takes 10 ms, and guests need none.
        from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

        return X25519PrivateKey.generate()

    async def _meet(self, relay: contract.RelayPass) -> tuple[Connection, str | None]:
        # These take 40 ms, and many rooms never see a browser.
        from peer.net.noise import NoiseSocket
        from peer.net.relay import open_websocket

        meeting = await open_websocket(relay)
        try:
            channel = await NoiseSocket.accept(meeting, self._key.private_bytes_raw())
        except BaseException:
            meeting.abort()
            raise
        connection = Connection(browser.BrowserStream(channel, "relay", lambda: meeting.failure))
        meeting.on_warning = connection.stream_warned
        return await browser.answer(connection, self.host.door, channel.handshake_hash)


PATH = NetworkPath(BrowserRelayEntrance)
