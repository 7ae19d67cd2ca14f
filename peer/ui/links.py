"""What a friend needs in order to join: a line to send, and a QR code."""

from functools import lru_cache
from ipaddress import ip_address
from itertools import zip_longest

import segno

from peer.ui.view import RoomView

QR_BORDER = 2
_BLOCKS = " ▀▄█"


def join_line(room: RoomView) -> str:
    """Return the one line to send to a friend who has no settings."""
    if not room.link and _port_is_open(room) and (command := join_by_address(room)):
        return command
    if not (link := room.link or room.lan_link):
        return f"peer join {room.code}"
    # A bare link would open in a browser, which cannot use a shared port.
    return f'peer join "{link}"' if room.shares else link


def text_to_copy(room: RoomView) -> str:
    """Return what the player will paste next.

    For a guest that is the address of a shared port, and for a host it is the line to send to friends.
    """
    return room.shares[0].address if room.shares and not room.hosting else join_line(room)


def browser_link(room: RoomView) -> str | None:
    """Return the link for a QR code: the directory's if it has TLS, or else whichever a browser can use."""
    if room.link and (reach := room.reach):
        # A host that listens and yet serves no page has turned browsers away.
        welcome = room.lan_link or not reach.addresses
        if welcome and reach.relay and (room.link.startswith("https://") or not room.lan_link):
            return room.link
    return room.lan_link


def join_by_address(room: RoomView) -> str | None:
    """Return the command that joins with neither a directory nor mDNS."""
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


def qr_modules(link: str, border: int = 0) -> list[tuple[int, ...]]:
    """Return the QR code's rows, in which 1 is dark. There are none for a link that is too long."""
    try:
        return [tuple(row) for row in segno.make_qr(link, error="l").matrix_iter(border=border)]
    except segno.DataOverflowError:
        return []


@lru_cache(maxsize=4)
def qr_text(link: str) -> tuple[str, ...]:
    """Return the QR code as rows of characters, to be drawn in black on white."""
    rows = qr_modules(link, QR_BORDER)
    pairs = zip_longest(rows[::2], rows[1::2], fillvalue=(0,) * len(rows))
    return tuple(
        "".join(_BLOCKS[upper + 2 * lower] for upper, lower in zip(*pair, strict=True)) for pair in pairs
    )
