"""Whatever is typed, sent or stored gives a value, or the parser's own refusal."""

import ipaddress
import os
from contextlib import closing, suppress
from unittest import mock
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from matchmaker import addresses, backup, catalogue, names
from matchmaker.config import DirectoryConfig
from matchmaker.contract import API, MAX_NAME
from matchmaker.database import Database
from matchmaker.errors import Refusal, SetupError
from matchmaker.rates import Rates
from matchmaker.search import SearchIndex, SearchQuery
from matchmaker.web.rendering import relay_origins
from tests.matchmaker.visitors import done

on_one_site = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def made_of(*pieces, otherwise=st.characters(codec="utf-8")):  # noqa: B008
    return st.lists(st.sampled_from(pieces) | otherwise, max_size=8).map("".join)


TEXT = made_of("a", "Zoë", "ß", "ǰ", "İ", "ﷺ", "\u0301", "\u0345", "Ｋ", " ", "@1", "%", "_", ".", "/", "\0")
ADDRESSES = made_of(
    "11.0.0.7", "::", "ffff:", "2001:db8:", "1", "%eth0", ", ", '"', "[", "]", ":80",
    otherwise=st.characters(min_codepoint=32, max_codepoint=255),
)  # fmt: skip
SETTINGS = made_of(
    "https://", "ws://", "postgres://", "sqlite:///", "git+https://github.com/", "a.example", "[", "]", "::1",
    ":", "/", "@", ",", ";", "?", "8", "٣", ".5", "9" * 400, "off", "local",
    otherwise=st.characters(codec="utf-8", min_codepoint=1),
)  # fmt: skip
VARIABLES = [
    "PROXY_HOPS",
    "RELAY",
    "RELAY_DAILY_MB",
    "HOSTING_DAILY_MB",
    "STUN",
    "MAX_WAIT",
    "LIVE_DATA",
    "INSTALL_URL",
]


@given(TEXT)
def test_a_name_is_refused_or_is_stable_and_fits_a_path(typed):
    key = names.fold(typed)
    assert names.fold(key) == key
    with suppress(Refusal):
        name = names.checked(typed, MAX_NAME)
        assert (names.checked(name, MAX_NAME), names.fold(name)) == (name, key)
        assert not set(key) & set("/@ \0")


@given(TEXT)
def test_a_game_is_found_by_its_title_as_typed(title):
    assert SearchQuery.parse(title).score(SearchIndex.of("Ada", "duel", title, "")) is not None


@on_one_site
@given(TEXT)
def test_a_search_scores_alike_in_python_and_in_sql(catalogue_of_one, typed):
    search, index = catalogue_of_one
    query = SearchQuery.parse(typed)
    assert search(query) == query.score(index)


@pytest.fixture
def catalogue_of_one(site):
    title, description = "Zoë's ß_100%", "a ﷺ İ"
    done(site.register("Ada").publish(title=title, description=description))

    def search(query):
        with site.services.live.connect() as connection:
            return next((score for score, _ in catalogue.search(connection, query, 0, 1)), None)

    return search, SearchIndex.of("Ada", "duel", title, description)


@pytest.mark.parametrize("source", [{"proxy_hops": 1}, {"client_ip_header": "X-Forwarded-For"}])
def test_a_forwarded_header_always_gives_an_address(start, source):
    site = start(**source)

    @given(ADDRESSES)
    def check(header):
        headers = {"X-Forwarded-For": header, "X-Forwarded-Proto": header}
        address = done(site.fetch("GET", f"{API}/about", headers))["address"]
        assert ipaddress.ip_address(address) in ipaddress.ip_network(addresses.parse(address).network)

    check()


@given(st.sampled_from(VARIABLES), SETTINGS)
@example("RELAY", "https://[")
@example("RELAY", "https://a.example;b")
def test_a_setting_is_usable_or_is_named(name, value):
    with mock.patch.dict(os.environ, {f"MATCHMAKER_{name}": value}):
        try:
            config = DirectoryConfig.from_environment()
        except SetupError as error:
            assert name in str(error)
        else:
            assert not set("".join(relay_origins(config.relays, own=""))) & set("; ")


@given(SETTINGS)
def test_a_databases_url_is_usable_or_is_named(value):
    try:
        assert str(Database.at(value))
    except SetupError as error:
        assert "DATABASE_URL" in str(error)


@on_one_site
@given(made_of("{", "}", '"port"', ":", "port=", "7777", "-", ".0", "e999", "&", "%ff", "null", "[" * 4000))
def test_godots_routes_answer_in_their_own_shape(sqlite_site, sent):
    sqlite_site.services.rates = Rates()
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    for response in (
        sqlite_site.fetch("POST", "/register", form, data=sent.encode()),
        sqlite_site.fetch("GET", "/resolve", query_string={"code": sent}),
    ):
        assert response.status_code < 500
        assert ("error" in response.json) == (response.status_code != 200)


@on_one_site
@given(TEXT)
def test_any_link_ends_at_a_page(sqlite_site, typed):
    sqlite_site.services.rates = Rates()
    response = sqlite_site.fetch("GET", f"/j/{quote(typed)}", follow_redirects=True)
    assert response.status_code in (200, 404)


def test_a_damaged_backup_is_refused_or_restored(sqlite_site, tmp_path):
    done(sqlite_site.register("Ada").publish())
    file = tmp_path / "backup.db"
    backup.save(sqlite_site.services.live, file)
    good = file.read_bytes()
    in_use = [offset for offset, byte in enumerate(good) if byte]

    @settings(max_examples=15)
    @given(st.sampled_from(in_use), st.binary(min_size=1, max_size=4))
    @example(good.index(b"adaAda") + 3, b"\xff")
    def check(offset, damage):
        file.write_bytes(good[:offset] + damage + good[offset + len(damage) :])
        (tmp_path / "new.db").unlink(missing_ok=True)
        with closing(Database.create(tmp_path / "new.db")) as database:
            database.migrate()
            try:
                backup.restore(database, file)
                expected = 1
            except SetupError as error:
                assert "backup" in str(error)
                expected = 0
            with database.connect() as connection:
                assert connection.exec_driver_sql("SELECT count(*) FROM accounts").scalar() == expected

    check()
