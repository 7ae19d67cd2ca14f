"""What every page's view does: count the request, fill in a template, and guard the result."""

import gzip
from collections.abc import Iterable

from flask import Response, render_template, request

from matchmaker import services, static
from matchmaker.rates import Rate
from matchmaker.services import Services


def admit(rate: Rate) -> Services:
    instance, client = services.current()
    instance.rates.spend(rate, client.network)
    return instance


def page(template: str, **values: object) -> Response:
    html = render_template(
        template,
        play_version=static.play().version,
        install_url=services.installed().config.install_url,
        **values,
    )
    response = Response(
        html, headers=static.guards() | {"Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
    )
    if request.accept_encodings["gzip"]:
        response.data, response.content_encoding = gzip.compress(response.data, 6, mtime=0), "gzip"
    return response


def sockets() -> list[str]:
    """List where a page may open a WebSocket, for its content policy."""
    # Safari before 15.4 does not count a WebSocket to the page's own host as 'self'.
    own = f"{'wss' if request.is_secure else 'ws'}://{request.host}"
    return relay_origins(services.installed().config.relays, own)


def relay_origins(relays: Iterable[str], own: str) -> list[str]:
    """A relay that is a bare path is at this directory's `own` origin."""
    return [own if relay.startswith("/") else "/".join(relay.split("/")[:3]) for relay in relays]
