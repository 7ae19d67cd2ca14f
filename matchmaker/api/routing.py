"""Routes declared by their signatures, which both validate requests and describe them in OpenAPI."""

import inspect
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, get_args, get_type_hints
from wsgiref.types import StartResponse, WSGIEnvironment

import msgspec
from flask import Blueprint, Response, request

from matchmaker.accounts import Login
from matchmaker.api.call import JSON_HEADERS, MAX_BODY_BYTES, Call, decode, read_body, reply
from matchmaker.contract import API
from matchmaker.errors import Refusal

T = TypeVar("T")
View = TypeVar("View", bound=Callable[..., object])

Later = Callable[[], T]
"""A result to wait for once Flask has let go of the request, which is a third of a parked poll's memory."""
KeyHash = Annotated[str, "The hash of the caller's room key."]
CREDENTIALS: dict[object, Callable[[Call], object]] = {KeyHash: Call.key_hash, Login: Call.login}


class Deferred(Response):
    def __init__(self, later: Later[object]) -> None:
        super().__init__()
        self._later = later

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        # As a generator, this runs only when the server asks for the body.
        body = msgspec.json.encode(self._later())
        # Thousands may be waiting their turn behind this one, so no Response is built.
        start_response("200 OK", [*JSON_HEADERS, ("Content-Length", str(len(body)))])
        yield body
        # They all go before the server tidies up after this answer, which costs more than sending it.
        time.sleep(0)


@dataclass(frozen=True)
class Operation:
    """A view takes a `Call`, and then: `body`, a credential, and values from the path or else the query."""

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
        call = Call()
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
        return Deferred(result) if callable(result) else reply(result)


class Subject:
    def __init__(self, name: str) -> None:
        self.name = name
        self.blueprint = Blueprint(name, __name__, url_prefix=API)
        self.operations: list[Operation] = []

    def route(
        self, line: str, refusals: str = "", max_body_bytes: int = MAX_BODY_BYTES
    ) -> Callable[[View], View]:
        """`line` is like `GET /rooms/<locator>`; `refusals` lists the codes that are this route's own."""
        method, path = line.split()

        def declare(view: View) -> View:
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
