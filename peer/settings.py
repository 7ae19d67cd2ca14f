"""How one player uses the network."""

from typing import Self

from msgspec import Struct
from msgspec.structs import replace


class Settings(Struct, frozen=True, kw_only=True):
    directory: str | None = None
    """The directory's URL, with no trailing slash."""
    lan_only: bool = False
    """Use no directory, not even the one that a link names."""
    interface: str | None = None
    """The one local address to listen, announce and look for a router on; None for all of them."""
    upnp: bool = True
    relay: bool = True
    relay_only: bool = False
    """Never show this machine's address to another player: no listening, dialling, mDNS or UPnP."""
    browsers: bool = True
    """Take guests in browsers, and serve them a page on the LAN."""
    port: int = 0
    """The port to host on; 0 for any free one."""
    address: tuple[str, int] | None = None
    """An outside address and port that was forwarded to this machine by hand."""

    def resuming(self, saved: "Settings") -> Self:
        """For a room that was opened with the `saved` settings. It is never opened wider than it was."""
        return replace(
            self,
            lan_only=self.lan_only or saved.lan_only,
            upnp=self.upnp and saved.upnp,
            relay=self.relay and saved.relay,
            relay_only=self.relay_only or saved.relay_only,
            browsers=self.browsers and saved.browsers,
            port=self.port or saved.port,
            address=self.address or saved.address,
        )
