"""A sealed network with a private address. On loopback a page would be a secure context."""

import ctypes
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tests.support import require, require_program

ADDRESS = "192.168.7.10"
WIRING = f"""
ip link set lo up
ip link add name eth0 type veth peer name eth1
ip address add {ADDRESS}/24 dev eth0
ip link set eth0 up
ip link set eth1 up
echo ready
exec cat
"""


class Home:
    def __init__(self, pid):
        self._namespace = Path(f"/proc/{pid}/ns/net")
        self.prefix = ("nsenter", f"--net={self._namespace}")
        self.peer_options = {"prefix": self.prefix, "env": {"PEER_INTERFACE": ADDRESS}}

    def call(self, function, *arguments):
        """On a thread that is inside, so that the sockets which it opens are too."""
        with ThreadPoolExecutor(1, initializer=self._enter) as inside:
            return inside.submit(function, *arguments).result()

    def _enter(self):
        with self._namespace.open() as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0


@contextmanager
def sealed_home():
    """The network lasts as long as the process that holds it, which ends with its input."""
    for program in ("ip", "nsenter"):
        require_program(program)
    command = [require_program("unshare"), "--net", "sh", "-ec", WIRING]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        require(holder.stdout.readline(), "making a network namespace needs root")
        yield Home(holder.pid)
