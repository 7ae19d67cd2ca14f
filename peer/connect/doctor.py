"""`peer doctor`: opens a room that nobody knows the code of, sees who could reach it, and gives advice."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import aclosing, suppress
from pathlib import Path
from random import SystemRandom
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from games.sandbox.process import ProcessRuntime
from matchmaker import contract
from peer import codes
from peer.connect.explain import Reachability
from peer.connect.guest import find_host
from peer.connect.punch import ask_stun
from peer.connect.system import SystemNetwork
from peer.directory import PATIENCE_SECONDS, Directory
from peer.errors import Failure
from peer.net.addresses import Endpoint, is_global, parse
from peer.net.connection import Connection
from peer.net.sockets import resolve
from peer.network import RoomListing, SearchTarget
from peer.protocol import events
from peer.protocol.claims import Claim, CodeClaim, Credential
from peer.settings import Settings

Grade = Literal["ok", "note", "problem", "skipped"]
Graded = tuple[Grade, str]

BEHIND_NAT = {"carrier_nat", "double_nat"}


class Symptoms(Struct, frozen=True):
    """`lan` and `relay` each hold a trial join's round trip, its failure, or None if it was not tried."""

    reachability: Reachability
    lan: float | Failure | None
    relay: float | Failure | None
    sandbox_is_built: bool
    given_addresses: list[str]
    """The host in --address stands for these."""


class DoctorCheck(Struct, frozen=True):
    name: str
    verdict: Grade
    message: str


class Diagnosis(Struct, frozen=True):
    checks: list[DoctorCheck]
    summary: str


async def examine(
    settings: Settings, directory: Directory | None, cache: Path, on_wait: Callable[[str], None]
) -> Diagnosis:
    room = TrialRoom(settings, directory)
    try:
        lan = None if settings.relay_only else await room.try_joining(settings, None)
        await room.wait_for_answers(on_wait)
        reachability = replace(room.host.reachability)
        if reachability.stun:
            reachability.seen_by_stun = await ask_stun(settings, reachability.stun)
        relay = (
            await room.try_joining(replace(settings, relay_only=True), directory)
            if reachability.relayed
            else None
        )
    finally:
        await room.host.close("ended")
    given = [each.host for each in await resolve(reachability.given)] if reachability.given else []
    return diagnose(Symptoms(reachability, lan, relay, ProcessRuntime(cache).is_built(), given))


class TrialRoom:
    """Echoes whatever it is sent, to whoever knows its random password."""

    def __init__(self, settings: Settings, directory: Directory | None) -> None:
        self._credential = Credential(CodeClaim(), secrets.token_urlsafe())
        self._listing = _new_listing()
        self.host = SystemNetwork(settings).open_host(directory, self, self._listing)

    async def wait_for_answers(self, on_wait: Callable[[str], None]) -> None:
        """Wait for the router's answer and the directory's."""
        reachability = self.host.reachability

        def waking() -> bool:
            return (
                isinstance(reachability.directory, Failure)
                and reachability.directory.code == "directory_waking"
            )

        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                while reachability.pending() or waking():
                    on_wait(f"Waiting for {' and '.join(reachability.pending()) or 'the directory to wake'}.")
                    await asyncio.sleep(0.05)

    async def try_joining(self, settings: Settings, directory: Directory | None) -> float | Failure:
        """Return the round trip in milliseconds, or why there was none."""
        try:
            async with aclosing(
                find_host(settings, SearchTarget(directory), self._listing.locator, self._credential)
            ) as found:
                connection = await anext(found)
        except Failure as failure:
            return failure
        loop = asyncio.get_running_loop()
        began = loop.time()
        connection.send(b"{}\n")
        try:
            await connection.receive()
        except (OSError, Failure):
            return connection.closed_because or Failure("connection_lost", "The connection broke at once.")
        finally:
            connection.close()
        return (loop.time() - began) * 1000

    # These make it a `RoomDoor`.

    def password_for(self, claim: Claim) -> str:
        return self._credential.password

    def wrong_password(self, claim: Claim) -> None:
        pass

    def admit(self, connection: Connection, claim: Claim) -> None:
        connection.start(lambda line: connection.send(line + b"\n"), lambda: None)

    def connection_of(self, seat: str) -> None:
        pass

    def listing_changed(self, *, ours: bool) -> None:
        if not ours:
            self._listing = _new_listing()
            self.host.update(self._listing)

    def reach_changed(self, event: events.Reach) -> None:
        pass


def _new_listing() -> RoomListing:
    return RoomListing(codes.draw(SystemRandom(), public=False).locator, secrets.token_urlsafe())


def diagnose(symptoms: Symptoms) -> Diagnosis:
    reachability = symptoms.reachability
    findings: dict[str, Graded] = {
        "interfaces": _interfaces(reachability),
        "mdns": _mdns(reachability, symptoms.lan),
        "router": _router(reachability),
        "outside_address": _outside_address(reachability, symptoms.given_addresses),
        "nat": _nat(reachability),
        "directory": _directory(reachability),
        "relay": _relay(reachability, symptoms.relay),
        "stun": _stun(reachability),
        "sandbox": _sandbox(symptoms.sandbox_is_built),
        "firewall": _firewall(reachability, symptoms.relay),
    }
    if isinstance(symptoms.relay, Failure):
        reachability = replace(reachability, settings=replace(reachability.settings, relay=False))
    return Diagnosis(
        [DoctorCheck(name, *finding) for name, finding in findings.items()], reachability.audience()
    )


