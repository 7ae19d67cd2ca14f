"""How a request reaches a view, and what the view knows of it.

A route is declared by its view's signature, which both validates requests and describes them in OpenAPI.
"""

import inspect
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, get_args, get_type_hints
from wsgiref.types import StartResponse, WSGIEnvironment

import gevent
import msgspec
from flask import Blueprint, Response, request

from matchmaker import accounts, services
from matchmaker.accounts import AccountSession
from matchmaker.contract import API, key_hash
from matchmaker.database import Database
from matchmaker.errors import Refusal
from matchmaker.rates import Rate

T = TypeVar("T")

MAX_BODY_BYTES = 16 * 1024
BODY_SECONDS = 30
JSON_HEADERS = [("Content-Type", "application/json"), ("Cache-Control", "no-store")]
KEY = re.compile(r"[A-Za-z0-9_=+/.~-]{16,128}")

ViewFunction = TypeVar("ViewFunction", bound=Callable[..., object])

Later = Callable[[], T]
"""This result is waited for after Flask has let go of the request, so a parked poll holds less memory."""
CallerKey = Annotated[str, "The hash of the caller's room key."]


class ApiCall:
    """This is one request as a view sees it: who is asking, and what they may spend."""

    def __init__(self) -> None:
        self.services, self.client = services.current()
        self.live = self.services.live

    def spend(self, rate: Rate, who: str | None = None) -> None:
        """Count this request against the caller's address, unless `who` names an account."""
        self.services.rates.spend(rate, who or self.client.network)

    @contextmanager
    def guessing(self, code: str) -> Iterator[None]:
        """Wrap whatever shows if a code is in use. Once guesses run out, hits are refused like misses."""
        self.services.rates.check(Rate.GUESS, self.client.network)
        try:
            yield
        except Refusal as refusal:
            if refusal.status == 404:
                self.services.rates.note_guess(self.client.network, code)
            raise

    def key_hash(self) -> str:
        if not KEY.fullmatch(key := bearer()):
            raise Refusal("bad_key", "Send `Authorization: Bearer KEY`, with 16 to 128 URL-safe characters.")
        return key_hash(key)

    def login(self) -> accounts.AccountSession:
        return self.services.logins.authenticate(bearer())

    def confirm(self, login: accounts.AccountSession, within: float = 0) -> None:
        """Before a login changes something, make sure that it has not been revoked behind our back."""
        self.services.logins.confirm(bearer(), login.account, within)

    @property
    def lasting(self) -> Database:
        return self.services.logins.wake_lasting()


def bearer() -> str:
    scheme, _, credential = request.headers.get("Authorization", "").partition(" ")
    return credential.strip() if scheme.lower() == "bearer" else ""


def read_body(limit: int = MAX_BODY_BYTES) -> bytes:
    too_large = Refusal("too_large", f"This request's body can be at most {limit // 1024} KiB.")
    if (request.content_length or 0) > limit:
        raise too_large
    request.max_content_length = limit + 1  # A chunked body declares no length, and is cut off here.
    with gevent.Timeout(BODY_SECONDS, Refusal("too_slow", "The request's body took too long to arrive.")):
        data = request.get_data()
    if len(data) > limit:
        raise too_large
    return data


def decode(data: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=shape)
    except (ValueError, RecursionError) as error:
        raise Refusal("bad_request", f"The request is not valid: {error}") from None


def reply(body: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(body), status, JSON_HEADERS)


CREDENTIALS: dict[object, Callable[[ApiCall], object]] = {
    CallerKey: ApiCall.key_hash,
    AccountSession: ApiCall.login,
}


class DeferredResponse(Response):
    def __init__(self, later: Later[object]) -> None:
        super().__init__()
        self._later = later

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        # As a generator, this runs only when the server asks for the body.
        body = msgspec.json.encode(self._later())
        # Thousands may be waiting their turn behind this one, so no Response is built.
        start_response("200 OK", [*JSON_HEADERS, ("Content-Length", str(len(body)))])
        yield body
        # Let the other waiting answers go first, since tidying up after this one costs more than sending it.
        time.sleep(0)


@dataclass(frozen=True)
class Operation:
    """A view takes an `ApiCall`, and may take a `body`, a credential, and values from the path or query."""

    method: str
    path: str
    view: Callable[..., object]
    refusals: list[str]
    max_body_bytes: int
    body: Any
    credential: tuple[str, object] | None
    parameters: type[msgspec.Struct]
    result: Any

    def serve(self, **from_path: str) -> Response:
        call = ApiCall()
        arguments = {}
        if self.credential:
            name, kind = self.credential
            arguments[name] = CREDENTIALS[kind](call)
        given = request.args.to_dict() | from_path if request.query_string else from_path
        try:
            arguments |= msgspec.structs.asdict(msgspec.convert(given, self.parameters, strict=False))
        except msgspec.ValidationError as error:
            raise Refusal("bad_request", f"The URL is not valid: {error}") from None
        if self.body:
            arguments["body"] = decode(read_body(self.max_body_bytes), self.body)
        result = self.view(call, **arguments)
        if result is None:
            return Response(status=204)
        return DeferredResponse(result) if callable(result) else reply(result)


class RouteGroup:
    def __init__(self, name: str) -> None:
        self.name = name
        self.blueprint = Blueprint(name, __name__, url_prefix=API)
        self.operations: list[Operation] = []

    def route(
        self, line: str, refusals: str = "", max_body_bytes: int = MAX_BODY_BYTES
    ) -> Callable[[ViewFunction], ViewFunction]:
        """`line` is like `GET /rooms/<locator>`; `refusals` lists the codes that are this route's own."""
        method, path = line.split()

        def declare(view: ViewFunction) -> ViewFunction:
            hints = get_type_hints(view, include_extras=True)
            credential, fields = None, []
            for name, parameter in inspect.signature(view).parameters.items():
                if hints[name] in CREDENTIALS:
                    credential = name, hints[name]
                elif name not in ("call", "body"):
                    default = msgspec.NODEFAULT if parameter.default is parameter.empty else parameter.default
                    fields.append((name, hints[name], default))
            operation = Operation(
                method=method,
                path=path,
                view=view,
                refusals=refusals.split(),
                max_body_bytes=max_body_bytes,
                body=hints.get("body"),
                credential=credential,
                parameters=msgspec.defstruct(view.__name__, fields),
                result=(get_args(hints["return"]) or [hints["return"]])[-1],
            )
            self.operations.append(operation)
            self.blueprint.add_url_rule(path, view.__name__, operation.serve, methods=[method])
            return view

        return declare
