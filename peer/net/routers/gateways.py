"""The IPv4 gateways of this machine's default routes, which each system tells in its own way."""

import socket
import sys
from contextlib import suppress
from subprocess import SubprocessError

NONE = "0.0.0.0"


def default_gateways() -> list[str]:
    """It may block."""
    with suppress(OSError, SubprocessError):
        return [gateway for gateway in dict.fromkeys(_ask_system()) if gateway != NONE]
    return []


def _dotted(address: int) -> str:
    return socket.inet_ntoa(address.to_bytes(4, sys.byteorder))


if sys.platform == "linux":
    from pathlib import Path

    def _ask_system() -> list[str]:
        routes = map(str.split, Path("/proc/net/route").read_text(errors="replace").splitlines()[1:])
        return [_dotted(int(gateway, 16)) for _, to, gateway, *_ in routes if not int(to, 16)]

elif sys.platform == "win32":
    import ctypes

    from peer.net.interfaces import FAR_AWAY

    def _ask_system() -> list[str]:
        route = (ctypes.c_uint32 * 14)()  # A MIB_IPFORWARDROW, whose fourth field is the next hop.
        to = ctypes.c_uint32.from_buffer_copy(socket.inet_aton(FAR_AWAY))
        failed = ctypes.windll.iphlpapi.GetBestRoute(to, 0, route)
        return [] if failed else [_dotted(route[3])]

else:
    import re
    from subprocess import check_output

    def _ask_system() -> list[str]:
        table = check_output(["/usr/sbin/netstat", "-rn", "-f", "inet"], timeout=2, text=True)
        return re.findall(r"^default\s+(\d+\.\d+\.\d+\.\d+)", table, re.MULTILINE)
