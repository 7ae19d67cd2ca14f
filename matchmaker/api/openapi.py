"""The OpenAPI description, generated from the same signatures and structs that validate requests."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterable
from types import NoneType
from typing import Any

import msgspec

from matchmaker.accounts import AccountSession
from matchmaker.api.routing import CallerKey, Operation, RouteGroup
from matchmaker.contract import API, VERSION, Problem
from matchmaker.errors import STATUS

Json = dict[str, Any]

ANYWHERE = ("bad_request", "not_found", "rate_limited", "database_unavailable")
WITH_A_BODY = ("too_large", "too_slow")
SCHEMES: dict[object, tuple[str, str, str]] = {
    CallerKey: (
        "roomKey",
        "bad_key",
        "A secret of 16 to 128 URL-safe characters that the peer draws itself.",
    ),
    AccountSession: ("accountToken", "not_logged_in", "The token from registering or logging in."),
}


def describe(groups: Iterable[RouteGroup]) -> Json:
    schemas: Json = {}
    paths: dict[str, Json] = defaultdict(dict)
    for group in groups:
        for operation in group.operations:
            path = API + re.sub(r"<(\w+)>", r"{\1}", operation.path)
            paths[path][operation.method.lower()] = {"tags": [group.name], **_operation(operation, schemas)}
    security = {
        name: {"type": "http", "scheme": "bearer", "description": description}
        for name, _, description in SCHEMES.values()
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Peerlobby directory", "version": VERSION},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": security},
    }


def _operation(operation: Operation, schemas: Json) -> Json:
    refusals = [*operation.refusals, *ANYWHERE]
    described: Json = {
        "operationId": operation.view.__name__,
        "summary": inspect.getdoc(operation.view),
        "parameters": [
            {
                "name": field.name,
                "in": "path" if f"<{field.name}>" in operation.path else "query",
                "required": field.required,
                "schema": _schema(field.type, schemas),
            }
            for field in msgspec.structs.fields(operation.parameters)
        ],
    }
    if operation.body:
        described["requestBody"] = {"required": True, **_content(_schema(operation.body, schemas))}
        refusals += WITH_A_BODY
    if operation.credential:
        name, refusal, _ = SCHEMES[operation.credential[1]]
        described["security"] = [{name: []}]
        refusals.append(refusal)
    return described | {"responses": _responses(operation.result, refusals, schemas)}


def _responses(result: object, refusals: list[str], schemas: Json) -> Json:
    responses: Json = (
        {"204": {"description": "Done."}}
        if result is NoneType
        else {"200": {"description": "Done.", **_content(_schema(result, schemas))}}
    )
    for status in sorted({STATUS[code] for code in refusals}):
        codes = [code for code in refusals if STATUS[code] == status]
        schema = {"allOf": [_schema(Problem, schemas), {"properties": {"code": {"enum": codes}}}]}
        responses[str(status)] = {"description": ", ".join(codes), **_content(schema)}
    responses["429"]["headers"] = {"Retry-After": {"required": True, "schema": {"type": "integer"}}}
    return responses


def _content(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


def _schema(shape: object, schemas: Json) -> Json:
    (schema,), components = msgspec.json.schema_components(
        [shape], ref_template="#/components/schemas/{name}"
    )
    schemas.update(components)
    return schema
