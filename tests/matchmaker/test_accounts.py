import hashlib

import pytest

from matchmaker import accounts, names
from matchmaker.errors import Refusal
from tests.matchmaker.visitors import PASSWORD, Player, done, refusal


@pytest.fixture(params=["sqlite", "postgresql", "apart"])
def site(request, start):
    """On each database in turn, and with the live data apart from the accounts."""
    url = None if request.param == "sqlite" else request.getfixturevalue("postgres_url")
    return start(url, local_live_data=request.param == "apart")


def register(site, name, password=PASSWORD):
    return site("POST /accounts", {"name": name, "password": password})


def is_logged_in(player):
    response = player("GET /lobby/users")
    return response.status_code == 200 or refusal(response) != "not_logged_in"


def test_a_name_is_one_name_in_every_case_and_form(site):
    site.register("Zoë_ß")
    for twin in ("ZOË_SS", "zoe\u0308_ß", "Ｚｏë_ß"):
        assert refusal(register(site, twin)) == "name_taken"
    assert done(site.log_in("ZOË_SS"))["name"] == "Zoë_ß"


@pytest.mark.parametrize(
    "name",
    [
        "a b",
        "a/b",
        "a@1",
        "..",
        "a.",
        "-rf",
        "a\0",
        "a\n",
        "\x1b[31m",
        "a\u202eb",
        "\u3164",
        "a\ufe0f",
        "㌀" * 7,
    ],
)
def test_a_name_that_could_mislead_is_refused(name):
    with pytest.raises(Refusal, match="letters, digits"):
        names.checked(name, 24)


@pytest.mark.parametrize("name", ["a", "7", "小明", "नमस्ते", "مريم", "ada.l-2_b", "x" * 24])
def test_names_in_any_script_are_welcome(name):
    assert names.checked(name, 24) == name


def test_the_lengths_of_names_and_passwords(sqlite_site):
    assert refusal(register(sqlite_site, "x" * 25)) == "bad_request"
    assert refusal(register(sqlite_site, "Ada", "x" * 7)) == "weak_password"
    assert refusal(register(sqlite_site, "Ada", "x" * 257)) == "bad_request"
    for name, password in [("a", "x" * 8), ("b", "x" * 256), ("c", hashlib.sha256(b"").hexdigest())]:
        done(register(sqlite_site, name, password))
        done(sqlite_site.log_in(name, password))


def test_neither_passwords_nor_tokens_nor_keys_are_stored_or_logged(sqlite_site, caplog):
    caplog.set_level("DEBUG", "matchmaker")
    ada, host = sqlite_site.register("Ada"), sqlite_site.host()
    done(host.announce())
    stored = b"".join(path.read_bytes() for path in sqlite_site.services.config.instance.iterdir())
    assert b"$argon2id$" in stored
    assert "registered" in caplog.text
    for secret in (PASSWORD, ada.bearer, host.bearer):
        assert secret.encode() not in stored
        assert secret not in caplog.text


def test_logging_out_revokes_one_token_and_a_new_password_all_the_others(site):
    ada = site.register("Ada")
    laptop, phone = (Player(site, done(site.log_in("Ada"))) for _ in range(2))
    done(phone("DELETE /session"))
    assert [is_logged_in(each) for each in (ada, laptop, phone)] == [True, True, False]

    change = {"password": PASSWORD, "new_password": "battery staple"}
    assert refusal(ada("PUT /account/password", change | {"password": "guess"})) == "wrong_password"
    done(ada("PUT /account/password", change))
    assert [is_logged_in(each) for each in (ada, laptop)] == [True, False]
    assert refusal(site.log_in("Ada")) == refusal(site.log_in("no\0body")) == "wrong_password"
    done(site.log_in("Ada", "battery staple"))


def test_deleting_an_account_frees_its_name_and_erases_its_chat(site):
    ada = site.enter("Ada")
    done(ada.say("forget me"))
    assert refusal(ada("POST /account/deletion", {"password": "guess"})) == "wrong_password"
    done(ada("POST /account/deletion", {"password": PASSWORD}))
    assert not is_logged_in(ada)
    assert [each["event"] for each in site.register("ada").news()] == ["snapshot"]


def test_a_publishers_name_is_never_anyone_elses(site):
    ada = site.register("Ada")
    done(ada.publish())
    done(ada("POST /account/deletion", {"password": PASSWORD}))
    assert done(site("GET /games"))["games"] == []
    assert refusal(register(site, "Ada")) == "name_taken"
    assert refusal(site.log_in("Ada")) == "wrong_password"


def test_wrong_passwords_stop_the_guesser_across_restarts_but_not_the_owner(start, database_url, skip_ahead):
    site = start(database_url)
    site.register("Ada")
    for _ in range(accounts.MAX_FAILURES):
        assert refusal(site.at("11.0.0.66").log_in("ada", "guess")) == "wrong_password"
    site = start(database_url)
    stopped = site.at("11.0.0.66").log_in("Ada")
    assert refusal(stopped) == "rate_limited"
    done(site.log_in("Ada"))
    skip_ahead(int(stopped.headers["Retry-After"]))
    done(site.at("11.0.0.66").log_in("Ada"))


def test_the_oldest_session_makes_way(site):
    first = site.register("Ada")
    for _ in range(accounts.MAX_SESSIONS - 1):
        done(site.log_in("Ada"))
    assert is_logged_in(first)
    done(site.log_in("Ada"))
    assert not is_logged_in(first)


def test_unused_sessions_and_accounts_expire_but_a_publisher_stays(site, skip_ahead):
    regular, absent, author = (site.register(name) for name in ("regular", "absent", "author"))
    done(author.publish())
    for _ in range(9):
        skip_ahead(accounts.SESSION_SECONDS - 60)
        assert is_logged_in(regular)
    assert not is_logged_in(absent)
    done(register(site, "absent"))
    done(site.log_in("author"))
