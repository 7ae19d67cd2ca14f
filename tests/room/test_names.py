import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer.room import names

ASTRONAUT = "👩\u200d🚀"
SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize(
    "name",
    [
        f"Sam {ASTRONAUT}",
        "علی\u200cرضا",
        "ශ්\u200dරී",
        f"Ian {SCOTLAND}",
        "❤\ufe0f",
        "\U0001fa77",
        "Łukasz",
        "小明",
        "...",
    ],
)
def test_a_real_name_is_kept(name):
    assert names.tidy(name) == name


@pytest.mark.parametrize(
    "name",
    [
        "\u3164",
        "\uffa0\u115f\u1160",
        "\u2800",
        "\u200d \u200c",
        "\ufe0f",
        "\u034f",
        "\u0301",
        "\u00ad\u2060",
        "\ud800",
    ],
)
def test_a_name_that_looks_blank_is_no_name(name):
    assert names.tidy(name) == ""
    assert names.unique(name, []) == "player"


def test_what_cannot_be_seen_is_dropped():
    assert names.tidy("\ufeff Jose\u0301 \u3164 \u202eB\u200bo\x1bb\u3164\n") == "José Bob"


def test_a_long_name_is_cut_between_characters():
    assert names.tidy("x" * 22 + ASTRONAUT) == "x" * 22


@pytest.mark.parametrize(
    ("taken", "wanted"),
    [
        ("bob", "BOB"),
        ("bob", "b\u043eb"),
        ("BOB", "B0B"),
        ("Bill", "BiII"),
        ("Bill", "BILL"),
        ("Ann", "\u0391nn"),
        ("Tom", "Torn"),
        ("\u0639\u0644\u064a", "\u0639\u0644\u06cc"),
        ("ann", "ａｎｎ"),
        ("ann", "an\u200dn"),
    ],
)
def test_a_name_that_looks_like_another_is_numbered(taken, wanted):
    assert names.unique(wanted, [taken]) == f"{wanted}-2"


def test_names_that_differ_are_left_alone():
    people = ["Jose", "José", "Ali", "All", "Иван", "Ivan", "p1", "p2", "Sam", f"Sam {ASTRONAUT}"]
    for name in people:
        assert names.unique(name, set(people) - {name}) == name


@given(st.text(st.characters() | st.sampled_from(" \u200d\u0301\u3164\u1100\u1161e"), max_size=40))
def test_any_name_comes_out_short_and_stays_as_it_is(typed):
    name = names.unique(typed, [])
    assert 0 < len(name) <= names.MAX_NAME
    assert names.tidy(name) == name
    assert len(names.unique(typed, [name])) <= names.MAX_NAME
