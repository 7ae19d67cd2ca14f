"""Puts the application together, and turns every failure into a clear answer."""

import logging

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from matchmaker import api
from matchmaker.addresses import IdentifyClient
from matchmaker.api.routing import reply
from matchmaker.config import DirectoryConfig
from matchmaker.contract import Problem
from matchmaker.database import UNAVAILABLE, cause
from matchmaker.errors import Refusal, database_away
from matchmaker.services import Services
from matchmaker.web import hosting, pages

log = logging.getLogger(__name__)


def build(config: DirectoryConfig) -> Flask:
    app = Flask("matchmaker", static_folder=None, template_folder="web/templates")
    app.url_map.merge_slashes = False
    app.extensions["matchmaker"] = Services(config)
    for blueprint in (*api.BLUEPRINTS, pages.blueprint, hosting.blueprint):
        app.register_blueprint(blueprint)
    # Platforms ask every few seconds, so this must not wake the database.
    app.add_url_rule("/healthz", "healthz", lambda: reply({"status": "ok"}))
    app.register_error_handler(Exception, _answer_failure)
    app.wsgi_app = IdentifyClient(app.wsgi_app, config)  # type: ignore[method-assign]
    return app


def _answer_failure(error: Exception) -> Response:
    refusal = _as_refusal(error)
    if request.path in ("/register", "/resolve"):
        response = reply({"error": refusal.message}, refusal.status)
    elif request.path.startswith("/api/"):
        response = reply(Problem(refusal.code, refusal.message), refusal.status)
    else:
        response = pages.failure(refusal)
    response.headers.update(refusal.headers)
    if refusal.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, MethodNotAllowed):
        response.allow.update(error.valid_methods or ())
    return response


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, NotFound):
        return Refusal("not_found", "There is nothing at this address.")
    if isinstance(error, MethodNotAllowed):
        return Refusal("method_not_allowed", "This address does not take that method.")
    if isinstance(error, HTTPException):
        return Refusal("bad_request", "The request is malformed, or was cut short.")
    if isinstance(error, UNAVAILABLE):
        log.warning("The database is unavailable: %s", cause(error))
        return database_away()
    log.error("%s failed", request.endpoint, exc_info=error)
    return Refusal("internal_error", "The directory failed. Whoever runs it will find the cause in its log.")
