"""How one player uses the network."""

from msgspec import Struct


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
