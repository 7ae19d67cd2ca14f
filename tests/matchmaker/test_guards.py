"""Rates, sizes, malformed requests, and whose address is believed."""

import io

import pytest
from sqlalchemy import func, select

from matchmaker import accounts, addresses, schema
from matchmaker.api.routing import MAX_BODY_BYTES
from matchmaker.contract import API
from matchmaker.rates import FixedWindows, Rate
from tests.matchmaker.visitors import PASSWORD, SUMMARY, done, refusal

KNOCK = {"fingerprint": "0" * 64, "port": 5000}
ROUTES = {
    Rate.ANNOUNCE: lambda ada: ada.host("1111")("DELETE /rooms/1111"),
    Rate.KNOCK: lambda ada: ada("POST /rooms/K7MQ/dial", KNOCK),
    Rate.GUESS: lambda ada: ada.fetch("GET", "/resolve?code=0442"),
    Rate.BROWSE: lambda ada: ada("GET /games"),
    Rate.STATIC: lambda ada: ada.fetch("GET", "/play/main.js"),
    Rate.DOWNLOAD: lambda ada: ada("GET /games/ada/duel"),
    Rate.REGISTER: lambda ada: ada("POST /accounts", {"name": "Bo", "password": PASSWORD}),
    Rate.PASSWORD: lambda ada: ada.log_in("Ada"),
    Rate.GODOT: lambda ada: ada.fetch("POST", "/register"),
    Rate.CHAT: lambda ada: ada.say("hi"),
    Rate.INVITE: lambda ada: ada.invite("Bo"),
    Rate.PRESENCE: lambda ada: ada("PUT /lobby/presence", {"state": "idle"}),
    Rate.SNAPSHOT: lambda ada: ada("GET /lobby/feed"),
    Rate.PUBLISH: lambda ada: ada.publish(),
}


@pytest.mark.parametrize("rate", Rate)
def test_each_rate_allows_its_last_request_and_says_when_to_come_back(sqlite_site, skip_ahead, rate):
    ada = sqlite_site.register("Ada")
    ada.address = "11.0.0.2"
    for _ in range(rate.allowance - 1):
        for who in ("11.0.0.2", "ada"):
            sqlite_site.services.rates.note(rate, who)
    assert ROUTES[rate](ada).status_code != 429
    refused = ROUTES[rate](ada)
    assert refused.status_code == 429
    skip_ahead(int(refused.headers["Retry-After"]))
    assert ROUTES[rate](ada).status_code != 429


def test_counts_are_forgotten_as_their_windows_end(skip_ahead):
    windows = FixedWindows(60)
    for key in ("early", "late", "early"):
        windows.add(key, 1)
        skip_ahead(25)
    assert (windows.add("early", 0).hits, windows.add("late", 0).hits, len(windows)) == (0, 1, 1)


def test_only_new_misses_count_as_guesses_and_then_hits_are_hidden_too(sqlite_site):
    done(sqlite_site.host().announce())
    guesser = sqlite_site.at("11.0.0.66")
    for number in range(Rate.GUESS.allowance):
        done(guesser("GET /rooms/K7MQ"))
        assert refusal(guesser("GET /rooms/0000")) == "room_not_found"
        assert refusal(guesser(f"GET /rooms/{number:04}")) == "room_not_found"
    for attempt in (
        guesser("GET /rooms/K7MQ"),
        guesser.host().announce(),
        guesser("POST /rooms/K7MQ/dial", KNOCK),
    ):
        assert refusal(attempt) == "rate_limited"
    done(sqlite_site("GET /rooms/K7MQ"))


def test_probing_for_free_codes_counts_as_guessing(sqlite_site):
    for _ in range(Rate.GUESS.allowance - 2):
        sqlite_site.services.rates.note(Rate.GUESS, sqlite_site.address)
    done(sqlite_site.host()("DELETE /rooms/1111"))
    done(sqlite_site.host("2222").announce())
    assert refusal(sqlite_site.host("3333").announce()) == "rate_limited"


def test_a_classmates_guessing_does_not_take_a_room_from_its_host(sqlite_site):
    host = sqlite_site.host()
    done(host.announce())
    for _ in range(Rate.GUESS.allowance):
        sqlite_site.services.rates.note(Rate.GUESS, host.address)
    done(host.announce(summary=SUMMARY))
    done(host("DELETE /rooms/K7MQ"))


