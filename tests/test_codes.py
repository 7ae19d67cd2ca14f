from contextlib import suppress
from random import Random
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer import codes
from peer.codes import Code
from peer.errors import Failure

LINK = "https://lobby.example/games/j/0K1Q#4XPD"
TYPED = [
    "0K1Q-4XPD",
    "ok1q4xpd",
    " oKlq 4xpd\r\n",
    "OKIQ–4XPD.",
    "０Ｋ１Ｑ－４ＸＰＤ",
    "\ufeff“0K1Q\u200b-4XPD”",
    "peer join 0K1Q-4XPD",
    "`peer join 0k1q-4xpd`",
    "code: 0K1Q-4XPD",
    "Code:ok1q4xpd",
    "[10:42] Ann: good-luck, look-cool! In 2026-2027 the code is **0K1Q-4XPD**, see you at 1930",
    "come to room 0K1Q 4XPD soon",
    "the code is OKIQ-4XPD (again: 0K1Q4XPD)",
    "来玩0K1Q-4XPD快点",
    "Код: 0K1Q‑4XPD",
    "$ peer join 0K1Q-4XPD --name Bob",
]
LINKS = [
    "https://lobby.example/games/j/0K1Q#4XPD",
    "Come and play: <https://lobby.example/games/j/ok1q/#4xpd>!",
    "https://lobby.example/games/j/0K1Q?utm_source=chat#4XPD",
    "https://lobby.example/games/j/0K1Q%234XPD",
    "https://lobby.example/games/j/0K1Q-4XPD.",
    "Https://lobby.example/games/j/0K1Q\\#4XPD",
    "lobby.example/games/j/0K1Q#4XPD",
    f"[{LINK}]({LINK})",
    f"[lobby.example/games/j/0K1Q#4X…]({LINK})",
    f"<{LINK}|lobby.example/games/j/0K1Q>",
    f'<a href="{LINK}">Play</a>',
    f"来玩{LINK}快点",
    f"_{LINK}_ or type 0K1Q-4XPD",
    f"\u2068{LINK}\u2069",
    f"see https://other.example/rules,{LINK}",
    f"peer join '{LINK}'",
    LINK.replace("#", "#\r\n"),
    f"https://scanner.example/?url={quote(LINK, safe='')}&data=05%7C02",
    f"https://scanner.example/?url={quote(quote(LINK, safe=''))}&data=05",
    f"https://search.example/url?q={quote(LINK, safe=':/')}&sa=D",
    f"https://scanner.example/v3/__{LINK.replace('#', '*')}__;Iw!!x$",
]
PUBLIC = ["k7mq", "room K7MQ", "peer join K7MQ", "we will be in K7MQ soon", "来玩K7MQ"]
COMMANDS = [
    ("peer join K7MQ-4XPD --at 192.168.1.20:4000", "192.168.1.20:4000"),
    ('Run `peer join K7MQ-4XPD --at "[2001:db8::b2c4]:4000"`.', "[2001:db8::b2c4]:4000"),
    ("peer join K7MQ-4XPD —at “[2001:db8::1]:4000”", "[2001:db8::1]:4000"),
    ("peer join --at=home.example:4000 K7MQ-4XPD", "home.example:4000"),
    ("meet at 19:30 in K7MQ-4XPD", None),
]
NOT_CODES = [
    ("", "bad_code", "This has 0"),
    ("K7MQ-4XP", "bad_code", "This has 7"),
    ("K7MQ-4XPA", "bad_code", "character A"),
    ("K7MQ 4XP", "bad_code", "This has 7"),
    ("code: K7MQ-4XP", "bad_code", "This has 7"),
    (LINK[:-1], "bad_code", "This has 7"),
    ("I think that it was K7MQ-4XP", "bad_code", "no code in this"),
    ("either K7MQ-4XPD or else B2C4-4XPD", "bad_code", "more than one"),
    (f"{LINK} {LINK.replace('0K1Q', 'B2C4')}", "bad_code", "more than one"),
    ("code: 0442", "engine_code", "Godot"),
    ("K7MQ-4XPD " * 101, "bad_code", "more than 1,000"),
    ("0442", "engine_code", "Godot"),
]


@pytest.mark.parametrize("typed", TYPED)
def test_a_code_reads_the_same_however_it_is_typed(typed):
    assert codes.parse(typed) == (Code("0K1Q", "4XPD"), None)


@pytest.mark.parametrize("typed", LINKS)
def test_a_link_gives_the_code_and_its_directory(typed):
    assert codes.parse(typed) == (Code("0K1Q", "4XPD"), "https://lobby.example/games")


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_a_link_to_the_hosts_own_page_names_the_host_as_its_directory(scheme):
    link = f"{scheme}192.168.1.20:41234/j/K7MQ#4XPD"
    assert codes.parse(link) == (Code("K7MQ", "4XPD"), "http://192.168.1.20:41234")


@pytest.mark.parametrize("typed", PUBLIC)
def test_a_public_rooms_code_is_not_joined_to_the_word_beside_it(typed):
    assert codes.parse(typed) == (Code("K7MQ"), None)


@pytest.mark.parametrize(("typed", "address"), COMMANDS)
def test_a_whole_command_gives_its_code_and_its_address(typed, address):
    assert codes.parse(typed) == (Code("K7MQ", "4XPD"), None)
    assert codes.address_in(typed) == address


@pytest.mark.parametrize(("typed", "code", "words"), NOT_CODES)
def test_what_is_not_a_code_is_explained(typed, code, words):
    with pytest.raises(Failure, match=words) as refusal:
        codes.parse(typed)
    assert refusal.value.code == code


@pytest.mark.parametrize("typed", ["/j/K7MQ#4XPD", "laptop/j/K7MQ#4XPD", "… /j/k7mq#4xpd"])
def test_the_secret_of_a_link_without_a_site_is_not_taken_for_a_public_code(typed):
    assert codes.parse(typed) == (Code("K7MQ", "4XPD"), None)


@given(st.integers(), st.booleans())
def test_a_drawn_code_survives_being_shown(seed, public):
    code = codes.draw(Random(seed), public=public)
    assert bool(code.secret) != public
    assert codes.parse(str(code)) == (code, None)
    assert codes.parse(f"Join us soon, with {code}!") == (code, None)
    assert codes.parse(code.link("http://[::1]:8000")) == (code, "http://[::1]:8000")


@given(
    st.lists(st.sampled_from(["http://", "x", "/j/", "#", "%", "K7MQ", "ß", "?", " "]) | st.text(max_size=4))
)
def test_any_text_gives_a_code_or_a_failure(parts):
    with suppress(Failure):
        code, _ = codes.parse("".join(parts))
        assert set(code.locator + code.secret) <= set(codes.ALPHABET)
