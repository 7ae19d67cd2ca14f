import hashlib

import pytest

from matchmaker import catalogue
from matchmaker.api import games
from matchmaker.contract import MAX_SCRIPT_BYTES
from tests.matchmaker.visitors import done, refusal


def published(response):
    outcome = done(response)
    return outcome["release"]["version"], outcome["created"]


def test_each_change_is_the_next_version_and_versions_never_change(start, database_url):
    ada = start(database_url).register("Ada")
    first = "\ufeff# é\r\n\0raise SystemExit"
    assert published(ada.publish(source=first)) == (1, True)
    assert published(ada.publish("DUEL", source=first)) == (1, False)
    assert published(ada.publish("DUEL", source="second")) == (2, True)

    restarted = start(database_url)
    assert done(restarted("GET /games/ada/Duel"))["source"] == "second"
    pinned = done(restarted("GET /games/ADA/duel", version=1))
    assert pinned["source"] == first
    assert pinned["release"] | {"published_at": 0} == {
        "publisher": "Ada",
        "name": "duel",
        "version": 1,
        "title": "A duel",
        "description": "",
        "min_players": 2,
        "max_players": 2,
        "size": len(first.encode()),
        "sha256": hashlib.sha256(first.encode()).hexdigest(),
        "published_at": 0,
    }
    assert refusal(restarted("GET /games/ada/duel", version=3)) == "game_not_found"


def test_only_the_publisher_withdraws_and_no_version_number_is_used_again(site):
    ada, bo = site.register("Ada"), site.register("Bo")
    done(ada.publish())
    assert published(bo.publish(source="Bo's own")) == (1, True)
    assert refusal(bo("DELETE /games/ada/duel")) == "not_publisher"
    done(ada("DELETE /games/Ada/duel"))
    assert refusal(site("GET /games/ada/duel")) == refusal(ada("DELETE /games/ada/duel")) == "game_not_found"
    assert published(ada.publish()) == (2, True)
    assert refusal(site("GET /games/ada/duel", version=1)) == "game_not_found"


def test_search_finds_the_latest_of_games_with_every_word(site):
    ada = site.register("Ada")
    done(ada.publish("dice", "1", description="An old description"))
    done(ada.publish("dice", "2", title="Würfel", description="100% luck"))
    done(ada.publish("cards", description="Some luck"))

    def found(words):
        return sorted((game["name"], game["version"]) for game in done(site("GET /games", q=words))["games"])

    assert found("") == found("LUCK") == [("cards", 1), ("dice", 2)]
    assert found("luck WÜRFEL") == found("%") == found("ada/dice") == [("dice", 2)]
    assert found("old") == found("_") == found("\0") == found("' OR 1=1 --") == []


def test_search_forgives_how_people_type_and_puts_the_best_first_in_pages(site, monkeypatch, skip_ahead):
    ada = site.register("Ada")
    for name, title, description in [
        ("stones", "Stones", ""),
        ("connect_four", "Four in a row", ""),
        ("bar", "Café Tic-Tac-Toe", ""),
        ("stones2", "More stones", ""),
        ("go", "围棋", "Black and white stones."),
    ]:
        skip_ahead(2)
        done(ada.publish(name, title=title, description=description))

    def found(words, **query):
        return [game["name"] for game in done(site("GET /games", q=words, **query))["games"]]

    assert found("connect four") == found("ConnectFour") == found("connect-four?") == ["connect_four"]
    assert found("connect 4") == found("4 in a row game") == ["connect_four"]
    assert found("cafe") == found("CAFE\u0301") == found("tictactoe") == ["bar"]
    assert found("棋") == ["go"]
    for typed in ("stones", '"stones"', "“Stones”", "`ada/stones@2`"):
        assert found(typed) == ["stones", "stones2", "go"]
    monkeypatch.setattr(games, "MAX_RESULTS", 2)
    assert [found("stones"), found("stones", offset=2)] == [["stones", "stones2"], ["go"]]
    assert [done(site("GET /games", q="stones", offset=offset))["more"] for offset in (0, 1)] == [True, False]


def test_a_title_of_punctuation_does_not_stay_on_top(sqlite_site, skip_ahead):
    ada = sqlite_site.register("Ada")
    done(ada.publish("older", title="?!"))
    skip_ahead(2)
    done(ada.publish("newer"))
    assert [game["name"] for game in done(sqlite_site("GET /games"))["games"]] == ["newer", "older"]


def test_a_bad_upload_is_refused_with_its_cause(sqlite_site):
    ada = sqlite_site.register("Ada")
    assert refusal(ada.publish("../x")) == refusal(ada.publish("x.py")) == "bad_name"
    assert refusal(ada.publish(min_players=3)) == refusal(ada.publish(title="\0")) == "bad_game"
    assert refusal(ada.publish(source="é" * (MAX_SCRIPT_BYTES // 2 + 1))) == "too_large"
    assert published(ada.publish(source="\x01" * MAX_SCRIPT_BYTES)) == (1, True)


@pytest.mark.parametrize(
    ("limit", "value", "code"),
    [
        ("MAX_NAMES_PER_ACCOUNT", 2, "publishing_quota"),
        ("MAX_RELEASES_PER_ACCOUNT", 2, "publishing_quota"),
        ("MAX_BYTES_PER_ACCOUNT", 8, "publishing_quota"),
        ("MAX_BYTES", 8, "directory_full"),
    ],
)
def test_quotas(site, monkeypatch, limit, value, code):
    monkeypatch.setattr(catalogue, limit, value)
    ada = site.register("Ada")
    done(ada.publish("one", "pass"))
    done(ada.publish("two", "pass"))
    assert refusal(ada.publish("three", "x")) == code
    assert published(ada.publish("two", "pass")) == (1, False)
    done(ada("DELETE /games/ada/two"))
    assert published(ada.publish("two", "more")) == (2, True)
