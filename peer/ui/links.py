"""What a friend needs in order to join, and putting it on the clipboard."""

from ipaddress import ip_address

import pyperclip

from peer.threads import in_thread
from peer.ui.view import RoomView


def way_in(room: RoomView) -> str:
    """The one line to send to a friend who has no settings."""
    if not room.link and _port_is_open(room) and (command := by_address(room)):
        return command
    if not (link := room.link or room.lan_link):
        return f"peer join {room.code}"
    # A bare link would open in a browser, which cannot use a shared port.
    return f'peer join "{link}"' if room.shares else link


def most_wanted(room: RoomView) -> str:
    """What a player will paste next: a guest, the address of the shared game; a host, the way in."""
    return room.shares[0].address if room.shares and not room.hosting else way_in(room)


def browser_link(room: RoomView) -> str | None:
    """The link for a QR code: the directory's if a browser can come by it, and else the LAN's."""
    if room.link and (reach := room.reach):
        # A host that listens and yet serves no page has turned browsers away.
        welcome = room.lan_link or not reach.addresses
        if welcome and reach.relay and room.link.startswith("https://"):
            return room.link
    return room.lan_link


def by_address(room: RoomView) -> str | None:
    """The way in that needs neither a directory nor mDNS."""
    if not (room.reach and room.reach.addresses):
        return None
    address = room.reach.addresses[0]
    # Shells take the brackets of an IPv6 address for a pattern.
    return f"peer join {room.code} --at " + (f'"{address}"' if "[" in address else address)


def _port_is_open(room: RoomView) -> bool:
    if not (room.reach and room.reach.addresses):
        return False
    host = room.reach.addresses[0].rpartition(":")[0].strip("[]")
    try:
        return ip_address(host).is_global
    except ValueError:  # Only `--address` gives a name, for a port that was forwarded by hand.
        return True


async def copy(text: str) -> bool:
    """False where there is no clipboard, or it did not take the text."""
    try:
        await in_thread(pyperclip.copy, text)
        # pyperclip ignores its programs' exit status, so reading back is the only proof.
        return await in_thread(pyperclip.paste) == text
    except (pyperclip.PyperclipException, OSError, UnicodeError):
        return False
