from types import SimpleNamespace

import pytest

from games.bundled import doodle, punchline
from games.match import BarsPart, ScoreOutput, WaitRequest
from tests.games.arena import shares_arena
from tests.games.audience import Evening, parts, shows, words

PLAYERS = ["ann", "bob", "cy"]


@pytest.fixture
def game(arena, tmp_path):
    return Evening(arena, tmp_path, "punchline")


def scores(progress):
    return [output.points for output in progress.output if isinstance(output, ScoreOutput)]


@shares_arena
async def test_nobody_votes_for_their_own_punchline_and_a_late_writer_still_votes(game):
    await game.start(PLAYERS, rounds=1)
    ballots = await game.answer(ann=" soup ", bob="geese")
    assert [question.choices for question in ballots.questions] == [("geese",), ("soup",), ("geese", "soup")]
    assert not any("ann" in words(show) for show in shows(ballots))
    assert (await game.answer(cy="soup")).winners == ("ann",)


@shares_arena
async def test_the_votes_come_out_one_by_one_and_stay_until_the_host_goes_on(game):
    await game.start(PLAYERS, rounds=1)
    await game.answer(ann="soup", bob="geese", cy="a hat")
    await game.sandbox.answer("ann", "geese")
    await game.sandbox.answer("bob", "soup")
    reveal = (await game.sandbox.answer("cy", "soup")).progress
    charts = [chart.bars for show in shows(reveal) for chart in parts(show, BarsPart)]
    assert [(len(bars), bars[0].text, bars[0].value, bars[0].note, bars[0].marked) for bars in charts] == [
        (1, "a hat", 0, "cy", False),
        (2, "geese", 1, "bob", False),
        (3, "soup", 2, "ann", True),
    ]
    assert [sum(points.values()) for points in scores(reveal)] == [0, 1, 3]
    assert isinstance(reveal.request, WaitRequest) and reveal.request.seconds


@shares_arena
async def test_those_who_make_the_same_joke_share_its_votes(game):
    await game.start(PLAYERS, rounds=1)
    ballots = await game.answer(ann="Soup", bob="soup", cy="geese")
    assert [question.choices for question in ballots.questions] == [("geese",), ("geese",), ("Soup",)]
    assert (await game.answer(cy="Soup")).winners == ("ann", "bob")


@shares_arena
async def test_a_latecomer_writes_in_the_next_round_and_a_leaver_keeps_their_points(game):
    await game.start(PLAYERS, rounds=2)
    await game.answer(ann="soup", bob="geese")
    game.players = ["bob", "cy", "di"]
    second = await game.answer(ann="geese", bob="soup", cy="soup")
    assert [question.player for question in second.questions] == ["bob", "cy", "di"]
    assert scores(second)[-1] == {"ann": 2, "bob": 1, "cy": 0, "di": 0}
    assert (await game.answer()).winners_among(game.players) == ("bob",)


@shares_arena
async def test_the_hosts_own_prompts_come_first(game):
    first = await game.start(PLAYERS, prompts="Our teacher's secret is...\n")
    assert first.questions[0].prompt == "Our teacher's secret is..."
    assert (await game.answer()).questions[0].prompt in punchline.PROMPTS


def own_prompts(module, *prompts):
    """Those that the game will play, and what it said about them."""
    lines = []
    return module.own_prompts(SimpleNamespace(options={"prompts": prompts}, say=lines.append)), lines


@pytest.mark.parametrize("module", [punchline, doodle])
def test_there_are_a_hundred_prompts_and_each_would_be_taken_from_a_host(module):
    assert own_prompts(module, *module.PROMPTS) == (module.PROMPTS, [])
    assert len(set(module.PROMPTS)) == 100


@pytest.mark.parametrize("module", [punchline, doodle])
def test_a_prompt_that_is_too_long_is_left_out_and_named(module):
    prompts, [notice] = own_prompts(module, "short", "long " * 50)
    assert prompts == ["short"] and "such as “long long" in notice
