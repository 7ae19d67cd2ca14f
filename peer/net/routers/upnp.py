"""What a home router can be asked over UPnP, with the habits of real ones. Every call blocks."""

import json
import random
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import Any

from peer.errors import Failure
from peer.net.addresses import Endpoint
from peer.net.routers.base import LEASE_SECONDS, Router, no_router, refused
from peer.net.sockets import bind

CHILD = Path(__file__).with_name("miniupnpc_child.py")
DESCRIPTION = "Peerlobby"
MAX_PORTS_TRIED = 8
MAX_RULES_READ = 128

# miniupnpc tells its errors apart by these words alone.
CONFLICTS = {"ConflictInMappingEntry", "ConflictWithOtherMechanisms"}
FAILED = "Action Failed"


class UpnpError(Exception):
    """The router's refusal, or the lack of a router, in miniupnpc's words."""


class MiniupnpcProcess:
    """Runs `miniupnpc_child.py`. Whatever happens there, here it is only an error."""

    def __init__(self, interface: str) -> None:
        if not find_spec("miniupnpc"):
            raise Failure(
                "upnp_missing",
                "No router answered PCP or NAT-PMP, and UPnP is off, because miniupnpc is not installed. "
                "Install Peerlobby on Python 3.13, or with its `upnp` extra.",
            )
        try:
            # Ctrl-C must not reach it, since it has yet to remove the rule. It ends with its input.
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


class UpnpRouter(Router):
    protocol = "UPnP"

    _upnp: MiniupnpcProcess | None = None
    _forwarded: int | None = None

    def find(self) -> None:
        with self._lock:
            if self._released:
                raise no_router()
            self._upnp = MiniupnpcProcess(self.inside_address)
        try:
            self._call("discover")
            self._call("selectigd")
            self.inside_address = str(self._call("lanaddr"))
        except UpnpError:
            raise no_router() from None

    def _forward(self, preferred: int) -> Endpoint:
        address = self._outside_address()
        self._check_public(address)
        others = [] if self._wish.outside else random.sample(range(20000, 60000), MAX_PORTS_TRIED - 1)
        for outside in [preferred, *others]:
            if not self._released and self._claim(outside, self._wish.port):
                self._forwarded = outside
                return Endpoint(address, outside)
        raise Failure("upnp_refused", "Your router says that every port we asked for is taken.")

    def _release(self) -> None:
        with suppress(UpnpError, Failure):
            # After a reboot the outside port may be somebody else's.
            if self._forwarded and self._rule(self._forwarded)[0] in (None, self._inside(self._wish.port)):
                self._call("deleteportmapping", self._forwarded, "TCP")
        if self._upnp:
            self._upnp.close()

    def _call(self, name: str, *arguments: str | int) -> Any:  # noqa: ANN401
        assert self._upnp
        return self._upnp.call(name, *arguments)

    def _outside_address(self) -> str:
        """The router's own word on whether it is connected is often wrong, so this is asked instead."""
        try:
            return str(self._call("externalipaddress"))
        except UpnpError as error:
            if str(error) != FAILED:  # It is a television, say, or a router that has gone.
                raise no_router() from None
            return ""

    def _claim(self, outside: int, port: int) -> bool:
        # Look first, for some routers overwrite a stranger's rule without a word.
        target, seconds_left = self._rule(outside)
        if target not in (None, self._inside(port)):
            return False
        if self._add(outside, port):
            return True
        if target is None:  # A router that will not show its rules leaves us only our memory.
            return outside == self._forwarded
        # The rule is ours, and this router will not renew one in place.
        if 0 < seconds_left < LEASE_SECONDS / 2:
            with suppress(UpnpError):
                self._call("deleteportmapping", outside, "TCP")
            return self._add(outside, port)
        return True

    def _add(self, outside: int, port: int) -> bool:
        """Return False for a conflict. A finite lease comes first, so that a crash's rule soon expires."""
        for lease in (LEASE_SECONDS, 0):
            try:
                self._call(
                    "addportmapping", outside, "TCP", self.inside_address, port, DESCRIPTION, "", lease
                )
            except UpnpError as error:
                reason = str(error)
                if reason in CONFLICTS:
                    return False
            else:
                if not lease and self._forwarded is None:
                    self._sweep()
                return True
        raise refused(reason)

    def _sweep(self) -> None:
        """Remove the permanent rules that our crashes left: ours by name and address, with no listener."""
        with suppress(UpnpError):
            rules = takewhile(bool, (self._call("getgenericportmapping", n) for n in range(MAX_RULES_READ)))
            for outside, protocol, (address, port), description, *_ in list(rules):
                if (protocol, address, description) == ("TCP", self.inside_address, DESCRIPTION):
                    with suppress(Failure):
                        bind(address, port).close()
                        self._call("deleteportmapping", outside, "TCP")

    def _rule(self, outside: int) -> tuple[Endpoint | None, int]:
        """Ask where an outside port leads, and how many seconds of its lease are left."""
        with suppress(UpnpError):
            if rule := self._call("getspecificportmapping", outside, "TCP"):
                address, port, _, _, seconds_left = rule
                return Endpoint(address, port), seconds_left
        return None, 0

    def _inside(self, port: int) -> Endpoint:
        return Endpoint(self.inside_address, port)


def _broken() -> Failure:
    return Failure(
        "upnp_broken",
        "No router answered PCP or NAT-PMP, and UPnP's library, miniupnpc, stopped working. "
        "Forward a port by hand, and give it with --address.",
    )
