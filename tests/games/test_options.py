import pytest

from games.lint import lint
from games.manifest import read_source
from games.options import MAX_NAME, MAX_NUMBER, MAX_OPTION_BYTES, MAX_OPTIONS, convert, convert_all, declared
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


def test_a_name_is_limited():
    counts = [len(declared(with_options({"x" * (MAX_NAME + over): 1}))) for over in (0, 1)]
    assert counts == [1, 0]


def test_a_number_is_limited():
    script = with_options({"stake": 1})
    assert convert(script, "stake", -MAX_NUMBER) == -MAX_NUMBER
    with pytest.raises(GameError, match="must be between"):
        convert(script, "stake", MAX_NUMBER + 1)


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


def with_ranges(literal):
    return read_source("game", f"OPTION_RANGES = {literal}\n{GAME.source}")


def test_a_number_outside_its_range_is_refused_when_it_is_set():
    game = with_ranges({"rounds": (0, 3600), "speed": [0.5, 2]})
    assert [convert(game, "rounds", edge) for edge in ("0", 3600)] == [0, 3600]
    assert lint(game) == []
    for name, value, cause in [
        ("rounds", "-5", "rounds must be from 0 to 3,600, and not -5."),
        ("rounds", 3601, "rounds must be from 0 to 3,600, and not 3,601."),
        ("speed", 0.1, "speed must be from 0.5 to 2, and not 0.1."),
    ]:
        with pytest.raises(GameError, match=cause):
            convert_all(game, {name: value})


@pytest.mark.parametrize(
    "literal",
    ["{'rounds': range(9)}", "{'rounds': (9, 1)}", "{'round': (1, 9)}", "{'words': (1, 9)}", "[1, 9]"],
)
def test_a_range_of_another_shape_limits_nothing_and_is_pointed_out(literal):
    assert convert(with_ranges(literal), "rounds", 99) == 99
    assert "line 1: OPTION_RANGES takes two plain numbers" in lint(with_ranges(literal))[0]


def test_a_default_outside_its_range_is_pointed_out():
    assert "The default of rounds is outside" in lint(with_ranges({"rounds": (5, 9)}))[0]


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
