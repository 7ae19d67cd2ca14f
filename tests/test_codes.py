from contextlib import suppress
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer import codes
from peer.codes import Code
from peer.errors import Failure


@pytest.mark.parametrize(
    "typed",
    [
        "0K1Q-4XPD",
        "ok1q4xpd",
        " oKlq 4xpd\r\n",
        "OKIQ–4XPD.",
        "０Ｋ１Ｑ－４ＸＰＤ",
        "\ufeff“0K1Q\u200b-4XPD”",
        "peer join 0K1Q-4XPD",
        "`peer join 0k1q-4xpd`",
    ],
)
def test_a_code_reads_the_same_however_it_is_typed(typed):
    assert codes.parse(typed) == (Code("0K1Q", "4XPD"), None)


@pytest.mark.parametrize(
    "typed",
    [
        "https://lobby.example/games/j/0K1Q#4XPD",
        "Come and play: <https://lobby.example/games/j/ok1q/#4xpd>!",
        "https://lobby.example/games/j/0K1Q?utm_source=chat#4XPD",
        "https://lobby.example/games/j/0K1Q%234XPD",
    ],
)
def test_a_link_gives_the_code_and_its_directory(typed):
    assert codes.parse(typed) == (Code("0K1Q", "4XPD"), "https://lobby.example/games")


@pytest.mark.parametrize(
    ("typed", "code", "words"),
    [
        ("", "bad_code", "This has 0"),
        ("K7MQ-4XP", "bad_code", "This has 7"),
        ("K7MQ-4XPA", "bad_code", "character A"),
        ("0442", "engine_code", "Godot"),
    ],
)
def test_what_is_not_a_code_is_explained(typed, code, words):
    with pytest.raises(Failure, match=words) as refusal:
        codes.parse(typed)
    assert refusal.value.code == code


@given(st.integers(), st.booleans())
def test_a_drawn_code_survives_being_shown(seed, public):
    code = codes.draw(Random(seed), public=public)
    assert bool(code.secret) != public
    assert codes.parse(str(code)) == (code, None)
    assert codes.parse(code.link("http://[::1]:8000")) == (code, "http://[::1]:8000")


@given(
    st.lists(st.sampled_from(["http://", "x", "/j/", "#", "%", "K7MQ", "ß", "?", " "]) | st.text(max_size=4))
)
def test_any_text_gives_a_code_or_a_failure(parts):
    with suppress(Failure):
        code, _ = codes.parse("".join(parts))
        assert set(code.locator + code.secret) <= set(codes.ALPHABET)
