import pytest

from games.manifest import read_source
from games.options import MAX_OPTION_BYTES, MAX_OPTIONS, convert, convert_all, declared
from games.script import GameError
from tests.games.arena import play_out, said, shares_arena


def with_options(literal):
    return read_source("game", f"OPTIONS = {literal}\ndef play(table): print(table.options)")


DEFAULTS = {"rounds": 3, "speed": 1.5, "hard": False, "words": "a", "more": ""}
GAME = with_options(DEFAULTS)


@pytest.mark.parametrize(
    "literal",
    ["['rock']", "{'a': [1]}", "{1: 2}", "{'a': None}", "dict(a=1)", "{'a': 1e999}", "{'a': '\\ud800'}"],
)
def test_options_of_another_shape_are_the_scripts_own(literal):
    assert declared(with_options(literal)) == {}


def test_their_number_is_limited():
    counts = [len(declared(with_options({str(n): n for n in range(MAX_OPTIONS + over)}))) for over in (0, 1)]
    assert counts == [MAX_OPTIONS, 0]


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        *(("rounds", five, 5) for five in (5, 5.0, "5", " 5\r\n")),
        *(("speed", two, 2.0) for two in (2, "2", "2.0")),
        *(("hard", yes, True) for yes in (True, 1, "Yes", "on", "true")),
        ("hard", "no", False),
        ("words", 7, "7"),
        ("words", " a\r\n", " a\r\n"),
    ],
)
def test_a_value_takes_the_type_of_its_default(name, given, value):
    assert repr(convert(GAME, name, given)) == repr(value)


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("round", 1, "no option called 'round'. Its options are: rounds, speed, hard, words, more"),
        *(("rounds", bad, "rounds must be a whole number") for bad in ("many", 1.5, True, "9" * 5000)),
        *(("speed", bad, "speed must be between") for bad in ("nan", "inf", 10**16)),
        ("hard", "perhaps", "true or false, and not 'perhaps'"),
        ("words", "\udc80", "Unicode"),
        pytest.param("words", "x" * MAX_OPTION_BYTES, "the limit is 200,000", id="long"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(name, given, cause):
    with pytest.raises(GameError, match=cause):
        convert(GAME, name, given)


def test_the_limit_is_on_all_of_them_together():
    most = "x" * (MAX_OPTION_BYTES - 10)
    assert convert_all(GAME, {"words": most}) == {"words": most}
    with pytest.raises(GameError, match="limit"):
        convert_all(GAME, {"words": most, "more": "x" * 10})


@shares_arena
async def test_the_game_gets_what_was_set_over_its_defaults_in_a_replay_too(arena):
    arena.script = GAME
    log, history = await play_out(arena, "seed", ["ann"], rounds=9)
    assert said(history[0]) == [str(DEFAULTS | {"rounds": 9})]
    assert await arena.replay(log) == history