def test_malformed_requests_get_json_that_names_the_cause(sqlite_site):
    def send(data, **options):
        return sqlite_site.fetch("POST", f"{API}/sessions", data=data, **options)

    deep = b'{"x":' + b"[" * 8000 + b"]" * 8000 + b"}"
    for body in (b"", b"{", b"[]", b"\xff", b'{"name":"\xff","password":""}', b'{"name":"\\ud800"}', deep):
        assert refusal(send(body)) == "bad_request"
    assert "password" in send(b'{"name": "Ada"}').json["message"]
    assert (
        refusal(sqlite_site("GET /rooms/k7mq"))
        == refusal(sqlite_site("GET /games/a/b", version="x"))
        == "bad_request"
    )
    assert refusal(sqlite_site("GET /nothing")) == "not_found"
    wrong_method = sqlite_site("PATCH /rooms")
    assert refusal(wrong_method) == "method_not_allowed"
    assert "GET" in wrong_method.allow


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_has_a_limit_whether_or_not_it_declares_a_length(sqlite_site, chunked):
    def send(size):
        body = io.BytesIO(b'{"name": "Ada", "password": ""}'.ljust(size))
        streaming = {"HTTP_TRANSFER_ENCODING": "chunked", "wsgi.input_terminated": True} if chunked else {}
        return sqlite_site.fetch("POST", f"{API}/sessions", input_stream=body, environ_overrides=streaming)

    assert refusal(send(MAX_BODY_BYTES)) == "wrong_password"
    assert refusal(send(MAX_BODY_BYTES + 1)) == refusal(send(MAX_BODY_BYTES * 9)) == "too_large"


@pytest.mark.parametrize(
    ("settings", "headers", "address"),
    [
        ({}, {"X-Forwarded-For": "11.0.0.66", "X-Real-IP": "11.0.0.66"}, "11.0.0.1"),
        ({"proxy_hops": 1}, {"X-Forwarded-For": "11.0.0.66, 11.0.0.7", "X-Real-IP": "11.0.0.66"}, "11.0.0.7"),
        ({"proxy_hops": 2}, {"X-Forwarded-For": "11.0.0.66, 11.0.0.7, 10.0.0.1"}, "11.0.0.7"),
        ({"proxy_hops": 2}, {"X-Forwarded-For": "11.0.0.66"}, "11.0.0.1"),
        ({"proxy_hops": 1}, {"X-Forwarded-For": "<script>"}, "11.0.0.1"),
        (
            {"client_ip_header": "X-Real-IP"},
            {"X-Real-IP": "2001:DB8::1", "X-Forwarded-For": "1.1.1.1"},
            "2001:db8::1",
        ),
        ({"client_ip_header": "X-Real-IP"}, {}, "11.0.0.1"),
    ],
)
def test_only_the_configured_source_of_an_address_is_believed(start, settings, headers, address):
    assert start(**settings).fetch("GET", f"{API}/about", headers).json["address"] == address


def test_an_unconfigured_proxy_is_warned_of_once(sqlite_site, caplog):
    for _ in range(addresses.WARN_AFTER_REQUESTS * 3):
        sqlite_site.fetch("GET", "/healthz", {"X-Forwarded-For": "11.0.0.7"})
    assert caplog.text.count("MATCHMAKER_PROXY_HOPS") == 1


def test_everything_that_grows_expires(site, skip_ahead):
    def tables_in_use():
        with site.services.live.connect() as connection:
            tables = schema.metadata.tables.items()
            return {
                name for name, table in tables if connection.scalar(select(func.count()).select_from(table))
            }

    done(site.enter("Ada").say("hi"))
    done(site.host().announce(summary=SUMMARY))
    done(site.fetch("POST", "/register"))
    assert refusal(site.log_in("Ada", "guess")) == "wrong_password"
    assert tables_in_use() == set(schema.metadata.tables) - {"games", "releases"}
    for _ in range(2):  # The first sweep tells the lobby who has gone.
        skip_ahead(accounts.ACCOUNT_SECONDS + 1)
        done(site("GET /games"))
    assert tables_in_use() == {"directory"}
