import re

import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import CHECKS, load_all_checks

from matchmaker.api import ROUTE_GROUPS
from matchmaker.api.openapi import describe
from matchmaker.contract import API
from matchmaker.errors import STATUS
from matchmaker.rates import Rates
from tests.directories import ROOT
from tests.matchmaker.visitors import SUMMARY, done

load_all_checks()
HOLD = CHECKS.get_by_names(
    [
        "not_a_server_error",
        "status_code_conformance",
        "content_type_conformance",
        "response_headers_conformance",
        "response_schema_conformance",
        "negative_data_rejection",
    ]
)


def operations(site):
    # The tests supply the bearer, and parameters that a route does not know are ignored on purpose.
    generation = {"with-security-parameters": False, "allow-extra-parameters": False}
    config = schemathesis.Config.from_dict({"generation": generation})
    schema = schemathesis.openapi.from_wsgi(f"{API}/openapi.json", site.app, config=config)
    return [each.ok() for each in schema.get_all_operations()]


def test_generated_requests_get_only_the_described_answers(start, postgres_url):
    """On PostgreSQL, which refuses more than SQLite does."""
    site = start(postgres_url)

    def check(operation, player):
        @settings(max_examples=12, suppress_health_check=list(HealthCheck))
        @given(
            st.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode])
        )
        def each(case):
            case.call_and_validate(headers={"Authorization": f"Bearer {player.bearer}"}, checks=HOLD)

        each()

    for number, operation in enumerate(operations(site)):
        site.services.rates = Rates()
        check(operation, site.enter(f"user{number}"))


def test_answers_about_things_that_exist_are_as_described_too(sqlite_site):
    site = sqlite_site
    ada, host = site.enter("Ada"), site.host()
    done(host.announce(summary=SUMMARY, relay=True, reverse=True, endpoints=[{"host": "::1", "port": 1}]))
    for knock in ("dial", "relay"):
        done(site(f"POST /rooms/K7MQ/{knock}", {"fingerprint": host.fingerprint, "port": 5000}))
    for response in (ada.publish(), ada.say("hi"), ada.invite("Ada")):
        done(response)
    known = {"locator": "K7MQ", "publisher": "Ada", "name": "duel"}
    for operation in operations(site):
        if operation.method == "get":
            bearer = host.bearer if "rooms" in operation.path else ada.bearer
            case = operation.Case(path_parameters=known, headers={"Authorization": f"Bearer {bearer}"})
            assert case.call_and_validate(checks=HOLD).status_code == 200


def test_the_manual_has_every_route_and_every_error():
    manual = (ROOT / "docs" / "http-api.md").read_text()
    routes = {
        f"{method.upper()} {path}"
        for path, methods in describe(ROUTE_GROUPS)["paths"].items()
        for method in methods
    }
    assert {
        f"{method} {API}{path}" for method, path in re.findall(r"^\| `([A-Z]+) (/\S+)`", manual, re.M)
    } == routes
    assert {
        code: int(status) for code, status in re.findall(r"^\| `(\w+)` \| (\d{3}) ", manual, re.M)
    } == STATUS
