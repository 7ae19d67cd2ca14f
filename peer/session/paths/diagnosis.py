"""What the doctor makes of an examination: a verdict on each part, and what to change."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from matchmaker import contract
from peer.errors import Failure
from peer.net.addresses import Endpoint, parse
from peer.session.paths.audience import FIREWALL_HINT, Reachability

Grade = Literal["ok", "note", "problem", "skipped"]
Finding = tuple[Grade, str]

BEHIND_NAT = {"carrier_nat", "double_nat"}


class Symptoms(Struct, frozen=True):
    reachability: Reachability
    lan: float | Failure | None
    """The round trip of a trial join in milliseconds, or why it failed; None if it was not tried."""
    relay: float | Failure | None
    sandbox_is_built: bool


class Check(Struct, frozen=True):
    name: str
    verdict: Grade
    message: str


class Report(Struct, frozen=True):
    checks: list[Check]
    summary: str


def diagnose(symptoms: Symptoms) -> Report:
    reachability = symptoms.reachability
    findings: dict[str, Finding] = {
        "interfaces": _interfaces(reachability),
        "mdns": _mdns(reachability, symptoms.lan),
        "router": _router(reachability),
        "outside_address": _outside_address(reachability),
        "nat": _nat(reachability),
        "directory": _directory(reachability),
        "relay": _relay(reachability, symptoms.relay),
        "stun": _stun(reachability),
        "sandbox": _sandbox(symptoms.sandbox_is_built),
        "firewall": ("note", f"It cannot be tested from this side. {FIREWALL_HINT}"),
    }
    if isinstance(symptoms.relay, Failure):
        reachability = replace(reachability, settings=replace(reachability.settings, relay=False))
    return Report([Check(name, *finding) for name, finding in findings.items()], reachability.audience())


def _interfaces(reachability: Reachability) -> Finding:
    addresses = [each.host for each in reachability.local]
    if not addresses:
        return "skipped", "--relay-only listens nowhere."
    if not parse(addresses[0]).is_loopback:
        return "ok", f"Listening on {', '.join(addresses)}."
    cure = "Unset PEER_INTERFACE." if reachability.settings.interface else "Connect to a network."
    return "problem", f"Only this machine's own {addresses[0]} is in use. {cure}"


def _mdns(reachability: Reachability, trial: float | Failure | None) -> Finding:
    if trial is None:
        return "skipped", "--relay-only announces nothing."
    if reachability.no_mdns:
        return "problem", f"{reachability.no_mdns.message} Guests need a link, or --at."
    if isinstance(trial, Failure):
        return "problem", "A trial room could not be found. Let UDP port 5353 through, or join with --at."
    return "ok", "A trial room was found and joined. Guest Wi-Fi may still keep machines apart."


def _router(reachability: Reachability) -> Finding:
    if isinstance(reachability.router, Endpoint):
        return "ok", f"It opened port {reachability.router.port}, and was asked to close it again."
    if reachability.router is None:
        return "skipped", "UPnP is turned off."
    if reachability.router.code in BEHIND_NAT:
        return "note", "It answers, but no port on it can be reached from the internet."
    return "problem", reachability.router.message


def _outside_address(reachability: Reachability) -> Finding:
    if reachability.outside:
        return "ok", f"It is {reachability.outside.host}."
    if isinstance(reachability.directory, contract.Lease):
        return "note", f"The directory sees {reachability.directory.address}, where no port is open."
    return "skipped", "Neither a router nor a directory gave one."


def _nat(reachability: Reachability) -> Finding:
    if isinstance(reachability.router, Failure) and reachability.router.code in BEHIND_NAT:
        return "problem", reachability.router.message
    if not reachability.outside:
        return "skipped", "Only a router that answers can tell."
    if (seen := reachability.seen_from) not in (None, reachability.outside.host):
        return "note", f"The directory sees {seen} instead, so a VPN, a proxy or carrier NAT is on the way."
    return "ok", "There is no sign of double NAT or carrier NAT."


def _directory(reachability: Reachability) -> Finding:
    if isinstance(reachability.directory, Failure):
        return "problem", reachability.directory.message
    if reachability.listed:
        return "ok", f"{reachability.settings.directory} listed a trial room."
    return "note", "None is in use. For codes that work online, run `peer config directory URL`."


def _relay(reachability: Reachability, trial: float | Failure | None) -> Finding:
    if isinstance(trial, Failure):
        return "problem", trial.message
    if trial is not None:
        return "ok", f"A trial room was joined through it, with a round trip of {trial:.0f} ms."
    if not reachability.settings.relay:
        return "skipped", "It is turned off."
    if reachability.listed:
        return "note", "This directory has none, so the host or the guest needs an open port."
    return "skipped", "It needs a directory."


def _stun(reachability: Reachability) -> Finding:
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


def _sandbox(is_built: bool) -> Finding:
    if is_built:
        return "ok", "It is built."
    return "note", "It is not built yet. The first `peer host` builds it while the room waits."
