import random
from itertools import product

import pytest

from games.bundled import doodle, punchline
from games.match import BarsPart, ItemsPart, Picture, Refused, ScoreOutput, Stroke
from games.runner.limits import MAX_DRAWING_POINTS, MAX_STROKES
from tests.games.arena import said, shares_arena
from tests.games.audience import Evening, boards, parts, shows, words

PLAYERS = ["ann", "bob", "cy", "di"]
SUBJECTS = list(product(doodle.MOODS, doodle.COSTUMES, doodle.SETTINGS))
LINE = Picture((Stroke("red", 8, ((0, 0), (500, 500))),))


@pytest.fixture
def game(arena, tmp_path):
    return Evening(arena, tmp_path, "doodle")


def prompts(progress):
    return {question.player: question.prompt.removeprefix("Draw this: ") for question in progress.questions}


@shares_arena
async def test_a_prompt_is_secret_until_the_vote_and_points_go_to_finders_artist_and_liars(game):
    drawing = await game.start(PLAYERS)
    truth = prompts(drawing)["ann"]
    assert len(set(prompts(drawing).values())) == 4
    lying = await game.answer(ann=LINE, bob="pass")
    assert boards(lying)[None].parts == (LINE,)
    assert not any(truth in words(show) for show in shows(drawing, "bob") + shows(lying, "bob"))

    assert isinstance(await game.sandbox.answer("bob", f"The {truth.upper()}!"), Refused)
    voting = await game.answer(bob="A Red Stick.", cy="the red stick", di="rain")
    offered = {question.player: set(question.choices) for question in voting.questions}
    assert offered.keys() == {"bob", "cy", "di"}
    assert offered["bob"] == offered["cy"] == (offered["di"] - {"a red stick"}) | {"rain"}

    end = await game.answer(bob=truth, cy="rain", di="a red stick")
    charts = [chart.bars for show in shows(end) for chart in parts(show, BarsPart)]
    assert [(bars[0].text, bars[0].note, bars[0].marked) for bars in charts] == [
        ("a red stick", "di chose this", False),
        ("a red stick", "bob and cy fooled di", False),
        ("rain", "cy chose this", False),
        ("rain", "di fooled cy", False),
        (truth, "bob found it", True),
    ]
    points = [output.points for output in end.output if isinstance(output, ScoreOutput)][-1]
    assert (points, end.winners) == ({"ann": 2, "bob": 3, "cy": 1, "di": 1}, ("bob",))


@shares_arena
async def test_a_latecomer_guesses_at_the_picture_of_someone_who_left(game):
    await game.start(PLAYERS)
    game.players = ["bob", "cy", "ed"]
    assert [question.player for question in (await game.answer(ann=LINE)).questions] == game.players


@shares_arena
async def test_with_no_drawings_nobody_wins(game):
    await game.start(PLAYERS)
    end = await game.answer()
    assert (said(end), end.is_over, end.winners) == (["Nobody drew anything."], True, ())


@shares_arena
async def test_the_hosts_own_prompts_are_dealt_first_and_once(game):
    own = f"Uncle Jim's Boat\n{doodle.PROMPTS[0]}"
    dealt, progress = [], await game.start([f"p{seat}" for seat in range(12)], prompts=own, rounds=5)
    while progress.questions:
        dealt += prompts(progress).values()
        progress = await game.answer()
    assert set(dealt[:2]) == {"uncle jim's boat", doodle.PROMPTS[0]}
    assert len(set(dealt)) == 60


@shares_arena
async def test_twelve_of_the_largest_drawings_fit_the_gallery(game):
    players = [f"p{seat}" for seat in range(12)]
    points = tuple((1000 - step, 1000) for step in range(MAX_DRAWING_POINTS // MAX_STROKES))
    largest = Picture((Stroke("#123456", 50, points),) * MAX_STROKES)
    await game.start(players)
    progress = await game.answer(**dict.fromkeys(players, largest))
    while progress.questions:
        progress = await game.answer()
    [gallery] = parts(boards(progress)[None], ItemsPart)
    assert [item.drawing for item in gallery.items] == [largest] * 12


@shares_arena
@pytest.mark.parametrize(("people", "made_up"), [(["ann"], 1), (["ann", "bob"], 0)])
async def test_the_computers_pictures_only_make_up_the_numbers_and_show_their_titles(game, people, made_up):
    await game.start(PLAYERS)
    for computer in PLAYERS[len(people) :]:
        await game.sandbox.answer_for(computer)
    progress = await game.answer(**dict.fromkeys(people, LINE))
    while progress.questions:
        progress = await game.answer()
    [gallery] = parts(boards(progress)[None], ItemsPart)
    titles = [item.note.partition(", by ")[0] for item in gallery.items if item.drawing != LINE]
    assert (len(gallery.items), len(titles)) == (2, made_up)
    assert set(titles) <= set(map(" ".join, SUBJECTS))


def test_the_computer_can_draw_every_subject():
    random.seed(1)
    assert all(doodle.sketch(*subject) for subject in SUBJECTS)


@pytest.mark.parametrize(
    ("read", "most"),
    [
        (lambda title: doodle.read_lie(title, "a cat"), doodle.MAX_TITLE),
        (punchline.tidy, punchline.MAX_ENDING),
    ],
)
def test_a_title_or_an_ending_that_is_too_long_is_asked_for_again(read, most):
    assert read("x" * most) == "x" * most
    with pytest.raises(ValueError, match="at most 80 characters"):
        read("x" * (most + 1))
