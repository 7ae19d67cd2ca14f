"""The page on which a browser hosts, and the files that it downloads, within the day's budget.

The directory still runs no game. It sends a tab Python and the sandbox once, and then lists and relays its
room like any other.
"""

from functools import cache
from ipaddress import ip_address
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

import msgspec
from flask import Blueprint, Response, abort, request, send_file, url_for
from sqlalchemy import Connection

from matchmaker import rates, services, static
from matchmaker.addresses import CLIENT, ClientAddress
from matchmaker.config import DirectoryConfig
from matchmaker.errors import Refusal
from matchmaker.rates import Rate
from matchmaker.relay.quota import seconds_left_today
from matchmaker.web import rendering

blueprint = Blueprint("hosting", __name__)

BUILT_TAB = Path(__file__).with_name("dist-tab")
"""page/build.py makes this folder."""
ADDRESS_PART = 1 / 2
CONTENT_TYPES = {".js": "text/javascript", ".wasm": "application/wasm", ".zip": "application/zip"}

# A game's worker waits on shared memory, which a browser allows only to a page that is isolated like this.
ISOLATION = {"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp"}

HostingObstacle = Literal["off", "no_relay", "not_built"]


class TabFile(msgspec.Struct, frozen=True):
    name: str
    size: int
    sent: int
    """It takes this many bytes to send, once it is compressed."""


def obstacle(config: DirectoryConfig) -> HostingObstacle | None:
    """Say why no browser can host here, if none can."""
    if not config.hosting_daily_bytes:
        return "off"
    if not config.is_relaying:
        return "no_relay"
    return None if tab_files() else "not_built"


@cache
def tab_files() -> dict[str, TabFile]:
    """Return the files by the part that each plays, such as `python` or `sandbox`."""
    manifest = BUILT_TAB / "manifest.json"
    return msgspec.json.decode(manifest.read_bytes(), type=dict[str, TabFile]) if manifest.exists() else {}


@blueprint.app_context_processor
def what_browsers_can_do() -> dict[str, object]:
    config = services.installed().config
    return {"browsers_can_join": config.is_relaying, "hosting_obstacle": obstacle(config)}


@blueprint.get("/host", strict_slashes=False)
def page() -> Response:
    instance = rendering.admit(Rate.BROWSE)
    config, client = instance.config, request.environ[CLIENT]
    if obstacle(config):
        response = rendering.page("cannot_host.html")
        response.status_code = 404
        return response
    with instance.live.connect() as connection:
        bytes_left = _bytes_left(connection, config, client)
    files = {
        part: {"url": url_for(".tab_file", name=file.name), "size": file.size, "sent": file.sent}
        for part, file in tab_files().items()
    }
    offer = {
        "root": request.script_root,
        "lanUrl": config.lan_url if _is_on_this_machine(client) else None,
        "files": files,
        "bytesLeft": bytes_left,
        "secondsToNextDay": round(seconds_left_today()),
    }
    response = rendering.page("host.html", offer=offer)
    response.headers.update(ISOLATION)
    return response


@blueprint.get("/host/<name>")
def tab_file(name: str) -> Response:
    instance = rendering.admit(Rate.DOWNLOAD)
    config, client = instance.config, request.environ[CLIENT]
    parts = {file.name: part for part, file in tab_files().items()}
    if name not in parts or obstacle(config):
        abort(404)
    part = parts[name]
    file = tab_files()[part]
    if request.method == "GET" and not request.if_none_match.contains_weak(name):
        with instance.live.write() as connection:
            # A host who has all the rest must be able to reload, so a worker's small script is never refused.
            if not name.endswith(".js") and file.sent > _bytes_left(connection, config, client):
                message = "The directory has sent all that it may today (UTC) to browsers that host."
                raise Refusal("rate_limited", message, seconds_left_today())
            for tally in _allowances(config, client):
                rates.add_to_tally(connection, tally, file.sent, seconds_left_today())
    # Every browser that can host takes Brotli.
    response = send_file(
        BUILT_TAB / f"{name}.br", CONTENT_TYPES[Path(name).suffix], download_name=name, etag=name
    )
    headers = {
        "Cache-Control": static.KEPT_FOR_GOOD,
        "Content-Encoding": "br",
        "Content-Security-Policy": _policy(part),
        "X-Content-Type-Options": "nosniff",
    }
    response.headers.update(ISOLATION | headers)
    return response


def _allowances(config: DirectoryConfig, client: ClientAddress) -> dict[str, int]:
    daily = config.hosting_daily_bytes
    return {"hosting": daily, f"hosting:{client.network}": int(daily * ADDRESS_PART)}


def _bytes_left(connection: Connection, config: DirectoryConfig, client: ClientAddress) -> int:
    allowances = _allowances(config, client)
    spent = rates.read_tallies(connection, allowances)
    return max(0, min(allowed - spent.get(tally, 0) for tally, allowed in allowances.items()))


def _policy(part: str) -> str:
    """A worker is bound by the policy that came with its script. A game's may reach nothing at all."""
    policy = "default-src 'none'; script-src 'wasm-unsafe-eval'"
    if part != "playerWorker":
        return policy
    return f"{policy}; worker-src 'self'; connect-src 'self' blob: {' '.join(rendering.sockets())}"


def _is_on_this_machine(client: ClientAddress) -> bool:
    name = urlsplit(request.host_url).hostname
    return ip_address(client.address).is_loopback and name in ("localhost", "127.0.0.1", "::1")