def _interfaces(reachability: Reachability) -> Graded:
    addresses = [each.host for each in reachability.local]
    if not addresses:
        return "skipped", "--relay-only listens nowhere."
    if not parse(addresses[0]).is_loopback:
        return "ok", f"Listening on {', '.join(addresses)}."
    cure = "Unset PEER_INTERFACE." if reachability.settings.interface else "Connect to a network."
    return "problem", f"Only this machine's own {addresses[0]} is in use. {cure}"


def _mdns(reachability: Reachability, trial: float | Failure | None) -> Graded:
    if trial is None:
        return "skipped", "--relay-only announces nothing."
    if reachability.no_mdns:
        return "problem", f"{reachability.no_mdns.message} Guests need a link, or --at."
    if isinstance(trial, Failure):
        return "problem", "A trial room could not be found. Let UDP port 5353 through, or join with --at."
    return "ok", "A trial room was found and joined. Guest Wi-Fi may still keep machines apart."


def _router(reachability: Reachability) -> Graded:
    if isinstance(reachability.router, Endpoint):
        return "ok", f"It opened port {reachability.router.port}, and was asked to close it again."
    if reachability.router is None:
        return "skipped", "UPnP is turned off."
    if reachability.given_is_refused:
        return "problem", f"It refused to open the port. {reachability.rule_by_hand()}"
    if reachability.given:
        return "note", f"None could be asked. {reachability.rule_by_hand()}"
    if reachability.router.code in BEHIND_NAT:
        return "note", "It answers, but no port on it can be reached from the internet."
    return "problem", reachability.router.message


def _outside_address(reachability: Reachability, given_addresses: list[str]) -> Graded:
    if given := reachability.given:
        if not given_addresses:
            return "problem", f"--address names {given.host}, and no such name is known. Check its spelling."
        if (seen := reachability.seen_from) not in (None, *given_addresses):
            advice = "Correct it, unless a VPN or a proxy is on the way."
            return (
                "problem",
                f"--address leads to {given_addresses[0]}, but the directory sees {seen}. {advice}",
            )
        return "ok", f"It is {given.host}, as --address says."
    if reachability.outside:
        return "ok", f"It is {reachability.outside.host}."
    if isinstance(reachability.directory, contract.Lease):
        return "note", f"The directory sees {reachability.directory.address}, where no port is open."
    return "skipped", "Neither a router nor a directory gave one."


def _nat(reachability: Reachability) -> Graded:
    router = reachability.router
    if reachability.given:
        if isinstance(router, Endpoint) and not is_global(router.host):
            return "note", f"Your router is behind another, which must pass port {router.port} on to it."
        return "skipped", "--address says how this machine is reached."
    if isinstance(router, Failure) and router.code in BEHIND_NAT:
        return "problem", router.message
    if not reachability.outside:
        return "skipped", "Only a router that answers can tell."
    if (seen := reachability.seen_from) not in (None, reachability.outside.host):
        return "note", f"The directory sees {seen} instead, so a VPN, a proxy or carrier NAT is on the way."
    return "ok", "There is no sign of double NAT or carrier NAT."


def _directory(reachability: Reachability) -> Graded:
    if isinstance(reachability.directory, Failure):
        return "problem", reachability.directory.message
    if reachability.listed:
        return "ok", f"{reachability.settings.directory} listed a trial room."
    return "note", "None is in use. For codes that work online, run `peer config directory URL`."


def _relay(reachability: Reachability, trial: float | Failure | None) -> Graded:
    if isinstance(trial, Failure):
        return "problem", trial.message
    if trial is not None:
        return "ok", f"A trial room was joined through it, with a round trip of {trial:.0f} ms."
    if not reachability.settings.relay:
        return "skipped", "It is turned off."
    if reachability.listed:
        return "note", "This directory has none, so the host or the guest needs an open port."
    return "skipped", "It needs a directory."


def _stun(reachability: Reachability) -> Graded:
    server, seen = reachability.stun, reachability.seen_by_stun
    if reachability.settings.relay_only:
        return "skipped", "--relay-only never punches."
    if not reachability.listed:
        return "skipped", "It needs a directory."
    if server is None:
        return "note", "This directory names no server, so two homes with no open port mostly use the relay."
    if isinstance(seen, Failure):
        return "problem", f"The server is {server}. {seen.message} Relayed guests will mostly stay relayed."
    return "ok", (
        f"{server} sees this machine at {seen}, which is all that it learns. Relayed guests move to a "
        "direct path, unless a router gives each destination another port."
    )


def _firewall(reachability: Reachability, relay_trial: float | Failure | None) -> Graded:
    if reachability.settings.relay_only:
        return "skipped", "--relay-only takes no incoming connections."
    if isinstance(relay_trial, float):
        cure = "Guests then come by the directory's relay, so send them the link."
    else:
        cure = "If that is you, host through a directory that relays: `peer config directory URL`."
    return "note", (
        "It cannot be tested from this side. On Windows and macOS, answer Allow when it asks about incoming "
        "connections (and, on macOS, about the local network). For someone who is not an administrator, "
        f"Windows blocks them whatever the answer, and never asks again. {cure}"
    )


def _sandbox(is_built: bool) -> Graded:
    if is_built:
        return "ok", "It is built."
    return "note", "It is not built yet. The first `peer host` builds it while the room waits."
