"""Our side of `miniupnpc_child.py`. Whatever happens there, here it is only an error. Every call blocks."""

import json
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from peer.errors import Failure

CHILD = Path(__file__).with_name("miniupnpc_child.py")


class UpnpError(Exception):
    """The router's refusal, or the lack of a router, in miniupnpc's words."""


class MiniupnpcProcess:
    def __init__(self, interface: str) -> None:
        if not find_spec("miniupnpc"):
            raise Failure(
                "upnp_missing",
                "No router answered PCP or NAT-PMP, and UPnP is off, because miniupnpc is not installed. "
                "Install Peerlobby on Python 3.13, or with its `upnp` extra.",
            )
        try:
            # Out of Ctrl-C's reach, because it is still needed to remove the rule. It ends with its input.
            self._process = subprocess.Popen(
                [sys.executable, "-P", CHILD, interface],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError:
            raise _broken() from None

    def call(self, name: str, *arguments: str | int) -> Any:  # noqa: ANN401
        """Call a method of `miniupnpc.UPnP`, or read an attribute."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            requests.write(json.dumps([name, *arguments]).encode() + b"\n")
            requests.flush()
            reply = json.loads(replies.readline())
        except (OSError, ValueError):
            raise _broken() from None
        if "error" in reply:
            raise UpnpError(reply["error"])
        return reply["result"]

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def _broken() -> Failure:
    return Failure(
        "upnp_broken",
        "No router answered PCP or NAT-PMP, and UPnP's library, miniupnpc, stopped working. "
        "Forward a port by hand, and give it with --address.",
    )
