"""The relay's door: a request with a pass becomes a WebSocket."""

import errno
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Blueprint, Response, request

from matchmaker.api.routing import bearer
from matchmaker.contract import PASS_PROTOCOL, RELAY_PATH
from matchmaker.errors import Refusal
from matchmaker.relay.websocket import RelayEnd
from matchmaker.services import installed

SOCKET = "gunicorn.socket"

blueprint = Blueprint("relay", __name__)


class UpgradeResponse(Response):
    """Instead of answering, this hands the connection to `serve`."""

    def __init__(self, serve: Callable[[], None]) -> None:
        super().__init__()
        self._serve = serve

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> NoReturn:
        with suppress(OSError):
            self._serve()
        # WSGI has no way to say that a connection is spent. On this error, servers close it quietly.
        raise ConnectionResetError(errno.ECONNRESET, "The WebSocket has closed")


@blueprint.route(RELAY_PATH, websocket=True)
def meet() -> Response:
    services = installed()
    if not (services.config.standalone and services.config.relays):
        raise Refusal("relay_off", "This directory does not relay.")
    end = RelayEnd(request.environ[SOCKET], request.headers)
    offered = (
        each.removeprefix(PASS_PROTOCOL) for each in end.subprotocols if each.startswith(PASS_PROTOCOL)
    )
    grant = services.passes.check(next(offered, bearer()))
    return UpgradeResponse(lambda: services.relay(share=grant.share).serve(grant, end))
